"""Labels and choices as JSON Lines, to keep or to take to another machine. `docs/profile.md` has the format."""

import math
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec.structs import astuple

from engine.bayes.lesson import LESSON, UNIT_WEIGHT, Strength
from engine.bayes.settings import Settings, WordEdit
from engine.change import Change
from engine.errors import SpamLensError
from engine.item import Ids, Item, Likeness, format_ids, parse_id
from engine.progress import Progress
from engine.store import bundles
from engine.store.files import new_file
from engine.store.windows import cause_of, extended, open_shared
from engine.teaching import choices
from engine.teaching.learner import Learner
from engine.teaching.lessons import among, in_force, pick
from engine.verdict import OK, SPAM
from engine.wording import counted

_FORMAT = 2
_LESSONS_AT_A_TIME = 2000
_LONGEST_LINE = 4 << 20
_TEXT_FIELDS = ("subject", "sender", "sender_name", "date", "body", "headers", "links", "markup", "other_body")

_Weight = Annotated[float, msgspec.Meta(ge=0, lt=2**31 / UNIT_WEIGHT)]
_Key = Annotated[int, msgspec.Meta(ge=0, lt=2**32)]
_Id = Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{16}$")]
_BY: dict[int, Any] = {strength: strength.name.lower() for strength in Strength}


class _HeaderLine(msgspec.Struct, tag="spamlens-export"):
    format: int


class _Wrapper(msgspec.Struct, omit_defaults=True):
    subject: str
    sender: str = ""
    sender_name: str = ""
    date: int = 0
    body: str = ""
    headers: str = ""


class _LabelLine(msgspec.Struct, tag="label", omit_defaults=True):
    label: str
    by: Literal["person", "folder", "filed", "vouched"]
    weight: _Weight
    category_weight: _Weight
    subject: str
    margin: float | None = None
    set_aside: bool = False
    doubt: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0
    origin: tuple[_Key, _Key] = (0, 0)
    sender: str = ""
    sender_name: str = ""
    date: int = 0
    body: str = ""
    headers: str = ""
    links: str = ""
    markup: str = ""
    other_body: str | None = None
    wrapper: _Wrapper | None = None
    ids: tuple[_Id, _Id, _Id] | None = None
    inherited: bool = False


class _RuleLine(msgspec.Struct, tag="rule", omit_defaults=True):
    on: Likeness
    value: str
    always: Literal["ok", "spam"]
    category: str = ""


class _SubscriptionLine(msgspec.Struct, tag="subscription"):
    on: Likeness
    value: str
    decided: choices.Decided
    when: Annotated[int, msgspec.Meta(ge=0, lt=2**35)]


class _WordLine(msgspec.Struct, tag="word"):
    word: str
    edit: WordEdit


class _CategoryLine(msgspec.Struct, tag="category"):
    name: str
    colour: Annotated[str, msgspec.Meta(pattern="^#[0-9a-fA-F]{6}$")]


class _SettingsLine(msgspec.Struct, tag="settings"):
    settings: Settings


class TableLine(msgspec.Struct, tag="table"):
    id: Annotated[str, msgspec.Meta(pattern="^table:[0-9a-f]{16}$")]
    name: str
    setup: dict[str, Any]


class TableFileLine(msgspec.Struct, tag="table-file"):
    key: str
    name: str
    location: str
    teaches: bool
    columns: Annotated[list[tuple[str, bool]], msgspec.Meta(min_length=1)]
    """Each one's name, and whether its numbers have a decimal comma."""


class TableRowLine(msgspec.Struct, tag="table-row", omit_defaults=True, gc=False):
    cells: tuple[str, ...]
    label: str = ""
    """The user's own."""


TableLines = TableLine | TableFileLine | TableRowLine
_Line = (
    TableLines | _HeaderLine | _LabelLine | _RuleLine | _SubscriptionLine | _WordLine | _CategoryLine | _SettingsLine
)


def holdings(labels: int, tables: int) -> str:
    return counted(labels, "label") + (f" and {counted(tables, 'table')}" if tables else "")


def write_export(learner: Learner, tables: Iterable[TableLines], path: Path, progress: Progress) -> None:
    chosen = learner.choices
    opening: list[_Line] = [
        _HeaderLine(_FORMAT),
        _SettingsLine(chosen.settings),
        *(_CategoryLine(category.name, category.colour) for category in chosen.categories.values()),
        *(_rule_line(rule, chosen) for rule in chosen.rules.values()),
        *(_SubscriptionLine(*key, decision.decided, decision.when) for key, decision in chosen.decisions.items()),
        *(_WordLine(word, edit) for word, edit in chosen.words.items()),
    ]
    encoder = msgspec.json.Encoder()
    with new_file(path) as file:
        for line in chain(opening, _label_lines(learner, progress), tables):
            file.write(encoder.encode(line) + b"\n")


def _rule_line(rule: choices.Rule, chosen: choices.Choices) -> _RuleLine:
    category = "" if rule.label in (OK, SPAM) else chosen.label_name(rule.label)
    return _RuleLine(rule.kind, rule.value, "spam" if rule.label == SPAM else "ok", category)


def _label_lines(learner: Learner, progress: Progress) -> Iterator[_LabelLine]:
    for start in range(0, len(learner.lessons), _LESSONS_AT_A_TIME):
        progress.reach("Exporting", start / len(learner.lessons))
        lessons = learner.lessons[start : start + _LESSONS_AT_A_TIME]
        names = ["label", "strength", "weight", "category_weight", "margin", "set_aside", "doubt", "source", "folder"]
        for (label, strength, weight, category_weight, margin, set_aside, doubt, source, folder), id_, item in zip(
            lessons[names].tolist(), lessons["id"].tolist(), learner.taught_items.items(lessons), strict=True
        ):
            yield _LabelLine(
                label={OK: "ok", SPAM: "spam"}.get(label) or learner.choices.label_name(label),
                by=_BY[strength],
                weight=weight / UNIT_WEIGHT,
                category_weight=category_weight / UNIT_WEIGHT,
                margin=None if math.isnan(margin) else margin,
                set_aside=set_aside,
                doubt=doubt,
                origin=(source, folder),
                **{field: getattr(item, field) for field in _TEXT_FIELDS},
                wrapper=msgspec.convert(item.wrapper, _Wrapper | None, from_attributes=True),
                ids=_written(item.ids) if item.ids else None,
                inherited=id_ != item.id,
            )


def _written(ids: Ids) -> tuple[str, str, str]:
    own, former_id, former_text = format_ids(np.array(astuple(ids), np.int64))
    return own, former_id, former_text


def _item_of(line: _LabelLine) -> Item:
    return Item(
        **{field: getattr(line, field) for field in _TEXT_FIELDS},
        wrapper=Item(*astuple(line.wrapper)) if line.wrapper else None,
        ids=Ids(*map(parse_id, line.ids)) if line.ids else None,
    )


def _ids_here(learner: Learner, items: list[Item], inherited: list[bool]) -> list[int]:
    """The id that each item's label hangs on. Where this profile knows the message already, its id stands."""
    is_heir = learner.inheritance.covers(
        np.array([0 if item.is_line else item.former_text for item in items], np.int64)
    )
    known: dict[int, int] = {}
    messages = pick(learner.lessons, ~learner.lessons["is_line"] & any(inherited))
    for start in range(0, len(messages), _LESSONS_AT_A_TIME):
        some = messages[start : start + _LESSONS_AT_A_TIME]
        known.update(
            zip((item.former_text for item in learner.taught_items.items(some)), some["id"].tolist(), strict=True)
        )
    return [
        item.former_id if here else known.get(item.former_text, item.former_id) if there else item.id
        for item, here, there in zip(items, is_heir.tolist(), inherited, strict=True)
    ]


def read_export(learner: Learner, path: Path, progress: Progress) -> tuple[Change, list[TableLines]]:
    """Add a file's contents as one step, and return its tables. Its folder labels leave a person's alone."""
    lines = list(_lines(path, progress))
    labelled = [line for line in lines if isinstance(line, _LabelLine)]
    colours = {line.name: line.colour for line in lines if isinstance(line, _CategoryLine)}
    filed = [line.category for line in lines if isinstance(line, _RuleLine) and line.category]
    names = list(dict.fromkeys([*colours, *filed, *(line.label for line in labelled)]))
    numbers, new_categories = learner.choices.labels_for(names)
    label_of = dict(zip(names, numbers, strict=True))
    edits = dict(new_categories)
    for line in lines:
        match line:
            case _HeaderLine(1):
                learner.history.ask_for_mending()
            case _CategoryLine(name, colour) if label_of[name] not in (OK, SPAM):
                edits |= choices.category_edit(label_of[name], choices.Category(name, colour))
            case _RuleLine(on, value, always, category):
                edits |= choices.rule_edit(
                    on, value, SPAM if always == "spam" else label_of[category] if category else OK
                )
            case _SubscriptionLine(on, value, decided, when):
                edits |= choices.decision_edit(on, value, choices.Decision(decided, when))
            case _WordLine(word, edit):
                edits |= choices.word_edit(word, edit)
            case _SettingsLine(settings):
                edits |= choices.settings_edit(settings)

    items = list(map(_item_of, labelled))
    is_former = lines[0] == _HeaderLine(1)
    inherited = [(is_former or line.inherited) and not item.is_line for line, item in zip(labelled, items, strict=True)]
    ids = _ids_here(learner, items, inherited)
    lessons = np.zeros(len(items), LESSON)
    columns: dict[str, list[Any]] = {
        "id": ids,
        "is_line": [item.is_line for item in items],
        "label": [label_of[line.label] for line in labelled],
        "strength": [Strength[line.by.upper()] for line in labelled],
        "weight": [round(line.weight * UNIT_WEIGHT) for line in labelled],
        "category_weight": [round(line.category_weight * UNIT_WEIGHT) for line in labelled],
        "margin": [math.nan if line.margin is None else line.margin for line in labelled],
        "set_aside": [line.set_aside and line.by != "person" for line in labelled],
        "doubt": [line.doubt for line in labelled],
        "source": [line.origin[0] for line in labelled],
        "folder": [line.origin[1] for line in labelled],
    }
    for name, values in columns.items():
        lessons[name] = values
    tables = [line for line in lines if isinstance(line, TableLines)]
    title = f"Imported {holdings(len(lessons), sum(isinstance(line, TableLine) for line in tables))}"
    step = learner.history.begin(title, edits)
    heirs = (item for item, id_, there in zip(items, ids, inherited, strict=True) if there and id_ == item.former_id)
    learner.history.add_heirs(step, [(item.former_id, item.former_text) for item in heirs])
    start = 0
    for end, bundle in bundles.pack(items):
        lessons["bundle"][start:end] = learner.history.add_bundle(step, bundle)
        lessons["slot"][start:end] = np.arange(end - start)
        start = end
    final = learner.lessons["id"][learner.lessons["strength"] == Strength.PERSON]
    lessons = in_force(pick(lessons, (lessons["strength"] == Strength.PERSON) | ~among(lessons["id"], final)))
    learner.history.add_lessons(step, lessons)
    return Change(title, len(lessons)), tables


def _lines(path: Path, progress: Progress) -> Iterator[_Line]:
    decoder = msgspec.json.Decoder(_Line)
    started = False
    try:
        with open(extended(path), encoding="utf-8-sig", opener=open_shared) as file:
            for number, text in enumerate(iter(lambda: file.readline(_LONGEST_LINE), ""), 1):
                progress.check()
                if not text.strip():
                    continue
                try:
                    line = decoder.decode(text)
                except msgspec.DecodeError as error:
                    if started:
                        raise SpamLensError(f"Line {number} of {path} is damaged ({error}).") from error
                    break
                if not started and not isinstance(line, _HeaderLine):
                    break
                if isinstance(line, _HeaderLine) and line.format > _FORMAT:
                    raise SpamLensError(f"{path} was written by a newer SpamLens; upgrade SpamLens to import it.")
                started = True
                yield line
    except OSError as error:
        raise SpamLensError(f"Cannot read {path}: {cause_of(error)}.") from error
    except UnicodeDecodeError as error:
        raise SpamLensError(f"{path} is not UTF-8 text, as a SpamLens export is.") from error
    if not started:
        raise SpamLensError(f"{path} is not a SpamLens export.")
