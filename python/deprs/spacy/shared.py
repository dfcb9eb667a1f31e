"""The one model that the tokenizer and all the stages of a loaded pipeline use."""

from __future__ import annotations

from dataclasses import dataclass
from weakref import WeakValueDictionary

from ..options import Options, Route
from ..parser import load
from .analysis import Analyser

#: Most places are countries, states and cities, which spaCy calls GPE.
_SPACY_ENTITY_LABELS = {"PER": "PERSON", "LOC": "GPE"}


@dataclass(frozen=True)
class Source:
    """What a pipeline's config says of its model."""

    language: str
    model: str
    threads: int = 1


_analysers: WeakValueDictionary[Source, Analyser] = WeakValueDictionary()


def shared_analyser(source: Source) -> Analyser:
    """It stays loaded for as long as anything uses it."""
    if (analyser := _analysers.get(source)) is None:
        parser = load(source.model, language=source.language, threads=source.threads)
        labels = parser.entity_labels
        options = Options.of(Route.TOKENS, {"entities": bool(labels)})
        renamed = {} if "GPE" in labels else _SPACY_ENTITY_LABELS
        analyser = _analysers[source] = Analyser(parser, options, source.language, renamed)
    return analyser
