"""What a run decides and records once its network is trained, and its warnings."""

from __future__ import annotations

import warnings
from typing import Any

from .. import _core
from ..errors import DataWarning
from ..parser import Parser
from .data import Data
from .dev import DevSet, Scores, mean_scores
from .progress import Epoch, climbs
from .settings import Settings

#: A smaller dev set knows less about the decoder and the probabilities than a starting model does.
_FEWEST_TUNING_WORDS = 2000


def tune_and_score(
    model: _core.Model, settings: Settings, dev: DevSet, data: Data, start_info: dict[str, Any]
) -> dict[str, Any]:
    """The entries of a model's info that the dev set decides. `model` is left with the chosen decoding."""
    has_little_dev = sum(len(s) for some in data.dev.values() for s in some) <= _FEWEST_TUNING_WORDS
    inherited = start_info if has_little_dev else {}
    decoder = "eisner" if settings.arch in ("2-order-phrase", "tagger") else settings.decoder
    if decoder == "auto":
        decoder = inherited.get("decoder", decoder)
    decoders = dev.best_decoders(model) if decoder == "auto" else dict.fromkeys(data.languages, decoder)
    tuned: dict[str, Any] = {}
    if settings.arch != "tagger":
        tuned["temperature"] = inherited.get("temperature") or dev.best_temperature(model, decoders)
        if len(model.languages) == 1:
            tuned["decoder"] = decoders[data.languages[0]]
        if thresholds := dev.best_entity_thresholds(model):
            tuned["entity_thresholds"] = thresholds
    for language, own_decoder in decoders.items():
        set_decoding(model, language, own_decoder, tuned)

    scores = dev.scores(model)
    kept = {code: facts for code, facts in start_info.get("languages", {}).items() if code in model.languages}
    learned = {
        language: {
            "decoder": decoders[language],
            "words": sum(
                c.words for c in data.corpora if c.language == language and c.has_trees and data.has_gold
            ),
            "scores": scores[language],
        }
        for language in data.languages
    }
    return {**tuned, "languages": {**kept, **learned}, "scores": mean_scores(scores)}


def set_decoding(model: _core.Model, language: str, decoder: str, tuned: dict[str, Any]) -> None:
    model.set_decoding(language, decoder, tuned.get("temperature", 1.0))
    if "entity_thresholds" in tuned:
        model.set_entity_thresholds(language, *tuned["entity_thresholds"])


def describe_data(
    data: Data, name: str | None, licence: str | None, vectors: int, start: Parser | None
) -> dict[str, Any]:
    licences = dict.fromkeys(corpus.licence for corpus in data.corpora if corpus.licence)
    return {
        "name": name,
        "license": licence or "; ".join(licences) or None,
        "sentences": sum(len(corpus.sentences) for corpus in data.corpora) if data.has_gold else 0,
        "words": data.gold_words,
        "silver_words": data.silver_words,
        "vectors": vectors,
        "continues": start and {"checksum": start.info["checksum"], **start.info.get("data", {})},
    }


def warn_about_data(census: dict[str, int], settings: Settings) -> None:
    notes = {"too_long": f"sentences of more than {_core.MAX_WORDS} words are left out of training"}
    if settings.arch != "tagger":
        notes["crossing"] = "training sentences have crossing arcs; they are trained on as they are"
        notes["unknown_heads"] = "training words have no HEAD; they are left out of the loss"
    for name, note in notes.items():
        if census[name]:
            warnings.warn(f"{census[name]} {note}", DataWarning, stacklevel=3)


def warn_of_climb(epochs: list[Epoch], steps_per_epoch: int) -> None:
    if (climbed := climbs(epochs, steps_per_epoch)) and not epochs[-1].best:
        best = max(epoch.number for epoch in epochs if epoch.best)
        message = (
            f"the loss climbed in epoch {climbed[0]}, and half the learning rate did not make up for it: "
            f"the model is that of epoch {best}; try a lower learning rate"
        )
        warnings.warn(message, DataWarning, stacklevel=3)


def warn_of_collapse(scores: Scores, dev: DevSet) -> None:
    if "UAS" in scores and scores["UAS"] < 100 and scores["UAS"] <= (baseline := dev.neighbour_baseline()):
        message = (
            f"the model has not learned to parse: its dev UAS of {scores['UAS']:.2f} is no better than "
            f"attaching each word to its neighbour ({baseline:.2f}); "
            "try more epochs, or a lower learning rate"
        )
        warnings.warn(message, DataWarning, stacklevel=3)
