"""The keywords of the Python calls, as types for editors and type checkers.

`deprs.options` declares and checks the options. A test holds these classes to it. None means the default.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Literal, TypedDict

from .errors import Error
from .files import PathLike

if TYPE_CHECKING:
    from .parser import Parser


class _Common(TypedDict, total=False):
    language: str | Iterable[str] | None
    entities: bool | None
    enhanced: bool | None
    confidence: bool | None
    exact: bool | None
    names: PathLike | Mapping[str, str] | None
    labels: str | Iterable[str] | None
    on_error: Literal["fail", "skip"] | None


class TokenKeywords(_Common, total=False):
    """For calls that take token lists."""

    retag: bool | None
    tags_only: bool | None


class TextKeywords(_Common, total=False):
    """For calls that take raw text."""

    markup: Literal["html", "markdown", "none"] | None
    newline: Literal["space", "sentence"] | None
    abbreviations: PathLike | Iterable[str] | None


class TableKeywords(TextKeywords, total=False):
    """For calls that take a table in memory. They have `column` as an argument of their own."""

    language_column: str | None
    reparse: bool | None
    keep: str | Iterable[str] | None
    explode: bool | None


class SparkKeywords(TableKeywords, total=False):
    """For the functions of `deprs.spark`."""

    parser: "Parser | None"


class RayKeywords(SparkKeywords, total=False):
    """For the functions of `deprs.ray`. Those after `batch_size` are the usual ones of `map_batches`."""

    batch_size: int | None
    compute: object
    concurrency: int | tuple[int, int] | None
    memory: float | None
    num_cpus: float | None
    resources: dict[str, float]


class FileKeywords(TableKeywords, TokenKeywords, total=False):
    """For calls that read files."""

    format: str | None
    column: str | None
    blank_lines: Literal["keep", "drop"] | None
    quoting: Literal["auto", "csv", "backslash", "none"] | None
    header: bool | None
    encoding: str | None
    to: str | None
    offsets: bool | None
    file_column: str | None
    formula_guard: bool | None
    resume: bool | None
    part_words: int | None
    threads: int | None
    on_skip: Callable[[Error], None] | None
    on_progress: Callable[[float], None] | None


class ViewKeywords(FileKeywords, total=False):
    """For calls that read files, and need a parser only for raw text."""

    parser: "Parser | None"
