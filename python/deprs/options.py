"""The options of parsing, each declared once: for reading, for parsing and for writing.

The command line makes its options of these fields, and the Python calls take them as keywords. The core has
the same three groups, and gets them as JSON.
"""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import Field, dataclass, field, fields
from enum import Flag, auto
from typing import Any, Literal

from . import _core
from .errors import ArgumentError
from .files import encoding_label, one_of
from .formats import INPUT_FORMATS, OUTPUT_FORMATS
from .names import name_lines

MAX_THREADS = 1024
_BASE_ADDRESS_SPACE, _THREAD_ADDRESS_SPACE = 512 << 20, 160 << 20

OnError = Literal["fail", "skip"]


class Route(Flag):
    """The kinds of call. Each takes the options that name it."""

    TOKENS = auto()
    TEXTS = auto()
    TABLES = auto()
    FILES = auto()


_EVERYWHERE = Route.TOKENS | Route.TEXTS | Route.TABLES | Route.FILES
_FOR_TEXT = Route.TEXTS | Route.TABLES | Route.FILES
_FOR_TABLES = Route.TABLES | Route.FILES


@dataclass(frozen=True)
class About:
    """What there is to say of an option, beside its name and its default."""

    routes: Route
    help: str
    #: Its name on the command line, if that is not its own, and that of its value there.
    flag: str | None = None
    metavar: str | None = None
    choices: tuple[str, ...] = ()
    #: Checks what a user gives, and returns it as the field holds it.
    clean: Callable[[Any], Any] | None = None


def _option(default: Any, routes: Route, help: str, **more: Any) -> Any:
    return field(default=default, metadata={"about": About(routes, help, **more)})


def _name(given: object) -> str:
    if not isinstance(given, str) or any("\ud800" <= c <= "\udfff" for c in given):
        raise ArgumentError(f"expected a name, found {given!a}")
    return given


def _names(given: object) -> tuple[str, ...]:
    return tuple(map(_name, given if isinstance(given, Iterable) and not isinstance(given, str) else [given]))


def _positive(given: object) -> int:
    if not isinstance(given, int) or not 0 < given < 1 << 48:
        raise ArgumentError(f"expected a number above 0, found {given!r}")
    return given


def _abbreviation_lines(given: object) -> tuple[str, ...]:
    if not isinstance(given, str | os.PathLike):
        return _names(given)
    from .sources import open_text

    with open_text(given, "utf-8") as text:
        return tuple(text.read().splitlines())


def _listed(given: object) -> tuple[str, ...]:
    """The items of a list, or of a text with commas between them."""
    return tuple(part.strip() for name in _names(given) for part in name.split(",") if part.strip())


def language_codes(given: object) -> tuple[str, ...]:
    """The codes in `de`, `de,fr` or a list, without any region, as in `pt-BR`. `auto` gives none."""
    named = [part.strip().lower() for name in _names(given) for part in name.split(",")]
    codes = dict.fromkeys(_core.language_code(name) or name for name in named)
    return () if named == ["auto"] else tuple(codes)


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = _option(
        None,
        Route.FILES,
        "The input's format. [default: by extension, else conllu]",
        flag="--from",
        choices=INPUT_FORMATS,
    )
    column: str | None = _option(
        None,
        _FOR_TABLES,
        "A table's column of texts, token lists or stored words; a.b for a nested one. [default: text]",
        metavar="NAME",
        clean=_name,
    )
    language_column: str | None = _option(
        None,
        _FOR_TABLES,
        "A table's column with each row's language, such as de or pt-BR. An empty cell is identified.",
        metavar="NAME",
        clean=_name,
    )
    markup: str | None = _option(
        None,
        _FOR_TEXT,
        "Strip this from raw text. [default: by a file's extension, or a cell's content]",
        choices=("html", "markdown", "none"),
    )
    newline: str = _option(
        "space", _FOR_TEXT, "What a single line break in raw text means.", choices=("space", "sentence")
    )
    abbreviations: tuple[str, ...] = _option(
        (),
        _FOR_TEXT,
        "Words, one a line, whose full stop ends no sentence.",
        metavar="FILE",
        clean=_abbreviation_lines,
    )
    names: str | None = _option(
        None,
        _EVERYWHERE,
        "Your own entities, a name and its label on each line. They win over the model's.",
        metavar="FILE",
        clean=name_lines,
    )
    labels: tuple[str, ...] | None = _option(
        None,
        _EVERYWHERE,
        "Keep only the entities with these labels, as in PER,ORG.",
        metavar="LABELS",
        clean=_listed,
    )
    blank_lines: str | None = _option(
        None,
        Route.FILES,
        "With --from lines or tokens: whether they are rows. [default: keep, in a table]",
        choices=("keep", "drop"),
    )
    quoting: str = _option(
        "auto",
        Route.FILES,
        "How CSV or TSV quotes its cells. With auto, the file shows it.",
        choices=("auto", "csv", "backslash", "none"),
    )
    header: bool = _option(
        True,
        Route.FILES,
        "CSV, TSV or a sheet has no header: its columns are column_1, column_2...",
        flag="--no-header",
    )
    encoding: str | None = _option(
        None,
        Route.FILES,
        "The input's encoding, such as latin1. A byte-order mark overrides it. "
        "[default: utf-8, or what HTML declares]",
        metavar="NAME",
        clean=encoding_label,
    )
    on_error: str = _option(
        "fail",
        _EVERYWHERE,
        "With skip, a bad record keeps its place unparsed, and a bad file fails alone.",
        choices=("fail", "skip"),
    )


@dataclass(frozen=True)
class ParseOptions:
    language: tuple[str, ...] | None = _option(
        None,
        _EVERYWHERE,
        "A language such as de, or several to choose from, as in de,fr. [default: auto]",
        metavar="CODES",
        clean=language_codes,
    )
    entities: bool = _option(False, _EVERYWHERE, "Add named entities, as NER in MISC or ner in a table.")
    enhanced: bool = _option(False, _EVERYWHERE, "Add enhanced dependencies, as DEPS.")
    confidence: bool = _option(False, _EVERYWHERE, "Add each head's probability, as HeadProb in MISC.")
    exact: bool = _option(False, _EVERYWHERE, "Score every arc, also the unlikely ones.")
    retag: bool = _option(
        False,
        Route.TOKENS | Route.FILES,
        "Predict given columns afresh; parse also drops DEPS and empty nodes.",
    )
    tags_only: bool = _option(False, Route.TOKENS | Route.FILES, "Leave heads and labels as they are.")
    reparse: bool = _option(
        False, _FOR_TABLES, "Parse treebanks and stored words afresh, instead of using their trees."
    )


@dataclass(frozen=True)
class WriteOptions:
    to: str | None = _option(
        None,
        Route.FILES,
        "The output's format. [default: by extension, else jsonl for tables or conllu]",
        choices=OUTPUT_FORMATS,
    )
    keep: tuple[str, ...] | None = _option(
        None,
        _FOR_TABLES,
        "An input column to carry; may be repeated. [default: all, but beside flat rows not the parsed one]",
        metavar="COLUMN",
        clean=_names,
    )
    explode: bool = _option(False, _FOR_TABLES, "Write a table with a row per word.")
    offsets: bool = _option(
        False, Route.FILES, "Record where words stand in raw text, as TokenRange in MISC."
    )
    file_column: str | None = _option(
        None, Route.FILES, "Add a column with each input's name.", metavar="NAME", clean=_name
    )
    formula_guard: bool = _option(
        True,
        Route.FILES,
        "In CSV and TSV, put no apostrophe before text that a spreadsheet would run.",
        flag="--no-formula-guard",
    )
    resume: bool = _option(False, Route.FILES, "Go on with the run that was writing to the output folder.")
    part_words: int | None = _option(
        None,
        Route.FILES,
        "In a folder, the words in an input's first part. [default: 1000000]",
        metavar="N",
        clean=_positive,
    )


@dataclass(frozen=True)
class Options:
    read: ReadOptions = field(default_factory=ReadOptions)
    parse: ParseOptions = field(default_factory=ParseOptions)
    write: WriteOptions = field(default_factory=WriteOptions)

    @classmethod
    def of(cls, route: Route, keywords: Mapping[str, Any]) -> "Options":
        """The options in a call's `keywords`, checked. None stands for the default."""
        if not keywords:
            return _DEFAULTS
        groups: dict[type, dict[str, Any]] = {group: {} for group in _GROUPS}
        for name, value in keywords.items():
            group, declared, about = _DECLARED.get(name, (None, None, None))
            if not (group and declared and about and route in about.routes):
                known = ", ".join(declared.name for declared, _ in options_of(route))
                raise ArgumentError(f"there is no option {name!r} here; the options are {known}")
            if value is not None:
                groups[group][name] = _cleaned(value, declared, about)
        return cls(*(group(**values) for group, values in groups.items()))

    def values(self) -> dict[str, Any]:
        return vars(self.read) | vars(self.parse) | vars(self.write)


_DEFAULTS = Options()
_GROUPS = (ReadOptions, ParseOptions, WriteOptions)
_DECLARED = {
    declared.name: (group, declared, declared.metadata["about"])
    for group in _GROUPS
    for declared in fields(group)
}


def options_of(route: Route) -> Iterator[tuple["Field[Any]", About]]:
    return ((declared, about) for _, declared, about in _DECLARED.values() if route in about.routes)


def as_json(group: ReadOptions | ParseOptions | WriteOptions, **more: object) -> str:
    return json.dumps({name: value for name, value in vars(group).items() if value is not None} | more)


def _cleaned(value: Any, declared: "Field[Any]", about: About) -> Any:
    if about.choices:
        return one_of(value, about.choices, about.flag or declared.name)
    if about.clean is None:
        if value not in (True, False):
            raise ArgumentError(f"{declared.name} must be True or False, not {value!r}")
        return bool(value)
    return about.clean(value)


def checked_threads(threads: int) -> int:
    if not isinstance(threads, int) or not 1 <= threads <= MAX_THREADS:
        raise ArgumentError(f"threads must be between 1 and {MAX_THREADS}, not {threads!r}")
    return threads


def fitting_threads(threads: int) -> int:
    """`threads`, or as many as fit under `ulimit -v`: each reserves a stack and a heap of its own."""
    if checked_threads(threads) == 1 or sys.platform == "win32":
        return threads
    import resource

    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    fitting = (limit - _BASE_ADDRESS_SPACE) // _THREAD_ADDRESS_SPACE
    return threads if limit == resource.RLIM_INFINITY else max(1, min(threads, fitting))
