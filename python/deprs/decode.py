"""Decoders for NumPy scores.

Tree decoders take `scores[head, dependent]` of shape (n+1, n+1) with ROOT at 0, where -inf forbids an
arc, and return n heads (int32, 1-based) of which exactly one is 0. Column 0 and the diagonal are ignored.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from .errors import ArgumentError

__all__ = ["eisner", "mst", "sibling_eisner", "viterbi"]


def eisner(scores: ArrayLike) -> NDArray[np.int32]:
    """The best projective tree."""
    return _core.eisner(_tree_scores(scores, 2))


def mst(scores: ArrayLike) -> NDArray[np.int32]:
    """The best tree, crossing arcs allowed (Chu-Liu-Edmonds)."""
    return _core.mst(_tree_scores(scores, 2))


def sibling_eisner(scores: ArrayLike, sibling_scores: ArrayLike | None = None) -> NDArray[np.int32]:
    """The best projective tree under scores `[head, sibling, dependent]`, of shape (n+1, n+1, n+1).

    The sibling is the head's previous dependent on that side, or the head itself for none. Given two
    arrays, the first holds arc scores, which are added to the sibling scores of the second.
    """
    if sibling_scores is None:
        return _core.sibling_eisner(_tree_scores(scores, 3))
    arcs, siblings = _tree_scores(scores, 2), _tree_scores(sibling_scores, 3)
    if len(arcs) != len(siblings):
        raise ArgumentError(f"shapes {arcs.shape} and {siblings.shape} are not of one sentence")
    return _core.sibling_eisner(siblings + arcs[:, None, :])


def viterbi(
    emissions: ArrayLike, transitions: ArrayLike, start: ArrayLike | None = None
) -> NDArray[np.int32]:
    """The best tag sequence under `emissions[position, tag]` and `transitions[previous, next]`.

    `start[tag]` scores the first tag. Ties go to the earliest tag.
    """
    emitted, between = _floats(emissions), _floats(transitions)
    tags = emitted.shape[-1]
    first = np.zeros(tags) if start is None else _floats(start)
    if emitted.ndim != 2 or tags == 0 or between.shape != (tags, tags) or first.shape != (tags,):
        shapes = f"{emitted.shape}, {between.shape} and {first.shape}"
        raise ArgumentError(f"expected shapes (n, tags), (tags, tags) and (tags,), found {shapes}")
    return _core.viterbi(_checked(emitted), _checked(np.vstack([between, first])))


def _floats(values: ArrayLike) -> NDArray[np.float64]:
    try:
        return np.array(values, dtype=np.float64, order="C", ndmin=1)
    except (TypeError, ValueError) as error:
        raise ArgumentError(f"scores must be an array of numbers: {error}") from error


def _checked(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    if not (scores < np.inf).all():
        raise ArgumentError("scores must be finite or -inf; found NaN or +inf")
    return scores


def _tree_scores(values: ArrayLike, dimensions: int) -> NDArray[np.float64]:
    scores = _floats(values)
    size = len(scores)
    if size == 0 or scores.shape != (size,) * dimensions:
        raise ArgumentError(f"expected shape ({', '.join(['n+1'] * dimensions)}), found {scores.shape}")
    scores[..., 0] = scores[np.arange(size), ..., np.arange(size)] = -np.inf
    return _checked(scores)
