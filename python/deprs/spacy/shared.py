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
    #: The file of a user's own entities, and the only labels to keep, with commas between them.
    names: str | None = None
    labels: str | None = None


_analysers: WeakValueDictionary[Source, Analyser] = WeakValueDictionary()


def shared_analyser(source: Source) -> Analyser:
    """It stays loaded for as long as anything uses it."""
    if (analyser := _analysers.get(source)) is None:
        parser = load(source.model, language=source.language, threads=source.threads)
        renamed = {} if "GPE" in parser.entity_labels else _SPACY_ENTITY_LABELS
        ours = {theirs: own for own, theirs in renamed.items()}
        labels = source.labels and [ours.get(label.strip(), label) for label in source.labels.split(",")]
        keywords = {"entities": bool(parser.entity_labels), "names": source.names, "labels": labels}
        options = Options.of(Route.TOKENS, keywords)
        analyser = _analysers[source] = Analyser(parser, options, source.language, renamed)
    return analyser
