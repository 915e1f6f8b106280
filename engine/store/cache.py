"""Cache files: named arrays with a checksum. Losing or damaging one costs only time."""

import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import xxhash
from numpy.typing import NDArray

from engine.store.files import make_private_folder, replacing

Arrays = dict[str, NDArray[Any]]

_ALIGNMENT = 8
_index = msgspec.json.Decoder(list[tuple[str, str, tuple[int, ...]]])


def save_arrays(path: Path, arrays: Mapping[str, NDArray[Any]]) -> None:
    """The file is the index's length, the index, the arrays, and a checksum of all that."""
    index = msgspec.json.encode([(name, array.dtype.str, array.shape) for name, array in arrays.items()])
    pieces: list[bytes | memoryview] = [
        len(index).to_bytes(8, "little"),
        index,
        *(array.ravel().view(np.uint8).data for array in arrays.values()),
    ]
    checksum = xxhash.xxh3_64()
    make_private_folder(path.parent)
    with replacing(path, durable=False) as draft, draft.open("wb") as file:
        for piece in pieces:
            for data in (piece, bytes(-len(piece) % _ALIGNMENT)):
                checksum.update(data)
                file.write(data)
        file.write(checksum.digest())


def load_arrays(path: Path) -> Arrays | None:
    """None if the file is missing or damaged. Each array has its own memory, so that it can be dropped by itself."""
    checksum = xxhash.xxh3_64()
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size

            def read(shape: tuple[int, ...], dtype: str) -> NDArray[Any]:
                if math.prod(shape) * np.dtype(dtype).itemsize > size or np.dtype(dtype).hasobject:
                    raise ValueError("The index is damaged.")
                array = np.empty(shape, dtype)
                file.readinto(data := array.reshape(-1).view(np.uint8).data)
                checksum.update(data)
                checksum.update(file.read(-len(data) % _ALIGNMENT))
                return array

            index = _index.decode(read((int(read((1,), "<u8")[0]),), "u1").data)
            arrays = {name: read(shape, dtype) for name, dtype, shape in index}
            return arrays if file.read(9) == checksum.digest() else None
    except (OSError, ValueError, TypeError, SyntaxError, msgspec.DecodeError):
        return None


def as_array(value: object) -> NDArray[np.uint8]:
    """Any small record, to be saved among arrays."""
    return np.frombuffer(msgspec.json.encode(value), np.uint8)
