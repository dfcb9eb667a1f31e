"""`-o FOLDER/`: an output for each input, in the inputs' layout, which a later run can take up."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO

from .. import _core
from ..compressed import compression_of, wrap
from ..errors import ArgumentError, FileError, system_faults
from ..files import TEMPORARY_PATTERN, Target, display_name, temporary_beside
from .feed import Feed
from .inputs import Input
from .journal import FOLDER, Journal, Part, digest
from .outputs import Progress, Writer, write_piece

#: The first part of an input ends after so many words, the second after twice as many, and so on up to:
PART_WORDS = 1_000_000
_MOST_GROWTH = 16
#: A job of few words counts as so many, so that parts end in any table.
_FEWEST_JOB_WORDS = 1000


class _OpenPart:
    """A hidden file, which gets its name once it is whole."""

    def __init__(self, path: str, make_writer: Callable[[Target], Writer]) -> None:
        self._temporary = temporary_beside(path)
        with system_faults(path), ExitStack() as stack:
            if not os.path.isdir(folder := os.path.dirname(path)):
                os.makedirs(folder)
            stream: IO[bytes] = stack.enter_context(open(self._temporary, "xb"))
            if ending := compression_of(path):
                stream = stack.enter_context(wrap(stream, ending, "wb")[0])
            self.writer = make_writer(Target(stream, path))
            stack.callback(self.writer.abandon)
            self._closing = stack.pop_all()

    def finish(self, path: str) -> int:
        """Returns the file's size."""
        with system_faults(path):
            with self._closing:
                self.writer.close()
            os.replace(self._temporary, path)
            return os.stat(path).st_size

    def discard(self) -> None:
        with suppress(OSError):
            self._closing.close()
        with suppress(FileNotFoundError):
            os.unlink(self._temporary)


def _stems(inputs: Sequence[Input]) -> dict[Input, str]:
    """Each input's name without its endings, unless that leaves two alike."""
    names = {}
    for input in inputs:
        if input.name is None:
            raise ArgumentError(
                "a pipe cannot be written to a folder: name an output file", display_name(input.path)
            )
        name = input.name[: len(input.name) - len(compression_of(input.name))]
        names[input] = os.path.splitext(name)[0]
    uses = Counter(names.values())
    stems = {input: stem if uses[stem] == 1 else str(input.name) for input, stem in names.items()}
    uses = Counter(stems.values())
    for input, stem in stems.items():
        if uses[stem] > 1:
            raise ArgumentError("it is given twice, or its output would have another's name", input.path)
    return stems


class FolderOutput:
    def __init__(
        self,
        folder: Path,
        inputs: Sequence[Input],
        *,
        ending: str,
        make_writer: Callable[[Target], Writer],
        settings: Mapping[str, object],
        resume: bool,
        part_words: int | None,
        stack: ExitStack,
    ) -> None:
        self._folder, self._ending, self._make_writer = folder, ending, make_writer
        self._part_words = part_words or PART_WORDS
        self._stems = _stems(inputs)
        sources = {(input.status.st_dev, input.status.st_ino) for input in inputs if input.status}
        with system_faults(str(folder)):
            self._refuse_overwriting(inputs, sources)
            self._journal = Journal(folder, {**settings, "ending": ending}, resume, stack)
            for left_over in folder.rglob(TEMPORARY_PATTERN) if self._journal.is_resumed else ():
                left_over.unlink()
            self._finished = {input: self._sound_parts(input) for input in inputs}
        # The open part, and the input's progress up to its last piece.
        self._part: _OpenPart | None = None
        self._progress = Progress()
        self._words = 0
        stack.callback(self._discard_part)

    def _refuse_overwriting(self, inputs: Sequence[Input], sources: set[tuple[int, int]]) -> None:
        is_ours = (self._folder / FOLDER).is_dir()
        for path in (self._path(input, 1, True) for input in inputs) if self._folder.exists() else ():
            with suppress(FileNotFoundError):
                status = os.stat(path)
                if not is_ours or (status.st_dev, status.st_ino) in sources:
                    raise FileError("it would be overwritten: write to another folder", path)

    def _path(self, input: Input, number: int, is_last: bool) -> str:
        part = "" if number == 1 and is_last else f".part-{number:05}"
        return os.path.join(self._folder, f"{self._stems[input]}{part}{self._ending}")

    def _sound_parts(self, input: Input) -> list[Part]:
        """The first parts that are as they were written, of the input as it is. Others are removed."""
        sound: list[Part] = []
        for part in sorted(
            self._journal.parts.get(digest(self._stems[input]), ()), key=lambda part: part.number
        ):
            path = Path(self._path(input, part.number, bool(part.is_last)))
            is_next = part.version == _version(input) and part.number == len(sound) + 1
            if is_next and path.is_file() and path.stat().st_size == part.size:
                sound.append(part)
            else:
                path.unlink(missing_ok=True)
                self._journal.remove(part)
        return sound

    def progress(self, input: Input) -> Progress | None:
        if not self._finished[input]:
            return Progress()
        last = self._finished[input][-1]
        return None if last.is_last else Progress(last.jobs, last.rows, last.sentences)

    def write(self, input: Input, feed: Feed, piece: _core.Piece) -> None:
        # A full part stays open until more comes, which shows that it is not the last.
        if self._part and self._words >= self._part_words * min(self._number(input), _MOST_GROWTH):
            self._close_part(input, is_last=False)
        write_piece((self._part or self._open_part(input)).writer, feed, piece, self._progress)
        self._words += max(piece.counts["words"], _FEWEST_JOB_WORDS)

    def end(self, input: Input, *, is_whole: bool) -> None:
        if is_whole:
            self._close_part(input, is_last=True)
        else:
            self._discard_part()

    def _discard_part(self) -> None:
        if self._part:
            self._part.discard()
        self._part = None

    def _number(self, input: Input) -> int:
        return len(self._finished[input]) + 1

    def _open_part(self, input: Input) -> _OpenPart:
        self._part = _OpenPart(self._path(input, self._number(input), True), self._make_writer)
        self._progress, self._words = self.progress(input) or Progress(), 0
        return self._part

    def _close_part(self, input: Input, *, is_last: bool) -> None:
        number = self._number(input)
        size = (self._part or self._open_part(input)).finish(self._path(input, number, is_last))
        self._part, done = None, self._progress
        with system_faults(str(self._folder)):
            names = digest(self._stems[input]), _version(input)
            part = Part(*names, number, done.jobs, done.rows, done.sentences, size, int(is_last))
            self._journal.add(part)
        self._finished[input].append(part)


def _version(input: Input) -> str:
    return digest(input.status and (input.status.st_size, input.status.st_mtime_ns))
