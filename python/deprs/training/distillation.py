"""`deprs.distil`: a small model of one language, which learns from raw text that a large one labels."""

from __future__ import annotations

import os
import random
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from .. import registry
from ..document import Sentence
from ..errors import ArgumentError, InputError
from ..files import PathLike, encoding_label
from ..parser import Parser, load
from ..sources import open_text
from ..treebank import read, write
from .copies import reshaped
from .language_folder import write_language
from .loop import Paths, listed, train
from .text_sources import by_language

#: Labelled text is kept in files of about so many words, so that a run can go on after any of them.
_SHARD_WORDS = 50_000
#: Longer sentences are mostly lists and faults of the segmenter.
_LONGEST = 60
_PARAGRAPHS_AT_A_TIME = 32
#: A network of this size runs at hundreds of thousands of words a second, in a file of a few megabytes.
_STUDENT: dict[str, Any] = {
    "embedding_size": 64,
    "lstm_size": 80,
    "hidden_size": 48,
    "label_size": 64,
    "silver_words": 14_000,
    "batch_size": 48,
    "learning_rate": 0.006,
    "dropout": 0.08,
    "shards": 1,
}


def distil(
    text: Paths,
    output: PathLike,
    *,
    language: str,
    teacher: Parser | PathLike = "multilingual",
    words: int = 1_000_000,
    treebanks: Iterable[PathLike] = (),
    held_out: Iterable[PathLike] = (),
    threads: int = 1,
    encoding: str = "utf-8",
    on_labelled: Callable[[int], None] | None = None,
    **options: Any,
) -> Parser:
    """Let `teacher` label so many `words` of `text`, train a small model on them, and save it as `output`.

    `text` is files or folders with a paragraph on each line. `treebanks` are mixed in, and the first gives
    the dev set. No sentence of the `held_out` treebank files is learned from the text. The labelled text
    is kept in `output` plus `.silver`, and a second run uses what is there. `on_labelled` gets the number
    of words so far. An `output` that is a folder, or ends in a slash, becomes a language's folder.
    Other keywords are those of `train`.
    """
    if not isinstance(words, int) or words < 1:
        raise ArgumentError(f"words must be a whole number above 0, not {words!r}")
    if not isinstance(teacher, Parser):
        teacher = load(teacher, language=language, threads=threads)
    paragraphs = _paragraphs(
        by_language(listed(text), [language], ".txt")[language], encoding_label(encoding)
    )
    if not paragraphs:
        raise InputError("there is no text to label")
    avoided = {_spelling(sentence) for path in held_out for sentence in read(path)}
    folder = Path(output) if os.fspath(output).endswith(("/", os.sep)) or Path(output).is_dir() else None
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        output = folder / f"{registry.SMALL}.deprs"
    silver = Path(f"{os.fspath(output)}.silver")
    silver.mkdir(exist_ok=True)

    # A shard is named after the number of paragraphs that it and those before it have used.
    ends = sorted(int(file.stem) for file in silver.glob("*.conllu") if file.stem.isdecimal())
    start = ends[-1] if ends else 0
    for done in range(len(ends) * _SHARD_WORDS, words, _SHARD_WORDS):
        if start >= len(paragraphs):
            break
        wanted = min(_SHARD_WORDS, words - done)
        labelled, used = _labelled(teacher, language, paragraphs[start:], wanted, avoided)
        start += used
        write(_with_copies(labelled, language, random.Random(start)), silver / f"{start:09}.conllu")
        if on_labelled:
            on_labelled(done + wanted)
    settings = _STUDENT | {name: value for name, value in options.items() if value is not None}
    student = train(
        list(treebanks),
        output,
        silver=silver,
        language=language,
        teacher=teacher,
        threads=threads,
        **settings,
    )
    if not folder:
        return student
    write_language(folder, language, student._model)
    return load(folder, threads=threads)


def _paragraphs(files: list[Path], encoding: str) -> list[str]:
    """The distinct lines of `files`, in a random order that is the same in every run."""
    lines: dict[str, None] = {}
    for file in files:
        with open_text(file, encoding) as text:
            lines.update(dict.fromkeys(filter(None, map(str.strip, text))))
    return random.Random(0).sample(list(lines), len(lines))


def _spelling(sentence: Sentence) -> str:
    """The same for two copies of a sentence, however they were cut into words."""
    return "".join(filter(str.isalnum, sentence.text)).lower()


def _labelled(
    teacher: Parser, language: str, paragraphs: list[str], words: int, avoided: set[str]
) -> tuple[list[Sentence], int]:
    """The sentences of the first paragraphs that hold so many words, and the number of those paragraphs."""
    labelled, used = [], 0
    options: dict[str, Any] = {
        "language": language,
        "entities": bool(teacher.entity_labels),
        "on_error": "skip",
    }
    for document in teacher.pipe(paragraphs, batch_size=_PARAGRAPHS_AT_A_TIME * teacher.threads, **options):
        used += 1
        for sentence in document:
            if len(sentence) <= _LONGEST and _spelling(sentence) not in avoided:
                words -= len(sentence)
                labelled.append(sentence)
        if words <= 0:
            break
    return labelled, used


def _with_copies(sentences: Iterable[Sentence], language: str, chance: random.Random) -> Iterator[Sentence]:
    for sentence in sentences:
        yield sentence
        if copy := reshaped(sentence, language, chance):
            yield copy
