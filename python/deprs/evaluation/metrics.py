"""The official metrics: F1 over aligned words."""

from __future__ import annotations

import os
import warnings
from typing import Any, TypedDict

from .. import _core
from ..errors import DataWarning, InputError
from ..files import display_name
from ..treebank import Treebank, batches


class Group(TypedDict):
    """How many items of one kind are in the gold, in the system's analysis, and in both."""

    key: Any
    gold: int
    system: int
    correct: int


class Tally(TypedDict):
    """What the core counts in one pass over both sides."""

    metrics: list[Group]
    by_relation: list[Group]
    by_length: list[Group]
    confusions: list[tuple[str, str, int]]


def f1(right: int, gold: int, system: int) -> float:
    return 200 * right / (gold + system) if gold + system else 0.0


def tally(
    gold: Treebank,
    system: Treebank,
    no_punct: bool,
    format: str | None,
    encoding: str,
    system_format: str | None = None,
) -> Tally:
    golds = batches(gold, format=format, encoding=encoding, trees=True)
    systems = batches(system, format=system_format or format, encoding=encoding, trees=False)
    try:
        counts = _core.tally(golds, systems, no_punct)
    except InputError as error:
        if error.cause.startswith("the texts differ"):
            error.file = _name(system)
        raise
    in_gold = {group["key"]: group["gold"] for group in counts["metrics"]}
    if not in_gold["Sentences"]:
        raise InputError("the gold data has no sentences", _name(gold))
    if in_gold["Words"] and not in_gold["UAS"] and "Entities" not in in_gold:
        message = (
            "the gold data has no heads, so UAS, LAS, CLAS, MLAS and BLEX are 0; is it the parser's input?"
        )
        warnings.warn(message, DataWarning, stacklevel=3)
    return counts


def _name(treebank: Treebank) -> str | None:
    return display_name(treebank) if isinstance(treebank, str | os.PathLike) else None


def scores_of(counts: Tally) -> dict[str, float]:
    return {group["key"]: f1(group["correct"], group["gold"], group["system"]) for group in counts["metrics"]}


def evaluate(
    gold: Treebank,
    system: Treebank,
    *,
    no_punct: bool = False,
    format: str | None = None,
    encoding: str = "utf-8",
) -> dict[str, float]:
    """F1 percentages under the official scorer's names, for files or Sentences of the same text.

    Tokens and sentences may differ. Relation subtypes are ignored, as are the attachments of gold words
    without a head. If the gold has named entities, `Entities` scores their exact spans and labels.
    `no_punct` leaves out gold UPOS `PUNCT` or, without UPOS, the tags `` '' : , and .
    """
    return scores_of(tally(gold, system, no_punct, format, encoding))
