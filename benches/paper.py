"""Repeat the comparisons of Pei, Ge and Chang (2015) on a Universal Dependencies treebank.

python benches/paper.py work/ UD_English-EWT vectors.bin --figure docs/convergence.svg

Five seeds of one model show the noise. Each comparison then changes one thing, and gets three seeds if its
gap is small beside that noise. Models that are already in the work folder are not trained again.
"""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from common import (
    command_line,
    parse_and_score,
    print_machine,
    print_table,
    run_deprs,
    split,
    spread,
)

import deprs
from deprs.training import plot_curve

ARCHITECTURES = ("1-order-atomic", "1-order-phrase", "2-order-phrase")
#: One seed settles a gap of so many standard deviations of a difference.
CLEAR_GAP = 3


@dataclass(frozen=True)
class Cell:
    """A model and its settings."""

    arch: str = "1-order-atomic"
    pretrained: bool = False
    activation: str = "tanh-cube"

    @property
    def name(self) -> str:
        return f"{self.arch}{'' if self.pretrained else '-rand'}.{self.activation}"


ATOMIC, PHRASE, SECOND_ORDER = map(Cell, ARCHITECTURES)
ACTIVATIONS = [replace(ATOMIC, activation=name) for name in ("tanh-cube", "cube", "tanh")]
#: What the paper finds better, and what worse.
COMPARISONS = [
    (PHRASE, ATOMIC),
    (SECOND_ORDER, PHRASE),
    *((replace(cell, pretrained=True), cell) for cell in (ATOMIC, PHRASE, SECOND_ORDER)),
    (ATOMIC, ACTIVATIONS[1]),
    (ATOMIC, ACTIVATIONS[2]),
]


@cache
def attachment(model: Path, gold: Path) -> tuple[float, float]:
    """UAS and LAS without punctuation, as the paper counts them."""
    sentences = list(deprs.read(gold))
    parsed = deprs.load(model).parse([sentence.forms for sentence in sentences])
    for system, sentence in zip(parsed, sentences, strict=True):
        system.extra_lines = sentence.extra_lines
    scores = deprs.evaluate(sentences, parsed, no_punct=True)
    return scores["UAS"], scores["LAS"]


@dataclass(frozen=True)
class Runs:
    work: Path
    treebank: Path
    vectors: Path

    def train(self, cell: Cell, seeds: Iterable[int]) -> None:
        for seed in seeds:
            if not (model := self.work / f"{cell.name}.{seed}.deprs").exists():
                run_deprs(
                    *("train", self.treebank, "-o", model, "--seed", seed, "--threads", 1, "--resume"),
                    *["--arch", cell.arch, "--activation", cell.activation],
                    *(["--embeddings", str(self.vectors)] if cell.pretrained else []),
                )

    def models(self, cell: Cell) -> list[Path]:
        return sorted(self.work.glob(f"{cell.name}.?.deprs"))

    def dev_uas(self, cell: Cell) -> list[float]:
        return [attachment(model, split(self.treebank, "dev"))[0] for model in self.models(cell)]

    def gap(self, better: Cell, worse: Cell) -> float:
        return statistics.mean(self.dev_uas(better)) - statistics.mean(self.dev_uas(worse))


def train_grid(runs: Runs) -> None:
    runs.train(ATOMIC, [0])
    for pair in COMPARISONS:
        for cell in pair:
            runs.train(cell, [0])
    runs.train(ATOMIC, range(5))
    noise = math.sqrt(2) * statistics.stdev(runs.dev_uas(ATOMIC))
    for pair in COMPARISONS:
        if abs(runs.gap(*pair)) < CLEAR_GAP * noise:
            for cell in pair:
                runs.train(cell, range(3))


def report_grid(runs: Runs, figure: Path | None) -> None:
    dev, test = split(runs.treebank, "dev"), split(runs.treebank, "test")

    def row(cell: Cell) -> list[object]:
        models = runs.models(cell)
        scores = [[*attachment(model, dev), *attachment(model, test)] for model in models]
        official = [parse_and_score(test, runs.work, "-m", model)["LAS"] for model in models]
        return [cell.name, len(models), *map(statistics.mean, zip(*scores, strict=True)), spread(official, 2)]

    cells = dict.fromkeys(cell for pair in COMPARISONS for cell in reversed(pair))
    print_table(
        ["Model", "Seeds", "Dev UAS", "Dev LAS", "Test UAS", "Test LAS", "By udeval"], map(row, cells)
    )
    print(f"Standard deviation of dev UAS between seeds: {statistics.stdev(runs.dev_uas(ATOMIC)):.2f}\n")
    print_table(
        ["Better", "Worse", "Gap in dev UAS"], ([a.name, b.name, runs.gap(a, b)] for a, b in COMPARISONS)
    )

    curves = {}
    for cell in ACTIVATIONS:
        by_seed = (
            [epoch["UAS"] for epoch in deprs.load(model).info["epochs"]] for model in runs.models(cell)
        )
        curves[cell.activation] = [statistics.mean(scores) for scores in zip(*by_seed, strict=True)]
    epochs = [str(number) for number, _ in enumerate(curves["cube"], 1)]
    print_table(["Dev UAS by epoch", *epochs], ([name, *curve] for name, curve in curves.items()))
    if figure:
        plot_curve(curves, figure, title=f"{ATOMIC.arch}, UAS")


def report_long_sentences(treebank: Path) -> None:
    """Long sentences make large first steps, from which tanh-cube may never recover."""
    train, dev = (
        [s for s in deprs.read(split(treebank, name)) if len(s) >= 20][:200] for name in ("train", "dev")
    )

    def row(arch: str) -> list[object]:
        return [
            arch,
            *(deprs.train(train, dev=dev, arch=arch, seed=seed).info["scores"]["UAS"] for seed in range(5)),
        ]

    print_table(
        ["UAS on 200 long sentences", *(f"Seed {seed}" for seed in range(5))], map(row, ARCHITECTURES)
    )


def main() -> None:
    arguments = command_line(__doc__)
    arguments.add_argument("treebank", type=Path, help="a folder with train, dev and test files")
    arguments.add_argument("vectors", type=Path, help="pretrained word vectors")
    arguments.add_argument("--figure", type=Path, help="where to draw Figure 4")
    arguments.add_argument("--only", choices=["long", "train", "report"])
    given = arguments.parse_args()

    runs = Runs(given.work, given.treebank, given.vectors)
    print_machine()
    if given.only in (None, "long"):
        report_long_sentences(given.treebank)
    if given.only in (None, "train"):
        train_grid(runs)
    if given.only in (None, "report"):
        report_grid(runs, given.figure)


if __name__ == "__main__":
    main()
