"""Write WordNet's lemmas and irregular forms as a lexicon for `deprs train --lexicon`.

    python scripts/wordnet_lexicon.py /usr/share/wordnet english-lexicon.tsv

The folder is WordNet 3.0's `dict`, which Debian has as `wordnet-base`.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

#: WordNet's file names, and UniMorph's parts of speech.
PARTS_OF_SPEECH = {"noun": "N", "verb": "V", "adj": "ADJ", "adv": "ADV"}


def lines_of(path: Path) -> Iterator[list[str]]:
    """Each line's fields. The lines of the licence start with a space."""
    for line in path.read_text("utf-8").splitlines():
        if not line.startswith(" "):
            yield line.split()


def rows(folder: Path) -> Iterator[tuple[str, str, str]]:
    """Lemma, form and part of speech. Phrases and compounds are several words in a treebank."""
    for name, features in PARTS_OF_SPEECH.items():
        for lemma, *_ in lines_of(folder / f"index.{name}"):
            if lemma.isalpha():
                yield lemma, lemma, features
        for form, *lemmas in lines_of(folder / f"{name}.exc"):
            if name == "noun":
                # Where a noun's form has a regular reading too, the endings find that unaided.
                lemmas = [lemma for lemma in lemmas if form != lemma + "s"] or lemmas
            yield from ((lemma, form, features) for lemma in lemmas if (form + lemma).isalpha())


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    arguments.add_argument("wordnet", type=Path, help="the folder with index.noun and noun.exc")
    arguments.add_argument("output", type=Path)
    given = arguments.parse_args()
    given.output.write_text("".join("\t".join(row) + "\n" for row in rows(given.wordnet)), "utf-8")


if __name__ == "__main__":
    main()
