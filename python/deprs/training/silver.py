"""Model-labelled data: read once into a store on disk, from which steps take sentences in any order."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from .. import _core
from ..document import Sentence
from ..errors import FileError, TrainingError
from ..files import PathLike, encoding_label
from ..formats import format_of
from ..sources import open_source
from ..treebank import read
from .trainer import census_of


@dataclass(frozen=True)
class Silver:
    store: _core.Silver
    files: list[Path]
    encoding: str
    sentences: int
    words: int

    @classmethod
    def read(cls, paths: Iterable[PathLike], encoding: str, scratch: Path) -> Silver:
        """Read CoNLL-U files, and those in folders, into a file in `scratch`."""
        files = [file for path in paths for file in _treebanks_at(path)]
        store = _core.Silver(scratch / "silver")
        for file in files:
            with open_source(file) as (source, compression):
                store.add(source, compression, encoding_label(encoding))
        census = census_of(store)
        if census["unknown_heads"] == census["words"]:
            raise TrainingError("the silver data has no heads: it must be the output of `deprs parse`")
        return cls(store, files, encoding, census["sentences"], census["words"])

    def first_sentences(self) -> Iterator[Sentence]:
        """The store's sentences, in its order."""
        for file in self.files:
            for sentence in read(file, format="conllu", encoding=self.encoding):
                if 0 < len(sentence) <= _core.MAX_WORDS:
                    yield sentence


def _treebanks_at(path: PathLike) -> list[Path]:
    if not Path(path).is_dir():
        return [Path(path)]
    visible = (file for file in Path(path).rglob("*") if not file.name.startswith((".", "_")))
    files = sorted(file for file in visible if file.is_file() and format_of(file) == "conllu")
    if not files:
        raise FileError("the folder has no CoNLL-U files", os.fspath(path))
    return files
