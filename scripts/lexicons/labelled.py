"""Lemmas that spaCy's pipelines give to the words of a language's text."""

from __future__ import annotations

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from .language import Entry, Language

_CLASSES = {"NOUN": "N", "VERB": "V", "AUX": "V", "ADJ": "ADJ", "ADV": "ADV"}
_MOST_WORDS = 350_000
#: A sentence is labelled if it has a word that has been labelled fewer times.
_VOTES = 2


def _telling_sentences(language: Language) -> Iterator[str]:
    sentences = sorted(set(re.split(r"\n|(?<=[.!?]) (?=[A-ZÄÖÅÆØ])", language.text)))
    # Short sentences come first: they teach most for their words, and have the first and second persons.
    sentences = sorted(random.Random(0).sample(sentences, len(sentences)), key=lambda own: len(own) // 80)
    seen: Counter[str] = Counter()
    total = 0
    for sentence in sentences:
        words = re.findall(r"[^\W\d_]+", sentence.lower())
        if total < _MOST_WORDS and any(seen[word] < _VOTES and word in language.words for word in words):
            seen.update(words)
            total += len(words)
            yield sentence


def labelled(language: Language, pipeline: str) -> Iterator[Entry]:
    """Each form's commonest lemma as each part of speech, if that lemma is itself a word."""
    import spacy

    nlp = spacy.load(pipeline, exclude=["parser", "ner", "senter"])
    votes: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for document in nlp.pipe(_telling_sentences(language), batch_size=256):
        for token in document:
            if token.pos_ in _CLASSES and language.frequency(token.lemma_):
                has_capital = language.code == "de" and token.pos_ == "NOUN"
                lemma = token.lemma_.capitalize() if has_capital else token.lemma_.lower()
                votes[token.lower_, _CLASSES[token.pos_]][lemma] += 1
    best = {word: lemmas.most_common(1)[0][0] for word, lemmas in votes.items()}
    for (form, features), lemma in best.items():
        # A lemma that has another lemma is a form that the pipeline inflected wrongly.
        yield Entry(best.get((lemma.lower(), features), lemma), form, features)
