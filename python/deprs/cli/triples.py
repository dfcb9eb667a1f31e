"""`deprs triples`."""

from functools import partial
from typing import Annotated, Any, Literal

import typer

from ..answers import each_row, triples_in_files
from ..files import format_of
from ..triples import triple_view
from . import common
from .answering import Reparse, is_terminal, lines_to, stream_options, write_files


def triples(
    files: common.Files = None,
    output: common.StreamOutput = None,
    to: Annotated[
        Literal["text", "jsonl", "parquet"] | None,
        typer.Option(help="The output's format. [default: by extension, else text on a terminal or jsonl]"),
    ] = None,
    model: common.Model = None,
    reparse: Reparse = False,
    threads: common.Threads = None,
    format: common.InputFormat = None,
    column: common.Column = None,
    keep: common.Keep = None,
    markup: common.Markup = None,
    newline: common.Newline = "space",
    abbreviations: common.Abbreviations = None,
    quoting: common.Quoting = "auto",
    no_header: common.NoHeader = False,
    file_column: common.FileColumn = None,
    encoding: common.Encoding = "utf-8",
    on_error: common.OnErrorOption = "fail",
    resume: common.Resume = False,
) -> None:
    """List who did what: subject, predicate and object.

    Treebanks keep their trees; text and tables are parsed on the way. The rules are for English.
    """
    options = stream_options(
        model=model,
        reparse=reparse,
        threads=threads,
        format=format,
        column=column,
        keep=keep,
        markup=markup,
        newline=newline,
        abbreviations=abbreviations,
        quoting=quoting,
        no_header=no_header,
        file_column=file_column,
        encoding=encoding,
        on_error=on_error,
        resume=resume,
    )
    inputs = files or ["-"]
    if to == "text" or (to is None and (is_terminal(output) or format_of(output or "-") == "text")):
        from ..display.layout import visible

        with lines_to(output) as write:
            carried = [*([file_column] if file_column else []), *(keep or [])]
            each_row(
                triple_view,
                inputs,
                lambda row: write(visible(_line(row, carried))),
                **options | {"keep": keep or []},
            )
    else:
        write_files(partial(triples_in_files, inputs, output, to=to, **options), output, "triples")


def _line(row: dict[str, Any], carried: list[str]) -> str:
    cells = [str(row.get(f"input_{name}", row.get(name))) for name in carried]
    cells += [row["subject"], "NOT " * row["negated"] + row["predicate"], row["object"] or ""]
    # Without its auxiliary, as in "a cat named Tom", a passive would read as an active.
    is_bare_passive = row["passive"] and row["predicate_lemma"] == f"be {row['predicate']}".lower()
    notes = ", ".join(filter(None, [row["qualifier"], "passive" * is_bare_passive]))
    return " | ".join(cells).rstrip() + (f" ({notes})" if notes else "")
