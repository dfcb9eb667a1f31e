"""Files in, files out: what `deprs parse`, `tag`, `enhance`, `find`, `triples`, `entities` and `opinions` do.

`inputs` are files, folders or URLs of buckets, and `-` is standard input. No `output` is standard output. A
file is written whole or not at all, and an `output` that ends in a slash, or is a folder, gets a file for
each input. Keywords are the options of the command line, with `format` for `--from`, `header=False` for
`--no-header` and `formula_guard=False` for `--no-formula-guard`.
`on_skip` gets the error of each record or file that `on_error="skip"` passes over, and
`on_progress` the share that is done.

All but `parse_files` leave the trees of treebanks and stored words as they are, unless `reparse=True`. Text
is parsed on the way, by `parser`, or else by the default models on `threads` threads.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from .errors import ArgumentError
from .files import PathLike
from .jobs.job import FileJob, Paths
from .keywords import FileKeywords, ViewKeywords
from .parser import Parser
from .pattern import Requests
from .reports import Summary
from .views import View

if TYPE_CHECKING:
    from typing_extensions import Unpack


def parse_files(
    parser: Parser, inputs: Paths, output: PathLike | None = None, **options: Unpack[FileKeywords]
) -> Summary:
    """Parse treebanks, text or tables."""
    if not isinstance(parser, Parser):
        raise ArgumentError(f"expected a parser from deprs.load() first, found {type(parser).__name__}")
    options["reparse"] = True
    return FileJob.of(None, inputs, parser=parser, **options).write(output)


def enhance_files(inputs: Paths, output: PathLike | None = None, **options: Unpack[ViewKeywords]) -> Summary:
    """Copy treebanks with DEPS filled from their trees, in place of any earlier graph."""
    options["enhanced"] = True
    return FileJob.of(None, inputs, **options).write(output)


def find_in_files(
    request: Requests, inputs: Paths, output: PathLike | None = None, **options: Unpack[ViewKeywords]
) -> Summary:
    """Write a row per match, or to CoNLL-U the sentences that match. A dict names several requests."""
    return FileJob.of(View.of_requests(request), inputs, **options).write(output)


def triples_in_files(
    inputs: Paths, output: PathLike | None = None, **options: Unpack[ViewKeywords]
) -> Summary:
    """Write a row per triple."""
    return FileJob.of(View("triples"), inputs, **options).write(output)


def entities_in_files(
    inputs: Paths, output: PathLike | None = None, **options: Unpack[ViewKeywords]
) -> Summary:
    """Write a row per named entity."""
    return FileJob.of(View("entities"), inputs, **options).write(output)


def opinions_in_files(
    inputs: Paths, output: PathLike | None = None, **options: Unpack[ViewKeywords]
) -> Summary:
    """Write a row per opinion."""
    return FileJob.of(View("opinions"), inputs, **options).write(output)


def count_matches(
    request: Requests, inputs: Paths, keys: str | Iterable[str], **options: Unpack[ViewKeywords]
) -> Counter[tuple[Any, ...]]:
    """The number of matches by the values of `keys`, such as "V.lemma" or a column. None is no value."""
    view = View.of_requests(request, "keys", [keys] if isinstance(keys, str) else list(keys))
    return FileJob.of(view, inputs, **options).count()[0]
