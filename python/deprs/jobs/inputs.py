"""The files that the paths of a run stand for."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from ..errors import FileError, printable, system_faults
from ..files import INPUT_FORMATS, TABLE_FORMATS, PathLike, format_of, markup_of, one_of

_MOST_NAMED = 5


@dataclass(eq=False)
class Input:
    path: str
    format: str
    #: Its path below the folder that holds all inputs, with slashes. None for standard input.
    name: str | None = None
    markup: str | None = None
    #: None for a pipe or a device.
    status: os.stat_result | None = None
    #: The names of the folders at or below the path given, which may be Hive's partitions.
    folders: Sequence[str] = field(default=())
    #: Where a pipe's bytes were put, to be read twice.
    copy: str | None = None

    @property
    def size(self) -> int:
        return self.status.st_size if self.status else 0

    def partitions(self, *, is_layout_kept: bool) -> list[tuple[str, str | None]]:
        """The columns in folder names such as year=2020, but for those that the output's folders repeat."""
        repeated = (self.name or "").split("/")[:-1] if is_layout_kept else []
        columns: dict[str, str | None] = {}
        for folder in self.folders if self.format in TABLE_FORMATS else ():
            name, is_pair, value = folder.partition("=")
            if name and is_pair and folder not in repeated:
                columns[_text(unquote(name))] = (
                    None if value == "__HIVE_DEFAULT_PARTITION__" else _text(unquote(value))
                )
        return list(columns.items())

    @property
    def shown_name(self) -> str | None:
        return self.name and _text(self.name)


def _text(name: str) -> str:
    """A file's name may hold bytes that are not text."""
    return os.fsencode(name).decode("utf-8", "replace")


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return printable(", ".join(names[:_MOST_NAMED])) + more


def find_inputs(
    paths: Sequence[PathLike],
    *,
    format: str | None,
    markup: str | None,
    output: PathLike | None,
    warn: Callable[[str], None],
) -> list[Input]:
    """Files as given, and those of folders by name. `markup` is as the user gave it."""
    if format is not None:
        one_of(format, INPUT_FORMATS, "--from")
    has_markup = markup not in (None, "none")
    inputs: list[Input] = []
    left_out: list[str] = []
    marked: list[str] = []
    roots = []
    for path in [os.fspath(given) for given in paths]:
        status = None if path == "-" else _status(path)
        if status is None or not stat.S_ISDIR(status.st_mode):
            named = format or format_of(path) or ("text" if has_markup or markup_of(path) else "conllu")
            own_markup = markup_of(path) if markup is None and named == "text" else None
            is_regular = status is not None and stat.S_ISREG(status.st_mode)
            inputs.append(Input(path, named, markup=own_markup, status=status if is_regular else None))
            roots += [_absolute(path).parent] if is_regular else []
            continue
        roots.append(_absolute(path))
        count = len(inputs)
        excluded = {_identity(_status(os.fspath(output)))} if output and Path(output).exists() else set()
        for file, folders, file_status in _walk(path, (roots[-1].name,), excluded | {_identity(status)}):
            known = format_of(file) or ("text" if has_markup and markup_of(file) == markup else None)
            if os.path.basename(file).startswith("_"):
                # Engines name their markers so, such as _SUCCESS.
                marked += [file] if known else []
            elif known := format or known:
                inputs.append(Input(file, known, status=file_status, folders=folders))
            else:
                left_out.append(file)
        if len(inputs) == count:
            raise FileError("the folder holds no file of a known format; name one with --from", path)
    for files, reason in (
        (left_out, "an unknown ending (name the format with --from)"),
        (marked, "a name that starts with _"),
    ):
        if files:
            counted = "1 file was" if len(files) == 1 else f"{len(files)} files were"
            warn(f"{counted} left out, for {reason}: {listed(files)}")
    # On different drives, paths have nothing in common.
    common = os.path.commonpath(roots) if len({root.anchor for root in roots}) == 1 else ""
    for input in inputs:
        if input.status:
            input.name = os.path.abspath(input.path)[len(common) :].replace(os.sep, "/").lstrip("/")
    return inputs


def _absolute(path: str) -> Path:
    """With links left as they are, since they are part of the layout."""
    return Path(os.path.abspath(path))


def _status(path: str) -> os.stat_result:
    with system_faults(path):
        return os.stat(path)


def _identity(status: os.stat_result) -> tuple[int, int]:
    return status.st_dev, status.st_ino


def _is_hidden(entry: os.DirEntry[str]) -> bool:
    return entry.name.startswith(".") or (entry.name.startswith("_") and not entry.is_file())


def _walk(
    folder: str, folders: tuple[str, ...], excluded: set[tuple[int, int]]
) -> Iterator[tuple[str, tuple[str, ...], os.stat_result]]:
    """Files by name, less hidden ones and those in folders such as _temporary.

    `excluded` holds the output, and the folders above, to which a link may lead back.
    """
    with system_faults(folder), os.scandir(folder) as found:
        entries = sorted((entry.name, entry.path) for entry in found if not _is_hidden(entry))
    for name, path in entries:
        try:
            status = _status(path)
        except FileError:
            if not (format_of(path) and Path(path).is_symlink()):
                raise
            # A broken link to a file fails in its turn, and so may fail alone.
            yield path, folders, Path(path).lstat()
            continue
        if _identity(status) in excluded:
            continue
        if stat.S_ISDIR(status.st_mode):
            yield from _walk(path, (*folders, name), excluded | {_identity(status)})
        elif stat.S_ISREG(status.st_mode):
            yield path, folders, status
