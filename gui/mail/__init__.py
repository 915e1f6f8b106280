"""The list of mail and its views."""
