"""A job's output: its format, and the places and options that are refused."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from .. import buckets
from ..buckets import is_url
from ..errors import ArgumentError
from ..files import identity_of
from ..formats import (
    BINARY_FORMATS,
    OUTPUT_FORMATS,
    TABLE_FORMATS,
    check_ending,
    compression_of,
    extension_of,
    format_of,
)
from ..options import Options
from ..targets import descriptor_of
from ..views import View
from .inputs import Input
from .listing import is_passed_over


@dataclass(frozen=True)
class Output:
    #: None for standard output.
    path: str | None
    format: str
    compression: str
    is_folder: bool = False

    @classmethod
    def choose(cls, path: str | None, inputs: Sequence[Input], options: Options, view: View | None) -> Output:
        is_folder = names_folder(path, resume=options.write.resume)
        if options.write.resume and not is_folder:
            raise ArgumentError("--resume needs a folder as the output: give -o FOLDER/")
        formats, named = {input.format for input in inputs}, format_of(path or "")
        usual = "jsonl" if view or formats & set(TABLE_FORMATS) else "conllu"
        if is_folder and formats == {"parquet"} and not (view or compression_of(path or "")):
            usual = "parquet"
        format = options.write.to or (named if named and named in OUTPUT_FORMATS else usual)
        if view and view.kind != "matches" and format not in TABLE_FORMATS:
            raise ArgumentError(
                f"{view.kind} are rows of a table: name the output .jsonl, .parquet, .csv or .xlsx"
            )
        # A folder's name may be anything, but it must not ask for Parquet in compressed files.
        if not is_folder or (format in BINARY_FORMATS and compression_of(path or "")):
            check_ending(path, format)
        return cls(path, format, compression_of(path or ""), is_folder)


def names_folder(path: str | None, *, resume: bool) -> bool:
    if path is None:
        return False
    is_new = is_url(path) or not os.path.exists(path)
    if path.endswith(("/", os.sep)) or (resume and is_new and not extension_of(path)):
        return True
    return buckets.facts_at(path).get("type") == "directory" if is_url(path) else os.path.isdir(path)


def refuse_output_among_inputs(path: str | None, given: Sequence[str], *, is_folder: bool) -> None:
    """Refuse an output in a folder that is `given` as an input, where the next run would read it."""
    if path is None or descriptor_of(path) is not None:
        return
    output = _place_of(path) + ["file"] * is_folder
    for folder in (_place_of(own) for own in given if is_url(own) or os.path.isdir(own)):
        if (
            len(output) > len(folder)
            and output[: len(folder)] == folder
            and not is_passed_over(output[len(folder) :])
        ):
            raise ArgumentError(
                "the output lies in an input folder, and would be read as an input: write to another place",
                path,
            )


def _place_of(path: str) -> list[str]:
    if is_url(path):
        return buckets.identity_of(path).split("/")
    return os.path.normcase(os.path.realpath(path)).rstrip(os.sep).split(os.sep)


def refuse_overwriting(
    path: str | None, inputs: Sequence[Input], others: Sequence[str], held_format: str | None
) -> None:
    """Refuse an output that is one of the files that the job reads.

    It may replace an input in `held_format`, all of which it will hold. That input is marked.
    """
    if (output := _identity_at(path)) is None:
        return
    name = path or "standard output"
    for other in others:
        if _identity_at(other) == output:
            raise ArgumentError(
                "the output would replace the model, or another file that the job needs", name
            )
    for input in inputs:
        if input.identity == output:
            # A stream would be written to while it is still being read.
            if input.format != held_format or input.is_from_folder or descriptor_of(path or "-") is not None:
                raise ArgumentError(
                    "the output is also an input, which would be lost: write to another file", name
                )
            input.is_replaced = True


def _identity_at(path: str | None) -> Hashable | None:
    """None unless a regular file is there."""
    if path and is_url(path):
        return buckets.identity_of(path)
    with suppress(OSError, ValueError, AttributeError):
        status = os.fstat(sys.stdout.fileno()) if path is None or path == "-" else os.stat(path)
        return identity_of(path or "-", status) if stat.S_ISREG(status.st_mode) else None
    return None


def refuse_misplaced_options(options: Options, inputs: Sequence[Input], to: str, view: View | None) -> None:
    """An option that has no effect is most likely a mistake about a format."""
    read, write, formats = options.read, options.write, {input.format for input in inputs}
    tables = formats & set(TABLE_FORMATS)
    if tables and tables != formats:
        raise ArgumentError("tables cannot be parsed in one run with treebanks or plain text")
    for_tables = "tables: name the input's format with --from jsonl|json|csv|tsv|parquet|xlsx"
    for_rows, for_text = (
        "output as a table, such as JSONL or Parquet",
        "raw text: name the input's format with --from text",
    )
    has_text, has_cells = bool(tables or formats & {"text", "lines"}), bool(formats & {"csv", "tsv"})
    for is_misplaced, option, place in [
        (read.column is not None and not tables, "--column", for_tables),
        (read.language_column is not None and not tables, "--language-column", for_tables),
        (read.labels and view and view.kind != "entities", "--labels", "entities and parses"),
        (not write.formula_guard and to not in ("csv", "tsv"), "--no-formula-guard", "output as CSV or TSV"),
        (write.explode and to == "conllu", "--explode", for_rows),
        (write.explode and view, "--explode", "parses, whose words it gives rows of their own"),
        (write.keep and to == "conllu", "--keep", for_rows),
        (write.keep and not tables and write.keep != ("text",), "--keep", for_tables),
        (write.file_column and to == "conllu", "--file-column", for_rows),
        (read.blank_lines == "keep" and to == "conllu", "--blank-lines keep", for_rows),
        (read.blank_lines and not formats & {"lines", "tokens"}, "--blank-lines", "--from lines and tokens"),
        (read.markup not in (None, "none") and not has_text, "--markup", for_text),
        (read.newline != "space" and not has_text, "--newline", for_text),
        (read.abbreviations and not has_text, "--abbreviations", for_text),
        (read.quoting != "auto" and not has_cells, "--quoting", "CSV and TSV"),
        (
            not read.header and not has_cells and "xlsx" not in formats,
            "--no-header",
            "CSV, TSV and workbooks",
        ),
    ]:
        if is_misplaced:
            raise ArgumentError(f"{option} is for {place}")
