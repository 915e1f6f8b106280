"""Files that ship with the app."""

from pathlib import Path

FOLDER = Path(__file__).parent
SAMPLE_MAILBOX = FOLDER / "sample.mbox"
ICON = FOLDER / "icons" / "spamlens.svg"
