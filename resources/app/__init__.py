"""Builds the self-contained app. Of this folder, only `start.py` goes into it."""
