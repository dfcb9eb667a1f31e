"""Arrow arrays to and from NumPy, by their buffers. pyarrow's own conversions would import pandas."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def bits(buffer: pa.Buffer, array: pa.Array) -> NDArray[np.bool_]:
    first, skipped = divmod(array.offset, 8)
    packed = np.frombuffer(buffer or b"", np.uint8)[first:]
    return np.unpackbits(packed, count=skipped + len(array), bitorder="little")[skipped:].view(np.bool_)


def validity(array: pa.Array) -> NDArray[np.bool_]:
    if array.null_count in (0, len(array)):
        return np.full(len(array), array.null_count == 0)
    valid = array.is_valid()
    return bits(valid.buffers()[1], valid)


def numbers(array: pa.Array, kind: type[np.generic]) -> NDArray[Any]:
    """The values of a fixed width, with anything for a null."""
    size = np.dtype(kind).itemsize
    return np.frombuffer(
        array.buffers()[1] or b"", kind, len(array), array.offset * size if len(array) else 0
    )


def array_of(values: NDArray[Any]) -> pa.Array:
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, pa.py_buffer(values)])


def strings_of(texts: Sequence[str | None]) -> pa.Array:
    encoded = [(text or "").encode() for text in texts]
    valid = np.packbits(np.array([text is not None for text in texts], np.bool_), bitorder="little")
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return pa.Array.from_buffers(
        pa.string(), len(texts), list(map(pa.py_buffer, (valid, offsets, b"".join(encoded))))
    )
