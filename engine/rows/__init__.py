"""The rows of the open sources: reading them in, judging them, and picking among them."""
