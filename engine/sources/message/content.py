"""What a message holds, whatever format it came in."""

from hashlib import sha256
from re import findall

import msgspec

from engine.item import Attachment, squeezed
from engine.sources import limits
from engine.sources.text import one_line

LARGE_FILE_BYTES, FILE_START_BYTES = 32_000, 3000
"""With line ends, which may make up half of either."""
SIZE_HEADER = "content-size-on-server"
"""In the local copy of an account's mail, on an attachment of which only the start was fetched."""

ENCRYPTED = "It is encrypted, so only its headers could be read."
LONG_TEXT = f"A text in it is longer than {limits.TEXT_BYTES // limits.MB} MB; some of it was not read."


class Text(msgspec.Struct, frozen=True, gc=False):
    text: str
    is_html: bool = False
    is_shown: bool = True
    """If not, it is an alternative or an invitation, which counts only where it says something else."""
    is_former: bool = True
    """Whether the former reading has it."""
    is_enclosed: bool = False
    """Whether it belongs to an attached message."""


class Content(msgspec.Struct):
    texts: list[Text] = msgspec.field(default_factory=list)
    facts: list[str] = msgspec.field(default_factory=list)
    inner_facts: list[str] = msgspec.field(default_factory=list)
    """Those from inside a signature or a winmail.dat, which the former reading does not have."""
    parts: list[bytes] = msgspec.field(default_factory=list)
    """What the id covers: each text, and a digest of each attachment."""
    enclosed: list[bytes] = msgspec.field(default_factory=list)
    """The attached messages, or the headers that a bounce returns."""
    attachments: list[Attachment] = msgspec.field(default_factory=list)
    has_files: bool = False
    """Whether anything other than a message, a picture or a signature is attached to the message itself."""
    has_attachment: bool = False
    """Whether a mail program would show a paper clip."""
    charset: str = ""
    """The first that a part declares: the best guess for raw bytes in the headers."""
    problem: str = ""

    def cover_text(self, text: str) -> None:
        self.parts.append(squeezed(text.encode()))

    def cover_file(self, name: str, encoded: bytes) -> None:
        """`encoded` is as in MIME, which is nearly always base64: hashing that is far quicker than decoding it."""
        self.parts.append("".join(attachment_facts(name)).encode() + sha256(covered_part(encoded)).digest())

    def list_file(self, name: str, size: int = 0) -> None:
        if len(self.attachments) < limits.MARKUP_FACTS:
            # The end of a name says what the file is.
            name = one_line(name)[-limits.HEADER_CHARACTERS :]
            self.attachments.append(Attachment(name, int(float(f"{size:.2g}"))))


def decoded_size(encoded: bytes, encoding: str, sent_size: str) -> int:
    """`sent_size` is the value of SIZE_HEADER. A server counts line ends as two bytes, and so must this."""
    size = len(encoded)
    if sent_size.isdecimal() and len(sent_size) < 12 and size < FILE_START_BYTES:
        size = int(sent_size)
    elif size == FILE_START_BYTES // 2 and b"\n" not in encoded:
        return 0
    elif size <= LARGE_FILE_BYTES // 2:
        return len(encoded.translate(None, b"\r\n =")) * 3 // 4 if "base64" in encoding else size
    elif b"\r" not in encoded[:200]:
        size += encoded.count(b"\n")
    # A line of base64 holds 57 bytes in 78.
    return size * 57 // 78 if "base64" in encoding else size


def covered_part(encoded: bytes, is_start: bool = False) -> bytes:
    """What an id covers of an attachment. Of a large one that is its start, so that the rest can stay on a server."""
    is_start = is_start or len(encoded) > LARGE_FILE_BYTES
    flat = (encoded[:FILE_START_BYTES] if is_start else encoded).replace(b"\n", b"").replace(b"\r", b"")
    is_whole = not is_start and len(flat) <= LARGE_FILE_BYTES // 2
    return squeezed(flat if is_whole else flat[: FILE_START_BYTES // 2])


def attachment_facts(file_name: str) -> list[str]:
    return [f"attachment {extension}" for extension in findall(r"\.[a-z0-9]{1,8}$", file_name.lower())]
