"""The lines of an evidence chart, with figures that add up as printed."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from engine.bayes.evidence import Bar, Evidence
from engine.inert import inert
from engine.teaching.labelling import counted


class Line(NamedTuple):
    kind: Literal["prior", "word", "others", "total"]
    text: str
    pull: float
    hundredths: int
    bar: Bar | None = None

    @property
    def figure(self) -> str:
        return f"{self.hundredths / 100:+.2f}".replace("-", "−") if self.hundredths else "0.00"


def lines_of(evidence: Evidence, most: int, expanded: bool) -> list[Line]:
    """The prior, the strongest bars and any that the user edited, the others, and last the total."""
    bars = evidence.bars
    is_shown = [rank < most or bar.edit is not None or len(bars) == most + 1 for rank, bar in enumerate(bars)]
    first = [bar for bar, shown in zip(bars, is_shown, strict=True) if shown]
    rest = [bar for bar, shown in zip(bars, is_shown, strict=True) if not shown]
    total, rest_pull = round(100 * evidence.log_odds), sum(bar.pull for bar in rest)
    pulls = [evidence.prior, *(bar.pull for bar in first)]
    # Where there are others, they take up the rounding, so that equal pulls read the same.
    prior, *figures = [round(100 * pull) for pull in pulls] if rest else _rounded(pulls, total)
    rest_figure = total - prior - sum(figures)
    lines = [Line("prior", "Before reading", evidence.prior, prior), *_word_lines(first, figures)]
    if rest and expanded:
        lines += _word_lines(rest, _rounded([bar.pull for bar in rest], rest_figure))
    elif rest:
        lines.append(Line("others", counted(len(rest), "other"), rest_pull, rest_figure))
    return [*lines, Line("total", "Total", evidence.log_odds, total)]


def _word_lines(bars: Sequence[Bar], figures: Sequence[int]) -> list[Line]:
    return [Line("word", inert(bar.word), bar.pull, figure, bar) for bar, figure in zip(bars, figures, strict=True)]


def _rounded(pulls: Sequence[float], total: int) -> list[int]:
    """Hundredths that sum to the total: those with the largest remainders are rounded up."""
    exact = 100 * np.array(pulls)
    figures = np.floor(exact).astype(int)
    each, spare = divmod(total - figures.sum(), len(figures))
    figures[np.argsort(figures - exact, kind="stable")[:spare]] += 1
    figures += each
    return list(figures.tolist())
