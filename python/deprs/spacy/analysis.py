"""Parses Docs into tables of spaCy's numbers, and writes columns of those into the Docs."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import (
    DEP,
    ENT_IOB,
    ENT_TYPE,
    HEAD,
    IDX,
    IS_SPACE,
    LEMMA,
    LENGTH,
    MORPH,
    ORTH,
    POS,
    SENT_START,
    TAG,
)
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from .. import _core
from ..options import Options
from ..parser import Parser

Table = NDArray[np.uint64]

#: The columns of the table that the core gets for each Doc, and of the one that it gives.
GIVEN = [IDX, LENGTH, IS_SPACE, SENT_START, ORTH]
_FOUND = [HEAD, DEP, POS, TAG, MORPH, LEMMA, ENT_TYPE, ENT_IOB, SENT_START]
_TREE, _TAGS, _LEMMAS, _ENTITIES, _STARTS = slice(0, 2), slice(2, 5), slice(5, 6), slice(6, 8), slice(8, 9)
_INSIDE, _BEGINNING = 1, 3


@dataclass
class Analysis:
    """All that the model finds in one Doc. What an earlier component has set stays, but for the tree."""

    given: Table
    found: Table
    language: str
    is_parsed: bool

    def set_tree(self, doc: Doc) -> None:
        """This sets the sentences too."""
        doc.from_array(_FOUND[_TREE], self.found[:, _TREE])

    def set_tags(self, doc: Doc) -> None:
        self._set_where_open(doc, _TAGS)

    def set_lemmas(self, doc: Doc) -> None:
        self._set_where_open(doc, _LEMMAS)

    def set_sentences(self, doc: Doc) -> None:
        self._set_where_open(doc, _STARTS)

    def set_entities(self, doc: Doc) -> None:
        """An entity that touches an earlier component's is left out."""
        is_taken = doc.to_array([ENT_IOB]) & 1
        if not np.count_nonzero(is_taken):
            doc.from_array(_FOUND[_ENTITIES], self.found[:, _ENTITIES])
            return
        spans: list[list[int]] = []
        for index, (label, position) in enumerate(self.found[:, _ENTITIES].tolist()):
            if position == _BEGINNING:
                spans.append([index, index + 1, label])
            elif position == _INSIDE:
                spans[-1][1] = index + 1
        free = [Span(doc, start, end, label) for start, end, label in spans if not is_taken[start:end].any()]
        doc.set_ents([*doc.ents, *free])

    def _set_where_open(self, doc: Doc, columns: slice) -> None:
        found = self.found[:, columns]
        earlier = doc.to_array(_FOUND[columns])
        if np.count_nonzero(earlier):
            earlier = earlier.reshape(found.shape)
            found = np.where(earlier != 0, earlier, found)
        doc.from_array(_FOUND[columns], found)


class Analyser:
    """A parser with its options. `likely` is the language of a Doc that is too short to tell."""

    def __init__(self, parser: Parser, options: Options, likely: str, renamed: Mapping[str, str]) -> None:
        self.parser, self._likely = parser, likely
        #: Entity labels that spaCy gets under another name.
        self.renamed = renamed
        #: Such a model has learned spaCy's tokens, so they need not be cut again.
        self.has_spacy_labels = "pobj" in self.labels("deprel")
        self.job = parser._engine.job(replace(options, parse=replace(options.parse, reparse=True)))

    def labels(self, vocabulary: str) -> list[str]:
        return self.parser._model.vocabulary(vocabulary)

    def __call__(self, docs: Sequence[Doc]) -> list[Analysis]:
        # Each vocabulary has its own store of strings.
        groups = groupby(docs, lambda doc: id(doc.vocab))
        return [analysis for _, sharing in groups for analysis in self._analyse(list(sharing))]

    def _analyse(self, docs: list[Doc]) -> list[Analysis]:
        tables, texts = [doc.to_array(GIVEN) for doc in docs], [doc.text for doc in docs]
        cells, languages = _core.annotate_docs(
            self.job, texts, tables, self._key_makers(docs[0].vocab), self._likely, not self.has_spacy_labels
        )
        rows, ends = cells.reshape(-1, len(_FOUND)), accumulate(map(len, tables))
        # With copies, a Doc that is kept does not keep the rows of its whole batch.
        return [
            Analysis(table, rows[end - len(table) : end].copy(), *language)
            for table, end, language in zip(tables, ends, languages, strict=True)
        ]

    def _key_makers(self, vocab: Vocab) -> list[Callable[[str], int]]:
        """For each column from DEP to ENT_TYPE, what turns a string into spaCy's number for it."""
        add = vocab.strings.add
        return [
            add,
            lambda upos: POS_IDS.get(upos, 0),
            add,
            vocab.morphology.add,
            add,
            lambda label: add(self.renamed.get(label, label)),
        ]
