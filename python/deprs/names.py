"""A user's own names of entities, as `--names` takes them."""

from __future__ import annotations

import csv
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
#: A name that ends so is followed by its label, and what was taken for that is a third cell.
_THIRD = re.compile(r'(\t|[,;|]"?)[A-Z_]{2,}"?$')
_NAME_HEADERS = ("name", "names", "pattern", "entity", "text", "term", "phrase")
_LABEL_HEADERS = ("label", "labels", "type", "entity_type", "tag", "class", "category", "kind", "ner")
_MOST_TITLE_LINES = 8
_USUAL_LABELS = ("PER", "ORG", "LOC", "PRODUCT", "EVENT")

_Lines = list[tuple[int, str]]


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
        lines = [(number, line.rstrip("\n")) for number, line in enumerate(text, 1)]
    filled = [
        (number, line) for number, line in lines if line.strip(",;\t ") and not re.match(r"#(\s|$)", line)
    ]
    for index, (_, line) in enumerate(filled[:_MOST_TITLE_LINES]):
        for delimiter in "\t,;|":
            header = [cell.strip().lower() for cell in next(csv.reader([line], delimiter=delimiter))]
            if set(header) & set(_LABEL_HEADERS) and set(header) & set(_NAME_HEADERS):
                return _by_header(filled[index + 1 :], header, delimiter, path)
    return _without_header(filled, path)


def _by_header(lines: _Lines, header: list[str], delimiter: str, path: str) -> Iterator[tuple[str, str]]:
    columns = [
        next(header.index(own) for own in known if own in header) for known in (_NAME_HEADERS, _LABEL_HEADERS)
    ]
    for number, line in lines:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        name, label = (cells[column].strip() if column < len(cells) else "" for column in columns)
        if not (name and _LABEL.fullmatch(label)) or any(cells[len(header) :]):
            raise _refusal(line, path, number)
        yield name, label


def _refusal(line: str, path: str, number: int) -> InputError:
    return InputError(
        f"expected a name and then its label, as in 'Acme Corp,ORG', found {line[:60]!r}", path, number
    )


def _without_header(lines: _Lines, path: str) -> Iterator[tuple[str, str]]:
    for number, line in lines:
        found = _LINE.fullmatch(line.strip())
        # After a mere space, only capitals tell a label from the name's last word.
        is_labelled = found and (found["gap"].strip(" ") or found["label"].isupper())
        if (
            not (found and is_labelled)
            or found["name"].strip('"') in _USUAL_LABELS
            or _THIRD.search(found["name"])
        ):
            raise _refusal(line, path, number)
        name = found["name"]
        yield name[1:-1].replace('""', '"') if re.fullmatch('".+"', name) else name, found["label"]
