"""`deprs inspect`."""

import json
from dataclasses import asdict
from typing import Annotated, Any

import typer

from ..errors import ArgumentError
from ..parser import load
from ..treebank import gather
from .messages import emit
from .options import Encoding, Json, Model, TreebankFormat


def inspect(
    path: Annotated[str | None, typer.Argument(metavar="MODEL", help="The same as --model.")] = None,
    model: Model = None,
    word: Annotated[
        list[str] | None, typer.Option(help="Show the words nearest to this one. Repeatable.")
    ] = None,
    tag: Annotated[
        list[str] | None, typer.Option(help="Show the tags nearest to this one. Repeatable.")
    ] = None,
    phrase: Annotated[
        list[str] | None, typer.Option(help="Show the phrases of --corpus nearest to this one. Repeatable.")
    ] = None,
    corpus: Annotated[
        str | None, typer.Option(metavar="FILE", help="A treebank to take phrases from.")
    ] = None,
    units: Annotated[
        int,
        typer.Option(
            min=0, metavar="N", help="Show the heaviest feature slots of the N most important hidden units."
        ),
    ] = 0,
    count: Annotated[int, typer.Option(min=1, metavar="N", help="Neighbours or slots to list.")] = 5,
    as_json: Json = False,
    format: TreebankFormat = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Show a model's nearest words, tags and phrases, and its units."""
    from .. import inspection
    from ..display.layout import visible

    if not (word or tag or phrase or units):
        raise ArgumentError("say what to show: --word, --tag, --phrase or --units")
    if phrase and corpus is None:
        raise ArgumentError("--phrase needs a --corpus to search")
    parser = load(path or model)
    sentences = list(gather(corpus or [], format=format, encoding=encoding))
    neighbours = {
        "words": {query: inspection.nearest_words(parser, query, count=count) for query in word or []},
        "tags": {query: inspection.nearest_tags(parser, query, count=count) for query in tag or []},
        "phrases": {
            query: inspection.nearest_phrases(parser, query, sentences, count=count) for query in phrase or []
        },
    }
    hidden = inspection.hidden_units(parser, count=count)[:units] if units else []
    if as_json:
        results: dict[str, Any] = {**neighbours, "units": [asdict(unit) for unit in hidden]}
        emit(json.dumps(results, indent=2, ensure_ascii=False))
        return
    lines = [
        f"{query}: " + " | ".join(f"{name} ({distance:.2f})" for name, distance in found)
        for queries in neighbours.values()
        for query, found in queries.items()
    ]
    for unit in hidden:
        lines.append(
            f"{unit.direction} unit {unit.number}: "
            + " | ".join(f"{slot} ({norm:.2f})" for slot, norm, _ in unit.slots)
        )
    emit("\n".join(map(visible, lines)))
