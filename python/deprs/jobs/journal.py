"""What an output folder holds so far, and with which options it was made.

Each fact is the name of an empty file in `_deprs/`. Such a file appears whole or not at all, and it is
the only kind that Polars lets lie beside a data set.
"""

from __future__ import annotations

import hashlib
import os
import sys
from collections import defaultdict
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from ..errors import ArgumentError, FileError

FOLDER = "_deprs"


def digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]


class Part(NamedTuple):
    """One finished output file."""

    #: Digests of the input's name, and of its size and time of change.
    input: str
    version: str
    number: int
    #: Of the input, up to this part's end.
    jobs: int
    rows: int
    sentences: int
    size: int
    is_last: int

    @property
    def marker(self) -> str:
        return ".".join(map(str, ("part", *self)))


class Journal:
    def __init__(self, output: Path, settings: Mapping[str, object], resume: bool, stack: ExitStack) -> None:
        """Starts a journal, or takes up that of a run with the same `settings`. `stack` holds its lock."""
        self._folder = output / FOLDER
        self._folder.mkdir(parents=True, exist_ok=True)
        self._lock(stack)
        markers = [path.name.split(".") for path in self._folder.iterdir()]
        self.parts: dict[str, list[Part]] = defaultdict(list)
        for kind, *fields in markers:
            if kind == "part" and len(fields) == len(Part._fields):
                self.parts[fields[0]].append(Part(fields[0], fields[1], *map(int, fields[2:])))
        earlier = {fields[1]: fields[2] for fields in markers if fields[0] == "option" and len(fields) == 3}
        self.is_resumed = bool(earlier)
        wanted = {name: digest(value) for name, value in settings.items()}
        if self.parts and not resume:
            raise ArgumentError(
                "it holds the output of an earlier run: add --resume, or remove it", str(output)
            )
        changed = [name for name in wanted if earlier.get(name) != wanted[name]]
        if self.parts and changed:
            raise ArgumentError(
                f"cannot resume, since the earlier run differs in: {', '.join(changed)}; "
                "repeat its command, or write to another folder",
                str(output),
            )
        for name in changed:
            (self._folder / f"option.{name}.{earlier.get(name)}").unlink(missing_ok=True)
            (self._folder / f"option.{name}.{wanted[name]}").touch()

    def _lock(self, stack: ExitStack) -> None:
        if sys.platform == "win32":
            return
        import fcntl

        lock = stack.enter_context((self._folder / "lock").open("ab"))
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise FileError("another run is writing to this folder", os.fspath(self._folder.parent)) from None
        except OSError:
            # Some network file systems have no locks.
            return

    def add(self, part: Part) -> None:
        os.close(os.open(os.path.join(self._folder, part.marker), os.O_CREAT | os.O_WRONLY, 0o666))

    def remove(self, part: Part) -> None:
        (self._folder / part.marker).unlink()
