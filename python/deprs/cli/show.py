"""`deprs show`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from ..answers import Enough, each_sentence
from ..files import TREEBANK_FORMATS, format_of, one_of
from ..parser import load
from ..sentence import Sentence
from .common import Encoding, Model, Output, emit

Format = Literal["conllu", "malt", "mst", "text"]


def show(
    files: Annotated[
        list[str] | None, typer.Argument(metavar="FILE", help="[default: standard input]")
    ] = None,
    output: Output = None,
    to: Annotated[
        Literal["text", "svg", "html"] | None, typer.Option(help="[default: by extension, else text]")
    ] = None,
    format: Annotated[
        Format | None, typer.Option("--from", help="The input's format. [default: by extension, else conllu]")
    ] = None,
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

    for path in files or ["-"]:
        named = one_of(
            format or format_of(path) or "conllu", (*TREEBANK_FORMATS, "text"), "the input's format"
        )
        if len(sentences) != limit:
            each_sentence(None, path, take, format=named, encoding=encoding, load=partial(load, model))
    if bare := [index for index, sentence in enumerate(sentences) if (sentence.heads < 0).all()]:
        for index, parsed in zip(bare, load(model).parse([sentences[index] for index in bare]), strict=True):
            sentences[index] = parsed
    kind = to or Path(output or "").suffix[1:].lower()
    if kind in ("svg", "html", "htm"):
        emit(display.svg(sentences) if kind == "svg" else display.html(sentences), output)
    else:
        emit("\n\n".join(map(display.text, sentences)), output)
