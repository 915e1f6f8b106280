"""Multinomial naive Bayes over weighted lessons."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from engine.bayes.evidence import Bar, Evidence, Span
from engine.bayes.lesson import FIRST_CATEGORY, OK, SPAM, UNIT_WEIGHT, Lessons
from engine.bayes.rows import Columns, Floats, Rows
from engine.bayes.settings import Caution, Settings, WordEdit
from engine.bayes.vocabulary import Vocabulary, grown
from engine.features import Features, extract
from engine.features.keys import are_pairs_with
from engine.features.words import keys_of, keys_within, words_of
from engine.item import Item
from engine.progress import Progress
from engine.verdict import Verdict

DEFAULT_ALPHA = 0.3


def thresholds(caution: Caution) -> tuple[float, float]:
    """The log odds at or below which an item is OK, and at or above which it is Spam."""
    return {Caution.CAUTIOUS: (-1.0, 4.6), Caution.BALANCED: (-1.0, 2.2), Caution.STRICT: (-2.0, 0.8)}[caution]


@dataclass(frozen=True)
class Judgement:
    log_odds: Floats
    verdict: NDArray[np.int8]
    category: NDArray[np.int16]
    starter_only: NDArray[np.bool_]
    naive: Floats
    """The log odds as textbook naive Bayes gives them: the plain sum of the pulls."""


class Model:
    def __init__(self, starter: bool) -> None:
        self._vocabulary = Vocabulary()
        self._counts: dict[int, NDArray[np.int64]] = {}
        self._masses: dict[int, int] = {}
        self._settings = Settings()
        self._edits: dict[str, WordEdit] = {}
        self._table: Floats | None = None

    def configure(self, settings: Settings, edits: Mapping[str, WordEdit]) -> None:
        self._settings, self._edits, self._table = settings, dict(edits), None

    @property
    def usable(self) -> bool:
        return bool(self._masses.get(OK) and self._masses.get(SPAM))

    def bind(self, features: Features) -> Rows:
        return Rows(self._vocabulary.add(features.keys).take(features.entries), features.starts, features.is_line)

    def add(self, rows: Rows, lessons: Lessons) -> None:
        self._count(rows, lessons, 1)

    def remove(self, rows: Rows, lessons: Lessons) -> None:
        self._count(rows, lessons, -1)

    def settle(self, lessons: Lessons) -> None:
        self._table = None

    def weigh(
        self, rows: Rows, lessons: Lessons, taught: Lessons, taught_rows: Callable[[], Rows], progress: Progress
    ) -> Lessons:
        lessons = lessons.copy()
        lessons["margin"] = margins = self.judge(rows).log_odds
        wrong = 1 / (1 + np.exp(np.clip(np.where(lessons["label"] == SPAM, margins, -margins), -30, 30)))
        lessons["weight"] = UNIT_WEIGHT * (0.05 + wrong)
        lessons["category_weight"] = UNIT_WEIGHT
        lessons["set_aside"] = False
        return lessons

    def judge(self, rows: Rows) -> Judgement:
        naive = rows.sums(self._pulls(rows.columns))
        log_odds = naive / np.sqrt(np.maximum(rows.sizes, 1))
        low, high = thresholds(self._settings.caution)
        verdict = np.select([log_odds >= high, log_odds <= low], [Verdict.SPAM, Verdict.OK], Verdict.UNSURE)
        category = np.zeros(len(rows), np.int16)
        return Judgement(log_odds, verdict.astype(np.int8), category, np.zeros(len(rows), np.bool_), naive)

    def held_out(self, rows: Rows, lessons: Lessons) -> Judgement:
        """Taught rows, judged without their own lessons."""
        self.remove(rows, lessons)
        judgement = self.judge(rows)
        self.add(rows, lessons)
        return judgement

    def explain(self, item: Item) -> Evidence:
        rows = self.bind(extract([item]))
        keys = self._vocabulary.keys[rows.columns].tolist()
        pulls = dict(zip(keys, (self._pulls(rows.columns) / np.sqrt(max(len(keys), 1))).tolist(), strict=True))
        spam, ok = (dict(zip(keys, (self._of(c)[rows.columns] & 0xFFFFFF).tolist(), strict=True)) for c in (SPAM, OK))
        bars = [
            Bar(
                name,
                sum(pulls[key] * share for key, share in word.shares.items()),
                spam[word.key],
                ok[word.key],
                tuple(Span(*place) for place in word.places),
                self._edits.get(name),
            )
            for name, word in words_of(item).items()
        ]
        return Evidence(float(self.judge(rows).log_odds[0]), 0.0, tuple(sorted(bars, key=lambda b: -abs(b.pull))))

    def explain_category(self, item: Item) -> Evidence | None:
        return None

    def holding(self, rows: Rows, word: str) -> NDArray[np.bool_]:
        columns = np.unique(self._vocabulary.find(keys_of(word)))
        return (rows.sums(np.isin(rows.columns, columns)) == len(columns)) & (len(columns) > 0)

    def strongest_words(self, items: Sequence[Item], count: int) -> tuple[list[Bar], list[Bar]]:
        """The readable words of the items that pull hardest towards spam, and towards OK."""
        bars = sorted({b.word: b for i in items[:200] for b in self.explain(i).bars}.values(), key=lambda b: -b.pull)
        return [b for b in bars[:count] if b.pull > 0], [b for b in bars[::-1][:count] if b.pull < 0]

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        used = np.flatnonzero((self._of(OK) | self._of(SPAM))[: len(self._vocabulary)])
        counts = {f"counts{label}": self._of(label)[used] for label in (OK, SPAM)}
        masses = np.array([self._masses.get(label, 0) for label in (OK, SPAM)])
        return {"keys": self._vocabulary.keys[used], "masses": masses, **counts}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], starter: bool) -> Self:
        model = cls(starter)
        columns = model._vocabulary.add(arrays["keys"])
        for label in (OK, SPAM):
            model._of(label)[columns] = arrays[f"counts{label}"]
            model._masses[label] = int(arrays["masses"][label])
        return model

    def _of(self, label: int) -> NDArray[np.int64]:
        self._counts[label] = grown(self._counts.get(label, np.zeros(0, np.int64)), len(self._vocabulary))
        return self._counts[label]

    def _count(self, rows: Rows, lessons: Lessons, sign: int) -> None:
        self._table = None
        labels = np.where(lessons["label"] >= FIRST_CATEGORY, OK, lessons["label"])
        for label in (OK, SPAM):
            chosen = (labels == label) & ~lessons["set_aside"]
            some, weights = rows.take(chosen), lessons["weight"][chosen].astype(np.int64)
            np.add.at(self._of(label), some.columns, np.repeat(sign * (weights << 24 | 1), some.sizes))
            self._masses[label] = self._masses.get(label, 0) + sign * int(weights @ some.sizes)

    def _pulls(self, columns: Columns) -> Floats:
        if not self.usable:
            return np.zeros(len(columns))
        alpha, mean = self._settings.alpha or DEFAULT_ALPHA, (self._masses[OK] + self._masses[SPAM]) / 2
        spam, ok = ((self._of(c)[columns] >> 24) * (mean / self._masses[c] / UNIT_WEIGHT) for c in (SPAM, OK))
        pulls: Floats = np.log((spam + alpha) / (ok + alpha))
        keys = self._vocabulary.keys[columns]
        for word, edit in self._edits.items():
            if edit == WordEdit.IGNORE:
                pulls[np.isin(keys, keys_within(word)) | are_pairs_with(keys, keys_of(word))] = 0
            else:
                pulls[np.isin(keys, keys_of(word))] += 20 if edit == WordEdit.PIN_SPAM else -20
        return pulls
