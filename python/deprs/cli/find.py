"""`deprs find`."""

import json
import os
import shutil
from functools import partial
from itertools import count as counter
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from ..answers import Enough, count_matches, each_row, each_sentence, find_in_files
from ..errors import ArgumentError
from ..files import extension_of, format_of
from ..pattern import Pattern, match_view
from ..sentence import Sentence
from . import common
from .answering import Reparse, is_terminal, lines_to, stream_options, write_files

#: Of a concordance that does not go to a terminal.
_WIDTH = 100


def find(
    request: Annotated[
        str, typer.Argument(metavar="REQUEST", help="In Grew-match's language: 'pattern { V -[obj]-> O }'.")
    ],
    files: common.Files = None,
    output: common.StreamOutput = None,
    to: Annotated[
        Literal["text", "jsonl", "parquet", "conllu", "html"] | None,
        typer.Option(
            help="A concordance, a row per match, the sentences or a page. [default: by extension, else text]"
        ),
    ] = None,
    count: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NODE.FEATURE", help="Count the matches by this, such as V.lemma; may be repeated."
        ),
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="End a concordance, a page or the counts after so many."),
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
    """Find constructions, by a request in the language of Grew-match.

    Treebanks keep their trees; text and tables are parsed on the way.
    """
    pattern, inputs, kind = Pattern(request), files or ["-"], to or _kind_of(output)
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
    if count:
        if kind not in ("text", "jsonl"):
            raise ArgumentError(f"--count writes text or jsonl, not {kind}")
        with lines_to(output) as write:
            counts = count_matches(pattern, inputs, count, **options).most_common(limit)
            for line in _count_lines(count, counts, kind):
                write(line)
    elif kind == "text":
        _write_concordance(pattern, inputs, output, limit, options)
    elif kind == "html":
        _write_page(pattern, inputs, output, limit, options)
    elif limit:
        raise ArgumentError("--limit is for a concordance, a page or --count")
    else:
        write_files(partial(find_in_files, pattern, inputs, output, to=to, **options), output, "matches")


def _kind_of(output: str | None) -> str:
    if output is None:
        return "text"
    if extension_of(output) in ("html", "htm"):
        return "html"
    is_folder = output.endswith(("/", os.sep)) or Path(output).is_dir()
    return format_of(output) or ("jsonl" if is_folder else "text")


def _count_lines(keys: list[str], counts: list[tuple[tuple[str | None, ...], int]], kind: str) -> list[str]:
    if kind == "jsonl":
        rows = ({**dict(zip(keys, values, strict=True)), "count": n} for values, n in counts)
        return [json.dumps(row, ensure_ascii=False) for row in rows]
    cells = [[n, *(value or "_" for value in values)] for values, n in counts]
    return [common.table(["count", *keys], cells)]


def _write_concordance(
    pattern: Pattern, inputs: list[str], output: str | None, limit: int | None, options: dict[str, Any]
) -> None:
    from ..display.concordance import concordance_line

    width = shutil.get_terminal_size().columns if is_terminal(output) else _WIDTH
    colour = is_terminal(output) and not os.environ.get("NO_COLOR")
    numbers = counter(1)
    has_several = len(inputs) > 1 or Path(inputs[0]).is_dir()
    carried = {
        "keep": options["keep"] or [],
        "file_column": options["file_column"] or ("file" if has_several else None),
    }
    with lines_to(output) as write:

        def take(row: dict[str, Any]) -> None:
            text, ends = row.pop("line"), list(map(int, row.pop("marks").split()))
            source = " ".join(str(value) for value in row.values() if value is not None)
            marks = list(zip(ends[::2], ends[1::2], strict=True))
            write(concordance_line(source or None, text, marks, width=width, colour=colour))
            if next(numbers) == limit:
                raise Enough

        each_row(pattern._concordance_view, inputs, take, **options | carried)
    if next(numbers) == 1:
        common.say("no matches (tags and labels are those of Universal Dependencies: VERB, nsubj, obj...)")


def _write_page(
    pattern: Pattern, inputs: list[str], output: str | None, limit: int | None, options: dict[str, Any]
) -> None:
    from ..display.page import PAGE_END, PAGE_START, html_figure

    numbers = counter(1)
    with lines_to(output) as write:

        def take(sentence: Sentence) -> None:
            for match in pattern.matches(sentence):
                write(html_figure(sentence, {word.id: name for name, word in match.items()}))
                if next(numbers) == limit:
                    raise Enough

        write(PAGE_START)
        each_sentence(match_view(pattern), inputs, take, **options)
        write("<p>No matches.</p>" * (next(numbers) == 1) + PAGE_END)
