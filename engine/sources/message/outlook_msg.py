"""Outlook's .msg: one message's properties in an OLE compound file ([MS-OXMSG])."""

import io
import re
import struct
from functools import cached_property
from typing import TYPE_CHECKING

import olefile

from engine.item import Item
from engine.sources import limits
from engine.sources.files import File

if TYPE_CHECKING:
    from engine.sources.message.parsing import Parsed

_FIXED_SIZE = "__properties_version1.0"
_HEADER, _INNER_HEADER = 32, 24
_ATTACHED_DATA, _ATTACHED_MESSAGE = 0x3701, "__SUBSTG1.0_3701000D"
_ATTACHED_DEPTH = 10
_STREAM = re.compile(r"__substg1\.0_([0-9A-F]{4})([0-9A-F]{4})", re.IGNORECASE)


class _Stream:
    """A property that is read when it is asked for. A message has about a hundred, and a dozen are wanted."""

    def __init__(self, kind: int, container: olefile.OleFileIO, path: list[str]) -> None:
        self.type, self._container, self._path = kind, container, path

    @cached_property
    def data(self) -> bytes:
        return bytes(self._container.openstream(self._path).read())


def is_msg(file: File) -> bool:
    """Old workbooks are compound files too."""
    with file.open() as stream:
        try:
            return bool(olefile.OleFileIO(stream).exists(_FIXED_SIZE))
        except RecursionError:  # Messages nest without end; workbooks do not.
            return True
        except Exception:  # The library raises whatever a damaged file trips over.
            return file.plain_name.suffix.lower() == ".msg"


def parse_msg(data: bytes) -> "Parsed":
    from engine.sources.message.parsing import TOO_LARGE, Parsed

    if len(data) > limits.MESSAGE_BYTES:
        return Parsed(Item(""), TOO_LARGE)
    try:
        with olefile.OleFileIO(io.BytesIO(data)) as container:
            return _message(container, container.listdir(), 0)
    except RecursionError:
        return Parsed(Item(""), "Its parts are nested too deep to be read.")
    except Exception:  # As above.
        return Parsed(Item(""), "It is a damaged Outlook message.")


def _message(container: olefile.OleFileIO, paths: list[list[str]], depth: int) -> "Parsed":
    """`paths` are those of its streams, and `depth` is how many names they start with to lead to the message."""
    from engine.sources.message.outlook import ATTACHMENT_NAMES, Attached, Properties, Value, parse_properties

    fixed = container.openstream([*paths[0][:depth], _FIXED_SIZE]).read()[_INNER_HEADER if depth else _HEADER :]
    records = struct.iter_unpack("<HH4x8s", fixed[: len(fixed) // 16 * 16])
    # For text and bytes, this table holds only the size; the value is in a stream of its own.
    values: dict[int, Value | _Stream] = {
        key: Value(kind, data) for kind, key, data in records if kind not in (0x1E, 0x1F, 0x102)
    }
    attachments: dict[str, dict[int, _Stream]] = {}
    inner: dict[str, list[list[str]]] = {}
    for path in paths:
        folders = path[depth:-1]
        if len(folders) > 1:
            if folders[1].upper() == _ATTACHED_MESSAGE and depth < 2 * _ATTACHED_DEPTH:
                attachments.setdefault(folders[0], {})
                inner.setdefault(folders[0], []).append(path)
        elif match := _STREAM.fullmatch(path[-1]):
            key, kind = int(match[1], 16), int(match[2], 16)
            if not folders:
                values[key] = _Stream(kind, container, path)
            elif key in (*ATTACHMENT_NAMES, _ATTACHED_DATA):
                attachments.setdefault(folders[0], {})[key] = _Stream(kind, container, path)
    names, attached = [], []
    for folder, properties in zip(attachments, map(Properties, attachments.values()), strict=True):
        # An OLE object lies in the same place as a message, and has no table of properties.
        is_message = any(path[depth + 2 :] == [_FIXED_SIZE] for path in inner.get(folder, ()))
        message = _message(container, inner[folder], depth + 2).item if is_message else None
        names.append(properties.text(*ATTACHMENT_NAMES))
        attached.append(Attached(properties.data(_ATTACHED_DATA), message))
    return parse_properties(Properties(values), names, attached)
