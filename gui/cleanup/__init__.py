"""Clean up in the window: the preview, the history, and the offer to move mail back."""
