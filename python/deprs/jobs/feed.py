"""What the core's stream is given: a `Stream` that says what to do, and a `Feed` for each input."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from .. import _core
from ..errors import Error
from ..options import Call


@dataclass
class Stream:
    parser: _core.Parser | None
    call: Call
    target: Literal["conllu", "jsonl", "columns", "sentences", "survey"]
    #: For `columns`, the types of the columns that the core is to carry.
    shape: _core.Shape | None = None


@dataclass(eq=False)
class Feed:
    #: A format of text, or `columns`.
    format: str
    #: Bytes, with None where nothing more has come yet. For `columns`: `GivenRows`, or lists of texts.
    blocks: Iterator[Any]
    #: For `# newdoc id` and the column of file names.
    name: str | None = None
    markup: str | None = None
    constants: list[tuple[str, str | None]] = field(default_factory=list)
    #: Whether a row with bytes that are not text, or with too many, fails alone.
    marks_faults: bool = False
    #: The first jobs are cut and dropped, since an earlier run has done them.
    skipped_jobs: int = 0
    most_jobs: int | None = None
    #: Returns once more has come.
    wait: Callable[[], object] = lambda: None
    #: Arrow tables of the rows in flight, whose columns do not pass through the core.
    held: deque[Any] = field(default_factory=deque)
    #: The rows that are done.
    rows: int = 0


def parse_in_memory(
    stream: Stream, blocks: Iterable[Any], on_piece: Callable[[_core.Piece, int], None]
) -> None:
    """Parse texts or Arrow columns. `on_piece` also gets the number of rows before each piece."""

    def take(feed: Feed, piece: _core.Piece) -> None:
        on_piece(piece, feed.rows)
        stream.call.count(piece.counts)
        feed.rows += piece.rows

    def end(_: Feed, fault: Error | None) -> None:
        if fault:
            raise fault

    _core.run(stream, [Feed("columns", iter(blocks))], take, end)
