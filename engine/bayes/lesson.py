"""A lesson: one item's label, with how much it counts in the model."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

NO_LABEL = -1
OK = 0
SPAM = 1
FIRST_CATEGORY = 2
"""Labels from this number up are the user's categories. Mail in a category is not spam."""

UNIT_WEIGHT = 1 << 16
"""Weights are fixed-point numbers, because floats do not subtract exactly and undo must."""


class Strength(IntEnum):
    FOLDER = 0
    """Teaches but does not decide, and may be set aside."""
    PERSON = 1
    """Final: it decides the item's verdict."""


# Profiles store lessons in this layout: a change needs a migration.
LESSON = np.dtype(
    [
        ("id", "<i8"),
        ("label", "<i2"),
        ("strength", "u1"),
        ("is_line", "?"),
        # A folder's label that the rest of the mail contradicts. It is kept and shown, and teaches nothing.
        ("set_aside", "?"),
        ("weight", "<i4"),
        # Its share among its near-copies. Categories and calibration count by this.
        ("category_weight", "<i4"),
        # The uncalibrated score from a model that had not been taught this item; NaN if there was none.
        ("margin", "<f4"),
        # Where the profile keeps the item's text.
        ("bundle", "<i4"),
        ("slot", "<i4"),
    ]
)

Lessons = NDArray[np.void]
