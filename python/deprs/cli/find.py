"""`deprs find`."""

import os
import re
import shutil
from itertools import count as counter
from typing import Annotated, Any

import typer

from ..document import Sentence
from ..errors import ArgumentError
from ..formats import OUTPUT_FORMATS, TABLE_FORMATS, kind_of
from ..jobs.job import Enough, FileJob, spelled
from ..jobs.output import names_folder
from ..pattern import Requests, named_patterns
from ..reports import Summary
from ..targets import StreamTarget
from ..views import Kind, View
from .messages import say, table, write_line
from .options import FOR_WORDS, Model, Output, Threads, choice, with_options
from .running import close, file_job, write_rows

#: Of a concordance that does not go to a terminal.
_WIDTH = 100
_KINDS = ("text", "html", *OUTPUT_FORMATS)

To: Any = choice(
    _KINDS,
    help="A concordance, a page, the sentences, or a row per match. [default: by extension, else text]",
)


@with_options(without=FOR_WORDS)
def find(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="REQUEST [FILE]",
            help="A request in Grew-match's language, as in 'pattern { V -[obj]-> O }'; then files "
            "or folders.",
        ),
    ] = None,
    requests: Annotated[
        list[str] | None,
        typer.Option(
            "--request",
            "-e",
            metavar="NAME=REQUEST",
            help="One of several requests, in place of REQUEST; may be repeated.",
        ),
    ] = None,
    output: Output = None,
    to: To = None,
    count: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY",
            help="Count the matches by this, such as V.lemma or a table's column; may be repeated.",
        ),
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="End a concordance, a page or the counts after so many."),
    ] = None,
    model: Model = None,
    threads: Threads = None,
    **options: Any,
) -> None:
    """Find constructions, by a request in the language of Grew-match.

    Treebanks and stored words keep their trees; text is parsed on the way.
    """
    files = list(arguments or ())
    if not (requests or files):
        raise typer.BadParameter("give a request, such as 'pattern { V -[obj]-> O }'", param_hint="REQUEST")
    wanted = _named(requests) if requests else files.pop(0)
    is_folder = names_folder(output, resume=options["resume"])
    kind = to or (kind_of(output) if kind_of(output) in _KINDS else "jsonl" if is_folder else "text")
    of_view: Kind = "keys" if count else "concordance" if kind == "text" else "matches"
    job = file_job(View.of_requests(wanted, of_view, count or ()), files, output, model, threads, options)
    if count:
        close(job, _write_counts(job, count, output, str(kind), limit))
    elif kind == "text":
        close(job, _write_concordance(job, output, limit))
    elif kind == "html":
        close(job, _write_page(job, wanted, output, limit))
    elif limit:
        raise ArgumentError("--limit is for a concordance, a page or --count")
    else:
        write_rows(job.with_options(to=kind), output)


def _named(requests: list[str]) -> dict[str, str]:
    """Requests as `NAME=REQUEST`. One without a name is called by its number."""
    named = {}
    for number, given in enumerate(requests, 1):
        found = re.fullmatch(r"\s*([\w.-]+)\s*=(.*)", given, re.DOTALL)
        name, request = found.groups() if found else (str(number), given)
        if name in named:
            raise ArgumentError(f"two requests are called {name!r}")
        named[name] = request
    return named


def _write_counts(job: FileJob, keys: list[str], output: str | None, kind: str, limit: int | None) -> Summary:
    if kind not in ("text", *TABLE_FORMATS) or names_folder(output, resume=False):
        raise ArgumentError(f"--count writes one file, as text, {', '.join(TABLE_FORMATS)}")
    job.check_output(output, kind)
    counts, done = job.count()
    if kind == "text":
        with job.open_output(output, kind) as target:
            cells = [
                [number, *(spelled(value) or "_" for value in values)]
                for values, number in counts.most_common(limit)
            ]
            write_line(target, table(["count", *keys], cells))
    else:
        job.write_counts(counts.most_common(limit), output, kind)
    return done


def _write_concordance(job: FileJob, output: str | None, limit: int | None) -> Summary:
    from ..display.concordance import concordance_line

    numbers, given = counter(1), job.options.write
    has_several = len(job.paths) > 1 or names_folder(job.paths[0], resume=False)
    with job.open_output(output, "text") as target:
        width = shutil.get_terminal_size().columns if target.is_terminal else _WIDTH
        colour = target.is_terminal and not os.environ.get("NO_COLOR")

        def take(row: dict[str, Any]) -> None:
            text, ends = row.pop("line"), list(map(int, row.pop("marks").split()))
            row.pop("detected_language", None)
            source = " ".join(str(value) for value in row.values() if value is not None)
            line = concordance_line(
                source or None,
                text,
                list(zip(ends[::2], ends[1::2], strict=True)),
                width=width,
                colour=colour,
            )
            # The line's only control characters are its own colours.
            (target.write_raw if isinstance(target, StreamTarget) else target.write)(
                f"{line}\n".encode("utf-8", "backslashreplace")
            )
            if next(numbers) == limit:
                raise Enough

        done = job.with_options(
            keep=given.keep or (), file_column=given.file_column or ("file" if has_several else None)
        ).each_row(take)
    if next(numbers) == 1:
        say("no matches (tags and labels are those of Universal Dependencies: VERB, nsubj, obj...)")
    return done


def _write_page(job: FileJob, requests: Requests, output: str | None, limit: int | None) -> Summary:
    from ..display.page import PAGE_END, PAGE_START, html_figure

    numbers, patterns = counter(1), [pattern for _, pattern in named_patterns(requests)]
    with job.open_output(output, "html") as target:

        def take(sentence: Sentence) -> None:
            for match in (match for pattern in patterns for match in pattern.matches(sentence)):
                write_line(target, html_figure(sentence, {word.id: name for name, word in match.items()}))
                if next(numbers) == limit:
                    raise Enough

        write_line(target, PAGE_START)
        done = job.each_sentence(take)
        write_line(target, "<p>No matches.</p>" * (next(numbers) == 1) + PAGE_END)
    return done
