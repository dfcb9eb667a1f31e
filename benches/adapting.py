"""Measure what users do with `--init` and `--silver`: correcting, adapting, and the cost of training.

python benches/adapting.py work/ UD_English-EWT --only corrections
python benches/adapting.py work/ UD_English-EWT --only genre --kept-out kept-out/
python benches/adapting.py work/ UD_English-EWT --only cost --silver silver/ --release first/

The two folders are those of scripts/label_text.py. `--release` is a virtual environment with commit e9c87ff.
"""

from __future__ import annotations

import random
from pathlib import Path

from common import PROGRAMS, command_line, count_words, print_machine, print_table, run, run_deprs, split

import deprs

CORRECTIONS = 12


def las(model: str | Path, gold: list[deprs.Sentence]) -> float:
    parsed = deprs.load(model).parse([sentence.forms for sentence in gold])
    for system, sentence in zip(parsed, gold, strict=True):
        system.extra_lines = sentence.extra_lines
    return deprs.evaluate(gold, parsed)["LAS"]


def report_corrections(treebank: Path, work: Path) -> None:
    """The corrections are test sentences that the model gets wrong, and the loss is measured on dev."""
    dev, test = (list(deprs.read(split(treebank, name))) for name in ("dev", "test"))
    file, model = work / "corrections.conllu", work / "corrected.deprs"

    def row(name: str, seed: int) -> list[object]:
        parsed = deprs.load(name).parse([sentence.forms for sentence in test])
        wrong = [gold for gold, found in zip(test, parsed, strict=True) if gold.deprels != found.deprels]
        chosen = random.Random(seed).sample(wrong, CORRECTIONS)
        deprs.write(chosen, file)
        cost = run_deprs("train", file, "--init", name, "-o", model)
        return [name, cost.seconds, las(name, chosen), las(model, chosen), las(model, dev) - las(name, dev)]

    header = ["Model", "Seconds", "Their LAS before", "After", "Change of dev LAS"]
    print_table(header, (row(name, seed) for name in ("default", "fast") for seed in range(3)))


def report_genre(treebank: Path, work: Path, kept_out: Path) -> None:
    """The first shard is scored against the teacher's labels, and the others are adapted to."""
    scored, *others = sorted(kept_out.glob("*.conllu"))
    teachers, dev = list(deprs.read(scored)), list(deprs.read(split(treebank, "dev")))
    silver, model = [word for file in others for word in ("--silver", str(file))], work / "adapted.deprs"

    def row(name: str) -> list[object]:
        cost = run_deprs("train", *silver, "--init", name, "-o", model)
        return [
            name,
            cost.seconds,
            las(name, teachers),
            las(model, teachers),
            las(model, dev) - las(name, dev),
        ]

    print(f"{sum(map(count_words, others)):,} words to adapt to, {count_words(scored):,} to score on\n")
    header = ["Model", "Seconds", "LAS against large", "After adapting", "Change of dev LAS"]
    print_table(header, map(row, ("default", "fast")))


def report_cost(treebank: Path, work: Path, silver: Path, release: Path) -> None:
    """The speed is that of two further epochs, so that reading and the other stages cancel out."""
    train, dev, model = split(treebank, "train"), work / "few.conllu", work / "trained.deprs"
    deprs.write(list(deprs.read(split(treebank, "dev")))[:20], dev)
    options = ["--dev", str(dev), "-o", str(model), "--threads", "2"]

    def speed(program: Path) -> float:
        short, long = (run([program, "train", train, *options, "--epochs", n]).seconds for n in (1, 3))
        return 2 * count_words(train) / (long - short)

    ours, first = speed(PROGRAMS / "deprs"), speed(release / "bin" / "deprs")
    print(f"Training on two threads: {ours:,.0f} words/s, {ours / first:.2f} times the first release's")
    cost = run_deprs("train", train, "--silver", silver, "--init", "fast", "--epochs", 1, *options)
    words = deprs.load(model).info["data"]["silver_words"]
    print(
        f"An epoch of `fast` over {words:,} silver words: {cost.seconds:.0f} s, {cost.peak_megabytes:.0f} MB"
    )


def main() -> None:
    arguments = command_line(__doc__)
    arguments.add_argument("treebank", type=Path, help="the folder of UD English-EWT")
    arguments.add_argument("--only", choices=["corrections", "genre", "cost"], required=True)
    for folder in ("--kept-out", "--silver", "--release"):
        arguments.add_argument(folder, type=Path)
    given = arguments.parse_args()

    print_machine()
    if given.only == "corrections":
        report_corrections(given.treebank, given.work)
    elif given.only == "genre":
        report_genre(given.treebank, given.work, given.kept_out)
    else:
        report_cost(given.treebank, given.work, given.silver, given.release)


if __name__ == "__main__":
    main()
