"""Writes mail as Outlook keeps it, from [MS-OXMSG], [MS-CFB], [MS-PST] and [MS-OXRTFCP].

The files have the size and shape of real ones, but only what SpamLens and libpff read: Outlook would refuse them.
"""

import email
import email.policy
import re
import struct
import zlib
from functools import lru_cache

NUMBER, TEXT, BYTES = 0x3, 0x1F, 0x102
_END, _FREE = 0xFFFFFFFE, 0xFFFFFFFF
_BLOCK = 8176


def properties_of(raw, as_rich_text):
    """By tag. Outlook keeps HTML either as it is, or wrapped in rich text. A real message has about a hundred more."""
    message = email.message_from_bytes(raw, policy=email.policy.compat32)
    bodies = {
        part.get_content_subtype(): part.get_payload(decode=True).decode(errors="replace")
        for part in message.walk()
        if part.get_content_maintype() == "text"
    }
    texts = {0x1A: "IPM.Note", 0x37: str(message["subject"]), 0x1000: bodies.get("plain", "")}
    texts[0x7D] = raw.partition(b"\n\n")[0].decode(errors="replace")
    texts |= {0x4000 + n: f"Something that Outlook notes, number {n}" for n in range(50)}
    found = {(key, TEXT): text.encode("utf-16-le", "replace") for key, text in texts.items() if text}
    found |= {(key, NUMBER): struct.pack("<I", 65001) for key in (0x3FDE, *range(0x4100, 0x4132))}
    if "html" in bodies:
        found[0x1009 if as_rich_text else 0x1013, BYTES] = (_rich_text if as_rich_text else str.encode)(bodies["html"])
    return dict(sorted(found.items()))


@lru_cache(maxsize=2000)
def _rich_text(html):
    def wrapped(found):
        text = re.sub(r"[\\{}]", r"\\\g<0>", found[0]).replace("\n", "\\par ")
        text = re.sub(r"[^\0-\x7f]", lambda letter: f"\\u{min(ord(letter[0]), 0xFFFD)}?", text)
        is_markup = found[0][0] == "<" or found[0].isspace()
        return (
            f"\r\n{{\\*\\htmltag84 {text}}}"
            if is_markup
            else f"\\htmlrtf {{\\f2 \\htmlrtf0 {text}\\htmlrtf }}\\htmlrtf0 "
        )

    head = r"{\rtf1\ansi\ansicpg1252\fromhtml1 \deff0{\fonttbl{\f0\fswiss Arial;}{\f2\fnil\fcharset0 Arial;}}"
    rtf = (head + re.sub(r"<[^>]*>|[^<]+", wrapped, html) + "}").encode()
    tokens, latest, at = [], {}, 0
    while at < len(rtf):
        back, length = at - latest.get(rtf[at : at + 4], -4096), 1
        latest[rtf[at : at + 4]] = at
        if back < 4000:
            length = next(n for n in (17, 12, 8, 6, 4, 1) if rtf[at : at + n] == rtf[at - back : at - back + n])
        tokens.append(((at + 207 - back) % 4096 << 4 | length - 2).to_bytes(2) if length > 1 else rtf[at : at + 1])
        at += length
    tokens.append(((at + 207) % 4096 << 4).to_bytes(2))
    runs = (tokens[first : first + 8] for first in range(0, len(tokens), 8))
    data = b"".join(bytes([sum(len(one) - 1 << n for n, one in enumerate(run))]) + b"".join(run) for run in runs)
    return struct.pack("<II4sI", len(data) + 12, len(rtf), b"LZFu", _crc(data)) + data


def msg_of(properties):
    streams = {f"__substg1.0_{key:04X}{kind:04X}": data for (key, kind), data in properties.items() if kind != NUMBER}
    table = (struct.pack("<HH4x8s", kind, key, data) for (key, kind), data in properties.items() if kind == NUMBER)
    streams["__properties_version1.0"] = bytes(32) + b"".join(table)
    sectors, chains = {64: bytearray(), 512: bytearray()}, {64: [], 512: []}

    def store(data, size=512):
        first, count = len(chains[size]), -(-len(data) // size)
        sectors[size] += data.ljust(count * size, b"\0")
        chains[size] += [*range(first + 1, first + count), _END]
        return first

    def entry(name, kind, right, child, start, size):
        encoded = name.encode("utf-16-le")
        return struct.pack("<64sHBB3I36xIQ", encoded, len(encoded) + 2, kind, 1, _FREE, right, child, start, size)

    directory = b"".join(
        entry(
            name,
            2,
            n + 1 if n < len(streams) else _FREE,
            _FREE,
            store(data, 64 if len(data) < 4096 else 512),
            len(data),
        )
        for n, (name, data) in enumerate(streams.items(), 1)
    )
    small = store(struct.pack(f"<{len(chains[64])}I", *chains[64])), -(-len(chains[64]) // 128)
    start = store(entry("Root Entry", 5, _FREE, 1, store(bytes(sectors[64])), len(sectors[64])) + directory)
    first, count = len(chains[512]), -(-len(chains[512]) // 127)
    head = struct.pack("<16x5H10x8I", 0x3E, 3, 0xFFFE, 9, 6, count, start, 0, 4096, *small, _END, 0)
    head += struct.pack(f"<{count}I", *range(first, first + count))
    chain = struct.pack(f"<{first + count}I", *chains[512], *[0xFFFFFFFD] * count).ljust(512 * count, b"\xff")
    return (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + head).ljust(512, b"\xff") + sectors[512] + chain


def write_pst(file, folders):
    """`folders` has each name's messages, as properties."""
    pst, number = _Pst(file), 0x10000
    pst.properties(0x21, 0, {(0x3001, TEXT): "Mail".encode("utf-16-le")})
    pst.folder(0x122, 0x122, "Root", [0x8022], [])
    inner = [0x8042 + 32 * n for n in range(len(folders))]
    pst.folder(0x8022, 0x122, "Top of Outlook data file", inner, [])
    for folder, (name, messages) in zip(inner, folders.items(), strict=True):
        rows = []
        for properties in messages:
            pst.properties(node := (number := number + 1) << 5 | 4, folder, properties)
            rows.append((node, properties.get((0x37, TEXT), b"")[:500]))
        pst.folder(folder, 0x8022, name, [], rows)
    pst.finish()


class _Heap:
    def __init__(self):
        self.pages = [[]]

    def add(self, data):
        if sum(map(len, self.pages[-1])) + 2 * len(self.pages[-1]) + len(data) > _BLOCK - 80:
            self.pages.append([])
        self.pages[-1].append(data)
        return len(self.pages) - 1 << 16 | len(self.pages[-1]) << 5

    def tree(self, records, key_size, value_size):
        levels = 0
        while len(runs := _runs(records, 400)) > 1:
            records, levels = (
                [run[0][:key_size] + struct.pack("<I", self.add(b"".join(run))) for run in runs],
                levels + 1,
            )
        root = self.add(b"".join(records)) if records else 0
        return self.add(struct.pack("<4BI", 0xB5, key_size, value_size, levels, root))

    def blocks(self, kind, root):
        for n, page in enumerate(self.pages):
            head = struct.pack("<BBI4x", 0xEC, kind, root) if not n else bytes(64 * (n % 128 == 8))
            ends = [len(head) + 2]
            for data in page:
                ends.append(ends[-1] + len(data))
            places = struct.pack(f"<{len(ends) + 2}H", len(page), 0, *ends)
            yield struct.pack("<H", ends[-1]) + head + b"".join(page) + places


class _Pst:
    def __init__(self, file):
        self.file, self.blocks, self.nodes = file, [], []
        file.write(bytes(0x4800))

    def folder(self, node, parent, name, folders, messages):
        self.properties(node, parent, {(0x3001, TEXT): name.encode("utf-16-le")})
        self.table(node - 2 + 0xD, [(one, b"") for one in folders])
        self.table(node - 2 + 0xE, messages)

    def properties(self, node, parent, properties):
        heap, records, large = _Heap(), [], []
        for (key, kind), data in properties.items():
            if len(data) > 3580:
                large.append((place := len(large) + 1 << 5 | 0x1F, _runs(data, _BLOCK)))
            else:
                place = int.from_bytes(data, "little") if kind == NUMBER else heap.add(data)
            records.append(struct.pack("<HHI", key, kind, place))
        self.node(node, parent, heap.blocks(0xBC, heap.tree(records, 2, 6)), large)

    def table(self, node, rows):
        """Of a node and its subject for each row, among 32 columns as in Outlook's."""
        heap, tags = _Heap(), [0x67F20003, 0x37001F, *range(0x41000003, 0x411E0003, 0x10000)]
        index = heap.tree([struct.pack("<II", row, n) for n, (row, _) in enumerate(rows)], 4, 4)
        cells = [struct.pack("<II120xI", row, heap.add(text) if text else 0, _FREE) for row, text in rows]
        columns = b"".join(struct.pack("<IHBB", tag, 4 * n, 4, n) for n, tag in enumerate(tags))
        root = heap.add(struct.pack("<BB4H3I", 0x7C, 32, 128, 128, 128, 132, index, 0x3F * bool(rows), 0) + columns)
        matrix = [(0x3F, list(map(b"".join, _runs(cells, _BLOCK // 132))))] * bool(rows)
        self.node(node, 0, heap.blocks(0x7C, root), matrix)

    def node(self, node, parent, blocks, large):
        inner = b"".join(struct.pack("<3Q", place, self.data(some), 0) for place, some in large)
        inner = self.block(struct.pack("<BBH4x", 2, 0, len(large)) + inner, is_internal=True) if large else 0
        self.nodes.append((node, struct.pack("<4Q", node, self.data(blocks), inner, parent)))

    def data(self, blocks):
        found, level = [(self.block(data), len(data)) for data in blocks], 0
        while len(found) > 1:
            runs, found, level = _runs(found, 1021), [], level + 1
            for run in runs:
                ids, sizes = zip(*run, strict=True)
                listed = struct.pack(f"<BBHI{len(ids)}Q", 1, level, len(ids), sum(sizes), *ids)
                found.append((self.block(listed, is_internal=True), sum(sizes)))
        return found[0][0]

    def block(self, data, is_internal=False):
        number, at = 4 * len(self.blocks) + 4 + 2 * is_internal, self.file.tell()
        self.file.write(
            data
            + bytes(-(len(data) + 16) % 64)
            + struct.pack("<HHIQ", len(data), _sign(at, number), _crc(data), number)
        )
        self.blocks.append((number, struct.pack("<QQHH4x", number, at, len(data), 2)))
        return number

    def index(self, kind, entries, level=0):
        size, above = len(entries[0][1]), []
        for run in _runs(entries, 488 // size):
            page = b"".join(data for _, data in run).ljust(488, b"\0") + bytes(
                [len(run), 488 // size, size, level, 0, 0, 0, 0]
            )
            at = self.file.tell()
            self.file.write(page + struct.pack("<BBHIQ", kind, kind, 0, _crc(page), at))
            above.append((run[0][0], struct.pack("<3Q", run[0][0], at, at)))
        return self.index(kind, above, level + 1) if len(above) > 1 else above[0][1][8:]

    def finish(self):
        self.file.write(bytes(-self.file.tell() % 512))
        roots = self.index(0x81, sorted(self.nodes)) + self.index(0x80, self.blocks)
        head = struct.pack("<2sHHBB168xQ24x32s264xB11x", b"SM", 23, 19, 1, 1, self.file.tell(), roots, 0x80)
        self.file.seek(0)
        self.file.write(b"!BDN" + struct.pack("<I", _crc(head[:471])) + head + struct.pack("<I", _crc(head)))


def _runs(things, size):
    return [things[first : first + size] for first in range(0, len(things), size)]


def _crc(data):
    return zlib.crc32(data, _FREE) ^ _FREE


def _sign(at, number):
    return ((at ^ number) >> 16 ^ at ^ number) & 0xFFFF
