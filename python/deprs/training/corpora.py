"""The corpora of a run: treebanks and entities, each in its language."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from .._core import Gold
from ..errors import ArgumentError
from ..treebank import Treebank, gather
from .treebank_folder import language_in_name, read_treebank_folder

#: The language of data that names none.
UNDETERMINED = "und"


@dataclass(frozen=True)
class Corpus:
    """A language's first corpus *leads*: its tokens, lemmas, features and subtypes are the language's."""

    name: str | None
    language: str
    sentences: Gold
    #: None if some of `sentences` are yet to be held out.
    dev: Gold | None
    licence: str | None = None
    #: Whether it is a treebank, or else sentences that have only entities.
    has_trees: bool = True

    @property
    def words(self) -> int:
        return self.sentences.words

    @cached_property
    def labels(self) -> set[str]:
        """The entity labels that it has."""
        return self.sentences.entity_labels() | (self.dev.entity_labels() if self.dev else set())

    def changed(self, change: Callable[[Gold], Gold]) -> Corpus:
        """The corpus with `change` made to its sentences and to its dev set."""
        return replace(self, sentences=change(self.sentences), dev=self.dev and change(self.dev))


@dataclass(frozen=True)
class Reading:
    """How to read a run's files."""

    format: str | None
    encoding: str
    #: The language of all the data, if the user has named it.
    language: str | None
    #: The languages of the model to continue from, if there is one.
    known_languages: list[str]

    def sentences(self, treebank: Treebank) -> Gold:
        return gather(treebank, format=self.format, encoding=self.encoding, trees=True)

    def language_of(self, items: Iterable[Any]) -> str:
        named = {language_in_name(Path(item)) for item in items if is_path(item)} - {None}
        if len(named) > 1 and not self.language:
            raise ArgumentError(
                "these files are in several languages; give a folder for each treebank, or one --language"
            )
        if language := self.language or (named.pop() if named else None):
            return language
        if len(self.known_languages) > 1:
            raise ArgumentError(
                "the model to continue from has several languages; name the data's with --language"
            )
        return self.known_languages[0] if self.known_languages else UNDETERMINED


def is_path(item: object) -> bool:
    return isinstance(item, str | os.PathLike)


def is_folder(item: Any) -> bool:
    return is_path(item) and Path(item).is_dir()


def name_of(items: Iterable[Any]) -> str | None:
    return ", ".join(Path(item).name for item in items if is_path(item)) or None


def read_treebanks(items: list[Any], dev: Treebank | None, reading: Reading) -> list[Corpus]:
    """A corpus for each UD folder, after one for all the files and Sentences. `dev` is that of the first."""
    loose = [item for item in items if not is_folder(item)]
    corpora = []
    if loose or not items:
        corpora.append(Corpus(name_of(loose), reading.language_of(loose), reading.sentences(loose), None))
    for folder in map(read_treebank_folder, filter(is_folder, items)):
        own_dev = reading.sentences(folder.dev) if folder.dev else None
        language = reading.language_of(folder.train)
        corpora.append(
            Corpus(folder.name, language, reading.sentences(folder.train), own_dev, folder.licence)
        )
    if dev is not None:
        corpora[0] = replace(corpora[0], dev=reading.sentences(dev))

    languages = {corpus.language for corpus in corpora}
    if len(languages) > 1 and UNDETERMINED in languages:
        name = next(corpus.name for corpus in corpora if corpus.language == UNDETERMINED)
        raise ArgumentError(
            f"the language of {name or 'the sentences'} is not known; "
            "name its files as Universal Dependencies does, such as de_news-ud-train.conllu"
        )
    # Treebanks do not share their XPOS.
    kept = 0 if len(languages) > 1 else 1
    return corpora[:kept] + without_xpos(corpora[kept:])


def without_xpos(corpora: list[Corpus]) -> list[Corpus]:
    return [corpus.changed(Gold.without_xpos) for corpus in corpora]


def leads(corpora: Iterable[Corpus]) -> dict[str, Corpus]:
    """Each language's first corpus."""
    first: dict[str, Corpus] = {}
    for corpus in corpora:
        first.setdefault(corpus.language, corpus)
    return first
