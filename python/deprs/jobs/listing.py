"""The files at a path or below it, on this machine or in a bucket."""

from __future__ import annotations

import os
import stat
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from .. import buckets
from ..errors import FileError, system_faults
from ..files import identity_of
from ..formats import format_of
from .store import JOURNAL


class File(NamedTuple):
    path: str
    #: The names from the folder that was given down to the file. Empty if the file itself was given.
    parts: tuple[str, ...]
    #: None for a pipe or a device.
    size: int | None
    #: It changes with the file's content.
    version: object
    identity: Hashable | None


def files_at(path: str, output: str | None) -> list[File]:
    """The file itself, or a folder's files by name, less hidden ones and those in folders such as _temporary.

    An `output` folder with a journal is left out too.
    """
    if buckets.is_url(path):
        return _in_bucket(path, output)
    if path == "-":
        return [_standard_input()]
    status = _status(path)
    if not stat.S_ISDIR(status.st_mode):
        return [_file(path, (), status)]
    excluded = {identity_of(path, status)}
    if output and os.path.isdir(os.path.join(output, JOURNAL)):
        excluded.add(identity_of(output, _status(output)))
    return list(_walk(path, (), excluded))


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
    """`excluded` holds the output, and the folders above, to which a link may lead back."""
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


def _in_bucket(url: str, output: str | None) -> list[File]:
    root, found = url.rstrip("/"), buckets.files_under(url)
    if not found:
        raise FileError("No such file or directory", url)
    if "" in found and not url.endswith("/"):
        return [File(url, (), found[""]["size"], buckets.version_of(found[""]), url)]
    own = f"{(output or '').rstrip('/')}/"
    has_journal = any(f"{root}/{name}".startswith(f"{own}{JOURNAL}/") for name in found) and own != f"{root}/"
    files = []
    for parts in sorted(tuple(name.split("/")) for name in found if name):
        path, facts = "/".join([root, *parts]), found["/".join(parts)]
        is_hidden = any(_is_hidden(name, is_file=depth == len(parts)) for depth, name in enumerate(parts, 1))
        if not (is_hidden or (has_journal and path.startswith(own))):
            files.append(File(path, parts, facts["size"], buckets.version_of(facts), path))
    return files
