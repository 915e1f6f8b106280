"""How good a model is, measured on items that it had not been taught. Mail and tables share all of it."""
