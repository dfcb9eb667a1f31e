"""Time dep-rs, spaCy and UDPipe side by side, and score what they wrote.

python benches/speed.py work/ UD_English-EWT --spacy spacy-ewt/ --udpipe ewt.udpipe --plot docs/speed.svg

The paper's models are included if training.py has left them in the work folder.
"""

from __future__ import annotations

import filecmp
import statistics
import sys
from dataclasses import dataclass, field
from pathlib import Path

from common import (
    COPIES,
    command_line,
    count_words,
    model_path,
    official_scores,
    output_of,
    parse_and_score,
    print_machine,
    print_table,
    run_deprs,
    split,
    spread,
    write_blanked,
    write_text,
)

import deprs


@dataclass
class Row:
    name: str
    scores: dict[str, float] = field(default_factory=dict)
    #: Words per second in each round.
    speeds: list[float] = field(default_factory=list)


@dataclass
class Peer(Row):
    model: Path = Path()

    def time(self, gold: Path, work: Path) -> None:
        source, parsed = write_blanked(gold, work / "blank.conllu"), work / "peer.conllu"
        seconds = output_of(
            [sys.executable, Path(__file__).with_name("peers.py"), self.name, self.model, source, parsed]
        )
        self.speeds.append(count_words(gold) / float(seconds))
        self.scores = self.scores or official_scores(gold, parsed)


@dataclass
class Ours(Row):
    model: Path | None = None
    threads: int = 1
    kernel: str | None = None
    from_text: bool = False

    def output(self, work: Path) -> Path:
        return work / f"{self.name}.conllu"

    def time(self, gold: Path, work: Path) -> None:
        options = ["-m", str(self.model)] if self.model else []
        source = work / ("copies.txt" if self.from_text else "copies.conllu")
        cost = run_deprs(
            "parse", source, "-o", self.output(work), "--threads", self.threads, *options, kernel=self.kernel
        )
        self.speeds.append(COPIES * count_words(gold) / cost.seconds)
        self.scores = self.scores or parse_and_score(
            gold, work, *options, kernel=self.kernel, from_text=self.from_text
        )


def draw(peers: list[Peer], ours: list[Ours], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes = figure.subplots()
    for rows, colour, label in ((ours, "#1f5fa8", "dep-rs"), (peers, "#888888", "peers")):
        points = [(statistics.median(row.speeds), row.scores["LAS"]) for row in rows]
        axes.scatter([x for x, _ in points], [y for _, y in points], color=colour, label=label, zorder=2)
        for row, point in zip(rows, points, strict=True):
            axes.annotate(row.name, point, xytext=(7, -3), textcoords="offset points")
    axes.set(xscale="log", xlabel="words per second on one thread", ylabel="LAS on the test set")
    axes.set_xlim(right=4 * axes.get_xlim()[1])
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.margins(y=0.1)
    axes.grid(alpha=0.3)
    axes.legend(loc="upper left")
    figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)


def main() -> None:
    arguments = command_line(__doc__)
    arguments.add_argument("treebank", type=Path, help="the folder of UD English-EWT")
    arguments.add_argument("--spacy", type=Path, required=True, help="a spaCy pipeline trained on it")
    arguments.add_argument("--udpipe", type=Path, required=True, help="a UDPipe 1 model trained on it")
    arguments.add_argument("--rounds", type=int, default=5)
    arguments.add_argument("--plot", type=Path, help="where to draw accuracy against speed")
    given = arguments.parse_args()

    gold, work = split(given.treebank, "test"), given.work
    write_blanked(gold, work / "copies.conllu", COPIES)
    write_text(gold, work / "copies.txt", COPIES)
    peers = [Peer("UDPipe", model=given.udpipe), Peer("spaCy", model=given.spacy)]
    models = [Ours("context")]
    for arch in ("1-order-phrase", "1-order-atomic", "2-order-phrase"):
        if (model := model_path(work, given.treebank, arch)).exists():
            models.append(Ours(arch, model=model))
    pairs = [(one, Ours(f"{one.name}, two threads", model=one.model, threads=2)) for one in models[:2]]
    ours = [*(row for pair in pairs for row in pair), *models[2:]]
    ours.insert(2, Ours("context, from raw text", from_text=True))
    if "avx2" in deprs.kernels():
        ours.insert(3, Ours("context, held to AVX2", kernel="avx2"))

    everyone: list[Peer | Ours] = [*peers, *ours]
    # Rounds, so that a machine whose speed drifts slows all alike.
    for _ in range(given.rounds):
        for row in everyone:
            row.time(gold, work)
    faster = max((peer.speeds for peer in peers), key=statistics.median)

    def ratios(speeds: list[float], base: list[float]) -> list[float]:
        return [speed / other for speed, other in zip(speeds, base, strict=True)]

    print_machine()
    print_table(
        ["Parser", "UPOS", "UAS", "LAS", "Words/s", "Times the faster peer"],
        (
            [
                row.name,
                *(row.scores[m] for m in ("UPOS", "UAS", "LAS")),
                spread(row.speeds),
                spread(ratios(row.speeds, faster), 1),
            ]
            for row in (*ours, *peers)
        ),
    )
    for one, two in pairs:
        if not filecmp.cmp(one.output(work), two.output(work), shallow=False):
            raise SystemExit(f"{one.name} wrote other bytes on two threads")
        print(f"{one.name}: two threads are {spread(ratios(two.speeds, one.speeds), 2)} times one")
    if given.plot:
        draw(peers, models, given.plot)


if __name__ == "__main__":
    main()
