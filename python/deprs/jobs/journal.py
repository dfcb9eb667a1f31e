"""What an output folder holds so far, and with which options it was made.

Each fact is a marker: the name of an empty file in `_deprs/`. Such a file appears whole or not at all, and it
is the only kind that Polars lets lie beside a data set. The core writes the markers of parts.
"""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .. import _core
from ..errors import ArgumentError
from .store import JOURNAL, Store


def digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]


class Key(NamedTuple):
    """What stands for an input in its parts' markers."""

    #: Digests of its names, and of its size and time of change.
    name: str
    version: str
    on_error: str

    def __str__(self) -> str:
        return "-".join(self)


class Part(NamedTuple):
    """One finished output file."""

    marker: str
    key: Key
    number: int
    is_last: bool
    size: int


class Journal:
    def __init__(self, store: Store, names: set[str]) -> None:
        """`names` are those of all the files in the store."""
        self._store = store
        markers = [name.removeprefix(f"{JOURNAL}/") for name in names if name.startswith(f"{JOURNAL}/")]
        self.has_parts = any(marker.startswith("part.") for marker in markers)
        #: By the digest of their input's names, in order.
        self.parts: dict[str, list[Part]] = defaultdict(list)
        for marker in markers:
            if (found := _core.read_marker(marker)) and found[0].count("-") == 2:
                part = Part(marker, Key(*found[0].split("-")), *found[1:])
                self.parts[part.key.name].append(part)
        for parts in self.parts.values():
            parts.sort(key=lambda part: part.number)
        self._options = {marker for marker in markers if marker.startswith("option.")}

    def check(self, settings: Mapping[str, Sequence[object]], *, resume: bool) -> None:
        """Refuse to go on with a run that had other `settings`. One of each setting's values must match."""
        if self.has_parts and not resume:
            raise self.refusal("it holds the output of an earlier run: add --resume, or remove it")
        changed = [
            name for name, values in settings.items() if self._options.isdisjoint(_markers(name, values))
        ]
        if self.has_parts and changed:
            raise self.cannot_resume(
                f"differs in: {', '.join(['version'] if 'version' in changed else changed)}"
            )

    def record(self, settings: Mapping[str, Sequence[object]]) -> None:
        wanted = {marker for name, values in settings.items() for marker in _markers(name, values)}
        for marker in wanted - self._options:
            self._store.mark(marker)
        for marker in self._options - wanted:
            self.remove(marker)

    def remove(self, marker: str) -> None:
        self._store.remove(f"{JOURNAL}/{marker}")

    def refusal(self, cause: str) -> ArgumentError:
        return ArgumentError(cause, self._store.prefix.rstrip("/\\") or self._store.prefix)

    def cannot_resume(self, difference: str) -> ArgumentError:
        return self.refusal(
            f"cannot resume, since the earlier run {difference}; repeat its command, or write to "
            "another folder"
        )


def _markers(name: str, values: Sequence[object]) -> list[str]:
    return [f"option.{name}.{digest(value)}" for value in values]
