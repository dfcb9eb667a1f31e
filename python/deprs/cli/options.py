"""The options that several commands share. Those of parsing are made of the fields in `deprs.options`."""

import functools
import inspect
from collections.abc import Callable, Iterable
from dataclasses import Field
from typing import Annotated, Any, Literal

import typer

from .. import _core
from ..errors import ArgumentError
from ..formats import TREEBANK_FORMATS
from ..options import MAX_THREADS, About, Route, options_of

Model = Annotated[
    str | None,
    typer.Option(
        "--model",
        "-m",
        metavar="MODEL",
        help="default, fast, large, multilingual, a model file, or hf://OWNER/REPO/FILE. [default: default]",
    ),
]
Files = Annotated[
    list[str] | None,
    typer.Argument(metavar="FILE", help="Files, folders or URLs of buckets. [default: standard input]"),
]
Output = Annotated[
    str | None,
    typer.Option(
        "--output",
        "-o",
        metavar="OUT",
        help="A file, written whole or not at all, or FOLDER/ for an output per input. [default: "
        "standard output]",
    ),
]
Threads = Annotated[
    int | None,
    typer.Option(
        min=1, max=MAX_THREADS, metavar="N", help="The most threads to use. [default: the CPUs available]"
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Encoding = Annotated[
    str,
    typer.Option(
        metavar="NAME", help="The input's encoding, such as latin1. A byte-order mark overrides it."
    ),
]

#: The options that only concern the words of parses, and not the rows of a view.
FOR_WORDS = (
    "entities",
    "enhanced",
    "confidence",
    "exact",
    "retag",
    "tags_only",
    "explode",
    "offsets",
    "blank_lines",
    "labels",
    "to",
)
#: The options that may be repeated. A second `--column` is only taken in order to refuse it.
_LISTS = ("keep", "column")


def choice(values: Iterable[str], *flags: str, help: str) -> Any:
    """The annotation of an option that takes one of `values`."""
    return Annotated[Literal[tuple(values)] | None, typer.Option(*flags, help=help)]


TreebankFormat: Any = choice(
    TREEBANK_FORMATS, "--from", help="The input's format. [default: by extension, else conllu]"
)


def thread_count(given: int | None) -> int:
    """`--threads`, or the CPUs that this process may use, by its affinity and its container's quota."""
    return given or min(_core.available_threads(), MAX_THREADS)


def with_options(
    *, only: Iterable[str] | None = None, without: Iterable[str] = ()
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command the options of a run on files. It gets them in `**options`, as Python's keywords."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        own = [
            parameter
            for parameter in inspect.signature(command).parameters.values()
            if parameter.name != "options"
        ]
        declared = [
            (option, about) for option, about in options_of(Route.FILES) if option.name not in without
        ]
        added = [
            _parameter(option, about) for option, about in declared if only is None or option.name in only
        ]

        @functools.wraps(command)
        def run(**given: Any) -> None:
            if len(given.get("column") or ()) > 1:
                raise ArgumentError(
                    "--column can be given only once: parse one column, and then the output's other"
                )
            cleaned = {
                "column": (given.get("column") or [None])[0],
                "keep": given.get("keep") or None,
                "header": not given.get("header"),
                "formula_guard": not given.get("formula_guard"),
            }
            command(**given | {name: value for name, value in cleaned.items() if name in given})

        run.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *added)}
        return run

    return decorate


def _parameter(option: "Field[Any]", about: About) -> inspect.Parameter:
    kind: Any = (
        list[str] | None if option.name in _LISTS else int | None if about.metavar == "N" else str | None
    )
    default = option.default or None
    if about.choices:
        kind = Literal[about.choices] | None
    elif isinstance(option.default, bool):
        kind, default = bool, False
    flag = about.flag or f"--{option.name.replace('_', '-')}"
    annotation = Annotated[
        kind,
        typer.Option(flag, metavar=about.metavar, help=about.help, min=1 if about.metavar == "N" else None),
    ]
    return inspect.Parameter(
        option.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )
