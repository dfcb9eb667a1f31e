"""From raw text to a teacher's labels, in files that a second run finds again."""

from __future__ import annotations

import hashlib
import random
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

from ..document import Sentence
from ..errors import extra
from ..parser import Parser
from ..sources import open_text
from ..treebank import write
from .copies import copies_of

#: Labelled text is kept in files of about so many words, so that a run can go on after any of them.
_SHARD_WORDS = 50_000
#: Longer sentences are mostly lists and faults of the segmenter.
_LONGEST = 60
_PARAGRAPHS_AT_A_TIME = 64

Label = Callable[[list[Sentence]], list[Sentence]]


def labeller(teacher: Parser, language: str, *, pytorch: bool) -> Label:
    """With `pytorch`, a transformer runs there, and so on a GPU if there is one."""
    if pytorch and teacher.info["arch"] == "transformer":
        with extra("transformer"):
            from .transformer.labeller import Labeller

        return Labeller(teacher, language).label
    # Addresses and phone numbers come from their shapes, so a student need not learn them.
    labels = teacher.entity_labels or None
    return lambda sentences: teacher.parse(sentences, language=language, entities=bool(labels), labels=labels)


def paragraphs_of(files: list[Path], encoding: str) -> Iterator[str]:
    """A few lines of each file in turn, so that a run which needs only some of the text gets every kind."""
    # A file stays open until its end, so of very many only the first few hundred take turns.
    for start in range(0, len(files), 200):
        with ExitStack() as stack:
            texts = [stack.enter_context(open_text(file, encoding)) for file in files[start : start + 200]]
            while lines := [line for text in texts for line in islice(text, _PARAGRAPHS_AT_A_TIME)]:
                yield from filter(None, map(str.strip, lines))


def spelling(sentence: Sentence) -> str:
    """The same for two copies of a sentence, however they were cut into words."""
    return "".join(filter(str.isalnum, sentence.text)).lower()


def sentences_of(
    teacher: Parser, language: str, paragraphs: Iterator[str], avoided: Iterable[str] = ()
) -> Iterator[Sentence]:
    """The distinct sentences that are short enough, but for those whose `spelling` is `avoided`."""
    stages, seen = teacher._model.starting_text_stages(language), set(avoided)
    while some := list(islice(paragraphs, _PARAGRAPHS_AT_A_TIME)):
        for sentence in stages.segment(some):
            if len(sentence) <= _LONGEST and (own := spelling(sentence)) not in seen:
                seen.add(own)
                yield sentence


def shards_of(sentences: Iterator[Sentence], words: int) -> Iterator[list[Sentence]]:
    """The first `sentences` that have so many words, cut into shards."""
    for done in range(0, words, _SHARD_WORDS):
        shard, wanted = [], min(_SHARD_WORDS, words - done)
        while wanted > 0 and (sentence := next(sentences, None)) is not None:
            shard.append(sentence)
            wanted -= len(sentence)
        if not shard:
            return
        yield shard


def labelled_file(shard: list[Sentence], label: Label, teacher: Parser, language: str, folder: Path) -> Path:
    """The file of `shard` and its copies. It is named after text and teacher, so it is never stale."""
    source = repr((teacher.info["checksum"], language, [sentence.forms for sentence in shard]))
    file = folder / f"{hashlib.sha256(source.encode()).hexdigest()[:16]}.conllu"
    if not file.exists():
        chance = random.Random(file.name)
        write((own for one in label(shard) for own in (one, *copies_of(one, language, chance))), file)
    return file
