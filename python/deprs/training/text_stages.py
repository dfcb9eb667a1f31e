"""Training each language's segmenter and lemmatiser."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from .. import _core
from ..files import PathLike, encoding_label
from .corpora import Corpus, leads
from .text_sources import by_language, count_words, read_lexicon


@dataclass(frozen=True)
class TextSources:
    """Files or folders of raw text, and of lexicons in UniMorph's columns."""

    text: list[PathLike]
    lexicon: PathLike | None
    encoding: str


def learn_text_stages(
    corpora: list[Corpus], sources: TextSources, start: _core.Model | None, seed: int
) -> Iterator[tuple[str, _core.TextStages]]:
    """The stages of each language, going on from those of `start`."""
    languages, encoding = list(leads(corpora)), encoding_label(sources.encoding)
    texts = by_language(sources.text, languages, ".txt")
    lexicons = by_language([sources.lexicon] if sources.lexicon else [], languages, ".tsv")
    for language in languages:
        own = (corpus for corpus in corpora if corpus.language == language)
        yield (
            language,
            _core.TextStages(
                language,
                [(sentence._pack() for sentence in corpus.sentences) for corpus in own],
                count_words(texts[language], encoding),
                read_lexicon(lexicons[language], encoding),
                start.starting_text_stages(language) if start else None,
                seed,
            ),
        )
