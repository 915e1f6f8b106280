"""Cache files: named arrays with a checksum. Losing or damaging one costs only time."""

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
    """None if the file is missing or damaged."""
    try:
        data = np.fromfile(path, np.uint8)
    except OSError:
        return None
    if xxhash.xxh3_64_digest(data[:-8].data) != data[-8:].tobytes():
        return None
    end = 8 + int.from_bytes(data[:8].tobytes(), "little")
    arrays = {}
    for name, dtype, shape in _index.decode(data[8:end].tobytes()):
        start = end + -end % _ALIGNMENT
        arrays[name] = np.ndarray(shape, dtype, data.data, start)
        end = start + arrays[name].nbytes
    return arrays


def as_array(value: object) -> NDArray[np.uint8]:
    """Any small record, to be saved among arrays."""
    return np.frombuffer(msgspec.json.encode(value), np.uint8)
