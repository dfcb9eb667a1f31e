"""Where the pieces of a run go."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from .. import _core
from ..files import Target
from .feed import Feed
from .inputs import Input


@dataclass
class Progress:
    """How much of an input is in the output."""

    jobs: int = 0
    rows: int = 0
    #: Those that got a `sent_id`.
    sentences: int = 0


class Writer(Protocol):
    """Writes pieces to one file."""

    def write(self, feed: Feed, piece: _core.Piece, before: Progress) -> int:
        """Returns how many sentences it numbered."""

    def close(self) -> None:
        """After the last piece."""

    def abandon(self) -> None:
        """After `close`, or after a failure."""


class Output(Protocol):
    """Takes the pieces of all inputs, in order."""

    def progress(self, input: Input) -> Progress | None:
        """Where to take up `input`; None if it is finished."""

    def write(self, input: Input, feed: Feed, piece: _core.Piece) -> None: ...

    def end(self, input: Input, *, is_whole: bool) -> None: ...


class TextWriter:
    """For CoNLL-U and JSON Lines."""

    def __init__(self, target: Target, *, flushes: bool = False) -> None:
        self._target, self._flushes = target, flushes

    def write(self, feed: Feed, piece: _core.Piece, before: Progress) -> int:
        numbered = piece.write_text(self._target.write, before.sentences, before.rows)
        if self._flushes:
            self._target.flush()
        return numbered

    def close(self) -> None:
        pass

    def abandon(self) -> None:
        pass


class CallbackWriter:
    """Gives a function whole lines of JSON, or whole sentences of CoNLL-U."""

    def __init__(self, callback: Callable[[bytes], object]) -> None:
        self._callback = callback

    def write(self, feed: Feed, piece: _core.Piece, before: Progress) -> int:
        blocks: list[bytes] = []
        numbered = piece.write_text(blocks.append, before.sentences, before.rows)
        if blocks:
            self._callback(b"".join(blocks))
        return numbered

    def close(self) -> None:
        pass

    def abandon(self) -> None:
        pass


def write_piece(writer: Writer, feed: Feed, piece: _core.Piece, progress: Progress) -> None:
    progress.sentences += writer.write(feed, piece, progress)
    progress.rows += piece.rows
    progress.jobs += 1


class SingleOutput:
    """All inputs go to one writer."""

    def __init__(self, writer: Writer) -> None:
        self._writer, self._progress = writer, Progress()

    def progress(self, input: Input) -> Progress | None:
        return Progress()

    def write(self, input: Input, feed: Feed, piece: _core.Piece) -> None:
        write_piece(self._writer, feed, piece, self._progress)

    def end(self, input: Input, *, is_whole: bool) -> None:
        pass
