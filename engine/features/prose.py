"""The features of subjects and bodies."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from string import digits, punctuation

import numpy as np

from engine.features.folding import fold
from engine.features.keys import HASH_BITS, Flags, Indices, Keys, Kind, make_keys, pair_keys, scramble
from engine.features.mentions import Mentions
from engine.features.tokens import DIGIT, DOT, LETTER, PROSE, UNBROKEN, Tokens, hash_names, join, read, styles

SUBJECT_CHARACTERS = 300
BODY_START, BODY_END = 2000, 800
"""How many characters are read at each end of a long body: padding put at either end leaves the other."""
_PAIRED_START, _PAIRED_END = 160, 60
_LONGEST_RUN = 48
LONGEST_SIGN = 3

CODE = "code: letters and digits"
STAND_INS = (CODE, "number: 1 digit", *(f"number: {n} digits" for n in range(2, 8)), "number: 8 digits or more")
"""Numbers and serial codes seldom recur, and a table of them would outvote the words. Each counts as its sort."""
LENGTH_STEPS = (0, 8, 11, 16, 23, 32, 45, 64, 91, 128, 181)
LENGTHS = (
    *(f"length: {low} to {high - 1} characters" for low, high in pairwise(LENGTH_STEPS)),
    f"length: {LENGTH_STEPS[-1]} characters or more",
)

_STAND_IN_HASHES = hash_names(STAND_INS)
_LENGTH_KEYS = make_keys(Kind.LENGTH, hash_names(LENGTHS))
_EDGE = hash_names(["edge of the line"])
_FRAGMENT_BYTES = bytes.maketrans((digits + punctuation + "\0\t\n\r").encode(), b"0" * 10 + b" " * 36)
_VERDICT_TAG = re.compile(
    r"(?i)(?:[\[{(<]|\*+) ?(?:(?:possible|probable|probably|suspected|likely|maybe|not) )?(?:spam|junk|bulk)\b"
    r"[ :?=\d./%*+-]{0,20}[\]})>*]+:?|^spam(?:-\w+)?:"
)


def subject_window(subject: str) -> str:
    """The subject with an earlier filter's tag blanked out, since that would give the answer away."""
    subject = subject[:SUBJECT_CHARACTERS]
    lower = subject.lower()
    if "spam" in lower or "junk" in lower or "bulk" in lower:
        return _VERDICT_TAG.sub(lambda tag: " " * len(tag[0]), subject)
    return subject


def body_window(body: str) -> str:
    if len(body) <= BODY_START + BODY_END:
        return body
    # Half a word is no word: blank what the cuts leave of one.
    start, end = body[:BODY_START], body[-BODY_END:]
    last, first = start.rfind(" ", -30), end.find(" ", 0, 30)
    return f"{start[:last].ljust(BODY_START)}\n{end[first + 1 :].rjust(BODY_END)}"


class Prose:
    """The words of subjects, or of bodies."""

    def __init__(self, texts: Sequence[str], is_body: bool) -> None:
        self.written = join([fold(text) for text in texts])
        lower = self.written.lower()
        if is_body:
            _blank_long_runs(lower)
        self.tokens = tokens = Tokens(lower, PROSE)
        contents, lengths = tokens.contents & ~np.uint8(DOT), tokens.lengths
        self.is_sign: Flags = contents == 0
        self.hashes = tokens.hashes(np.where(self.is_sign, np.minimum(lengths, LONGEST_SIGN), lengths))
        is_number = (contents == DIGIT) & (is_body | (lengths > 12))
        is_code = ((contents == DIGIT | LETTER) & (lengths > (7 if is_body else 12))) | (
            (contents == LETTER) & (lengths > 32)
        )
        self.stood_in: Indices = np.flatnonzero(is_number | is_code)
        self.stand_ins: Indices = np.minimum(lengths[self.stood_in], len(STAND_INS) - 1) * is_number[self.stood_in]
        self.hashes[self.stood_in] = _STAND_IN_HASHES[self.stand_ins]
        self.is_sign[self.stood_in] = True
        self.keys = make_keys(Kind.WORD, self.hashes)
        self.keys += self.is_sign * np.uint64((Kind.SIGN - Kind.WORD) << HASH_BITS)

    def body_mentions(self) -> Iterator[Mentions]:
        yield Mentions(self.keys, self.tokens.texts, slice(None))
        firsts, ends = self.tokens.bounds[:-1], np.maximum(self.tokens.bounds[1:] - 1, self.tokens.bounds[:-1])
        middles = np.minimum(firsts + _PAIRED_START, ends)
        lasts = np.maximum(ends - _PAIRED_END, middles)
        yield self._pairs(Kind.PAIR, np.concatenate([_ranges(firsts, middles), _ranges(lasts, ends)]))

    def subject_mentions(self, is_line: Flags) -> Iterator[Mentions]:
        texts = self.tokens.texts
        in_line = is_line[texts]
        followed = np.append(texts[1:] == texts[:-1], False)[: len(texts)]
        yield Mentions(self.keys, texts, slice(None))
        words = np.flatnonzero(~in_line)
        yield Mentions(make_keys(Kind.SUBJECT_WORD, self.hashes[words]), texts[words], words)
        yield self._pairs(Kind.PAIR, np.flatnonzero(followed & ~in_line))
        if in_line.any():
            yield self._pairs(Kind.LINE_PAIR, np.flatnonzero(followed & in_line))
            yield from self._line_mentions(is_line, in_line)

    def _line_mentions(self, is_line: Flags, in_line: Flags) -> Iterator[Mentions]:
        """A line has too few words to go on, so its spelling, style and length count too."""
        tokens = self.tokens
        lines = np.flatnonzero(is_line & (np.diff(tokens.bounds) > 0))
        first, last = tokens.bounds[lines], tokens.bounds[lines + 1] - 1
        yield Mentions(pair_keys(Kind.LINE_PAIR, _EDGE, self.hashes[first]), tokens.texts[first], first)
        yield Mentions(pair_keys(Kind.LINE_PAIR, self.hashes[last], _EDGE), tokens.texts[last], last)

        words = np.flatnonzero(in_line & ~self.is_sign)
        starts, counts = tokens.starts[words] - 1, tokens.lengths[words] - 1
        fragments = read(tokens.buffer.translate(_FRAGMENT_BYTES), _ranges(starts, starts + counts), 4)
        owners = np.repeat(words, counts)
        yield Mentions(make_keys(Kind.FRAGMENT, scramble(fragments)), tokens.texts[owners], owners)

        lengths = tokens.starts[last] + tokens.lengths[last] - tokens.starts[first]
        yield Mentions(_LENGTH_KEYS[np.searchsorted(LENGTH_STEPS, lengths, "right") - 1], tokens.texts[first])

        styled = Tokens(styles(self.written), UNBROKEN)
        hashes, rows = styled.hashes(np.minimum(styled.lengths, 8)), styled.texts
        before = np.where(np.roll(rows, 1) == rows, np.roll(hashes, 1), _EDGE)
        before[:1] = _EDGE
        chosen = is_line[rows]
        yield Mentions(make_keys(Kind.STYLE, scramble(scramble(before) + hashes))[chosen], rows[chosen])

    def _pairs(self, kind: Kind, first: Indices) -> Mentions:
        keys: Keys = pair_keys(kind, self.hashes.take(first), self.hashes.take(first + 1))
        return Mentions(keys, self.tokens.texts.take(first), first, is_pair=True)


def _ranges(starts: Indices, ends: Indices) -> Indices:
    """The numbers from each start up to its end, in one array."""
    sizes = ends - starts
    numbers = np.repeat(ends - np.cumsum(sizes), sizes)
    numbers += np.arange(len(numbers))
    return numbers


def _blank_long_runs(buffer: bytearray) -> None:
    """Blank the tails of long links and the lines of encoded data: they are noise, and no one can read them."""
    values = np.frombuffer(buffer, np.uint8)
    gaps = np.flatnonzero(values.view(np.int8) <= ord(" "))
    long = np.flatnonzero(np.diff(gaps) > _LONGEST_RUN)
    for start, end in zip((gaps[long] + 1).tolist(), gaps[long + 1].tolist(), strict=True):
        if (scheme := buffer.find(b"://", start, end)) >= 0:
            host_end = buffer.find(b"/", scheme + 3, end)
            start = end if host_end < 0 else host_end
        elif buffer[start + 4] == buffer[start + 5] == buffer[start + 6]:
            continue  # a ruled line
        buffer[start:end] = b" " * (end - start)
