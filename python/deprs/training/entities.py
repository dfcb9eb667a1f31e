"""Named entities in the training data: in a treebank's MISC, or in files of their own."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

from .._core import Gold
from ..errors import ArgumentError, InputError
from ..files import PathLike
from ..formats import format_of
from ..parser import Parser
from ..treebank import gather
from .corpora import UNDETERMINED, Corpus, Reading, is_folder, name_of
from .treebank_folder import read_treebank_folder


def with_entities(
    treebanks: list[Corpus], paths: Iterable[PathLike], labels: Collection[str] | None, reading: Reading
) -> list[Corpus]:
    """`treebanks`, with the entities of the files and folders at `paths`. Only `labels` are kept, if given.

    A sentence that a treebank has too gets its tags there, so that one pass teaches both. The others
    make further corpora. A corpus teaches the labels that it has, so a treebank takes only one scheme's.
    """
    wanted = set(labels or ())
    corpora = [corpus.changed(lambda gold: gold.with_complete_tags(wanted)) for corpus in treebanks]
    languages = {corpus.language for corpus in corpora}
    schemes = [corpus.sentences.entity_labels() for corpus in corpora]
    for path in paths:
        entities = _read(path, wanted, reading)
        if len(languages) == 1 and (UNDETERMINED in (*languages, entities.language) or not corpora[0].words):
            entities = replace(entities, language=corpora[0].language)
        if entities.language not in languages:
            raise ArgumentError(
                f"no treebank is in the language of {entities.name}; "
                "its files' names must start with a code and an underscore, such as de_news.iob2"
            )
        tagged, scheme = entities.sentences.distinct(), entities.sentences.entity_labels()
        unshared = tagged
        for number, corpus in enumerate(corpora):
            if corpus.language != entities.language or not corpus.has_trees:
                continue
            if schemes[number] in (scheme, set()) and len(tagged.without(corpus.sentences)) < len(tagged):
                schemes[number] = scheme
                corpora[number] = replace(corpus, sentences=corpus.sentences.with_tags_of(tagged))
                unshared = unshared.without(corpus.sentences)
            if corpus.dev:
                # A sentence that is scored is never learned from.
                unshared = unshared.without(corpus.dev)
        corpora.append(replace(entities, sentences=unshared))
    return corpora


def with_own_trees(corpora: list[Corpus], start: Parser) -> list[Corpus]:
    """Entities that come without any treebank, in the trees that `start` gives them.

    Beside the new entities, the network then goes on learning to parse as it did, and does not forget it.
    """
    first, *others = corpora

    def parsed(parts: Iterable[Gold | None]) -> Gold:
        return gather(start.parse(Gold.joined([part for part in parts if part]), language=first.language))

    sentences = parsed(corpus.sentences for corpus in others)
    dev = first.dev or parsed(corpus.dev for corpus in others)
    return [Corpus(name_of(corpus.name for corpus in others), first.language, sentences, dev or None)]


def _read(path: PathLike, labels: set[str], reading: Reading) -> Corpus:
    def read(files: list[Path]) -> Gold:
        parts = []
        for file in files:
            format = "conllu" if format_of(file) == "conllu" and ".conllu" in file.suffixes else "iob2"
            tagged = (
                replace(reading, format=format).sentences(file).with_complete_tags(labels).entities_alone()
            )
            if not tagged:
                raise InputError("there are no entity tags, such as NER=B-PER in MISC", str(file))
            parts.append(tagged)
        return Gold.joined(parts)

    if not is_folder(path):
        files = [Path(path)]
        return Corpus(files[0].name, reading.language_of(files), read(files), read([]), has_trees=False)
    folder = read_treebank_folder(path)
    dev = read([folder.dev] if folder.dev else [])
    return Corpus(
        folder.name, reading.language_of(folder.train), read(folder.train), dev, folder.licence, False
    )
