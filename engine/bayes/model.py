"""Multinomial naive Bayes over weighted lessons. `formula.py` has the outline."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from engine.bayes import calibration, weights
from engine.bayes.bars import NAMED_KINDS, Holders, Strongest, bars_of, strongest
from engine.bayes.blend import Blend
from engine.bayes.calibration import verdicts
from engine.bayes.categories import Categories
from engine.bayes.counts import DenseTally, SparseTally
from engine.bayes.evidence import Evidence
from engine.bayes.held_out import Background, HeldOut
from engine.bayes.lesson import LESSON, UNIT_WEIGHT, Lessons, teaches_spam
from engine.bayes.pulls import Edits, Pulls, Sums, starter_counts
from engine.bayes.restraint import Parts, Restraint, foreign, held, reasons_to_hold
from engine.bayes.rows import Columns, Floats, Pieces, Rows, as_pieces
from engine.bayes.settings import DEFAULT_ALPHA, Settings, WordEdit
from engine.bayes.starter import load_starter
from engine.bayes.unfamiliar import Unfamiliar, is_narrow
from engine.bayes.vocabulary import Vocabulary
from engine.features import Features
from engine.features.keys import HASH_BITS, Flags, Indices, Keys, Kind, kinds_of
from engine.features.words import Words, keys_of
from engine.item import Item
from engine.memory import return_freed_memory
from engine.progress import Progress
from engine.shelf import Shelf
from engine.verdict import FIRST_CATEGORY, OK, SPAM, Verdict


@dataclass(frozen=True)
class Judgement:
    log_odds: Floats
    verdict: NDArray[np.int8]
    category: NDArray[np.int16]
    """OK or a category: the winner among the classes that are not spam."""
    starter_only: Flags
    """A Spam verdict that the user's own labels would not give."""
    has_evidence: Flags
    """False if the model knows none of its words, senders and links, so that its score is no lean."""


class _Ruling(NamedTuple):
    log_odds: Floats
    verdict: NDArray[np.int8]
    restraint: Floats
    """It is part of the log odds."""
    reason: NDArray[np.int8]
    has_evidence: Flags


class Model:
    """A pure function of its lessons and settings, whatever the order they came in.

    Several threads may `judge` at once. Nothing else is thread-safe.
    """

    def __init__(self, starter: bool, folder: Path | None = None) -> None:
        """With a `folder`, weighing many lessons keeps their rows there rather than in memory."""
        self._folder = folder
        self._vocabulary = Vocabulary()
        self._starter = np.zeros((2, 1))
        if starter:
            shipped = load_starter()
            self._vocabulary.extend(shipped["key"])
            self._starter = np.pad(shipped["counts"].T.astype(np.float64, order="C"), ((0, 0), (1, 1)))
        self._starter_mass = float(self._starter.sum()) / 2
        # OK holds everything that is not spam; each category also has a tally of its own.
        self._tallies = {OK: DenseTally(), SPAM: DenseTally()}
        self._category_tallies: dict[int, SparseTally] = {}
        self._plain_size = 0
        self.settle(np.zeros(0, LESSON))
        self.configure(Settings(), {})

    def configure(self, settings: Settings, edits: Mapping[str, WordEdit]) -> None:
        self._settings = settings
        self._alpha = settings.alpha or DEFAULT_ALPHA
        self._edits = Edits(edits, self._vocabulary)
        self._pulls: dict[bool, Pulls] = {}
        self._reserve()

    @property
    def usable(self) -> bool:
        """Whether the model knows something of both classes."""
        return self._starter_mass > 0 or self._knows_both

    def bind(self, features: Features) -> Rows:
        """The rows stay valid however the model changes."""
        return self._rows(features, self._vocabulary.add(features.keys))

    def glance(self, features: Features) -> Rows:
        """Rows to judge now, and not to keep or teach. Unlike `bind`, it does not make the vocabulary grow."""
        if self._edits.by_key:
            return self.bind(features)  # An ignored word reaches features that were never taught.
        # All that matters of an unknown feature is its kind.
        stand_ins = self._vocabulary.add(np.arange(1, max(Kind) + 1, dtype=np.uint64) << np.uint64(HASH_BITS))
        columns = self._vocabulary.find(features.keys)
        return self._rows(features, np.where(columns, columns, stand_ins.take(kinds_of(features.keys) - 1)))

    def weigh(
        self,
        rows: Rows | Pieces,
        lessons: Lessons,
        taught: Lessons,
        taught_rows: Callable[[], Rows | Pieces],
        progress: Progress,
        refit: bool | None = None,
    ) -> Lessons:
        """The new lessons with their weights, then any earlier ones with revised weights. The model is not changed.

        `refit` says whether to weigh the earlier ones again; None leaves that to their number.
        """
        if not (len(lessons) or (refit and len(taught))):
            return lessons
        is_refit, first_taught = weights.is_worth_refitting(lessons, taught) if refit is None else refit, len(lessons)

        def pieces() -> Iterator[tuple[Indices, Rows]]:
            yield from as_pieces(rows)
            if is_refit:
                yield from ((at + first_taught, some) for at, some in as_pieces(taught_rows()))

        in_model = None
        if is_refit:
            in_model = np.concatenate([np.zeros(len(lessons)), _weights(taught)])
            lessons, taught = np.concatenate([lessons, taught]), taught[:0]
        lessons = lessons.copy()
        held_out = self._held_out(pieces(), lessons, in_model)
        weights.weigh(held_out, lessons, taught, progress)
        return lessons

    def add(self, rows: Rows, lessons: Lessons) -> None:
        self._count(rows, lessons, 1)

    def remove(self, rows: Rows, lessons: Lessons) -> None:
        self._count(rows, lessons, -1)

    def settle(self, lessons: Lessons) -> None:
        """Calibrate, given all the lessons that are in the model."""
        sample = lessons.take(calibration.spread(len(lessons)))
        self._fitted = [calibration.calibrate(sample, is_line, self._starter_mass > 0) for is_line in (False, True)]
        self._is_narrow = is_narrow(lessons, sample, self._fitted[False])
        self._unfamiliar: Unfamiliar | None = None

    def judge(self, rows: Rows) -> Judgement:
        return self._judgement(rows, self._pulls_with(starter=True).of_rows(rows))

    def held_out(self, rows: Rows, lessons: Lessons) -> Judgement:
        """Taught rows, each judged without its own lesson."""
        in_model = _weights(lessons)
        margins = self._held_out(as_pieces(rows), lessons, in_model).margins(in_model)
        sums = self._pulls_with(starter=True).of_rows(rows)
        return self._judgement(rows, sums._replace(margins=np.nan_to_num(margins)))

    def pulls(self, columns: Columns) -> Floats:
        """log P(feature | spam) − log P(feature | OK), as in scikit-learn's MultinomialNB."""
        return self._pulls_with(starter=True).plain(columns)

    def keys(self, columns: Columns) -> Keys:
        return self._vocabulary.keys[columns]

    def naive(self, rows: Rows) -> Floats:
        """The log odds as textbook naive Bayes gives them: the plain sum of the pulls."""
        return np.concatenate([chunk.sums(self.pulls(chunk.columns)) for _, chunk in rows.chunks()])

    def explain(self, item: Item) -> Evidence:
        return self.explain_all([item], with_spans=True)[0]

    def explain_all(self, items: Sequence[Item], most: int | None = None, with_spans: bool = False) -> list[Evidence]:
        """For one of `words.batches`, much quicker than one at a time. `most` leaves out all but the strongest bars."""
        words = Words(items)
        rows = self.bind(words.features)
        pulls = self._pulls_with(starter=True)
        margins, pinned = pulls.of_entries(rows)
        slopes, priors = self._calibrations(rows.is_line)
        shown = np.repeat(slopes, rows.sizes) * margins + pinned

        def holders(keys: Keys, _: Indices) -> Holders:
            columns = self._vocabulary.find(keys)
            return [self._tallies[label].holders(columns) for label in (SPAM, OK)]

        bars = bars_of(words, shown, holders, self._edits.by_key, most, with_spans)
        decided = self._decide(rows, pulls.of_rows(rows), self.usable)
        found = zip(priors.tolist(), bars, *(column.tolist() for column in decided), strict=True)
        return [
            Evidence(total, prior, some, SPAM, OK, restraint, Restraint(reason), has_evidence)
            for prior, some, total, _, restraint, reason, has_evidence in found
        ]

    def explain_category(self, item: Item) -> Evidence | None:
        """The winning category against the runner-up; None until the user has taught a category."""
        return self.explain_categories([item], with_spans=True)[0]

    def explain_categories(self, items: Sequence[Item], with_spans: bool = False) -> Sequence[Evidence | None]:
        """As `explain_category`, for one of `words.batches`."""
        categories = self._categories()
        if not categories.labels:
            return [None] * len(items)
        words = Words(items)
        rows = self.bind(words.features)
        scores = categories.scores(rows)
        sides = np.argsort(-scores, axis=0, kind="stable")[:2]
        columns, renumbered = rows.renumbered()
        by_label = dict(categories.likelihoods(columns))
        likelihoods = np.array([by_label[label] for label in categories.labels])
        toward, against = likelihoods[np.repeat(sides, rows.sizes, axis=1), renumbered.columns]

        def holders(keys: Keys, at: Indices) -> Holders:
            held = self._vocabulary.find(keys)
            counts = np.array([categories.holders(label, held) for label in categories.labels])
            return list(np.take_along_axis(counts, sides[:, at], axis=0))

        ignored = {key: edit for key, edit in self._edits.by_key.items() if edit == WordEdit.IGNORE}
        bars = bars_of(words, (toward - against) * rows.entry_scales(), holders, ignored, with_spans=with_spans)
        leads = np.subtract(*np.take_along_axis(scores, sides, axis=0))
        found = zip(leads.tolist(), bars, np.take(categories.labels, sides.T).tolist(), strict=True)
        return [Evidence(lead, 0.0, some, *labels) for lead, some, labels in found]

    def holding(self, rows: Rows, word: str) -> Flags:
        """Which rows hold a bar's word, or all of some words that were typed."""
        columns = self._vocabulary.find(keys_of(word)).tolist()
        holds = np.full(len(rows), bool(columns))
        for column in columns:
            here = np.zeros(len(rows), np.bool_)
            here[np.searchsorted(rows.starts, np.flatnonzero(rows.columns == column), "right") - 1] = True
            holds &= here
        return holds

    def strongest_words(self, keys: Keys, count: int, items: int) -> tuple[Strongest, Strongest]:
        """Among the keys of so many taught items, the readable words that pull hardest towards spam, and towards OK."""
        at = np.flatnonzero(np.isin(kinds_of(keys), NAMED_KINDS))
        columns = self._vocabulary.find(keys[at])
        holders = [self._tallies[label].holders(columns) for label in (SPAM, OK)]
        return strongest(at, self.pulls(columns) * self._edits.heard(keys[at]), holders, count, items)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """The user's counts, for the cache."""
        size = len(self._vocabulary)
        is_used = (self._tallies[OK].cells[:size] | self._tallies[SPAM].cells[:size]) != 0
        for category in self._category_tallies.values():
            is_used[category.columns] = True
        places = np.cumsum(is_used, dtype=np.int32) - 1
        arrays: dict[str, NDArray[Any]] = {"keys": self._vocabulary.keys[is_used]}
        for side, tally in self._tallies.items():
            arrays |= {f"cells{side}": tally.cells[:size][is_used], f"sums{side}": tally.sums.copy()}
        for label, category in self._category_tallies.items():
            arrays |= {f"cells{label}": category.cells, f"sums{label}": category.sums.copy()}
            arrays[f"places{label}"] = places[category.columns]
        labels = np.array(list(self._category_tallies), np.int64)
        return arrays | {"categories": labels, "plain_size": np.array([self._plain_size])}

    @classmethod
    def from_arrays(cls, arrays: dict[str, NDArray[Any]], starter: bool, folder: Path | None = None) -> Self:
        """It empties `arrays` as it goes, so that the counts are never in memory twice."""
        model = cls(starter, folder)
        columns = model._vocabulary.add(arrays.pop("keys"), distinct=True)
        for side, tally in model._tallies.items():
            return_freed_memory()
            tally.reserve(len(model._vocabulary))
            tally.cells[columns], tally.sums = arrays.pop(f"cells{side}"), arrays.pop(f"sums{side}")
        for label in arrays.pop("categories").tolist():
            model._category_tallies[label] = category = SparseTally()
            held = columns[arrays.pop(f"places{label}")]
            # They are out of order only if the starter has changed.
            order = slice(None) if (held[1:] > held[:-1]).all() else np.argsort(held)
            category.columns, category.cells = held[order], arrays.pop(f"cells{label}")[order]
            category.sums = arrays.pop(f"sums{label}")
        model._plain_size = int(arrays.pop("plain_size")[0])
        return model

    @property
    def _knows_both(self) -> bool:
        return bool(self._tallies[OK].items and self._tallies[SPAM].items)

    def _rows(self, features: Features, columns: Columns) -> Rows:
        self._reserve()
        by_row = features.part_sizes, features.scales, features.is_line
        return Rows(columns.take(features.entries), features.starts, *by_row)

    def _reserve(self) -> None:
        for tally in self._tallies.values():
            tally.reserve(len(self._vocabulary))

    def _count(self, rows: Rows, lessons: Lessons, sign: int) -> None:
        self._pulls = {}
        labels, teaches = lessons["label"], ~lessons["set_aside"]
        is_counted, is_spam = teaches | (lessons["weight"] > 0), teaches_spam(lessons)
        for side in (OK, SPAM):
            self._tallies[side].count(rows, is_counted & (is_spam == side), lessons["weight"], sign)
        self._plain_size += sign * int(rows.sizes[teaches & (labels == OK)].sum())
        for label in set(labels[labels >= FIRST_CATEGORY].tolist()):
            tally = self._category_tallies.setdefault(label, SparseTally())
            tally.count(rows, teaches & (labels == label), lessons["category_weight"], sign)

    def _totals(self) -> Floats:
        return np.array([self._tallies[side].totals for side in (OK, SPAM)])

    def _held_out(self, pieces: Pieces, lessons: Lessons, in_model: Floats | None) -> HeldOut:
        return HeldOut(pieces, teaches_spam(lessons), self._witnesses, self._background, Shelf(self._folder), in_model)

    def _in_starter(self, columns: Columns) -> Flags:
        return np.less(columns, self._starter.shape[1] - 1)

    def _witnesses(self, columns: Columns) -> NDArray[np.int64]:
        return self._tallies[OK].holders(columns) + self._tallies[SPAM].holders(columns) + 2 * self._in_starter(columns)

    def _background(self, columns: Columns) -> Background:
        keys, tallies = self._vocabulary.keys[columns], (self._tallies[OK], self._tallies[SPAM])
        return Background(
            np.array([tally.weights(columns) for tally in tallies]),
            np.array([tally.holders(columns) for tally in tallies], np.float32),
            self._totals(),
            in_starter := np.flatnonzero(self._in_starter(columns)),
            starter_counts(self._starter, columns[in_starter]),
            self._starter_mass,
            kinds_of(keys).astype(np.uint8),
            self._edits.heard(keys),
            self._alpha,
        )

    def _pulls_with(self, starter: bool) -> Pulls:
        if starter not in self._pulls:
            blend = Blend.of(self._totals(), self._starter_mass * starter)
            tallies = self._tallies[OK], self._tallies[SPAM]
            made = Pulls(self._vocabulary, tallies, self._starter, blend, self._alpha, self._edits)
            self._pulls.setdefault(starter, made)
        return self._pulls[starter]

    def _categories(self) -> Categories:
        return Categories(self._vocabulary, self._category_tallies, self._tallies[OK], self._plain_size, self._edits)

    def _calibrations(self, is_line: Flags) -> tuple[Floats, Floats]:
        slopes, priors = np.array(self._fitted).T.copy().take(is_line, axis=1)
        chosen = self._settings.prior
        if chosen != "learned":
            share = 0.5 if chosen == "uniform" else min(max(chosen, 1e-6), 1 - 1e-6)
            priors[:] = math.log(share / (1 - share))
        return slopes, priors

    def _decide(self, rows: Rows, sums: Sums, usable: bool) -> _Ruling:
        slopes, priors = self._calibrations(rows.is_line)
        evidence, caution = slopes * sums.margins, self._settings.caution
        free = priors + evidence + sums.pinned
        strangeness = np.zeros(len(rows))
        if self._is_narrow:
            self._unfamiliar = self._unfamiliar or Unfamiliar(self._vocabulary, self._tallies[SPAM])
            strangeness = self._unfamiliar.restraint(rows, priors + evidence)
        log_odds = free + strangeness
        # With one class taught, everything that is familiar would seem to belong to it.
        has_evidence = ((sums.known > 0) & usable) | (sums.pinned != 0)
        is_foreign = np.zeros(len(rows), np.bool_)
        if self._pulls_with(starter=True).blend.has_starter:
            is_foreign = foreign(rows, sums.known_words, self._vocabulary)
        text = slopes * sums.text_margins
        parts = Parts(
            text, evidence - text, slopes * sums.sign_margins, (log_odds - priors) * has_evidence, sums.pinned != 0
        )
        reasons = reasons_to_hold(log_odds, parts, rows, is_foreign, caution)
        log_odds[reasons > 0] = held(log_odds[reasons > 0], caution)
        reasons[(strangeness != 0) & (reasons == 0)] = Restraint.UNFAMILIAR
        return _Ruling(log_odds, verdicts(log_odds, caution), log_odds - free, reasons, has_evidence)

    def _judgement(self, rows: Rows, sums: Sums) -> Judgement:
        decided = self._decide(rows, sums, self.usable)
        starter_only = (decided.verdict == Verdict.SPAM.value) & self._pulls_with(starter=True).blend.has_starter
        if starter_only.any() and (self._knows_both or self._edits.pins):
            spam = rows.take(starter_only)
            own = self._decide(spam, self._pulls_with(starter=False).of_rows(spam), self._knows_both)
            starter_only[starter_only] = own.verdict != Verdict.SPAM.value
        categories = self._categories().winners(rows)
        return Judgement(decided.log_odds, decided.verdict, categories, starter_only, decided.has_evidence)


def _weights(lessons: Lessons) -> Floats:
    weights: Floats = lessons["weight"] / UNIT_WEIGHT
    return weights
