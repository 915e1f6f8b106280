"""The window: views over `engine.triage`."""
