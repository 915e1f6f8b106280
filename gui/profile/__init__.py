"""The profile as a whole: opening it, moving its labels, and starting over."""
