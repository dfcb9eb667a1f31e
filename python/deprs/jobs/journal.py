"""What an output folder holds so far, and with which options it was made.

Each fact is a marker: the name of an empty file in `_deprs/`. Such a file appears whole or not at all, and it
is the only kind that Polars lets lie beside a data set. The core reports each part that it finishes.
"""

from __future__ import annotations

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..errors import ArgumentError
from .store import JOURNAL, Store

_PART = re.compile(r"part\.(?P<key>\w+-\w+-\w+)(?P<numbers>(\.\d+){11})(?P<unparsed>(\.[a-z]{2,3}-\d+)*)")
#: A file's name has room for the counts of so many languages.
_MOST_NAMED_LANGUAGES = 6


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
    """One finished output file. The counts after `size` are of its input, up to the part's end."""

    key: Key
    number: int
    is_last: bool
    size: int
    chunks: int
    sentences: int
    rows: int
    words: int
    written: int
    failures: int
    guessed: int
    guarded: int
    #: The rows that no model covers, by their language.
    unparsed: dict[str, int]

    @classmethod
    def of(cls, marker: str) -> Part | None:
        """The part that a file in the journal stands for, if any."""
        if not (found := _PART.fullmatch(marker)):
            return None
        number, is_last, *counts = map(int, found["numbers"].split(".")[1:])
        unparsed = {code: int(count) for code, count in re.findall(r"([a-z]+)-(\d+)", found["unparsed"])}
        key = Key(*found["key"].split("-"))
        return cls._make([key, number, bool(is_last), *counts, unparsed])

    @property
    def marker(self) -> str:
        # "und" never takes a language's place, so a part that is read back has the same marker.
        counts = Counter({code: rows for code, rows in self.unparsed.items() if code != "und"})
        named = Counter(dict(counts.most_common(_MOST_NAMED_LANGUAGES)))
        named += Counter(und=sum(self.unparsed.values()) - named.total())
        numbers = (str(int(number)) for number in self[1:-1])
        return ".".join(
            ["part", str(self.key), *numbers, *(f"{code}-{named[code]}" for code in sorted(named))]
        )


class Journal:
    def __init__(self, store: Store, names: set[str]) -> None:
        """`names` are those of all the files in the store."""
        self._store = store
        markers = [name.removeprefix(f"{JOURNAL}/") for name in names if name.startswith(f"{JOURNAL}/")]
        self.has_parts = any(marker.startswith("part.") for marker in markers)
        #: By the digest of their input's names, in order.
        self.parts: dict[str, list[Part]] = defaultdict(list)
        for marker in markers:
            if part := Part.of(marker):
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

    def add(self, part: Part) -> None:
        self._store.mark(part.marker)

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
