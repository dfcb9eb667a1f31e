"""`Doc.noun_chunks` for trees in Universal Dependencies. spaCy's own rules expect other labels."""

from __future__ import annotations

from collections.abc import Iterator

from spacy.lang.en.syntax_iterators import noun_chunks as english_noun_chunks
from spacy.tokens import Doc, Span

from ..document import Sentence

#: The keys in `doc.user_data` that mark a Doc that the component left unparsed, or gave spaCy's labels.
UNPARSED, SPACY_LABELS = "deprs_unparsed", "deprs_spacy_labels"


def noun_chunks(tokens: Doc | Span) -> Iterator[tuple[int, int, int]]:
    """The start, end and label of each of `Sentence.noun_phrases`."""
    doc = tokens.doc
    if UNPARSED in doc.user_data:
        return
    if SPACY_LABELS in doc.user_data:
        yield from english_noun_chunks(tokens)
        return
    if len(doc) and not doc.has_annotation("DEP"):
        raise ValueError("noun_chunks needs a parse: run the deprs component on this Doc")
    label = doc.vocab.strings.add("NP")
    span = tokens[:]
    for sentence in span.sents if len(span) else ():
        words = [token for token in sentence if not token.is_space]
        ids = {token.i: id for id, token in enumerate(words, 1)}
        heads = [0 if token.head.i == token.i else ids.get(token.head.i, 0) for token in words]
        deprels, upos = [token.dep_ for token in words], [token.pos_ for token in words]
        forms = [" ".join(token.text.split()) for token in words]
        for phrase in Sentence(forms, heads=heads, deprels=deprels, upos=upos).noun_phrases:
            start, end = words[phrase.words[0].id - 1].i, words[phrase.words[-1].id - 1].i + 1
            if span.start <= start and end <= span.end:
                yield start, end, label
