"""One pass over the inputs: their feeds, and what happens to each piece and each fault."""

from __future__ import annotations

import select
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO, Any

from .. import _core
from ..compressed import compression_of
from ..errors import Error, InputError, naming
from ..files import TABLE_FORMATS, display_name, open_input
from .feed import Feed, Stream
from .inputs import Input
from .outputs import Output

_BLOCK_BYTES = 64 << 10
#: A pipe that is silent for so many seconds has paused.
_PAUSE = 0.002
#: While no record has had a wanted column, so many pieces are held back, so that a small file fails whole.
_MOST_DOUBTFUL = 8


@dataclass
class Summary:
    """What a run did. Rows are a table's, and otherwise sentences."""

    rows: int = 0
    words: int = 0
    #: Rows and whole files that were skipped.
    failures: int = 0
    #: The output's rows, or its sentences if it is CoNLL-U.
    written: int = field(default=0, compare=False)
    failed_files: list[str] = field(default_factory=list)
    #: Inputs that an earlier run had finished.
    resumed_files: int = 0


@dataclass
class _Reading:
    input: Input
    #: The wanted columns that no record has had, or None before the first record; and some that they have.
    missing: list[str] | None = None
    present: dict[str, None] = field(default_factory=dict)
    doubtful: list[_core.Piece] = field(default_factory=list)


@dataclass
class Run:
    stream: Stream
    output: Output
    #: Whether the output is in folders like the input's.
    is_layout_kept: bool = False
    #: Whether a bad file, or a row with bytes that are not text, fails alone. The output then lacks it.
    may_lose_input: bool = False
    #: Whether to answer what has come when a pipe pauses.
    is_live: bool = False
    on_skip: Callable[[Error], None] | None = None
    on_progress: Callable[[float], None] | None = None
    #: The inputs that are known to be bad.
    faults: dict[Input, Error] = field(default_factory=dict)
    summary: Summary = field(default_factory=Summary)
    _readings: dict[Feed, _Reading] = field(default_factory=dict)
    _inputs: int = 0
    _done_bytes: int = 0
    _total_bytes: int = 0

    def read(self, inputs: Sequence[Input]) -> Summary:
        self._inputs = len(inputs)
        self._total_bytes = sum(input.size for input in inputs)
        _core.run(self.stream, self._feeds(inputs), self._take, self._end)
        self.summary.words = self.stream.call.words
        return self.summary

    def _feeds(self, inputs: Sequence[Input]) -> Iterator[Feed]:
        for input in inputs:
            if (progress := self.output.progress(input)) is None:
                self.summary.resumed_files += 1
            else:
                feed = self._feed(input)
                feed.skipped_jobs, feed.rows = progress.jobs, progress.rows
                self._readings[feed] = _Reading(input, missing=[] if progress.jobs else None)
                yield feed
            self._done_bytes += input.size

    def _feed(self, input: Input) -> Feed:
        feed = Feed(input.format, iter(()), input.shown_name, input.markup)
        feed.constants = input.partitions(is_layout_kept=self.is_layout_kept)
        feed.marks_faults = self.may_lose_input and input.format in TABLE_FORMATS
        if input.format == "parquet":
            feed.format = "columns"
        if input in self.faults:
            feed.blocks = _failing(self.faults[input])
        elif input.format == "parquet":
            from ..tables.parquet_reader import read_rows

            feed.blocks = read_rows(
                input.path, self.stream, feed, lambda share: self._report(share * input.size)
            )
        else:
            feed.blocks = self._blocks(input, feed)
        if self.stream.target == "survey" and input.format != "jsonl":
            feed.most_jobs = 1
        return feed

    def _blocks(self, input: Input, feed: Feed) -> Iterator[bytes | None]:
        with open_input(input.copy or input.path) as source:
            may_pause = self.is_live and input.status is None and not compression_of(input.path)
            pipe = source.file if may_pause and _can_be_watched(source.file) else None
            if pipe:
                feed.wait = lambda: select.select([pipe], [], [])
            while True:
                while pipe and not select.select([pipe], [], [], _PAUSE)[0]:
                    yield None
                if not (block := source.read_some(_BLOCK_BYTES)):
                    return
                if self.on_progress and input.status:
                    self._report(source.file.tell())
                yield block

    def _report(self, position: float) -> None:
        if self.on_progress and self._total_bytes:
            self.on_progress(min((self._done_bytes + position) / self._total_bytes, 1.0))

    def _take(self, feed: Feed, piece: _core.Piece) -> None:
        reading = self._readings[feed]
        if reading.missing != []:
            self._look_for_columns(reading, piece)
        is_in_doubt = reading.missing and len(reading.doubtful) < _MOST_DOUBTFUL and reading.input.status
        if is_in_doubt and feed.rows == 0:
            reading.doubtful.append(piece)
            return
        if reading.missing and reading.input.format != "jsonl":
            return
        if reading.missing:
            self.stream.call.warn(f"the first records of {reading.input.path} have no {reading.missing[0]!r}")
        for ready in [*reading.doubtful, piece]:
            self._write(reading.input, feed, ready)
        reading.doubtful.clear()

    def _look_for_columns(self, reading: _Reading, piece: _core.Piece) -> None:
        if piece.missing_columns and not piece.present_columns:
            # None of its records has any column, which proves nothing.
            return
        missing = piece.missing_columns
        reading.missing = missing if reading.missing is None else [n for n in reading.missing if n in missing]
        if len(reading.present) < 100:
            reading.present |= dict.fromkeys(piece.present_columns)

    def _write(self, input: Input, feed: Feed, piece: _core.Piece) -> None:
        for fault in piece.faults:
            place = "" if fault["line"] else f"row {feed.rows + fault['row'] + 1}: "
            self._skip(InputError(place + fault["cause"], display_name(input.path), fault["line"]))
        self.stream.call.count(piece.counts)
        self.summary.rows += piece.rows
        self.summary.written += piece.written
        self.output.write(input, feed, piece)
        feed.rows += piece.rows

    def _end(self, feed: Feed, fault: Error | None) -> None:
        reading = self._readings.pop(feed)
        name = display_name(reading.input.path)
        try:
            with naming(name):
                if fault:
                    raise fault
                for column in reading.missing or ():
                    _core.find_column(column, list(reading.present))
        except Error as error:
            if not self.may_lose_input:
                raise
            self.faults[reading.input] = error
            self.summary.failed_files.append(name)
            # A run in which no input can be read has failed.
            if len(self.summary.failed_files) == self._inputs and self.stream.target != "survey":
                raise
            self._skip(error)
        self.output.end(reading.input, is_whole=reading.input not in self.faults)

    def _skip(self, error: Error) -> None:
        if not self.stream.call.skip_errors:
            raise error
        self.summary.failures += 1
        if self.on_skip:
            self.on_skip(error)


def _failing(fault: Error) -> Iterator[Any]:
    raise fault
    yield


def _can_be_watched(file: IO[bytes]) -> bool:
    try:
        return sys.platform != "win32" and file.fileno() >= 0 and not file.seekable()
    except OSError:
        return False
