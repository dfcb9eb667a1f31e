"""`deprs show`."""

from functools import cache, partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from ..answers import Enough, each_sentence
from ..parser import load
from ..sentence import Sentence
from .common import Encoding, Files, InputFormat, Model, Output, emit


def show(
    files: Files = None,
    output: Output = None,
    to: Annotated[
        Literal["text", "svg", "html"] | None,
        typer.Option(help="The kind of picture. [default: by extension, else text]"),
    ] = None,
    format: InputFormat = None,
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Draw only the first sentences.")
    ] = None,
    model: Model = None,
    encoding: Encoding = "utf-8",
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

    parser = cache(partial(load, model))
    each_sentence(None, files or ["-"], take, format=format, encoding=encoding, load=parser)
    if bare := [index for index, sentence in enumerate(sentences) if (sentence.heads < 0).all()]:
        for index, parsed in zip(bare, parser().parse([sentences[index] for index in bare]), strict=True):
            sentences[index] = parsed
    kind = to or Path(output or "").suffix[1:].lower()
    if kind in ("svg", "html", "htm"):
        emit(display.svg(sentences) if kind == "svg" else display.html(sentences), output)
    else:
        emit("\n\n".join(map(display.text, sentences)), output)
