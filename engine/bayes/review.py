"""Chooses the items that are most worth a label."""

import numpy as np

from engine.bayes.lesson import Lessons
from engine.bayes.model import Model
from engine.bayes.rows import Floats, Rows
from engine.features.keys import Indices


def choose(model: Model, rows: Rows, log_odds: Floats, count: int) -> Indices:
    """Positions among unlabelled rows, best first."""
    return np.argsort(np.abs(log_odds), kind="stable")[:count]


def labelling_pays(lessons: Lessons) -> bool:
    """Whether the person's latest labels still told the model something that it did not know."""
    recent = lessons[lessons["strength"] == 1][-30:]
    return len(recent) < 30 or int(((recent["margin"] > 0) != (recent["label"] == 1)).sum()) > 2
