"""Time dep-rs, spaCy and UDPipe side by side, and score the very output that is timed.

python benches/speed.py work/ UD_English-EWT --spacy spacy-ewt/ --udpipe ewt.udpipe

A run of the bundled models also draws their accuracy against their speed, as docs/accuracy-speed.svg.
"""

from __future__ import annotations

import filecmp
import statistics
from dataclasses import dataclass, field
from pathlib import Path

from common import (
    COPIES,
    command_line,
    count_words,
    official_scores,
    print_machine,
    print_table,
    ratios,
    run_deprs,
    split,
    spread,
    time_peer,
    validate,
    write_blanked,
    write_text,
)

from deprs import registry

PICTURE = Path(__file__).parent.parent / "docs" / "accuracy-speed.svg"


@dataclass
class Row:
    name: str
    model: str | Path = "default"
    #: Words per second in each round.
    speeds: list[float] = field(default_factory=list)

    def output(self, work: Path) -> Path:
        return work / f"{self.name}.conllu"


@dataclass
class Peer(Row):
    def time(self, gold: Path, work: Path) -> None:
        source = write_blanked(gold, work / "blank.conllu")
        self.speeds.append(count_words(gold) / time_peer(self.name, self.model, source, self.output(work)))

    def scores(self, gold: Path, work: Path) -> dict[str, float]:
        return official_scores(gold, self.output(work))


@dataclass
class Ours(Row):
    copies: int = COPIES
    threads: int = 1
    from_text: bool = False

    def time(self, gold: Path, work: Path) -> None:
        write, name = (write_text, "copies.txt") if self.from_text else (write_blanked, "copies.conllu")
        source = write(gold, work / name, self.copies)
        options = ["-m", str(self.model), "--threads", str(self.threads)]
        cost = run_deprs("parse", source, "-o", self.output(work), *options)
        self.speeds.append(self.copies * count_words(gold) / cost.seconds)

    def scores(self, gold: Path, work: Path) -> dict[str, float]:
        """Of the first copy in the timed output, whose words the other copies must repeat."""
        sentences = self.output(work).read_text("utf-8").split("\n\n")[:-1]
        first = sentences[: len(sentences) // self.copies]

        def words(blocks: list[str]) -> list[str]:
            return [line for block in blocks for line in block.split("\n") if not line.startswith("#")]

        if words(first) * self.copies != words(sentences):
            raise SystemExit(f"{self.name} parsed the copies differently")
        scored = work / "scored.conllu"
        scored.write_text("".join(f"{sentence}\n\n" for sentence in first), "utf-8")
        validate(scored)
        return official_scores(gold, scored)


def draw(rows: list[Peer | Ours], las: dict[str, float], path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    # The picture keeps its own white ground, since a page may be dark.
    figure = Figure(figsize=(7, 3.8), layout="constrained", facecolor="white")
    axes = figure.subplots()
    for row in rows:
        speed, is_ours = statistics.median(row.speeds), isinstance(row, Ours)
        axes.scatter(speed, las[row.name], color="#1f5fa8" if is_ours else "#666666", zorder=2)
        label = f"dep-rs {row.name}" if is_ours else row.name
        # The two fast models are close together, so the faster one's label goes below it.
        is_below = row.name == "fast"
        axes.annotate(
            f"{label}\n{las[row.name]:.1f} at {round(speed, -2):,.0f}",
            (speed, las[row.name]),
            xytext=(0, -7 if is_below else 7),
            textcoords="offset points",
            ha="center",
            va="top" if is_below else "bottom",
            fontsize=9,
        )
    axes.set(
        xscale="log",
        xlabel="Words per second on one thread (logarithmic)",
        ylabel="LAS on English-EWT test, given the words",
    )
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.margins(x=0.12, y=0.2)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.3)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "deprs"}):
        figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)


def main() -> None:
    arguments = command_line(__doc__)
    arguments.add_argument("treebank", type=Path, help="the folder of UD English-EWT")
    arguments.add_argument("--spacy", type=Path, required=True, help="a spaCy pipeline trained on EWT")
    arguments.add_argument("--udpipe", type=Path, help="a UDPipe 1 model trained on EWT")
    arguments.add_argument("--model", type=Path, action="append", help="time these, not the bundled ones")
    arguments.add_argument("--rounds", type=int, default=5)
    arguments.add_argument("--plot", type=Path, default=PICTURE, help="where to draw the picture")
    given = arguments.parse_args()

    gold, work = split(given.treebank, "test"), given.work
    if given.model:
        ours = [Ours(model.stem, model) for model in given.model]
    else:
        ours = [
            Ours("default"),
            Ours("default, from raw text", from_text=True),
            Ours("fast", "fast"),
            Ours("fast, from raw text", "fast", from_text=True),
            Ours("large", "large", copies=1),
        ]
    one, two = ours[0], Ours(f"{ours[0].name}, two threads", ours[0].model, threads=2)
    peers = [Peer("spaCy", given.spacy), *([Peer("UDPipe", given.udpipe)] if given.udpipe else [])]
    everyone: list[Peer | Ours] = [two, *ours, *peers]
    # Rounds, so that a machine whose speed drifts slows all alike.
    for _ in range(given.rounds):
        for row in everyone:
            row.time(gold, work)
    scores = {row.name: row.scores(gold, work) for row in everyone}

    print_machine()
    print_table(
        ["Parser", "UPOS", "UAS", "LAS", "Words/s", "Times spaCy"],
        (
            [
                row.name,
                *(scores[row.name][metric] for metric in ("UPOS", "UAS", "LAS")),
                spread(row.speeds),
                spread(ratios(row.speeds, peers[0].speeds), 2),
            ]
            for row in everyone
        ),
    )
    if not filecmp.cmp(one.output(work), two.output(work), shallow=False):
        raise SystemExit(f"{one.name} wrote other bytes on two threads")
    print(f"{one.name}: two threads are {spread(ratios(two.speeds, one.speeds), 2)} times one")
    if not given.model:
        drawn = [row for row in everyone if row in peers or row.name in registry.ENGLISH_MODELS]
        draw(drawn, {name: found["LAS"] for name, found in scores.items()}, given.plot)


if __name__ == "__main__":
    main()
