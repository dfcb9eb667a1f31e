"""`deprs show`."""

from typing import Annotated, Any, Literal

import typer

from ..document import Sentence
from ..formats import kind_of
from ..jobs.job import Enough
from .messages import write_line
from .options import Files, Model, with_options
from .running import close, file_job


@with_options(only=["format", "column", "encoding", "language", "entities", "markup"])
def show(
    files: Files = None,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="OUT", help="[default: standard output]")
    ] = None,
    to: Annotated[
        Literal["text", "svg", "html"] | None,
        typer.Option(help="The kind of picture. [default: by extension, else text]"),
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Draw only the first sentences.")
    ] = None,
    model: Model = None,
    **options: Any,
) -> None:
    """Draw trees in the terminal, or as SVG or HTML.

    Raw text and sentences without heads are parsed first.
    """
    from .. import display

    sentences: list[Sentence] = []

    def take(sentence: Sentence) -> None:
        sentences.append(sentence)
        if len(sentences) == limit:
            raise Enough

    job, named = file_job(None, files, output, model, 1, options), kind_of(output)
    kind = to or (named if named in ("svg", "html") else "text")
    with job.open_output(output, str(kind)) as target:
        done = job.each_sentence(take)
        drawers = {"svg": display.svg, "html": display.html}
        write_line(
            target, drawers[kind](sentences) if kind in drawers else "\n\n".join(map(display.text, sentences))
        )
    close(job, done)
