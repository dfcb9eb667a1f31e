"""Score the bundled models, and check that their shortcuts cost nothing: integers, kernels, threads, pruning.

python benches/accuracy.py work/ UD_English-EWT --model default --model work/2-order-phrase.deprs
"""

from __future__ import annotations

from itertools import pairwise
from pathlib import Path

import numpy as np
from common import (
    command_line,
    official_scores,
    parse_and_score,
    print_machine,
    print_table,
    run_deprs,
    split,
    write_blanked,
)

import deprs

METRICS = ("Words", "Sentences", "UPOS", "XPOS", "UFeats", "Lemmas", "UAS", "LAS")
BINS = (0.0, 0.5, 0.7, 0.9, 0.99, 1.001)


def in_floats(gold: Path, work: Path, model: str) -> dict[str, float]:
    deprs.parse_files(
        deprs.load(model, threads=2, int8=False),
        write_blanked(gold, work / "blank.conllu"),
        work / "floats.conllu",
    )
    return official_scores(gold, work / "floats.conllu")


def print_agreement(gold: Path, work: Path) -> None:
    tokens = [sentence.forms for sentence in deprs.read(gold)]
    heads = {
        name: np.concatenate([s.heads for s in deprs.load(kernel=name).parse(tokens)])
        for name in deprs.kernels()
    }
    *others, fastest = heads
    print_table(
        ["Kernel", f"Heads as with {fastest} (%)"],
        ([name, 100 * float(np.mean(heads[name] == heads[fastest]))] for name in others),
    )
    blank, outputs = write_blanked(gold, work / "blank.conllu"), set()
    for threads in (1, 2, 16):
        run_deprs("parse", blank, "-o", work / "threads.conllu", "--threads", threads)
        outputs.add((work / "threads.conllu").read_bytes())
    print(f"Distinct outputs on 1, 2 and 16 threads: {len(outputs)}\n")


def print_calibration(dev: Path) -> None:
    gold = list(deprs.read(dev))
    parsed = deprs.load().parse([sentence.forms for sentence in gold], confidence=True)
    claimed = np.concatenate([s.head_probs for s in parsed if s.head_probs is not None])
    right = np.concatenate([s.heads for s in parsed]) == np.concatenate([s.heads for s in gold])
    bins = [(low, high, (claimed >= low) & (claimed < high)) for low, high in pairwise(BINS)]
    print_table(
        ["HeadProb on dev", "Words", "Mean (%)", "Right (%)"],
        (
            [
                f"{low} to {high:.2g}",
                int(among.sum()),
                100 * float(claimed[among].mean()),
                100 * float(right[among].mean()),
            ]
            for low, high, among in bins
        ),
    )


def main() -> None:
    arguments = command_line(__doc__)
    arguments.add_argument("treebank", type=Path, help="the folder of UD English-EWT")
    arguments.add_argument("--model", action="append", help="default: the three bundled ones")
    given = arguments.parse_args()

    test, work, rows = split(given.treebank, "test"), given.work, {}
    for model in given.model or ("fast", "default", "large"):
        rows[model] = parse_and_score(test, work, "-m", model)
        rows[f"{model}, from raw text"] = parse_and_score(test, work, "-m", model, from_text=True)
        rows[f"{model}, in floats"] = in_floats(test, work, model)
        rows[f"{model}, without pruning"] = parse_and_score(test, work, "-m", model, "--exact")
    print_machine()
    print_table(
        ["Test set", *METRICS],
        ([name, *(scores[metric] for metric in METRICS)] for name, scores in rows.items()),
    )
    print_agreement(test, work)
    print_calibration(split(given.treebank, "dev"))


if __name__ == "__main__":
    main()
