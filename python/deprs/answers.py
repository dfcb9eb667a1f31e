"""Files in, answers out: what `deprs enhance`, `find` and `triples` do.

Treebanks keep their trees; text and tables are parsed on the way, by `parser` or else the default
model. Other keywords are those of `parse_files`, and `threads` and `reparse`.
"""

from __future__ import annotations

import io
import json
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

from . import _core
from .convert import Summary, view_files
from .errors import ArgumentError
from .files import TREEBANK_FORMATS, PathLike, format_of
from .options import ViewMaker
from .parser import Parser, load
from .pattern import Pattern, as_pattern, match_view
from .sentence import Sentence
from .triples import triple_view

Inputs = PathLike | Iterable[PathLike]


class Enough(Exception):
    """Raise this in a callback of `each_row` or `each_sentence` to stop reading."""


def enhance_files(inputs: Inputs, output: PathLike | None = None, **options: Any) -> Summary:
    """Copy treebanks with DEPS filled from their trees, in place of any earlier graph."""
    return _run(None, inputs, output, enhanced=True, **options)


def find_in_files(
    request: str | Pattern, inputs: Inputs, output: PathLike | None = None, **options: Any
) -> Summary:
    """Write a row per match, or to CoNLL-U the sentences that match."""
    return _run(match_view(request), inputs, output, **_as_rows(output, options))


def triples_in_files(inputs: Inputs, output: PathLike | None = None, **options: Any) -> Summary:
    """Write a row per triple."""
    options = _as_rows(output, options)
    if (options.get("to") or format_of(output or "")) in TREEBANK_FORMATS:
        raise ArgumentError("triples are rows of a table: name the output .jsonl or .parquet")
    return _run(triple_view, inputs, output, **options)


def count_matches(
    request: str | Pattern, inputs: Inputs, keys: str | Iterable[str], **options: Any
) -> Counter[tuple[str | None, ...]]:
    """The number of matches by the values of `keys`, such as "V.lemma". An undefined value is None."""
    names = [keys] if isinstance(keys, str) else list(keys)
    pattern = as_pattern(request)
    for name in names:
        _check_key(pattern, name)
    counts: Counter[tuple[str | None, ...]] = Counter()
    fields = [f"key{index}" for index in range(len(names))]

    def count(row: dict[str, Any]) -> None:
        counts[tuple(map(row.get, fields))] += 1

    each_row(partial(pattern._key_view, names), inputs, count, **options | {"keep": []})
    return counts


def each_row(
    view: ViewMaker, inputs: Inputs, take: Callable[[dict[str, Any]], object], **options: Any
) -> None:
    """Call `take` with each row of a view, in order. Rows that failed and were skipped are left out."""

    def take_lines(lines: bytes) -> None:
        for row in map(json.loads, lines.splitlines()):
            if not (options.get("on_error") == "skip" and row.pop("error", None)):
                take(row)

    with suppress(Enough):
        _run(view, inputs, take_lines, to="jsonl", **options)


def each_sentence(
    view: ViewMaker | None, inputs: Inputs, take: Callable[[Sentence], None], **options: Any
) -> None:
    """Call `take` with each sentence in which the view finds anything, in order."""

    def take_conllu(conllu: bytes) -> None:
        reader = _core.TreebankReader(io.BytesIO(conllu).read, "conllu", "utf-8", False)
        while (batch := reader.read()) is not None:
            for sentence in filter(len, map(Sentence._unpack, batch.unpack())):
                take(sentence)

    with suppress(Enough):
        _run(view, inputs, take_conllu, to="conllu", **options)


def _as_rows(output: PathLike | None, options: dict[str, Any]) -> dict[str, Any]:
    """`options`, with JSONL where nothing names a format."""
    is_named = options.get("to") or (output is not None and format_of(output) not in (None, "text"))
    return options if is_named else {**options, "to": "jsonl"}


def _check_key(pattern: Pattern, key: str) -> None:
    try:
        pattern._key_view([key])
    except ArgumentError as error:
        in_request = error.cause.partition("\n")[0].partition(": ")[2]
        cause = in_request if "." in key else "a key is like V.lemma or e.label"
        raise ArgumentError(f"cannot count by {key!r}: {cause}") from None


def _run(
    view: ViewMaker | None, inputs: Inputs, output: Any, *, parser: Parser | None = None, **options: Any
) -> Summary:
    if parser is not None:
        options = {"load": lambda: parser, "threads": parser.threads, **options}
    options.setdefault("load", partial(load, threads=options.get("threads", 1)))
    return view_files(view, inputs, output, **options)
