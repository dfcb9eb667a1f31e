"""What an output folder holds so far, and with which options it was made.

Each fact is a marker: the name of an empty file in `_deprs/`. Such a file appears whole or not at all, and it
is the only kind that Polars lets lie beside a data set. The core adds one for each part that it finishes.
"""

from __future__ import annotations

import hashlib
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .._core import Part
from ..errors import ArgumentError
from .store import JOURNAL, Store

_PART = re.compile(r"part\.(?P<name>\w+)-(?P<version>\w+)-(?P<on_error>\w+)\.(?P<rest>.+)")


def digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]


class Key(NamedTuple):
    """What stands for an input in its parts' markers."""

    #: Digests of its names, and of its size and time of change.
    name: str
    version: str
    on_error: str

    @property
    def marker_stem(self) -> str:
        """The start of its parts' markers."""
        return f"{JOURNAL}/part.{self.name}-{self.version}-{self.on_error}."


class Entry(NamedTuple):
    """One finished output file."""

    key: Key
    part: Part

    @property
    def marker(self) -> str:
        return self.key.marker_stem + self.part.marker


class Journal:
    def __init__(self, store: Store, names: set[str]) -> None:
        """`names` are those of all the files in the store."""
        self._store = store
        markers = [name.removeprefix(f"{JOURNAL}/") for name in names if name.startswith(f"{JOURNAL}/")]
        self.has_parts = any(marker.startswith("part.") for marker in markers)
        #: By the digest of their input's names, in order.
        self.entries: dict[str, list[Entry]] = defaultdict(list)
        for found in filter(None, map(_PART.fullmatch, markers)):
            if part := Part.of_marker(found["rest"]):
                self.entries[found["name"]].append(
                    Entry(Key(*found.group("name", "version", "on_error")), part)
                )
        for entries in self.entries.values():
            entries.sort(key=lambda entry: entry.part.number)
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
            self._store.mark(f"{self._store.prefix}{JOURNAL}/{marker}")
        for marker in self._options - wanted:
            self._store.remove(f"{JOURNAL}/{marker}")

    def add(self, entry: Entry) -> None:
        self._store.mark(self._store.prefix + entry.marker)

    def remove(self, entry: Entry) -> None:
        self._store.remove(entry.marker)

    def refusal(self, cause: str) -> ArgumentError:
        return ArgumentError(cause, self._store.prefix.rstrip("/\\") or self._store.prefix)

    def cannot_resume(self, difference: str) -> ArgumentError:
        return self.refusal(
            f"cannot resume, since the earlier run {difference}; repeat its command, or write to "
            "another folder"
        )


def _markers(name: str, values: Sequence[object]) -> list[str]:
    return [f"option.{name}.{digest(value)}" for value in values]
