"""Sentences, tokens, lemmas and valid trees from raw text, and what raw text costs.

    python benches/text.py WORK UD_English-EWT --language en --cases english/
    python benches/text.py WORK UD_Japanese-GSD -m ja.deprs --no-spaces

`--cases` is a folder with `cases.jsonl`. A line has a `kind` and a `text`, and some of `sentences`
(their texts), `tokens` (all forms), `lemmas` and `upos` (by form), `arcs` (dependent, relation, head).
"""

from __future__ import annotations

import json
import re
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from common import (
    PROGRAMS,
    command_line,
    official_scores,
    print_machine,
    print_table,
    split,
    spread,
    write_blanked,
    write_text,
)

import deprs

#: The Penn tags of inflected forms.
INFLECTED = {"NNS", "VBD", "VBG", "VBN", "VBZ", "JJR", "JJS"}
#: The level, class and name of an error, as the validator prints them.
VALIDATOR_ERROR = re.compile(r"\[L\d (?!WARNING)\w+ ([\w-]+)\]", re.IGNORECASE)
TIMED_RUNS = 5


def faults(case: dict[str, Any], document: deprs.Document) -> Iterator[str]:
    """What was found, wherever it differs from the case's answers."""
    words = document.words
    lists = {"sentences": [sentence.text for sentence in document], "tokens": [word.form for word in words]}
    for name, found in lists.items():
        if name in case and case[name] != found:
            yield " | ".join(found)
    for name, column in (("lemmas", "lemma"), ("upos", "upos")):
        for form, answer in case.get(name, {}).items():
            cells = [getattr(word, column) for word in words if word.form == form]
            if answer not in cells:
                yield f"{form}: {cells}, not {answer}"
    arcs = [[word.form, word.deprel, word.parent.form] for word in words if word.parent]
    for arc in case.get("arcs", []):
        if arc not in arcs:
            yield f"{[found for found in arcs if found[0] == arc[0]]}, not {arc}"


def report_cases(parser: deprs.Parser, folder: Path, verbose: bool) -> None:
    cases = [json.loads(line) for line in (folder / "cases.jsonl").read_text("utf-8").splitlines()]
    totals: Counter[str] = Counter()
    right: Counter[str] = Counter()
    for case, document in zip(cases, parser.parse_text([case["text"] for case in cases]), strict=True):
        family, found = case["kind"].partition("-")[0], list(faults(case, document))
        totals[family] += 1
        right[family] += not found
        if found and verbose:
            print(f"{case['kind']}: {'; '.join(found)}")
    rows = [[family, total, right[family], 100 * right[family] / total] for family, total in totals.items()]
    print_table(["Kind of case", "Cases", "Right", "%"], rows)


def report_unseen_lemmas(parser: deprs.Parser, train: Path, gold: Path, work: Path, verbose: bool) -> None:
    """Of inflected forms that `train` lacks, capitals aside, where XPOS is right and there is no typo."""
    seen = {form.lower() for sentence in deprs.read(train) for form in sentence.forms}
    parsed = parser.parse(deprs.read(write_blanked(gold, work / "blank.conllu")))
    total = right = 0
    for expected, found in zip(deprs.read(gold), parsed, strict=True):
        for answer, word in zip(expected, found, strict=True):
            is_unseen = answer.xpos in INFLECTED and answer.form.lower() not in seen
            if is_unseen and word.xpos == answer.xpos and "Typo" not in answer.features:
                total += 1
                right += word.lemma == answer.lemma
                if verbose and word.lemma != answer.lemma:
                    print(f"{word.form} {word.xpos}: {word.lemma}, not {answer.lemma}")
    if total:
        print_table(["Unseen inflected forms", "Right lemmas", "%"], [[total, right, 100 * right / total]])


def report_validity(parsed: Path, language: str) -> None:
    command = [
        str(PROGRAMS / "udvalidate"),
        "--lang",
        language,
        "--level",
        "5",
        "--max-err",
        "0",
        str(parsed),
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    printed = done.stdout + done.stderr
    errors = Counter(VALIDATOR_ERROR.findall(printed))
    verdict = re.search(r"\*\*\* (?:PASSED \*\*\*|FAILED \*\*\* with (\d+) errors)", printed)
    if not verdict or int(verdict[1] or 0) != errors.total():
        raise SystemExit(f"the validator's report was not understood:\n{printed[-2000:]}")
    print_table(["Validator's error, level 5", "Count"], [*errors.most_common(), ("all", errors.total())])


def cpu_seconds(action: Callable[[], object]) -> float:
    start = time.process_time()
    action()
    return time.process_time() - start


def report_speed(parser: deprs.Parser, text: Path, parsed: Path, work: Path) -> None:
    """File to file on one thread, on the same words."""
    tokens, output = write_blanked(parsed, work / "tokens.conllu"), work / "timed.conllu"
    ratios = []
    for _ in range(TIMED_RUNS):
        from_tokens = cpu_seconds(lambda: deprs.parse_files(parser, tokens, output))
        from_text = cpu_seconds(lambda: deprs.parse_files(parser, text, output))
        ratios.append(from_tokens / from_text)
    print_table(["Speed on raw text, as a share of that on given tokens"], [[spread(ratios, 2)]])


def main() -> None:
    arguments = command_line(__doc__)
    arguments.add_argument("treebank", type=Path, help="a Universal Dependencies folder")
    arguments.add_argument("-m", "--model", help="a name or a file; by default the default model")
    arguments.add_argument("--split", choices=["dev", "test"], default="test")
    arguments.add_argument("--cases", type=Path, help="a folder with cases.jsonl")
    arguments.add_argument("--language", help="count the validator's errors, for this language code")
    arguments.add_argument(
        "--no-spaces", action="store_true", help="join all sentences, with nothing between"
    )
    arguments.add_argument("--speed", action="store_true", help="time raw text against given tokens")
    arguments.add_argument("--verbose", action="store_true", help="print each wrong case and lemma")
    given = arguments.parse_args()
    parser, gold = deprs.load(given.model), split(given.treebank, given.split)
    print_machine()
    if given.cases:
        report_cases(parser, given.cases, given.verbose)
    report_unseen_lemmas(parser, split(given.treebank, "train"), gold, given.work, given.verbose)

    text, parsed = given.work / "raw.txt", given.work / "raw.conllu"
    if given.no_spaces:
        text.write_text("".join(sentence.text for sentence in deprs.read(gold)), "utf-8")
    else:
        write_text(gold, text)
    deprs.parse_files(parser, text, parsed)
    scores, metrics = official_scores(gold, parsed), ["Tokens", "Words", "Sentences", "Lemmas", "LAS"]
    print_table(["From raw text", *metrics], [[gold.name, *(scores[metric] for metric in metrics)]])
    if given.language:
        report_validity(parsed, given.language)
    if given.speed:
        report_speed(parser, text, parsed, given.work)


if __name__ == "__main__":
    main()
