"""What the user has taught and chosen, and the model that follows from it."""
