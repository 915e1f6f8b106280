"""Read-only access to the bytes of a file, whether it is plain, compressed or inside a zip archive."""

import os
import re
import stat
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from io import BufferedIOBase, BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, cast

import msgspec
from xxhash import xxh3_128_hexdigest

from engine.errors import SpamLensError
from engine.sources import limits
from engine.store.windows import cause_of, extended, is_in_use, plain, read_shared

if TYPE_CHECKING:
    from zipfile import ZipFile

OLE_MAGIC = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
"""How Outlook's .msg and Excel's .xls both start."""
HEAD_BYTES = 65_536
_PACKINGS = {b"\x1f\x8b\x08": "gz", b"\xfd7zXZ\0": "xz"}
_TEXT_BYTES = bytes([*range(7, 14), 26, 27, *range(32, 256)])
_WIDE_STARTS = {
    "utf-16": re.compile(rb"\xff\xfe|\xfe\xff"),
    "utf-16-le": re.compile(rb"(?:[ -~]\0){4}"),
    "utf-16-be": re.compile(rb"(?:\0[ -~]){4}"),
}


@dataclass(frozen=True)
class File:
    path: Path
    packing: str = ""
    """`gz`, `xz`, `zip` or nothing."""
    member: str = ""
    """Its name inside the zip archive at `path`."""
    archive: "ZipFile | None" = None
    """That archive, if it is open already."""
    is_wide: bool = False
    """Whether it is mail that an editor or PowerShell saved as UTF-16. It reads as UTF-8."""

    @property
    def name(self) -> str:
        return self.member.rpartition("/")[2] or self.path.name

    @property
    def plain_name(self) -> Path:
        """Its name without the compression's suffix."""
        return Path(self.name.removesuffix(f".{self.packing}") if self.packing else self.name)

    @contextmanager
    def open(self) -> Iterator[BufferedIOBase]:
        with self._unpacked() as stream:
            if self.is_wide and len(data := stream.read(limits.WIDE_MAIL_BYTES + 1)) > limits.WIDE_MAIL_BYTES:
                raise SpamLensError(f"{self.name} is too large to read as UTF-16; save it as UTF-8.")
            yield BytesIO(narrowed(data)) if self.is_wide else stream

    @contextmanager
    def _unpacked(self) -> Iterator[BufferedIOBase]:
        with ExitStack() as stack:
            damage: tuple[type[Exception], ...] = (OSError, EOFError, zlib.error)
            try:
                if self.packing == "zip":
                    import zipfile

                    damage += (zipfile.BadZipFile, KeyError, NotImplementedError)
                    archive = self.archive or stack.enter_context(
                        zipfile.ZipFile(stack.enter_context(read_shared(self.path)))
                    )
                    info = archive.getinfo(self.member)
                    if info.flag_bits & 1:
                        raise SpamLensError(f"{self.name} is protected by a password; unpack it first.")
                    check_unpacked_size(self.name, info.file_size, info.compress_size)
                    yield cast(BufferedIOBase, stack.enter_context(archive.open(info)))
                elif self.packing == "gz":
                    import gzip

                    yield stack.enter_context(gzip.open(stack.enter_context(read_shared(self.path))))
                elif self.packing == "xz":
                    import lzma

                    damage += (lzma.LZMAError,)
                    yield stack.enter_context(lzma.open(stack.enter_context(read_shared(self.path))))
                else:
                    yield stack.enter_context(read_shared(self.path))
            except damage as error:
                raise unreadable(self.name, error) from error

    def chunks(self, start: int = 0) -> Iterator[bytes]:
        """The content in pieces of up to a megabyte."""
        with self.open() as stream:
            packed, unpacked = self.path.stat().st_size, 0
            stream.seek(start)
            while chunk := stream.read1(limits.MB):
                unpacked += len(chunk)
                if self.packing:
                    check_unpacked_size(self.name, unpacked, packed)
                yield chunk

    def head(self, size: int = HEAD_BYTES) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def size(self) -> int:
        """The size unpacked; for compressed files an estimate, good for showing progress."""
        try:
            if self.archive:
                return self.archive.getinfo(self.member).file_size
            return self.path.stat().st_size * (4 if self.packing else 1)
        except (OSError, KeyError) as error:
            raise unreadable(self.name, error) from error


def file_at(path: Path) -> File:
    """The file at a path, seen through its compression if it has any."""
    path = extended(path)
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise SpamLensError(f"{path.name or path} is not an ordinary file; save its content to one first.")
    except (OSError, ValueError) as error:
        raise unreadable(str(path), error) from error
    return File(path, packing_of(File(path).head(6)))


def packing_of(start: bytes) -> str:
    return _PACKINGS.get(start[:3]) or _PACKINGS.get(start[:6], "")


def is_binary(head: bytes) -> bool:
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        return False
    # UTF-16 without a byte order mark has its zeros all on one side of each pair.
    fewer, more = sorted((head[::2].count(0), head[1::2].count(0)))
    if more > len(head) / 20 and fewer <= more / 20:
        return False
    return head.startswith(b"%PDF-") or len(head.translate(None, _TEXT_BYTES)) > 4 + len(head) / 20


def narrowed(data: bytes) -> bytes:
    """The same bytes, unless they are UTF-16: then that text as UTF-8."""
    codec = next((codec for codec, start in _WIDE_STARTS.items() if start.match(data)), None)
    return data.decode(codec, "replace").encode() if codec else data


def check_packed_rows(file: File, rows: int) -> None:
    """Each row costs time and memory, however few bytes it takes."""
    if not file.packing:
        return
    packed = max(file.path.stat().st_size, 1)
    share = file.archive.getinfo(file.member).compress_size / packed if file.archive else 1
    if rows > (limits.PACKED_ROWS + packed) * share:
        raise SpamLensError(f"{file.name} unpacks to far more rows than a real file of its size; unpack it first.")


def check_unpacked_size(name: str, unpacked: int, packed: int) -> None:
    if unpacked > limits.ARCHIVE_BYTES:
        raise SpamLensError(f"{name} unpacks to more than {limits.ARCHIVE_BYTES // limits.MB // 1000} GB.")
    if unpacked > max(packed * limits.ARCHIVE_RATIO, limits.MESSAGE_BYTES):
        raise SpamLensError(
            f"{name} unpacks to over {limits.ARCHIVE_RATIO} times its size, which real mail never does."
        )


def unreadable(name: str, error: Exception) -> SpamLensError:
    name = plain(name)
    if isinstance(error, FileNotFoundError):
        return SpamLensError(f"{name} does not exist.")
    if isinstance(error, OSError) and is_in_use(error):
        return SpamLensError(f"{name} is in use by another program; close it there and try again.")
    if isinstance(error, OSError) and error.strerror:
        return SpamLensError(f"{name} cannot be read: {cause_of(error).lower()}.")
    return SpamLensError(f"{name} is damaged or cut short.")


def changed(name: str) -> SpamLensError:
    return SpamLensError(f"{name} has changed since it was listed; refresh it and try again.")


def digest(*facts: object) -> str:
    """A key or a stamp for values that msgpack can hold."""
    return xxh3_128_hexdigest(msgspec.msgpack.encode(facts))


def version(status: os.stat_result) -> str:
    # The change time catches a rewrite that keeps the size and then restores the modification time. On
    # Windows it is the time of creation.
    return f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}"


def printable(name: str) -> str:
    """A file name as text, even if its bytes are not valid in the system's encoding."""
    return name if name.isascii() else name.encode(errors="replace").decode()


class FileSource:
    """What all sources that are one file have in common."""

    def __init__(self, file: File) -> None:
        self.file = file

    @property
    def name(self) -> str:
        return printable(self.file.path.name)

    def stamp(self) -> str:
        try:
            return digest(self.name, version(self.file.path.stat()))
        except OSError as error:
            raise unreadable(str(self.file.path), error) from error

    def watched(self) -> list[Path]:
        return [self.file.path]
