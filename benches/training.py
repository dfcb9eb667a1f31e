"""Train with the defaults, and report the time and the test scores.

python benches/training.py work/ UD_English-EWT --arch context --arch 1-order-phrase

Each model is left in the work folder as <treebank>.<arch>.deprs.
"""

from __future__ import annotations

from pathlib import Path

from common import command_line, model_path, parse_and_score, print_machine, print_table, run_deprs, split

import deprs
from deprs.training import ARCHITECTURES


def train(treebank: Path, arch: str, work: Path, threads: int, base: str | None) -> list[object]:
    model = model_path(work, treebank, arch)
    options = ["--arch", arch, "--threads", str(threads), *(["--base", base] if base else [])]
    cost = run_deprs("train", treebank, "-o", model, *options)
    test = split(treebank, "test")
    if arch == "tagger":
        # The official scorer needs trees, so the tags are scored beside the bundled model's.
        scores = parse_and_score(test, work, tagger=model) | {"UAS": 0.0, "LAS": 0.0}
    else:
        scores = parse_and_score(test, work, "-m", model)
    shown = [scores[metric] or "" for metric in ("UPOS", "XPOS", "UAS", "LAS")]
    raw = {} if arch == "tagger" else parse_and_score(test, work, "-m", model, from_text=True)
    shown += [raw.get(metric, "") for metric in ("Words", "Sentences", "LAS")]
    return [treebank.name, arch, f"{cost.seconds:.0f}", deprs.load(model).info.get("decoder", ""), *shown]


def main() -> None:
    arguments = command_line(__doc__)
    arguments.add_argument(
        "treebanks", type=Path, nargs="+", help="folders with train, test and maybe dev files"
    )
    arguments.add_argument("--arch", action="append", choices=ARCHITECTURES, help="default: context")
    arguments.add_argument("--threads", type=int, default=2)
    arguments.add_argument("--base", help="a transformer's pretrained model")
    given = arguments.parse_args()

    print_machine()
    print_table(
        [
            "Treebank",
            "Architecture",
            "Seconds",
            "Decoder",
            "UPOS",
            "XPOS",
            "UAS",
            "LAS",
            "Words",
            "Sentences",
            "Raw LAS",
        ],
        (
            train(treebank, arch, given.work, given.threads, given.base)
            for treebank in given.treebanks
            for arch in given.arch or ["context"]
        ),
    )


if __name__ == "__main__":
    main()
