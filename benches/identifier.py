"""Score the language identifier on short rows, on whole sentences and on whole treebanks.

    python benches/identifier.py SHORT_FOLDER TREEBANKS_FOLDER

The short texts are those that `scripts/train_identifier.py` holds out. Half are for tuning.
"""

import argparse
import json
import tempfile
import warnings
import zlib
from collections import Counter
from pathlib import Path
from statistics import fmean

from common import print_table

import deprs
from deprs.sources import open_text

MAIN = "en de es fr pt it nl ru zh ja ar hi pl ko tr id vi uk sv cs fa ro da no fi el he th".split()  # noqa: SIM905
TEN = MAIN[:10]


def languages_of(parser: deprs.Parser, texts: list[str], *, guesses_count: bool) -> list[str | None]:
    """Each text is a row."""
    documents = parser.pipe(texts)
    return [own.language if guesses_count or not own.language_is_guess else None for own in documents]


def short_rows(parser: deprs.Parser, folder: Path, split: str) -> dict[str, float]:
    right, mistaken = [], []
    for file in sorted(folder.glob("*.txt*")):
        with open_text(file, "utf-8") as text:
            lines = [
                own
                for own in text.read().splitlines()
                if zlib.crc32(own.strip().encode()) % 20 == (split == "test") * 10
            ]
        code, found = file.name.partition(".")[0], languages_of(parser, lines, guesses_count=False)
        if code in MAIN:
            right.append(found.count(code) / len(found))
        else:
            mistaken += [language in MAIN for language in found]
    return {
        "Short rows of the 28 languages: right, with guesses counted as wrong": fmean(right),
        "Short rows of other languages: taken for one of the 28": fmean(mistaken),
    }


def sentences(parser: deprs.Parser, files: list[Path]) -> dict[str, float]:
    right, mistaken, leaving = [], [], []
    for file in files:
        code, gold = file.name.partition("_")[0], list(deprs.read(file))
        found = languages_of(parser, [sentence.text for sentence in gold], guesses_count=True)
        of_long = [language for language, sentence in zip(found, gold, strict=True) if len(sentence) >= 8]
        right += [language == code for language in of_long if code in TEN]
        mistaken += [language in TEN for language in of_long if code not in TEN]
        leaving += [language != "en" for language in found if file.parent.name == "en_ewt"]
    return {
        "Sentences of the ten commonest languages, 8 words or more: right": fmean(right),
        "Sentences of other languages, 8 words or more: taken for one of the ten": fmean(mistaken),
        "All of English-EWT as rows: taken for another language": fmean(leaving),
    }


def treebanks(parser: deprs.Parser, files: list[Path]) -> None:
    """Parse each treebank of the 28 as it is, and list the sentences that leave its language."""
    total, left = 0, []
    with tempfile.TemporaryDirectory() as folder:
        for file in (own for own in files if own.name.partition("_")[0] in MAIN):
            code, output = file.name.partition("_")[0], Path(folder) / "parsed.jsonl"
            deprs.parse_files(parser, file, output)
            rows = list(map(json.loads, output.read_bytes().splitlines()))
            total += len(rows)
            left += [
                (file.parent.name, row["detected_language"], row["text"])
                for row in rows
                if row["detected_language"] != code
            ]
    print(
        f"{len(left)} of {total} sentences left their treebank's language",
        dict(Counter(own[:2] for own in left)),
    )
    for name, language, text in left[:20]:
        print(name, language, text, sep="\t")


def main() -> None:
    arguments = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    arguments.add_argument("short", type=Path)
    arguments.add_argument("treebanks", type=Path)
    arguments.add_argument("--split", choices=["dev", "test"], default="test")
    given = arguments.parse_args()
    warnings.simplefilter("ignore", deprs.DataWarning)
    parser, files = deprs.load("fast"), sorted(given.treebanks.glob(f"*/*-ud-{given.split}.conllu*"))
    shares = short_rows(parser, given.short, given.split) | sentences(parser, files)
    print_table(["Rows", "%"], ([name, 100 * share] for name, share in shares.items()))
    treebanks(parser, files)


if __name__ == "__main__":
    main()
