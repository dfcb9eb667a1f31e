"""Reads CSV and TSV as spreadsheets and scripts save them. Every cell stays text."""

from __future__ import annotations

import csv
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO

import pyarrow as pa

from .. import _core
from ..errors import InputError
from .assemble import find_column, matching
from .rows import DamagedLine, Rows, limited_lines

#: The header is looked for among so many first lines.
_HEADER_LINES = 30


@dataclass(frozen=True)
class _Layout:
    delimiter: str
    #: Whether a space follows each delimiter.
    spaced: bool
    #: The header's lines, and those above it.
    lines: int
    names: list[str]


def read_delimited(
    stream: IO[str], usual: str, column: str, batch_bytes: int, warn: Callable[[str], None]
) -> Iterator[Rows]:
    csv.field_size_limit(max(csv.field_size_limit(), _core.MAX_RECORD_BYTES))
    lines = limited_lines(stream)
    head = list(islice(lines, _HEADER_LINES))
    if not any(line.strip() for _, line in head):
        return
    layout = _find_header([line for _, line in head], usual, column)
    for number, line in head[: layout.lines]:
        if isinstance(line, DamagedLine):
            raise InputError(line.CAUSE, line=number)
    if any(line.strip(" \t\r\n,;") for _, line in head[: layout.lines - 1]):
        warn(f"the header is on line {layout.lines}; the lines above it are not copied")
    text_index = layout.names.index(find_column(column, layout.names))
    names = _distinct(layout.names)
    records = _records(chain(head[layout.lines :], lines), layout)
    is_first = True
    while (batch := _take(records, batch_bytes)) or is_first:
        is_first = False
        faults = {index: fault for index, (_, _, _, fault) in enumerate(batch) if fault}
        # A row that cannot be split keeps its whole line in the text column.
        cells = [
            row if len(row) == len(names) else [raw if i == text_index else None for i in range(len(names))]
            for _, raw, row, _ in batch
        ]
        table = pa.table(
            {name: pa.array([row[i] for row in cells], pa.string()) for i, name in enumerate(names)}
        )
        texts = pa.array([None if fault else row[text_index] for _, _, row, fault in batch], pa.string())
        yield Rows(texts, table, [number for number, *_ in batch], faults)


Record = tuple[int, str, list[str], str | None]


def _take(records: Iterator[Record], most_bytes: int) -> list[Record]:
    batch = []
    for record in records:
        batch.append(record)
        most_bytes -= len(record[1]) + 16
        if most_bytes <= 0:
            break
    return batch


def _find_header(lines: list[str], usual: str, column: str) -> _Layout:
    """The first row that names `column` and has only titles above it; failing that, the widest first row."""
    candidates = []
    for delimiter in dict.fromkeys(usual + ",;\t|"):
        reader, widest = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 0
        try:
            for row in reader:
                names = _without_trailing([cell.strip() for cell in row], 0)
                filled = sum(map(bool, names))
                if filled > widest or filled == widest == 1:
                    spaced = lines[reader.line_num - 1].count(f"{delimiter} ") >= len(names) - 1 > 0
                    candidates.append(_Layout(delimiter, spaced, reader.line_num, names))
                widest = max(widest, filled)
        except csv.Error:
            continue
    named = [layout for layout in candidates if matching(column, layout.names)]
    tables = [layout for layout in candidates if len(layout.names) > 1]
    fallback = _Layout(usual, False, 1, [])
    return min(
        named or tables or candidates, key=lambda layout: (layout.lines, -len(layout.names)), default=fallback
    )


def _without_trailing(cells: list[str], keep: int) -> list[str]:
    while len(cells) > keep and not cells[-1].strip():
        cells.pop()
    return cells


def _distinct(names: list[str]) -> list[str]:
    found: list[str] = []
    for number, name in enumerate(names, 1):
        name = name or f"column_{number}"
        while name in found:
            name += f"_{number}"
        found.append(name)
    return found


def _records(lines: Iterable[tuple[int, str]], layout: _Layout) -> Iterator[Record]:
    """Each row's line, raw text, cells and fault. After a fault, reading goes on at the next line."""
    source, width = iter(lines), len(layout.names)
    returned: deque[tuple[int, str]] = deque()
    used: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        while line := returned.popleft() if returned else next(source, None):
            used.append(line)
            yield line[1]

    while True:
        used.clear()
        fault = None
        try:
            cells = next(
                csv.reader(feed(), delimiter=layout.delimiter, skipinitialspace=layout.spaced, strict=True),
                None,
            )
        except csv.Error as error:
            cells, fault = [], f"the row's quotes are unbalanced or it is too large ({error})"
        if cells is None:
            return
        is_lone_empty_cell = width == 1 and '"' in used[0][1]
        if not (fault or is_lone_empty_cell or any(cell.strip() for cell in cells)):
            continue
        if fault or len(_without_trailing(cells, width)) != width:
            # Many programs write TSV without quoting, so that a quote is just a character.
            literal = _without_trailing(used[0][1].rstrip("\r\n").split("\t"), width)
            is_literal = layout.delimiter == "\t" and len(literal) == width
            if fault or is_literal:
                returned.extendleft(reversed(used[1:]))
                del used[1:]
            fault = fault or f"expected {width} cells as in the header, found {len(cells)}"
            cells, fault = (literal, None) if is_literal else (cells, fault)
        if any(isinstance(line, DamagedLine) for _, line in used):
            fault = DamagedLine.CAUSE
        yield used[0][0], "".join(line for _, line in used).rstrip("\r\n"), cells, fault
