"""Why an item got its verdict."""
