"""A run of a table's rows, between its reader and its writer."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO

import pyarrow as pa

from .. import _core
from ..errors import InputError


@dataclass
class Rows:
    #: What to parse: texts or token lists.
    texts: pa.Array | pa.ChunkedArray | None
    #: All columns: a table, or a JSON object per row as the input spelled it.
    carried: pa.Table | list[str]
    #: Each row's line, in a file that has lines.
    lines: Sequence[int] | None = None
    #: Rows that could not be read, by index. Their text is null.
    faults: dict[int, str] = field(default_factory=dict)


class DamagedLine(str):
    """A line with U+FFFD in place of NULs and of bytes that do not fit the encoding."""

    CAUSE = "the line has a NUL or bytes that do not fit the encoding; name another with --encoding"


def limited_lines(stream: IO[str]) -> Iterator[tuple[int, str]]:
    """Numbered lines with their ends. Concatenated files have byte-order marks in the middle."""
    for number, line in enumerate(iter(lambda: stream.readline(_core.MAX_RECORD_BYTES + 3), ""), 1):
        if len(line) > _core.MAX_RECORD_BYTES + 2:
            raise InputError(
                f"a line is larger than the limit of {_core.MAX_RECORD_BYTES >> 20} MiB", line=number
            )
        line = line.removeprefix("\ufeff")
        yield number, DamagedLine(line.replace("\0", "\ufffd")) if "\0" in line else line
