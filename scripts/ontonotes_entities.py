"""Turn English that is model-labelled in OntoNotes' scheme into a folder of entities in ours.

The source folder holds train.conllu.xz and dev.conllu.xz, with the 18 types of OntoNotes as `NER=` in MISC.
"""

from __future__ import annotations

import lzma
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import deprs
from deprs.training.copies import copies_of

#: A sentence is its forms and their IOB2 tags.
Tagged = list[tuple[str, str]]

#: Universal NER's names for these types. The others keep their own.
RENAMED = {"PERSON": "PER", "GPE": "LOC", "FAC": "LOC"}
#: Universal NER leaves a leading article and a possessive ending out of these.
NAMES = ("PER", "ORG", "LOC")
LABELS = (
    *NAMES,
    *("DATE", "TIME", "MONEY", "PERCENT", "QUANTITY", "CARDINAL", "ORDINAL"),
    *("PRODUCT", "EVENT", "WORK_OF_ART", "LAW", "NORP", "LANGUAGE"),
)
POSSESSIVES = ("'s", "’s", "'", "’")
LONGEST = 40
#: One in so many chosen sentences has no entity.
PLAIN_EVERY = 8


def sentences(path: Path) -> Iterator[Tagged]:
    with lzma.open(path, "rt", encoding="utf-8") as file:
        for block in file.read().strip().split("\n\n"):
            rows = [line.split("\t") for line in block.splitlines() if not line.startswith("#")]
            yield in_our_scheme([(row[1], row[9].partition("NER=")[2].partition("|")[0]) for row in rows])


def in_our_scheme(sentence: Tagged) -> Tagged:
    forms = [form for form, _ in sentence]
    tags = [tag[:2] + RENAMED.get(tag[2:], tag[2:]) for _, tag in sentence]
    for word, form in enumerate(forms):
        label = tags[word][2:]
        goes_on = tags[word + 1 : word + 2] == [f"I-{label}"]
        if label in NAMES and tags[word].startswith("B") and goes_on and form.lower() == "the":
            tags[word : word + 2] = ["O", f"B-{label}"]
        elif label in NAMES and tags[word].startswith("I") and not goes_on and form in POSSESSIVES:
            tags[word] = "O"
    return list(zip(forms, tags, strict=True))


def balanced(everything: list[Tagged], per_label: int) -> list[Tagged]:
    """Up to so many sentences for each label, so that the rare types are learned too."""
    chosen: list[Tagged] = []
    counts: Counter[str] = Counter()
    for sentence in random.Random(0).sample(everything, len(everything)):
        labels = {tag[2:] for _, tag in sentence if tag != "O"}
        is_wanted = any(counts[label] < per_label for label in labels)
        if len(sentence) <= LONGEST and (
            is_wanted or (not labels and PLAIN_EVERY * counts[""] < len(chosen))
        ):
            chosen.append(sentence)
            counts.update(labels or [""])
    return chosen


def with_trees(silver: Path, words: int) -> Iterator[deprs.Sentence]:
    """So many words, with copies. They have the trees of `default`, which then does not forget them."""
    chosen = []
    for sentence in sentences(silver / "train.conllu.xz"):
        chosen.append(sentence)
        if (words := words - len(sentence)) <= 0:
            break
    trees, chance = (
        deprs.load().parse([[form for form, _ in own] for own in chosen], language="en"),
        random.Random(0),
    )
    for sentence, tree in zip(chosen, trees, strict=True):
        tree.misc = [f"NER={tag}" if tag else None for _, tag in sentence]
        yield from (tree, *copies_of(tree, "en", chance))


def convert(silver: Path, folder: Path, per_label: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    train = balanced(list(sentences(silver / "train.conllu.xz")), per_label)
    for split, chosen in (("train", train), ("dev", list(sentences(silver / "dev.conllu.xz"))[::3])):
        blocks = ("".join(f"{form}\t{tag}\n" for form, tag in sentence) for sentence in chosen)
        (folder / f"en_ontonotes-{split}.iob2").write_text("\n".join(blocks), "utf-8")
