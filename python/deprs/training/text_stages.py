"""Training each language's segmenter and lemmatiser."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from dataclasses import dataclass

from .. import _core
from ..errors import DataWarning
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
        own = [corpus for corpus in corpora if corpus.language == language]
        counts = count_words(texts[language], encoding)
        for corpus in own if counts.total else ():
            if spaces := counts.contradicted_spaces(corpus.sentences):
                message = (
                    f"{corpus.name or 'the treebank'} has a space after {spaces} elided words where the raw "
                    "text has none; the segmenter learns them as that text spells them"
                )
                warnings.warn(message, DataWarning, stacklevel=3)
        yield (
            language,
            _core.TextStages(
                language,
                [corpus.sentences for corpus in own],
                counts,
                read_lexicon(lexicons[language], encoding),
                start.starting_text_stages(language) if start else None,
                seed,
            ),
        )
