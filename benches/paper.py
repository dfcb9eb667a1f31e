"""Rebuild Table 2, Table 3 and Figure 4 of Pei, Ge and Chang (2015) on a Universal Dependencies treebank.

python benches/paper.py work/ UD_English-EWT vectors.bin --figure docs/convergence.svg

Models that are already in the work folder are not trained again.
"""

from __future__ import annotations

import statistics
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from common import command_line, print_machine, print_table, run_deprs, split, write_blanked

import deprs
from deprs.training import plot_curve

ARCHITECTURES = ("1-order-atomic", "1-order-phrase", "2-order-phrase")
ACTIVATIONS = ("tanh-cube", "cube", "tanh")
#: From the paper's tiny weights a cube has no slope and never learns; from larger ones it can blow up.
CUBE_OPTIONS = ["--init-range", "0.1", "--clip-norm", "1"]
SPEED_COPIES = 10


@dataclass(frozen=True)
class Cell:
    """One training run."""

    arch: str
    pretrained: bool = True
    activation: str = "tanh-cube"
    seed: int = 0

    def model(self, work: Path) -> Path:
        return work / f"{self.arch}{'' if self.pretrained else '-rand'}.{self.activation}.{self.seed}.deprs"


TABLE_2 = [Cell(arch, pretrained) for arch in ARCHITECTURES for pretrained in (False, True)]
TABLE_3 = {arch: [Cell(arch, activation=activation) for activation in ACTIVATIONS] for arch in ARCHITECTURES}
SEEDS = [Cell("1-order-atomic", pretrained=False, seed=seed) for seed in range(3)]


def train(cell: Cell, treebank: Path, vectors: Path, work: Path) -> None:
    if not cell.model(work).exists():
        run_deprs(
            *("train", split(treebank, "train"), "--dev", split(treebank, "dev"), "-o", cell.model(work)),
            *["--arch", cell.arch, "--activation", cell.activation, "--seed", str(cell.seed)],
            *["--threads", "1", "--resume"],
            *(["--embeddings", str(vectors)] if cell.pretrained else []),
            *(CUBE_OPTIONS if cell.activation == "cube" else []),
        )


def attachment(model: Path, gold: Path) -> list[float]:
    """UAS and LAS without punctuation, as the paper counts them."""
    sentences = list(deprs.read(gold))
    parsed = deprs.load(model).parse([sentence.forms for sentence in sentences])
    for system, sentence in zip(parsed, sentences, strict=True):
        system.extra_lines = sentence.extra_lines
    scores = deprs.evaluate(sentences, parsed, no_punct=True)
    return [scores["UAS"], scores["LAS"]]


def report(treebank: Path, work: Path, figure: Path | None) -> None:
    dev, test = split(treebank, "dev"), split(treebank, "test")
    copies = write_blanked(test, work / "copies.conllu", SPEED_COPIES)
    sentences = sum(1 for _ in deprs.read(copies))

    def row(cell: Cell) -> list[object]:
        model = cell.model(work)
        cost = run_deprs("parse", copies, "-m", model, "-o", work / "parsed.conllu", "--threads", 1)
        scores = [*attachment(model, dev), *attachment(model, test)]
        return [model.name.partition(".")[0], *scores, f"{sentences / cost.seconds:,.0f}"]

    print_machine()
    print_table(["Model", "Dev UAS", "Dev LAS", "Test UAS", "Test LAS", "Sentences/s"], map(row, TABLE_2))
    print_table(
        ["Dev UAS", *ACTIVATIONS],
        (
            [arch, *(attachment(cell.model(work), dev)[0] for cell in cells)]
            for arch, cells in TABLE_3.items()
        ),
    )
    seeds = [[*attachment(cell.model(work), dev), *attachment(cell.model(work), test)] for cell in SEEDS]
    print_table(
        ["Seed", "Dev UAS", "Dev LAS", "Test UAS", "Test LAS"],
        [
            *([seed, *scores] for seed, scores in enumerate(seeds)),
            ["standard deviation", *map(statistics.stdev, zip(*seeds, strict=True))],
        ],
    )
    curves = {
        cell.activation: [epoch["UAS"] for epoch in deprs.load(cell.model(work)).info["epochs"]]
        for cell in TABLE_3["2-order-phrase"]
    }
    print_table(
        ["Dev UAS by epoch", *map(str, range(1, len(curves["cube"]) + 1))],
        ([k, *v] for k, v in curves.items()),
    )
    if figure:
        plot_curve(curves, figure, title="2-order-phrase, UAS")


def main() -> None:
    arguments = command_line(__doc__)
    arguments.add_argument("treebank", type=Path, help="a folder with train, dev and test files")
    arguments.add_argument("vectors", type=Path, help="pretrained word vectors")
    arguments.add_argument("--jobs", type=int, default=2, help="trainings at a time, on one thread each")
    arguments.add_argument("--figure", type=Path, help="where to draw Figure 4")
    arguments.add_argument(
        "--train-only", action="store_true", help="leave the timed report for a quiet moment"
    )
    given = arguments.parse_args()

    cells = dict.fromkeys([*TABLE_2, *(cell for row in TABLE_3.values() for cell in row), *SEEDS])
    with ThreadPoolExecutor(given.jobs) as pool:
        list(pool.map(lambda cell: train(cell, given.treebank, given.vectors, given.work), cells))
    if not given.train_only:
        report(given.treebank, given.work, given.figure)


if __name__ == "__main__":
    main()
