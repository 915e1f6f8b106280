"""Why an item got its score."""

from dataclasses import dataclass
from itertools import compress, repeat
from operator import is_

import msgspec

from engine.bayes.restraint import Restraint
from engine.bayes.settings import WordEdit
from engine.bayes.summary import Reason, summarise
from engine.features.meanings import meaning_of
from engine.features.signs import Aspect
from engine.features.words import Span
from engine.item import Item
from engine.verdict import OK, SPAM, Verdict

__all__ = ["Aspect", "Bar", "Evidence", "Explanation", "Restraint", "Span"]


class Bar(msgspec.Struct, frozen=True, gc=False):
    term: str
    """What edits, searches and the JSON know it by, such as `prize` or `sender: example.com`."""
    pull: float
    """Its share of the log odds; positive pulls towards `Evidence.toward`."""
    toward_count: int
    """How many of the user's labelled items of that class hold the word."""
    against_count: int
    spans: tuple[Span, ...] = ()
    """Left out where many items are explained at once."""
    edit: WordEdit | None = None
    is_pattern: bool = False
    """It sums many patterns, so there is no one feature to count, look for or pin."""
    domain: str = ""
    """That of the item's sender, which the reasons about the sender name."""

    @property
    def name(self) -> str:
        """What a person reads."""
        return meaning_of(self.term).name

    @property
    def part(self) -> Aspect:
        return meaning_of(self.term).aspect

    @property
    def is_minor(self) -> bool:
        """Whether it means nothing to a person: a function word, punctuation, header trivia or an HTML tag."""
        return meaning_of(self.term).is_minor and self.edit is None


@dataclass(frozen=True)
class Evidence:
    """The prior, the bars and the restraint add up to `log_odds`."""

    log_odds: float
    prior: float
    bars: tuple[Bar, ...]
    """Strongest first."""
    toward: int = SPAM
    against: int = OK
    restraint: float = 0
    """What is added to keep the score Unsure."""
    restraint_reason: Restraint = Restraint.NONE
    has_evidence: bool = True
    """False if the model knows none of the item's words, senders and links, so that the score is no lean."""

    def by_part(self) -> dict[Aspect, list[Bar]]:
        """The bars of each part that has any, in a fixed order."""
        parts = [meaning_of(bar.term).aspect for bar in self.bars]
        found = {part: list(compress(self.bars, map(is_, parts, repeat(part)))) for part in Aspect}
        return {part: bars for part, bars in found.items() if bars}

    def subtotals(self) -> dict[Aspect, float]:
        return {part: sum([bar.pull for bar in bars]) for part, bars in self.by_part().items()}

    def summary(self) -> str:
        """One or two plain sentences on the largest pulls."""
        if not self.has_evidence:
            return "SpamLens has not learned enough about anything in this item to judge it."
        pulls = [Reason(meaning_of(bar.term), bar.pull, bar.edit is not None) for bar in self.bars if bar.pull]
        domain = self.bars[0].domain if self.bars else ""
        return summarise(pulls, self.log_odds, self.prior, self.restraint_reason, domain, self.toward == SPAM)


@dataclass(frozen=True)
class Explanation:
    """The model's view of one item."""

    item: Item
    verdict: Verdict
    evidence: Evidence
    category_evidence: Evidence | None
    warnings: tuple[str, ...] = ()
    """Sentences on what is dangerous in it."""
