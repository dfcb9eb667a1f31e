"""Measure what users do with `--init` and `--silver`: correcting, adapting, and the cost of training.

python benches/adapting.py work/ UD_English-EWT --only corrections
python benches/adapting.py work/ UD_English-EWT --only genre --kept-out kept-out/
python benches/adapting.py work/ UD_English-EWT --only speed --release first/
python benches/adapting.py work/ UD_English-EWT --only memory --silver silver/

The two folders are those of scripts/label_text.py. `--release` is a virtual environment with commit e9c87ff.
"""

from __future__ import annotations

import random
import subprocess
import time
from itertools import pairwise
from pathlib import Path

from common import (
    PROGRAMS,
    Command,
    command_line,
    count_words,
    print_machine,
    print_table,
    ratios,
    run_deprs,
    split,
    spread,
)

import deprs

CORRECTIONS = 12
TURNS = 2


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


def epoch_seconds(command: Command) -> list[float]:
    """The times between a run's reports of its epochs, so that reading and the other stages are left out."""
    words = list(map(str, command))
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as job:
        ends = [time.perf_counter() for line in job.stdout or () if line.startswith("epoch ")]
    if job.returncode or len(ends) < 2:
        raise SystemExit(f"{' '.join(words)} failed")
    return [end - start for start, end in pairwise(ends)]


def report_speed(treebank: Path, work: Path, release: Path) -> None:
    """The default network on two threads, in turns with the first release."""
    train, dev = split(treebank, "train"), work / "few.conllu"
    deprs.write(list(deprs.read(split(treebank, "dev")))[:20], dev)
    arguments: Command = ["train", train, "--dev", dev, "-o", work / "trained.deprs", "--threads", 2]
    words, speeds = count_words(train), {PROGRAMS: list[float](), release / "bin": list[float]()}
    for _ in range(TURNS):
        for folder, found in speeds.items():
            found += [words / took for took in epoch_seconds([folder / "deprs", *arguments, "--epochs", 3])]
    ours, first = speeds.values()
    print(f"{spread(ours)} words/s, {spread(ratios(ours, first), 2)} times the first release's")


def report_memory(treebank: Path, work: Path, silver: Path) -> None:
    train, model = split(treebank, "train"), work / "trained.deprs"
    options = ["--dev", str(split(treebank, "dev")), "-o", str(model), "--threads", "2"]
    cost = run_deprs("train", train, "--silver", silver, "--init", "fast", "--epochs", 1, *options)
    words = deprs.load(model).info["data"]["silver_words"]
    print(
        f"An epoch of `fast` over {words:,} silver words: {cost.seconds:.0f} s, {cost.peak_megabytes:.0f} MB"
    )


def main() -> None:
    arguments = command_line(__doc__)
    arguments.add_argument("treebank", type=Path, help="the folder of UD English-EWT")
    arguments.add_argument("--only", choices=["corrections", "genre", "speed", "memory"], required=True)
    for folder in ("--kept-out", "--silver", "--release"):
        arguments.add_argument(folder, type=Path)
    given = arguments.parse_args()

    print_machine()
    if given.only == "corrections":
        report_corrections(given.treebank, given.work)
    elif given.only == "genre":
        report_genre(given.treebank, given.work, given.kept_out)
    elif given.only == "speed":
        report_speed(given.treebank, given.work, given.release)
    else:
        report_memory(given.treebank, given.work, given.silver)


if __name__ == "__main__":
    main()
