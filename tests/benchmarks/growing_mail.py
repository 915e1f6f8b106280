"""Makes any amount of mail from a corpus, with a vocabulary that goes on growing as the corpus's own does.

The number of distinct features grows as a power of the number of messages (Heaps' law). From a quarter of the
SpamAssassin corpus to all of it that power is 0.64, and 0.60 for its subject lines; 449 present-day messages give 0.76.
Plain copies would add no features, and a serial number in each would add too many. So each copy of the corpus respells
as many of its rarer words as keeps it on the curve. To compare the two:

    python -m tests.benchmarks.growing_mail MAIL.mbox
"""

import mailbox
import random
import re
import sys
from collections import Counter
from contextlib import closing
from itertools import count, islice

import numpy as np

from engine.features import extract
from engine.item import Item
from engine.sources.message.parsing import parse_message

_MESSAGE_POWER, _LINE_POWER = 0.66, 0.62
_MESSAGE_RESPELLING, _LINE_RESPELLING = 1.45, 1.35
"""The share of rare words to respell, for each share by which the features are to grow. Fitted on SpamAssassin."""
_RARE = 0.02
# Not inside a tag's name, an entity, a header's name or encoded data.
_WORD = re.compile(rb"(?<![\w+/=<&-])([A-Za-z]{3,})(?![\w+=:-])")


def read_mbox(path):
    with closing(mailbox.mbox(path, create=False)) as box:
        return [box.get_bytes(key) for key in box.iterkeys()]


def messages(raws, size):
    """Distinct messages. Number `n` is made from `raws[n % len(raws)]`, and so has its label."""
    for number, raw in enumerate(islice(_copies(raws, _MESSAGE_POWER, _MESSAGE_RESPELLING), size)):
        if number >= len(raws):
            raw, found = re.subn(rb"(?mi)^Subject:", b"Subject: " + _serial(number), raw, count=1)
            raw = raw if found else b"Subject: %s\n%s" % (_serial(number), raw)
        yield raw


def lines(raws, size):
    """The same for the messages' subjects, as text."""
    subjects = [parse_message(raw).item.subject.encode() for raw in raws]
    for number, subject in enumerate(islice(_copies(subjects, _LINE_POWER, _LINE_RESPELLING), size)):
        yield (b"%s %s" % (subject, _serial(number))).decode()


def _serial(number):
    """So long a number counts as its sort, so it makes an item distinct without adding a word."""
    return b"%013d" % number


def _copies(texts, power, respelling):
    yield from texts
    pieces = [_WORD.split(text) for text in texts]
    holders = Counter(word for some in pieces for word in set(some[1::2]))
    structure = {
        word for text in texts for line in re.findall(rb"(?mi)^content-.*", text) for word in _WORD.findall(line)
    }
    rare = {word: None for word in sorted(holders) if holders[word] <= _RARE * len(texts) and word not in structure}
    places = [[at for at in range(1, len(some), 2) if some[at] in rare] for some in pieces]
    words, chance = list(rare), random.Random(1)
    for copy in count(1):
        share = min(respelling * ((copy + 1) ** power - copy**power), 1)
        # Halves of real words keep the runs of letters natural.
        new = {
            word: word[: (len(word) + 1) // 2] + (other := chance.choice(words))[len(other) // 2 :]
            for word in chance.sample(words, round(share * len(words)))
        }
        for some, rare_places in zip(pieces, places, strict=True):
            respelled = some.copy()
            for at in rare_places:
                respelled[at] = new.get(some[at], some[at])
            yield b"".join(respelled)


def main():
    raws = read_mbox(sys.argv[1])
    print("| Items | Distinct features | On the curve |\n|---|---|---|")
    for name, power, copies, items in (
        ("messages", _MESSAGE_POWER, 4, (parse_message(raw).item for raw in messages(raws, sys.maxsize))),
        ("lines", _LINE_POWER, 64, map(Item, lines(raws, sys.maxsize))),
    ):
        keys, sizes = np.empty(0, np.uint64), []
        for copy in range(1, copies + 1):
            keys = np.sort(np.concatenate([keys, extract(list(islice(items, len(raws)))).keys]), kind="stable")
            keys = keys[np.diff(keys, prepend=np.uint64(0)) > 0]
            sizes.append(len(keys))
            if copy.bit_count() == 1:
                print(f"| {copy * len(raws):,} {name} | {len(keys):,} | {sizes[0] * copy**power:,.0f} |")


if __name__ == "__main__":
    main()
