"""Paths, and the names of encodings."""

from __future__ import annotations

import codecs
import os
from collections.abc import Hashable
from contextlib import suppress

from . import _core
from .errors import ArgumentError

PathLike = str | os.PathLike[str]

#: Python's names for encodings that the WHATWG standard calls otherwise.
_LABELS = {
    "utf-8-sig": "utf-8",
    "utf-16-le": "utf-16le",
    "utf-16-be": "utf-16be",
    "mac-roman": "macintosh",
    "euc_jp": "euc-jp",
    "euc_kr": "euc-kr",
    "cp932": "shift_jis",
    "cp949": "euc-kr",
    "cp874": "windows-874",
    "iso2022_jp": "iso-2022-jp",
    "iso8859-16": "iso-8859-16",
    "mac-cyrillic": "x-mac-cyrillic",
}


def path_of(given: object) -> str:
    """`given` as a string, if it is a path."""
    path = os.fspath(given) if isinstance(given, os.PathLike) else given
    if not isinstance(path, str) or not path or "\0" in path:
        raise ArgumentError(f"expected a path, found {repr(given)[:80]}")
    return path


def one_of(value: str, choices: tuple[str, ...], what: str) -> str:
    if value not in choices:
        raise ArgumentError(f"{what} must be one of {', '.join(choices)}, not {value!r}")
    return value


def display_name(path: PathLike) -> str:
    return "standard input" if path == "-" else os.fspath(path)


def identity_of(path: str, status: os.stat_result) -> Hashable:
    """What is equal for all names of one file. Some file systems give every file the inode 0."""
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.normcase(os.path.realpath(path))


def encoding_label(encoding: str) -> str:
    """The core's name for an encoding, which users may spell as Python does."""
    with suppress(LookupError, ValueError, TypeError):
        if _core.is_encoding(encoding):
            return encoding
        name = codecs.lookup(encoding).name
        if _core.is_encoding(label := _LABELS.get(name, name)):
            return label
    raise ArgumentError(f"unknown encoding {encoding!r}")
