"""The dev set: scoring models on it, and the choices that it decides."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Collection, Mapping
from statistics import fmean

import numpy as np

from .. import _core
from ..document import Sentence
from ..errors import DataWarning, TrainingError
from ..parser import Parser

Scores = dict[str, float]
#: Its sentence, its first and last word, and its label.
Entity = tuple[int, int, int, str | None]
_ENTITY_THRESHOLDS = ((0.7, 0.6), (0.0, 0.5), (0.7, 0.5), (1.4, 0.6), (1.4, 0.7))
_FEWEST_TUNING_ENTITIES = 200
#: About so many words choose the temperature, which takes nine parses.
_CALIBRATION_WORDS = 8000
#: Ratios of this make a golden-section search.
_GOLDEN = (math.sqrt(5) - 1) / 2


class DevSet:
    """Gold sentences by language, of which models see only the forms. `parser_of` makes a model ready.

    `labels_for` gives the entity labels that a sentence's corpus has. Others do not count against a model.
    """

    def __init__(
        self,
        sentences: Mapping[str, list[Sentence]],
        parser_of: Callable[[_core.Model], Parser],
        labels_for: Callable[[Sentence], Collection[str] | None],
        *,
        tags_only: bool,
    ) -> None:
        self._sentences = dict(sentences)
        self._gold = {language: _Columns(some) for language, some in sentences.items()}
        self._parser_of, self._labels_for = parser_of, labels_for
        self._tags_only = tags_only
        for gold in self._gold.values():
            known = gold.tags.values() if tags_only else [gold.heads]
            if not any((column != ("" if tags_only else -1)).any() for column in known):
                raise TrainingError(f"the dev data has no {'tags' if tags_only else 'heads'} to score")

    def sample(self, words: int) -> DevSet:
        """At most about so many words of each language, with trees and again with entities alone."""
        chosen = {}
        for language, sentences in self._sentences.items():
            trees, others = _with_heads(sentences), [s for s in sentences if (s.heads < 0).all()]
            chosen[language] = _thinned(trees, words) + _thinned(others, words)
        return DevSet(chosen, self._parser_of, self._labels_for, tags_only=self._tags_only)

    def _predict(self, parser: Parser, language: str) -> _Columns:
        forms = [sentence.forms for sentence in self._sentences[language]]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DataWarning)
            if self._tags_only:
                return _Columns(parser.tag(forms, language=language))
            entities = bool(self._gold[language].entities) and parser.entity_labels != []
            return _Columns(parser.parse(forms, language=language, entities=entities))

    def neighbour_baseline(self) -> float:
        """The UAS of attaching each word to the one before it, or else to the one after it."""
        baselines = []
        for language, gold in self._gold.items():
            places = np.concatenate([np.arange(1, len(s) + 1) for s in self._sentences[language]])
            is_last = np.append(places[1:] == 1, True)
            guesses = places - 1, np.where(is_last, 0, places + 1)
            baselines.append(max(float((guess == gold.heads)[gold.heads >= 0].mean()) for guess in guesses))
        return round(100 * fmean(baselines), 2)

    def mistakes(self, model: _core.Model) -> int:
        """How many known heads, labels with their subtypes, UPOS, XPOS and entities `model` gets wrong."""
        parser, count = self._parser_of(model), 0
        for language, gold in self._gold.items():
            system = self._predict(parser, language)
            pairs = [(gold.tags[name], system.tags[name]) for name in gold.tags]
            if not self._tags_only:
                count += int((gold.heads != system.heads)[gold.heads >= 0].sum())
                count += len(gold.entities ^ self._judged(language, system))
                pairs.append((gold.labels, system.labels))
            count += sum(int((wanted != found)[wanted != ""].sum()) for wanted, found in pairs)
        return count

    def scores(self, model: _core.Model) -> dict[str, Scores]:
        """Per language, percentages over the words whose answers are known, and the entities' F1."""
        parser = self._parser_of(model)
        return {language: self._scores(parser, language) for language in self._gold}

    def _scores(self, parser: Parser, language: str) -> Scores:
        gold, system = self._gold[language], self._predict(parser, language)
        right = {name: (tags == system.tags[name])[tags != ""] for name, tags in gold.tags.items()}
        if not self._tags_only:
            attached = gold.heads == system.heads
            labelled = attached & ((gold.relations == system.relations) | (gold.relations == ""))
            right = {"UAS": attached[gold.heads >= 0], "LAS": labelled[gold.heads >= 0], **right}
        scores = {name: float(hits.mean()) for name, hits in right.items() if len(hits)}
        if gold.entities and system.labelled:
            scores["Entities"] = _f1(self._judged(language, system), gold.entities)
        return {name: round(100 * score, 2) for name, score in scores.items()}

    def _judged(self, language: str, system: _Columns) -> set[Entity]:
        """The entities of `system` that the gold could have."""

        def is_judged(index: int, label: str | None) -> bool:
            labels = self._labels_for(self._sentences[language][index])
            return index in self._gold[language].labelled and (not labels or label in labels)

        return {entity for entity in system.entities if is_judged(entity[0], entity[3])}

    def best_entity_thresholds(self, model: _core.Model) -> tuple[float, float] | None:
        """The handicap of `O` and the least probability of a span that give the best mean F1.

        None if there are too few entities to tell.
        """
        golds = {language: gold.entities for language, gold in self._gold.items() if gold.entities}
        if sum(map(len, golds.values())) < _FEWEST_TUNING_ENTITIES or not model.vocabulary("entities"):
            return None

        def mean_f1(thresholds: tuple[float, float]) -> float:
            for language in golds:
                model.set_entity_thresholds(language, *thresholds)
            parser = self._parser_of(model)
            return fmean(_f1(self._judged(own, self._predict(parser, own)), golds[own]) for own in golds)

        return max(_ENTITY_THRESHOLDS, key=mean_f1)

    def merit(self, scores: Scores) -> float:
        """A point of LAS counts for more than one of entities, whose dev sets are small."""
        return sum(scores.values()) if self._tags_only else scores["LAS"] + scores.get("Entities", 0) / 10

    def best_decoders(self, model: _core.Model) -> dict[str, str]:
        """Each language's best decoder. Of equals, the one whose arcs cross least wins."""
        scores = {}
        for decoder in ("eisner", "crossing", "mst"):
            for language in self._gold:
                model.set_decoding(language, decoder, 1.0)
            scores[decoder] = self.scores(model)
        return {code: max(scores, key=lambda name: scores[name][code]["LAS"]) for code in self._gold}

    def best_temperature(self, model: _core.Model, decoders: Mapping[str, str]) -> float:
        """The temperature whose probabilities best predict whether a head is right (Brier score)."""
        words = _CALIBRATION_WORDS // len(self._sentences)
        samples = {language: _thinned(_with_heads(some), words) for language, some in self._sentences.items()}
        heads = np.concatenate([sentence.heads for sample in samples.values() for sentence in sample])

        def error(log_temperature: float) -> float:
            for language in samples:
                model.set_decoding(language, decoders[language], math.exp(log_temperature))
            parser, parsed = self._parser_of(model), []
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", DataWarning)
                for language, sample in samples.items():
                    parsed += parser.parse([s.forms for s in sample], language=language, confidence=True)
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


def _f1(found: set[Entity], gold: set[Entity]) -> float:
    return 2 * len(found & gold) / (len(found) + len(gold))


def mean_scores(by_language: Mapping[str, Scores]) -> Scores:
    """Each score's mean over the languages that have it."""
    names = dict.fromkeys(name for scores in by_language.values() for name in scores)
    return {name: round(fmean(s[name] for s in by_language.values() if name in s), 2) for name in names}


def _with_heads(sentences: list[Sentence]) -> list[Sentence]:
    return [sentence for sentence in sentences if (sentence.heads >= 0).any()]


def _thinned(sentences: list[Sentence], words: int) -> list[Sentence]:
    return sentences[:: max(math.ceil(sum(map(len, sentences)) / words), 1)]


class _Columns:
    def __init__(self, sentences: list[Sentence]) -> None:
        self.heads = np.concatenate([s.heads for s in sentences] or [np.zeros(0, np.int32)])
        self.labels = np.array([label or "" for s in sentences for label in s.deprels], object)
        self.relations = np.array([label.partition(":")[0] for label in self.labels], object)
        self.tags = {
            "UPOS": np.array([tag or "" for s in sentences for tag in s.upos], object),
            "XPOS": np.array([tag or "" for s in sentences for tag in s.xpos], object),
        }
        #: The sentences with entity tags, and their entities.
        self.labelled = {index for index, s in enumerate(sentences) if s.forms and s[0].ner}
        self.entities = {
            (index, entity.words[0].id, entity.words[-1].id, entity.label)
            for index in self.labelled
            for entity in sentences[index].entities
        }
