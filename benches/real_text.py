"""How each language fares from raw text: on every treebank of it at hand, and by an outside dictionary.

    python benches/real_text.py work/ TREEBANKS SHORT_TEXT [--model multilingual] [--split test] [CODE...]

TREEBANKS holds a folder for each treebank, named as in Universal Dependencies (de_gsd). SHORT_TEXT holds
CODE.txt.xz files with a short text on each line. The dictionary is that of `simplemma`, which no model has
learned from. A lemma is *unknown* if the dictionary lacks it, although it has the word's form.
"""

from __future__ import annotations

import lzma
import random
import re
import subprocess
from pathlib import Path

from common import PROGRAMS, command_line, official_scores, paragraphs, write_blanked

import deprs

_LEMMA_CLASSES = ("NOUN", "VERB", "ADJ")
_SHORT_LINES = 2000
_DICTIONARY_CODES = {"no": "nb"}


def unpacked(file: Path, work: Path, words: int) -> Path:
    """The treebank as a plain file, cut after the sentence that holds so many words."""
    text = lzma.decompress(file.read_bytes()).decode() if file.suffix == ".xz" else file.read_text("utf-8")
    blocks = []
    for block in text.strip().split("\n\n"):
        if words <= 0:
            break
        blocks.append(f"{block}\n\n")
        words -= len(re.findall(r"^\d+\t", block, re.MULTILINE))
    (work / "gold.conllu").write_text("".join(blocks), "utf-8")
    return work / "gold.conllu"


def faults(file: Path, code: str) -> set[tuple[str, str]]:
    """Each sentence that `udvalidate` refuses, with the test's name. It is GPL, so it runs as a program."""
    command = [str(PROGRAMS / "udvalidate"), "--lang", code, "--max-err", "0", str(file)]
    done = subprocess.run(command, capture_output=True, text=True)
    return set(re.findall(r"Sent (\S+?)\]: \[L\d (?!WARNING)\w+ ([\w-]+)\]", done.stdout + done.stderr))


def treebank_row(parser: deprs.Parser, code: str, gold: Path, work: Path, *, validates: bool) -> str:
    system = work / "system.conllu"
    blanked = deprs.read(write_blanked(gold, work / "blanked.conllu"))
    deprs.write(parser.parse(blanked, language=code, enhanced=validates), system)
    given, invalid = official_scores(gold, system), ""
    if validates:
        # A test that the gold itself fails is not held against a parse.
        excused = {test for _, test in faults(gold, code)}
        refused = {sentence for sentence, test in faults(system, code) if test not in excused}
        invalid = f"{100 * len(refused) / sum(1 for _ in deprs.read(gold)):.1f}%"
    documents = parser.pipe(paragraphs(gold), language=code, markup="none")
    deprs.write((sentence for document in documents for sentence in document), system)
    raw = official_scores(gold, system)
    figures = (given["LAS"], raw["LAS"], raw["Words"], raw["Sentences"], raw["Lemmas"])
    return " | ".join([*(f"{figure:.2f}" for figure in figures), invalid])


def unknown_lemmas(parser: deprs.Parser, code: str, short_text: Path) -> tuple[list[tuple[str, str]], int]:
    """The forms with an unknown lemma, and how many nouns, verbs and adjectives the dictionary has."""
    from simplemma import is_known

    lines = lzma.decompress(short_text.read_bytes()).decode().splitlines()
    lines, own = (
        random.Random(0).sample(lines, min(len(lines), _SHORT_LINES)),
        _DICTIONARY_CODES.get(code, code),
    )
    words = [word for document in parser.pipe(lines, language=code) for word in document.words]
    known = [word for word in words if word.upos in _LEMMA_CLASSES and is_known(word.form, own)]
    return [(word.form, word.lemma or "") for word in known if not is_known(word.lemma or "_", own)], len(
        known
    )


def main() -> None:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    arguments = command_line(__doc__)
    for name in ("treebanks", "short_text"):
        arguments.add_argument(name, type=Path)
    arguments.add_argument("codes", nargs="*", help="languages, or single treebanks")
    arguments.add_argument("--model", default="multilingual")
    arguments.add_argument("--split", default="test")
    arguments.add_argument("--words", type=int, default=10**9, help="the most words of each treebank")
    arguments.add_argument("--validate", action="store_true", help="count what udvalidate refuses")
    arguments.add_argument("--threads", type=int, default=1)
    given = arguments.parse_intermixed_args()
    parser = deprs.load(given.model, threads=given.threads)
    chosen = given.codes or parser.languages

    print(
        "| Treebank | LAS | From raw text: LAS | Words | Sentences | Lemmas | Invalid |\n"
        + "| --- " * 7
        + "|"
    )
    for file in sorted(given.treebanks.glob(f"*/*-ud-{given.split}.conllu*")):
        code = file.parent.name.partition("_")[0]
        if code in chosen or file.parent.name in chosen:
            gold = unpacked(file, given.work, given.words)
            row = treebank_row(parser, code, gold, given.work, validates=given.validate)
            print(f"| {file.parent.name} | {row} |", flush=True)

    print("\n| Language | Unknown lemmas | Of words |\n| --- | --- | --- |")
    for code in chosen:
        file = given.short_text / f"{code}.txt.xz"
        if file.exists() and _DICTIONARY_CODES.get(code, code) in SUPPORTED_LANGUAGES:
            unknown, words = unknown_lemmas(parser, code, file)
            print(f"| {code} | {100 * len(unknown) / words:.1f}% | {words} |", flush=True)


if __name__ == "__main__":
    main()
