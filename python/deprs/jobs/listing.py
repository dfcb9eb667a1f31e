"""The files at a path or below it, on this machine or in a bucket."""

from __future__ import annotations

import os
import stat
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from .. import buckets
from ..errors import FileError, system_faults
from ..files import identity_of
from ..formats import format_of


class File(NamedTuple):
    path: str
    #: The names from the folder that was given down to the file. Empty if the file itself was given.
    parts: tuple[str, ...]
    #: None for a pipe or a device.
    size: int | None
    #: It changes with the file's content.
    version: object
    identity: Hashable | None


def files_at(path: str) -> list[File]:
    """The file itself, or a folder's files by name, less hidden ones and those in _temporary or the like."""
    if buckets.is_url(path):
        return _in_bucket(path)
    if path == "-":
        return [_standard_input()]
    status = _status(path)
    if not stat.S_ISDIR(status.st_mode):
        return [_file(path, (), status)]
    return list(_walk(path, (), {identity_of(path, status)}))


def _file(path: str, parts: tuple[str, ...], status: os.stat_result) -> File:
    if not (parts or stat.S_ISREG(status.st_mode)):
        return File(path, parts, None, None, None)
    return File(path, parts, status.st_size, (status.st_size, status.st_mtime_ns), identity_of(path, status))


def _standard_input() -> File:
    """It is read as a pipe, but it may be a file that an output would replace."""
    try:
        return _file("-", (), os.fstat(0))._replace(size=None)
    except OSError:
        return File("-", (), None, None, None)


def _status(path: str) -> os.stat_result:
    try:
        return os.stat(path)
    except OSError as error:
        raise FileError(error.strerror or str(error), path) from error


def _is_hidden(name: str, *, is_file: bool) -> bool:
    return name.startswith(".") or (name.startswith("_") and not is_file)


def _walk(folder: str, parts: tuple[str, ...], excluded: set[Hashable]) -> Iterator[File]:
    """`excluded` holds the folders above, to which a link may lead back."""
    with system_faults(folder), os.scandir(folder) as found:
        entries = sorted(
            (entry.name, entry.path) for entry in found if not _is_hidden(entry.name, is_file=entry.is_file())
        )
    for name, path in entries:
        try:
            status = _status(path)
        except FileError:
            if not (format_of(path) and os.path.islink(path)):
                raise
            # A broken link to a file fails in its turn, and so may fail alone.
            yield _file(path, (*parts, name), os.lstat(path))
            continue
        if stat.S_ISREG(status.st_mode):
            yield _file(path, (*parts, name), status)
        elif stat.S_ISDIR(status.st_mode) and (identity := identity_of(path, status)) not in excluded:
            yield from _walk(path, (*parts, name), excluded | {identity})


def is_passed_over(parts: Sequence[str]) -> bool:
    """Whether a file is left out of the folder below which it has this path."""
    return any(_is_hidden(name, is_file=depth == len(parts)) for depth, name in enumerate(parts, 1))


def _in_bucket(url: str) -> list[File]:
    # Reading one file needs no leave to list its folder.
    facts, identity = {} if url.endswith("/") else buckets.facts_at(url), buckets.identity_of(url)
    if facts.get("type") == "file":
        return [File(url, (), facts["size"], buckets.version_of(facts), identity)]
    if not (found := buckets.files_under(url)):
        raise FileError("No such file or directory", url)
    return [
        File(
            f"{url.rstrip('/')}/{name}", parts, facts["size"], buckets.version_of(facts), f"{identity}/{name}"
        )
        for parts, name, facts in sorted(
            (tuple(name.split("/")), name, facts) for name, facts in found.items()
        )
        if not is_passed_over(parts)
    ]
