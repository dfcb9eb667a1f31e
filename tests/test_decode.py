"""The NumPy face of the decoders. The core's tests check them against enumeration."""

import numpy as np
import pytest

import deprs
from deprs import decode


def favouring(heads):
    scores = np.zeros((len(heads) + 1,) * 2)
    scores[heads, np.arange(1, len(heads) + 1)] = 1
    return scores


def test_only_mst_gives_crossing_arcs():
    scores = favouring([3, 0, 2, 2])
    assert decode.mst(scores).tolist() == [3, 0, 2, 2]
    assert scores[decode.eisner(scores), [1, 2, 3, 4]].sum() == 3


@pytest.mark.parametrize("decoder", [decode.eisner, decode.mst])
def test_there_is_one_root_and_forbidden_arcs_are_avoided(decoder):
    scores = favouring([0, 0, 0]).astype(np.float32)
    scores[0, 1] = scores[0, 3] = scores[1, 3] = scores[3, 1] = -np.inf
    heads = decoder(scores)
    assert (heads.tolist(), heads.dtype) == ([2, 0, 2], np.int32)
    assert decoder(np.zeros((1, 1))).tolist() == []


def test_sibling_scores_are_head_sibling_dependent():
    scores = np.zeros((4, 4, 4))
    scores[1, 2, 3] = 5
    assert decode.sibling_eisner(scores).tolist() == [0, 1, 1]
    scores[2, 2, 1] = scores[2, 2, 3] = 3
    assert decode.sibling_eisner(scores).tolist() == [2, 0, 2]
    assert decode.sibling_eisner(9 * favouring([2, 3, 0]), scores).tolist() == [2, 3, 0]


def test_viterbi_weighs_transitions():
    emissions = [[1, 0], [1, 0], [0, 0]]
    assert decode.viterbi(emissions, np.zeros((2, 2))).tolist() == [0, 0, 0]
    assert decode.viterbi(emissions, [[-5, 0], [0, -5]], start=[0, 3]).tolist() == [1, 0, 1]


@pytest.mark.parametrize(
    ("scores", "cause"),
    [
        (np.zeros((2, 3)), "shape"),
        (np.full((3, 3), np.nan), "NaN"),
        (np.full((3, 3), -np.inf), "forbid"),
        ("x", "numbers"),
    ],
)
@pytest.mark.parametrize("decoder", [decode.eisner, decode.mst])
def test_bad_scores_are_refused(decoder, scores, cause):
    with pytest.raises(deprs.ArgumentError, match=cause):
        decoder(scores)
