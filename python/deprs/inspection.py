"""What a model has learned: the analyses of Pei, Ge and Chang's section 4.3."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from . import _core
from .document import Sentence
from .errors import ArgumentError, ModelError
from .parser import Parser

__all__ = ["Unit", "hidden_units", "nearest_phrases", "nearest_tags", "nearest_words"]

Floats = NDArray[np.float32]
#: Strings with their Euclidean distances, nearest first.
Neighbours = list[tuple[str, float]]
#: Embedding tables start with rows for the unknown word, ROOT and places outside the sentence.
_RESERVED = 3


@dataclass(frozen=True)
class Unit:
    """One hidden unit, and the feature slots that it weighs most."""

    direction: str
    number: int
    #: Slots as in the paper's Table 1, each with the norm of its weights and how many exceed 0.1.
    slots: list[tuple[str, float, int]]


def _embeddings(parser: Parser, table: str) -> tuple[dict[str, int], Floats]:
    """A table's rows by name, and all its rows."""
    arch = parser.info["arch"]
    if arch == "tagger" or arch == "transformer" or (arch == "context" and table == "tags"):
        raise ModelError(f"a {arch} model has no embeddings of {table}")
    model = parser._model
    # A word that the training data had only once is kept as a digest, which starts with a NUL.
    named = (pair for pair in enumerate(model.vocabulary(table), _RESERVED) if not pair[1].startswith("\0"))
    return {name: row for row, name in named}, model.weights(table)


def _nearest(names: list[str], vectors: Floats, query: Floats, skip: str, count: int) -> Neighbours:
    distances = np.linalg.norm(vectors - query, axis=1)
    closest = np.argsort(distances, kind="stable")[: count + 1]
    return [(names[i], float(distances[i])) for i in closest if names[i] != skip][:count]


def _nearest_rows(parser: Parser, table: str, name: str, count: int) -> Neighbours:
    rows, vectors = _embeddings(parser, table)
    if name not in rows:
        raise ArgumentError(f"{name!r} is not among the model's {table}")
    return _nearest(list(rows), vectors[list(rows.values())], vectors[rows[name]], name, count)


def nearest_words(parser: Parser, word: str, *, count: int = 5) -> Neighbours:
    """The words, in normal form, whose embeddings are nearest (Table 4)."""
    return _nearest_rows(parser, "words", _core.normalize(word), count)


def nearest_tags(parser: Parser, tag: str, *, count: int = 5) -> Neighbours:
    """The tags whose embeddings are nearest (Table 4)."""
    return _nearest_rows(parser, "tags", tag, count)


def nearest_phrases(parser: Parser, phrase: str, corpus: Iterable[Sentence], *, count: int = 5) -> Neighbours:
    """The phrases of `corpus` whose average word embeddings are nearest (Table 5).

    `phrase` is split at spaces. Candidates are all runs of at least two words within two of its length.
    """
    rows, vectors = _embeddings(parser, "words")
    tokens = phrase.split()
    if not tokens:
        raise ArgumentError("the phrase is empty")

    def embedded(forms: list[str]) -> Floats:
        return vectors[[rows.get(_core.normalize(form), 0) for form in forms]]

    query = embedded(tokens).mean(axis=0)
    # By normal form, so that one phrase in several letter cases is listed once.
    best: dict[str, tuple[str, float]] = {}
    for sentence in corpus:
        sums = np.cumsum(np.vstack([np.zeros_like(query), embedded(sentence.forms)]), axis=0)
        for length in range(max(2, len(tokens) - 2), min(len(tokens) + 2, len(sentence)) + 1):
            distances = np.linalg.norm((sums[length:] - sums[:-length]) / length - query, axis=1)
            for start in np.argsort(distances)[: count + 1].tolist():
                text = " ".join(sentence.forms[start : start + length])
                best.setdefault(_core.normalize(text), (text, float(distances[start])))
        if len(best) > 100 * count:
            best = dict(sorted(best.items(), key=lambda item: item[1][1])[: count + 1])
    best.pop(_core.normalize(" ".join(tokens)), None)
    return sorted(best.values(), key=lambda pair: pair[1])[:count]


def hidden_units(parser: Parser, *, count: int = 5) -> list[Unit]:
    """Every hidden unit of one of the paper's models with its `count` heaviest slots, the units that
    matter most to the output first."""
    arch, units = parser.info["arch"], parser.info["settings"]["hidden_size"]
    if "order" not in arch:
        raise ModelError(f"only the paper's models have feature slots; this is a {arch} model")
    model = parser._model
    blocks = [*_blocks(arch), (0, "dis"), (1, "dis")]
    layers = {
        ".w": model.weights("hidden.words"),
        ".p": model.weights("hidden.tags"),
        "": model.weights("arcs.hidden.distance"),
    }
    width = layers[""].shape[1] // 2
    found = []
    for direction, side in enumerate(("left", "right")):
        slots = {
            name + suffix: weights[:, (index if suffix else direction) * width :][:, :units]
            for index, (block_direction, name) in enumerate(blocks)
            for suffix, weights in layers.items()
            if block_direction == direction and (name == "dis") == (suffix == "")
        }
        for number, importance in enumerate(np.linalg.norm(model.weights(f"arcs.output.{side}"), axis=1)):
            weighed = [
                (name, float(np.linalg.norm(w[:, number])), int((abs(w[:, number]) > 0.1).sum()))
                for name, w in slots.items()
            ]
            found.append((importance, Unit(side, number, sorted(weighed, key=lambda slot: -slot[1])[:count])))
    return [unit for _, unit in sorted(found, key=lambda pair: -pair[0])]


def _blocks(arch: str) -> list[tuple[int, str]]:
    """The direction and slot of each block of the hidden layer's columns, as `window/layout.rs` has them."""
    roles = "hms" if arch == "2-order-phrase" else "hm"
    blocks = [(d, f"{role}{offset or ''}") for offset in range(-2, 3) for d in (0, 1) for role in roles]
    if arch != "1-order-atomic":
        blocks += [(d, f"{role}m_infix") for d in (0, 1) for role in roles.replace("m", "")]
        blocks += [(d, phrase) for phrase in ("hm_prefix", "hm_suffix") for d in (0, 1)]
    return blocks
