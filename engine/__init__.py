"""Everything SpamLens does apart from drawing the window."""

__version__ = "0.1.0"
