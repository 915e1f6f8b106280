"""Opening mail, and all that the window says about where it came from."""
