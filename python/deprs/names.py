"""A user's own names of entities, as `--names` takes them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache

from .errors import ArgumentError, InputError
from .files import path_of

#: The label is a line's last cell, so a name may hold the separator.
_LINE = re.compile(r'(?P<name>.*?[^\s,;|])(?P<gap>[\s,;|]+)"?(?P<label>[^\W\d][\w-]*)"?[\s,;|]*')
_LABEL = re.compile(r"[^\W\d][\w-]*")
_HEADERS = ("label", "type", "tag", "class", "category", "kind", "entity_type", "ner")
_USUAL_LABELS = ("PER", "ORG", "LOC", "PRODUCT", "EVENT")


def name_lines(given: object) -> str:
    """A name, a tab and a label on each line, from a file or from a dict of labels by name."""
    if isinstance(given, Mapping):
        for name, label in given.items():
            if not (
                isinstance(name, str) and name.strip() and isinstance(label, str) and _LABEL.fullmatch(label)
            ):
                raise ArgumentError(f"expected a name and a label of one word, found {name!r} and {label!r}")
        return _joined(iter(given.items()))
    path = path_of(given)
    with suppress(OSError):
        status = os.stat(path)  # noqa: PTH116
        version = (status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns)
        if status.st_size:
            return _lines_of_file(path, version)
    return _joined(_entries(path))


@lru_cache(maxsize=4)
def _lines_of_file(path: str, version: object) -> str:
    """A list may be long, and be given to each of many calls."""
    return _joined(_entries(path))


def _joined(entries: Iterator[tuple[str, str]]) -> str:
    return "".join(
        f"{' '.join(name.split())}\t{label.upper() if label.upper() in _USUAL_LABELS else label}\n"
        for name, label in entries
    )


def _entries(path: str) -> Iterator[tuple[str, str]]:
    from .sources import open_text

    with open_text(path, "utf-8") as text:
        lines = [(number, line.strip()) for number, line in enumerate(text, 1)]
    filled = [
        (number, line) for number, line in lines if line.strip(",;\t ") and not re.match(r"#(\s|$)", line)
    ]
    for index, (number, line) in enumerate(filled):
        found = _LINE.fullmatch(line)
        if found and index == 0 and found["label"].lower() in _HEADERS:
            continue
        # After a mere space, only capitals tell a label from the name's last word.
        is_labelled = found and (found["gap"].strip(" ") or found["label"].isupper())
        if not (found and is_labelled) or found["name"].strip('"') in _USUAL_LABELS:
            cause = f"expected a name and then its label, as in 'Acme Corp,ORG', found {line[:60]!r}"
            raise InputError(cause, path, number)
        name = found["name"]
        yield name[1:-1].replace('""', '"') if re.fullmatch('".+"', name) else name, found["label"]
