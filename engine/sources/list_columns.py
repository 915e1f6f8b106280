"""What the columns of a list are: found by name, else by content, else by asking."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

import msgspec
from msgspec.structs import replace

from engine.errors import SpamLensError
from engine.sources.grid import Row, count_titles
from engine.sources.list_dates import looks_like_date
from engine.sources.source import Ambiguous, Options

LABEL_WORDS = dict.fromkeys(("spam", "junk"), "spam") | dict.fromkeys(
    ("ok", "ham", "good", "not spam", "not_spam", "not-spam", "notspam", "non-spam", "nonspam", "no spam", "not junk",
     "legit", "legitimate", "inbox"), "ok",
)  # fmt: skip
TRUTH_WORDS = dict.fromkeys(
    ("1", "1.0", "1,0", "true", "yes", "y", "wahr", "ja", "vrai", "oui"), "spam"
) | dict.fromkeys(("0", "0.0", "0,0", "false", "no", "n", "falsch", "nein", "faux", "non"), "ok")

# Names are compared without case, spaces or punctuation; within a kind, the earlier wins.
_NAMES = {
    "subject": "subject subjects subjectline subjectlines emailsubject mailsubject betreff objet sujet asunto oggetto"
    " assunto onderwerp ämne emne aihe temat předmět konu тема 件名 主题 主旨 제목",
    "body": "body text message content emailtext emailbody messagebody messagetext bodytext messages sms smstext"
    " corps cuerpo corpo texte texto testo tekst nachricht inhalt hoofdtekst tělo treść текст 本文 正文",
    "title": "title headline email emails mail",
    "label": "label labels spam isspam spamham hamspam spamornot junk isjunk ham isham verdict class classification"
    " category tag target emailtype type labelnum sentiment kategorie klasse catégorie étiquette etiqueta categoría",
    "sender": "fromaddress vonadresse deadresse odadresa dedirección daindirizzo deendereço vanadres senderemail"
    " senderaddress fromemail from sender absender von expéditeur de remitente mittente afzender od",
    "sender_name": "fromname vonname denom odjméno denombre danome denome vannaam sendername",
    "date": "date datetime datesent sentdate sent datereceived receiveddate received receivedat sentat timestamp time"
    " datum fecha data erhalten gesendet reçu дата 日付 日期",
}
_KINDS = {name: (kind, rank) for kind, names in _NAMES.items() for rank, name in enumerate(names.split())}
_TEXT_KINDS = {"subject", "body", "title"}
_OK_WHEN_TRUE = ("ham", "isham", "ok", "isok", "notspam")
_GENERIC_NAME = re.compile(r"(?:v|x|c|col|column|field|var|unnamed)\d+|")
_NUMBER = re.compile(r"[-+]?\d[\d.,]*")
_ADDRESS = re.compile(r"(?:[^<>@]{0,80}<)?[^\s<>@]+@[^\s<>@]+>?")
_HEADER_SEARCH_ROWS = 20
_PREVIEW_ROWS = 12


class Layout(msgspec.Struct, frozen=True):
    """Columns count from 0."""

    skip: int = 0
    """The rows above the data, not counting empty ones."""
    header: tuple[str, ...] = ()
    width: int = 1
    text: int = 0
    body: int | None = None
    label: int | None = None
    sender: int | None = None
    sender_name: int | None = None
    date: int | None = None
    labels: dict[str, str] = {}
    """The label for each spelling, in lower case; any other is a category."""
    tagged: bool = False
    day_first: bool = True
    separator: str = ""
    keyed: bool = False


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.lower()) if len(name) < 40 else "?"


def kind_of_name(cell: str) -> str:
    return _KINDS.get(_plain(cell), ("", 0))[0]


def names_in(row: Row) -> set[str]:
    """The kinds of column that this row names, if it can be a header at all."""
    if any(looks_like_date(cell.strip()) or len(cell) > 80 for cell in row):
        return set()
    kinds = set(map(kind_of_name, row)) - {""}
    # In `spam,Message` the first cell may be a label, and "Message!" is a subject and not a name.
    return set() if any(cell.rstrip().endswith(("!", "…", "...")) for cell in row) else kinds


def names_text(rows: list[Row]) -> bool:
    return any(names_in(row) & _TEXT_KINDS for row in rows)


def content_kind(cells: Sequence[str], tolerance: float = 0.1) -> str:
    """What a column holds: `label`, `truth`, `date`, `number`, `address`, `text`, or nothing."""
    filled = [cell for cell in map(str.strip, cells) if cell]
    if not filled:
        return ""
    tests: dict[str, Callable[[str], object]] = {
        "label": lambda cell: cell.lower() in LABEL_WORDS,
        "truth": lambda cell: cell.lower() in TRUTH_WORDS,
        "date": looks_like_date,
        "number": _NUMBER.fullmatch,
        "address": lambda cell: len(cell) < 200 and _ADDRESS.fullmatch(cell),
    }
    for kind, test in tests.items():
        allowed = 0 if kind == "truth" else tolerance * len(filled)
        if sum(1 for cell in filled if not test(cell)) <= allowed:
            return kind
    return "text"


def column(rows: Sequence[Row], index: int) -> list[str]:
    return [row[index].strip() if index < len(row) else "" for row in rows]


@dataclass
class Survey:
    """Works out a layout from the first rows that are not empty."""

    name: str
    rows: list[Row]
    options: Options
    keyed: bool = False

    def layout(self) -> Layout:
        top = self._header_row()
        header = [cell.strip() for cell in self.rows[top]] if top is not None else []
        skip = 0 if top is None else top + 1
        self._shown, self._header, self._data = self.rows[top or 0 :][:_PREVIEW_ROWS], header, self.rows[skip:]
        widths = sorted(map(len, self._data))
        self._width = len(header) or widths[len(widths) // 2]
        self._contents = [content_kind(column(self._data, index)) for index in range(self._width)]

        chosen = None if self.options.text_column is None else self._find(self.options.text_column)
        subject, body = self._named("subject"), self._named("body")
        title = next((index for index in self._all_named("title") if self._contents[index] == "text"), None)
        text = next((index for index in (chosen, subject, title, body) if index is not None), None)
        label = self._label(text)
        if text is None:
            text = self._text_by_content(label)
        sender, date = self._named("sender"), self._named("date")
        if not names_in(header) - {"label"}:
            sender, date = (self._only(kind, besides=text) for kind in ("address", "date"))
        others = [
            None if index in (text, label) else index for index in (body, sender, self._named("sender_name"), date)
        ]
        named_width = max((n + 1 for n, name in enumerate(header) if name), default=0)
        return Layout(
            skip, tuple(header), self._width if self.keyed else max(named_width or self._width, 1 + max(text, label or 0, *(n or 0 for n in others))), text,
            others[0], label, others[1], others[2], others[3], self._spellings(label), keyed=self.keyed,
        )  # fmt: skip

    def doubt(self, cause: str, option: str, guess: Options) -> Ambiguous:
        return Ambiguous(f"{self.name} {cause}.", option, self._shown, guess)

    def _header_row(self) -> int | None:
        self._shown = self.rows[:_PREVIEW_ROWS]
        if self.keyed:
            return 0
        if self.options.header is False:
            return None
        wide = any(len(row) > 1 for row in self.rows)
        asked = {_plain(name) for name in (self.options.text_column, self.options.label_column) if name}
        asked = {name for name in asked if not name.isdecimal()}
        titles = count_titles(self.rows) if wide else 0
        for n, row in enumerate(self.rows[: _HEADER_SEARCH_ROWS if wide else 1]):
            kinds = names_in(row)
            if n > titles and any(content_kind([cell]) in ("label", "truth") for cell in self.rows[n - 1]):
                break
            fills = not wide or sum(1 for cell in row if cell.strip()) > 1 or n >= titles
            named = kinds & _TEXT_KINDS if wide or self.options.header else kinds & {"subject", "body"}
            if fills and (asked & set(map(_plain, row)) or (named and (n <= titles or len(kinds) > 1))):
                if not self._is_labelled_row(n):
                    return n
        return titles if self.options.header or (wide and self._differs_from_the_rest(titles)) else None

    def _is_labelled_row(self, n: int) -> bool:
        """Whether a row such as `spam,Message` is data: the same column holds spam and ham below it."""
        return any(
            cell.strip().lower() in LABEL_WORDS and content_kind(column(self.rows[n + 1 :], index)) == "label"
            for index, cell in enumerate(self.rows[n])
        ) and "subject" not in names_in(self.rows[n])

    def _differs_from_the_rest(self, n: int) -> bool:
        first, rest = [cell.strip() for cell in self.rows[n]], self.rows[n + 1 :]
        if any(first) and all(_GENERIC_NAME.fullmatch(_plain(cell)) for cell in first):
            return True
        if first == [str(index) for index in range(len(first))]:
            return True
        kinds = [content_kind(column(rest, index)) for index in range(len(first))]
        typed = [
            (content_kind([cell]), kind) for cell, kind in zip(first, kinds, strict=True) if kind not in ("", "text")
        ]
        if any(own not in ("", "text") and kind != "truth" for own, kind in typed) or ("truth", "truth") in typed:
            return False
        if typed:
            return all(len(cell.split()) <= 4 for cell in first) and any(own for own, _ in typed)
        if "label" in names_in(first):
            return True
        repeats = any(cell and cell in column(rest, index) for index, cell in enumerate(first))
        if rest and not repeats and all(len(cell.split()) <= 2 for cell in first):
            cause = "may or may not start with a header; say which with --header or --no-header"
            raise self.doubt(cause, "header", replace(self.options, header=True))
        return False

    def _find(self, wanted: str) -> int:
        for same in (str.strip, _plain):
            if same(wanted) and same(wanted) in (names := [same(name) for name in self._header]):
                return names.index(same(wanted))
        if wanted.isdecimal() and 1 <= int(wanted) <= self._width:
            return int(wanted) - 1
        raise SpamLensError(f"{self.name} has no column {wanted!r}; its columns are {self._list(range(self._width))}.")

    def _title(self, index: int) -> str:
        return (self._header[index] if self._header else "") or str(index + 1)

    def _list(self, indexes: Sequence[int]) -> str:
        return ", ".join(" ".join(self._title(index).split())[:40] for index in indexes[:20])

    def _all_named(self, kind: str) -> list[int]:
        found = [index for index, name in enumerate(self._header) if kind_of_name(name) == kind]
        return sorted(found, key=lambda index: _KINDS[_plain(self._header[index])][1])

    def _named(self, kind: str) -> int | None:
        return next(iter(self._all_named(kind)), None)

    def _only(self, content: str, besides: int) -> int | None:
        found = [index for index, kind in enumerate(self._contents) if kind == content and index != besides]
        return found[0] if len(found) == 1 else None

    def _label(self, text: int | None) -> int | None:
        if self.options.label_column is not None:
            return self._find(self.options.label_column) if self.options.label_column else None
        if self._width == 1:
            return None
        others = [index for index in range(self._width) if index != text]
        named = [index for index in self._all_named("label") if index != text]
        unnamed = [
            index for index in others if not self._header or _GENERIC_NAME.fullmatch(_plain(self._header[index]))
        ]
        if not names_in(self._header):
            unnamed = others
        for index in named:
            if self._contents[index] == "label" or (self._contents[index] == "truth" and not self._is_topic(index)):
                return index
        for found in (
            [index for index in others if self._contents[index] == "label"],
            named[:1],
            [index for index in unnamed if self._contents[index] == "truth" and not self._counts_rows(index)],
            [index for index in unnamed if self._holds_categories(index)] if self._contents.count("text") == 2 else [],
        ):
            if len(found) > 1:
                cause = f"has several columns that could be the label ({self._list(found)}); choose with --label-column"
                raise self.doubt(cause, "label_column", replace(self.options, label_column=self._title(found[0])))
            if found:
                return found[0]
        return None

    def _is_topic(self, index: int) -> bool:
        return bool(self._header) and _plain(self._header[index]) == "sentiment"

    def _counts_rows(self, index: int) -> bool:
        return bool(self._header) and not self._header[index] and column(self._data, index) in (["0"], ["0", "1"])

    def _holds_categories(self, index: int) -> bool:
        cells = [cell.lower() for cell in column(self._data, index) if cell]
        few = 1 < len(set(cells)) <= min(30, len(cells) / 2)
        return self._contents[index] == "text" and few and all(len(cell.split()) <= 2 for cell in cells)

    def _text_by_content(self, label: int | None) -> int:
        free = [index for index in range(self._width) if index != label]
        texts = [index for index in free if self._contents[index] == "text"]
        if self._width == 1:
            return 0
        if not texts:
            raise SpamLensError(
                f"{self.name} has no column of text; if one holds subjects, name it with --text-column."
            )
        words = {index: fmean(len(cell.split()) for cell in column(self._data, index)) for index in texts}
        best, *rest = sorted(texts, key=lambda index: -words[index])
        if rest and (words[rest[0]] > 2 or words[best] < 2 * words[rest[0]]):
            cause = f"has several columns that could be the text ({self._list(texts)}); choose with --text-column"
            raise self.doubt(cause, "text_column", replace(self.options, text_column=self._title(best)))
        return best

    def _spellings(self, label: int | None) -> dict[str, str]:
        if label is None:
            return {}
        numbered = any(
            _NUMBER.fullmatch(cell) and cell not in TRUTH_WORDS for cell in column(self._data, label)
        )  # 0, 1, 2 are categories.
        if numbered or self._is_topic(label):
            return {word: meaning for word, meaning in LABEL_WORDS.items() if word != "good"}
        if self._header and _plain(self._header[label]) in _OK_WHEN_TRUE:
            return LABEL_WORDS | {word: "ok" if meaning == "spam" else "spam" for word, meaning in TRUTH_WORDS.items()}
        return LABEL_WORDS | TRUTH_WORDS
