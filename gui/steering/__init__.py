"""Ways to correct the model other than labels: rules, word edits, categories and caution."""
