"""The dev set: scoring models on it, and the choices that it decides."""

from __future__ import annotations

import math
import random
import warnings
from typing import Any

import numpy as np

from .. import _core
from ..errors import DataWarning, TrainingError
from ..options import Call
from ..sentence import Sentence

_HELD_OUT_SHARE = 0.05
_MOST_HELD_OUT = 2000
#: A smaller treebank cannot spare any sentences.
_FEWEST_TO_SPLIT = 40
#: Ratios of this make a golden-section search.
_GOLDEN = (math.sqrt(5) - 1) / 2


def hold_out(sentences: list[Sentence]) -> tuple[list[Sentence], list[Sentence]]:
    """Split into training and dev sentences, the same way for every seed."""
    if len(sentences) < _FEWEST_TO_SPLIT:
        message = f"too few sentences ({len(sentences)}) to hold any out: dev scores are of the training data"
        warnings.warn(message, DataWarning, stacklevel=3)
        return sentences, sentences
    count = min(round(_HELD_OUT_SHARE * len(sentences)), _MOST_HELD_OUT)
    chosen = set(random.Random(0).sample(range(len(sentences)), count))
    return [s for i, s in enumerate(sentences) if i not in chosen], [sentences[i] for i in sorted(chosen)]


class DevSet:
    """Gold sentences, of which models see only the forms."""

    def __init__(
        self, sentences: list[Sentence], *, tags_only: bool, threads: int, kernel: str | None
    ) -> None:
        self._inputs: list[tuple[Any, ...]] = [
            ([sentence.forms, *[None] * 8], [], False) for sentence in sentences
        ]
        self._gold = _Columns(sentences)
        self._tags_only = tags_only
        self._threads = threads
        self._kernel = kernel
        known = self._gold.tags.values() if tags_only else [self._gold.heads]
        if not any((column != ("" if tags_only else -1)).any() for column in known):
            raise TrainingError(f"the dev data has no {'tags' if tags_only else 'heads'} to score")

    def _predict(self, model: _core.Model, *, int8: bool, confidence: bool = False) -> list[Sentence]:
        call = Call(self._threads, tags_only=self._tags_only, confidence=confidence)
        parsed, _, _ = _core.Parser(model, self._kernel, int8).parse_sentences(self._inputs, call)
        return [Sentence._unpack(fields) for fields in parsed]

    def scores(self, model: _core.Model, *, int8: bool = False) -> dict[str, float]:
        """Percentages over the words whose answers are known."""
        gold, system = self._gold, _Columns(self._predict(model, int8=int8))
        right = {name: (tags == system.tags[name])[tags != ""] for name, tags in gold.tags.items()}
        if not self._tags_only:
            attached = gold.heads == system.heads
            labelled = attached & ((gold.relations == system.relations) | (gold.relations == ""))
            right = {"UAS": attached[gold.heads >= 0], "LAS": labelled[gold.heads >= 0], **right}
        return {name: round(100 * float(hits.mean()), 2) for name, hits in right.items() if len(hits)}

    def merit(self, scores: dict[str, float]) -> float:
        return sum(scores.values()) if self._tags_only else scores["LAS"]

    def best_decoder(self, model: _core.Model) -> str:
        def merit(decoder: str) -> float:
            model.set_decoding(decoder, 1.0)
            return self.merit(self.scores(model))

        return max(("eisner", "mst"), key=merit)

    def best_temperature(self, model: _core.Model, decoder: str) -> float:
        """The temperature whose probabilities best predict whether a head is right (Brier score)."""
        known = self._gold.heads >= 0

        def error(log_temperature: float) -> float:
            model.set_decoding(decoder, math.exp(log_temperature))
            parsed = self._predict(model, int8=False, confidence=True)
            probabilities = np.concatenate([s.head_probs for s in parsed if s.head_probs is not None])
            right = np.concatenate([s.heads for s in parsed]) == self._gold.heads
            return float(np.square(probabilities - right)[known].mean())

        low, high = math.log(0.05), math.log(4.0)
        inner = high - _GOLDEN * (high - low)
        inner_error = error(inner)
        for _ in range(7):
            mirrored = low + high - inner
            mirrored_error = error(mirrored)
            if mirrored_error < inner_error:
                inner, mirrored, inner_error = mirrored, inner, mirrored_error
            low, high = (low, mirrored) if mirrored > inner else (mirrored, high)
        return round(math.exp(inner), 3)


class _Columns:
    def __init__(self, sentences: list[Sentence]) -> None:
        self.heads = np.concatenate([s.heads for s in sentences] or [np.zeros(0, np.int32)])
        self.relations = np.array(
            [(label or "").partition(":")[0] for s in sentences for label in s.deprels], object
        )
        self.tags = {
            "UPOS": np.array([tag or "" for s in sentences for tag in s.upos], object),
            "XPOS": np.array([tag or "" for s in sentences for tag in s.xpos], object),
        }
