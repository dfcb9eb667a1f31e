"""The files that the paths of a run stand for."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import takewhile
from urllib.parse import unquote

from ..buckets import is_url
from ..errors import FileError, printable, system_faults
from ..files import display_name
from ..formats import TABLE_FORMATS, compression_of, format_of, markup_of
from ..options import ReadOptions
from ..sources import Source, open_source
from .lakehouses import refuse_lakehouse_tables
from .listing import File, files_at

_MOST_NAMED = 5
_SIDE_FORMATS = ("json", "xlsx")


@dataclass(eq=False, slots=True)
class Input:
    """The binding reads these fields by name."""

    path: str
    shown_path: str
    format: str
    compression: str
    markup: str | None
    #: None for a regular file on this machine, which the core opens itself.
    source: Source | None
    #: As in `File`.
    size: int | None
    version: object
    identity: Hashable | None
    is_from_folder: bool
    #: The names of the folders at or below the path given, which may be Hive's partitions.
    folders: Sequence[str]
    #: Columns that have one value in all its rows.
    constants: Sequence[tuple[str, str | None]]
    #: Its path below the folder that holds all inputs, with slashes, and the same as valid text. A pipe has
    #: none.
    name: str | None = None
    shown_name: str | None = None
    #: Whether the output takes its place.
    is_replaced: bool = False


def partitions(folders: Sequence[str]) -> list[tuple[str, str | None]]:
    """The columns in folder names such as year=2020."""
    pairs = (folder.split("=", 1) for folder in folders if "=" in folder[1:])
    columns = {
        _text(unquote(name)): None if value == "__HIVE_DEFAULT_PARTITION__" else _text(unquote(value))
        for name, value in pairs
    }
    return list(columns.items())


def _text(name: str) -> str:
    """A file's name may hold bytes that are not text."""
    return name if name.isascii() else os.fsencode(name).decode("utf-8", "replace")


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return printable(", ".join(names[:_MOST_NAMED])) + more


def find_inputs(paths: Sequence[str], options: ReadOptions, warn: Callable[[str], None]) -> list[Input]:
    """Files as given, and those of folders by name."""
    has_markup = options.markup not in (None, "none")
    inputs: list[Input] = []
    left_out: list[str] = []
    marked: list[str] = []
    # Each input's path from the root of its file system, and the folders that were given or hold a given
    # file.
    places: list[str] = []
    roots = []
    for path in paths:
        files, place, count = files_at(path), absolute(path), len(inputs)
        if files and not files[0].parts:
            format = (
                options.format or format_of(path) or ("text" if has_markup or markup_of(path) else "conllu")
            )
            inputs.append(_input(files[0], format, markup_of(path) if format == "text" else None, ()))
            places.append(place)
            roots += [] if files[0].size is None else [place.rpartition("/")[0]]
            continue
        roots.append(place)
        formats = [_format_in_folder(file, options) for file in files]
        # Beside data of another format, these are a data set's notes on itself, or somebody's report.
        side_formats = _SIDE_FORMATS if set(formats) - {None, *_SIDE_FORMATS} else ()
        for file, format_of_file in zip(files, formats, strict=True):
            known = None if format_of_file in side_formats else format_of_file
            if file.parts[-1].startswith("_"):
                # Engines name their markers so, such as _SUCCESS.
                marked += [file.path] if known else []
            elif known := options.format or known:
                inputs.append(_input(file, known, None, (place.rpartition("/")[2], *file.parts[:-1])))
                places.append("/".join([place, *file.parts]))
            else:
                left_out.append(file.path)
        if len(inputs) == count:
            raise FileError("the folder holds no file of a known format; name one with --from", path)
    inputs, places, repeated = _each_once(inputs, places)
    refuse_lakehouse_tables(
        [
            (place, input.is_from_folder)
            for input, place in zip(inputs, places, strict=True)
            if input.format == "parquet"
        ]
    )
    for names, reason in (
        (left_out, "an unknown ending, or not that of the others (name the format with --from)"),
        (repeated, "being read under another name"),
        (marked, "a name that starts with _"),
    ):
        if names:
            counted = "1 file was" if len(names) == 1 else f"{len(names)} files were"
            warn(f"{counted} left out, for {reason}: {listed(names)}")
    levels = zip(*(root.split("/") for root in set(roots)), strict=False)
    common = "/".join(names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels))
    for input, place in zip(inputs, places, strict=True):
        if input.size is not None:
            # On different drives or in different buckets, the names start with those.
            input.name = place[len(common) :].replace(":/", "", not common).lstrip("/")
            input.shown_name = _text(input.name)
    return inputs


def _format_in_folder(file: File, options: ReadOptions) -> str | None:
    # Excel keeps a lock file beside a workbook that is open.
    if file.parts[-1].startswith("~$"):
        return None
    has_markup = options.markup is not None and markup_of(file.path) == options.markup
    return format_of(file.path) or ("text" if has_markup else None)


def _each_once(inputs: list[Input], places: list[str]) -> tuple[list[Input], list[str], list[str]]:
    """Each file's input and place, under a name without links if it has one; and the other paths."""
    chosen: dict[Hashable, int] = {}
    for index, input in enumerate(inputs):
        key = index if input.identity is None else input.identity
        if key not in chosen or (_is_linked(inputs[chosen[key]]) and not _is_linked(input)):
            chosen[key] = index
    kept = sorted(chosen.values())
    repeated = [inputs[index].path for index in sorted(set(range(len(inputs))).difference(kept))]
    return [inputs[index] for index in kept], [places[index] for index in kept], repeated


def _is_linked(input: Input) -> bool:
    own = input.path.replace(os.sep, "/").split("/")[-max(len(input.folders), 1) :]
    return not is_url(input.path) and os.path.realpath(input.path).split(os.sep)[-len(own) :] != own


def absolute(path: str) -> str:
    """With slashes, and none at its end. Links stay as they are, since they are part of the layout."""
    return (path if is_url(path) else os.path.abspath(path).replace(os.sep, "/")).rstrip("/")


def _input(file: File, format: str, markup: str | None, folders: Sequence[str]) -> Input:
    path, parts, size, version, identity = file
    compression = compression_of(path)
    source = (
        Source(path, size=size, may_pause=not compression and format != "xlsx")
        if size is None or is_url(path)
        else None
    )
    constants = partitions(folders) if format in TABLE_FORMATS else ()
    return Input(
        path,
        display_name(path),
        format,
        compression,
        markup,
        source,
        size,
        version,
        identity,
        bool(parts),
        folders,
        constants,
    )


def with_copies_of_pipes(inputs: Sequence[Input], stack: ExitStack) -> list[Input]:
    """`inputs`, for a run that reads its tables twice. `stack` holds the copies of pipes."""
    return [
        input if input.size is not None else replace(input, source=_steady_source(input, stack))
        for input in inputs
    ]


def _steady_source(input: Input, stack: ExitStack) -> Source:
    if input.format not in TABLE_FORMATS or input.format == "parquet":
        return Source(input.path)
    import tempfile

    copy = os.path.join(stack.enter_context(tempfile.TemporaryDirectory(prefix="deprs-")), "copy")
    with open_source(input.path) as (source, _), system_faults(copy), open(copy, "wb") as file:
        while block := source.read(1 << 20):
            file.write(block)
    return Source(copy)
