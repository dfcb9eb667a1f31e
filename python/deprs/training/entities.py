"""Named entities in the training data: in a treebank's MISC, or in files of their own."""

from __future__ import annotations

import copy
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

from ..document import Sentence
from ..errors import ArgumentError, InputError
from ..files import PathLike
from ..formats import format_of
from ..parser import Parser
from .corpora import UNDETERMINED, Corpus, Reading, is_folder, labels_in, name_of
from .treebank_folder import read_treebank_folder


def with_entities(
    treebanks: list[Corpus], paths: Iterable[PathLike], labels: Collection[str] | None, reading: Reading
) -> list[Corpus]:
    """`treebanks`, with the entities of the files and folders at `paths`. Only `labels` are kept, if given.

    A sentence that a treebank has too gets its tags there, so that one pass teaches both. The others
    make further corpora. A corpus teaches the labels that it has, so a treebank takes only one scheme's.
    """
    corpora = [
        replace(
            corpus,
            sentences=_completed(corpus.sentences, labels),
            dev=corpus.dev and _completed(corpus.dev, labels),
        )
        for corpus in treebanks
    ]
    languages = {corpus.language for corpus in corpora}
    schemes = {index: labels_in(corpus.sentences) for index, corpus in enumerate(corpora)}
    for path in paths:
        entities = _read(path, labels, reading)
        if len(languages) == 1 and (UNDETERMINED in (*languages, entities.language) or not corpora[0].words):
            entities = replace(entities, language=corpora[0].language)
        if entities.language not in languages:
            raise ArgumentError(
                f"no treebank is in the language of {entities.name}; "
                "its files' names must start with a code and an underscore, such as de_news.iob2"
            )
        unshared = {tuple(sentence.forms): sentence for sentence in entities.sentences}
        tagged, scheme = unshared.copy(), labels_in(entities.sentences)
        for number, corpus in enumerate(corpora):
            if corpus.language == entities.language and corpus.has_trees:
                for index, sentence in enumerate(corpus.sentences):
                    twin = tagged.get(tuple(sentence.forms))
                    if twin and schemes[number] in (scheme, set()):
                        schemes[number] = scheme
                        corpus.sentences[index] = with_tags(sentence, tags_of(twin))
                        unshared.pop(tuple(sentence.forms), None)
                # A sentence that is scored is never learned from.
                for sentence in corpus.dev or ():
                    unshared.pop(tuple(sentence.forms), None)
        corpora.append(replace(entities, sentences=list(unshared.values())))
    return corpora


def with_own_trees(corpora: list[Corpus], start: Parser) -> list[Corpus]:
    """Entities that come without any treebank, in the trees that `start` gives them.

    Beside the new entities, the network then goes on learning to parse as it did, and does not forget it.
    """
    first, *others = corpora

    def parsed(sentences: list[Sentence]) -> list[Sentence]:
        return start.parse(sentences, language=first.language)

    sentences = parsed([sentence for corpus in others for sentence in corpus.sentences])
    dev = first.dev or parsed([sentence for corpus in others for sentence in corpus.dev or ()])
    return [Corpus(name_of(corpus.name for corpus in others), first.language, sentences, dev or None)]


def tags_of(sentence: Sentence) -> list[str | None]:
    return [word.ner for word in sentence]


def with_tags(sentence: Sentence, tags: Iterable[str | None]) -> Sentence:
    """A copy of `sentence` with these entity tags."""
    tagged = copy.copy(sentence)
    tagged.misc = []
    for misc, tag in zip(sentence.misc, tags, strict=True):
        entries = [entry for entry in (misc or "").split("|") if entry and not entry.startswith("NER=")]
        tagged.misc.append("|".join([*entries, f"NER={tag}"] if tag else entries) or None)
    return tagged


def _read(path: PathLike, labels: Collection[str] | None, reading: Reading) -> Corpus:
    def read(files: list[Path]) -> list[Sentence]:
        sentences: list[Sentence] = []
        for file in files:
            format = "conllu" if format_of(file) == "conllu" and ".conllu" in file.suffixes else "iob2"
            found = _completed(replace(reading, format=format).sentences(file), labels)
            if not any(map(_has_tags, found)):
                raise InputError("there are no entity tags, such as NER=B-PER in MISC", str(file))
            sentences += (Sentence(s.forms, misc=s.misc) for s in found if _has_tags(s))
        return sentences

    if not is_folder(path):
        files = [Path(path)]
        return Corpus(files[0].name, reading.language_of(files), read(files), [], has_trees=False)
    folder = read_treebank_folder(path)
    dev = read([folder.dev] if folder.dev else [])
    return Corpus(
        folder.name, reading.language_of(folder.train), read(folder.train), dev, folder.licence, False
    )


def _has_tags(sentence: Sentence) -> bool:
    return "NER=" in "|".join(filter(None, sentence.misc)) and any(word.ner for word in sentence)


def _completed(sentences: list[Sentence], labels: Collection[str] | None) -> list[Sentence]:
    """`sentences`, in which each has a tag on all its words or on none.

    People often tag only the entities. So in data without any `O`, a sentence without tags has no
    entities. Beside sentences with `O`, it has not been labelled.
    """
    tags = [tags_of(sentence) if _has_tags(sentence) else None for sentence in sentences]
    if labels and not any(tag[2:] in labels for row in tags if row for tag in row if tag):
        # Such data follows another scheme, and says nothing of these labels.
        return [with_tags(s, [None] * len(s)) if row else s for s, row in zip(sentences, tags, strict=True)]
    omits_outside = any(tags) and not any("O" in row for row in tags if row)
    completed = []
    for sentence, row in zip(sentences, tags, strict=True):
        if row or omits_outside:
            kept = [tag if tag and (not labels or tag[2:] in labels) else "O" for tag in row or ()]
            sentence = sentence if kept == row else with_tags(sentence, kept or ["O"] * len(sentence))
        completed.append(sentence)
    return completed
