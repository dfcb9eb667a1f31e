"""The dev set: scoring models on it, and the choices that it decides."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable

import numpy as np

from .. import _core
from ..errors import DataWarning, TrainingError
from ..parser import Parser
from ..sentence import Sentence

#: About so many words choose the temperature, which takes nine parses.
_CALIBRATION_WORDS = 8000
#: Ratios of this make a golden-section search.
_GOLDEN = (math.sqrt(5) - 1) / 2


class DevSet:
    """Gold sentences, of which models see only the forms. `parser_of` makes a model ready to run."""

    def __init__(
        self, sentences: list[Sentence], parser_of: Callable[[_core.Model], Parser], *, tags_only: bool
    ) -> None:
        self._sentences = sentences
        self._gold = _Columns(sentences)
        self._parser_of = parser_of
        self._tags_only = tags_only
        known = self._gold.tags.values() if tags_only else [self._gold.heads]
        if not any((column != ("" if tags_only else -1)).any() for column in known):
            raise TrainingError(f"the dev data has no {'tags' if tags_only else 'heads'} to score")

    def _predict(
        self, model: _core.Model, sentences: list[Sentence], *, confidence: bool = False
    ) -> list[Sentence]:
        parser, forms = self._parser_of(model), [sentence.forms for sentence in sentences]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DataWarning)
            return parser.tag(forms) if self._tags_only else parser.parse(forms, confidence=confidence)

    def neighbour_baseline(self) -> float:
        """The UAS of attaching each word to the one before it, or else to the one after it."""
        heads = self._gold.heads
        places = np.concatenate([np.arange(1, len(sentence) + 1) for sentence in self._sentences])
        is_last = np.append(places[1:] == 1, True)
        guesses = places - 1, np.where(is_last, 0, places + 1)
        return round(100 * max(float((guess == heads)[heads >= 0].mean()) for guess in guesses), 2)

    def mistakes(self, model: _core.Model) -> int:
        """How many known heads, labels with their subtypes, UPOS and XPOS `model` gets wrong."""
        parsed = self._predict(model, self._sentences)
        gold, system = self._gold, _Columns(parsed)
        pairs = [(gold.tags[name], system.tags[name]) for name in gold.tags]
        wrong_heads = 0
        if not self._tags_only:
            wrong_heads = int((gold.heads != system.heads)[gold.heads >= 0].sum())
            pairs.append((gold.labels, system.labels))
        return wrong_heads + sum(int((wanted != found)[wanted != ""].sum()) for wanted, found in pairs)

    def scores(self, model: _core.Model) -> dict[str, float]:
        """Percentages over the words whose answers are known."""
        gold, system = self._gold, _Columns(self._predict(model, self._sentences))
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
        annotated = [sentence for sentence in self._sentences if (sentence.heads >= 0).any()]
        sample = annotated[:: math.ceil(sum(map(len, annotated)) / _CALIBRATION_WORDS)]
        heads = np.concatenate([sentence.heads for sentence in sample])

        def error(log_temperature: float) -> float:
            model.set_decoding(decoder, math.exp(log_temperature))
            parsed = self._predict(model, sample, confidence=True)
            probabilities = np.concatenate([s.head_probs for s in parsed if s.head_probs is not None])
            right = np.concatenate([s.heads for s in parsed]) == heads
            return float(np.square(probabilities - right)[heads >= 0].mean())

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
        self.labels = np.array([label or "" for s in sentences for label in s.deprels], object)
        self.relations = np.array([label.partition(":")[0] for label in self.labels], object)
        self.tags = {
            "UPOS": np.array([tag or "" for s in sentences for tag in s.upos], object),
            "XPOS": np.array([tag or "" for s in sentences for tag in s.xpos], object),
        }
