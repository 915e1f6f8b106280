"""Tables of numbers, categories and text. Each has a model of its own, apart from the mail model."""
