"""Write a tiny model and checkpoint of each architecture in the present file format, with their output.

Run it once when the format number rises. The folders of released formats are never written again.
"""

import shutil
from pathlib import Path
from typing import Any

import deprs
from deprs.training import ARCHITECTURES

FIXTURES = Path(__file__).parent.parent / "tests" / "fixtures"
EPOCHS = 150


def make(arch: str, folder: Path) -> None:
    model, treebank = folder / f"{arch}.deprs", FIXTURES / "tiny.conllu"

    def keep_checkpoint(epoch: deprs.Epoch) -> None:
        if epoch.number == EPOCHS - 1:
            shutil.copy(f"{model}.checkpoint", folder / "kept")

    settings: dict[str, Any] = {
        "embedding_size": 4,
        "hidden_size": 16,
        "lstm_layers": 1,
        "lstm_size": 16,
        "label_size": 16,
    }
    settings |= {"learning_rate": 0.02} if arch == "context" else {}
    parser = deprs.train(
        treebank,
        model,
        dev=treebank,
        arch=arch,
        on_epoch=keep_checkpoint,
        epochs=EPOCHS,
        batch_size=4,
        dropout=0.1,
        jackknife=0,
        **settings,
    )
    (folder / "kept").rename(f"{model}.checkpoint")
    deprs.parse_files(
        parser, FIXTURES / "sample.txt", model.with_suffix(".conllu"), tags_only=arch == "tagger"
    )


def main() -> None:
    folder = FIXTURES / f"format-{deprs._core.FORMAT_VERSION}"
    folder.mkdir()
    for arch in ARCHITECTURES:
        make(arch, folder)


if __name__ == "__main__":
    main()
