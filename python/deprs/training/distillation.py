"""`deprs.distil`: a small model of one language, which learns from raw text that a large one labels."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from .. import registry
from ..errors import ArgumentError, InputError
from ..files import PathLike, encoding_label
from ..parser import Parser, load
from ..treebank import read
from .labelling import labelled_file, labeller, paragraphs_of, sentences_of, shards_of, spelling
from .language_folder import write_language
from .loop import Paths, listed, train
from .text_sources import by_language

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
#: A GPU needs large minibatches, and has time for more passes. Muon takes larger steps than AdamW.
_WITH_PYTORCH: dict[str, Any] = {
    "batch_size": 288,
    "sorted_batches": 32,
    "epochs": 16,
    "learning_rate": 0.016,
    "embedding_rate": 0.35,
    "l2": 0.06,
    "checkpoint_steps": 5000,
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
    is kept in `output` plus `.silver`, and a second run with the same text and teacher uses it again.
    `on_labelled` gets the number of words so far. An `output` that is a folder, or ends in a slash, becomes
    a language's folder. Other keywords are those of `train`; with `pytorch=1` a GPU also labels the text.
    """
    if not isinstance(words, int) or words < 1:
        raise ArgumentError(f"words must be a whole number above 0, not {words!r}")
    if not isinstance(teacher, Parser):
        teacher = load(teacher, language=language, threads=threads)
    elif teacher._name and language not in teacher._model.languages:
        # A bundled English model leaves other languages to their own.
        teacher = load(teacher._name, language=language, threads=threads)
    folder = Path(output) if os.fspath(output).endswith(("/", os.sep)) or Path(output).is_dir() else None
    if folder:
        output = folder / f"{registry.SMALL}.deprs"
    kept = Path(f"{os.fspath(output)}.silver")

    files = by_language(listed(text), [language], ".txt")[language]
    avoided = (spelling(sentence) for path in held_out for sentence in read(path))
    sentences = sentences_of(teacher, language, paragraphs_of(files, encoding_label(encoding)), avoided)
    label, silver, done = labeller(teacher, language, pytorch=bool(options.get("pytorch"))), [], 0
    for shard in shards_of(sentences, words):
        kept.mkdir(parents=folder is not None, exist_ok=True)
        silver.append(labelled_file(shard, label, teacher, language, kept))
        done += sum(map(len, shard))
        if on_labelled:
            on_labelled(done)
    # The teacher's copy on a GPU makes room for the student.
    del label
    if not silver:
        raise InputError("there is no text to label")
    for file in set(kept.iterdir()) - set(silver):
        if re.fullmatch(r"[0-9a-f]{16}\.conllu", file.name):
            file.unlink()

    given = {name: value for name, value in options.items() if value is not None}
    settings = _STUDENT | (_WITH_PYTORCH if options.get("pytorch") else {}) | given
    silver += listed(settings.pop("silver", ()))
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
