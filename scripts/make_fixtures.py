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
SMALL = {"embedding_size": 4, "hidden_size": 16, "lstm_layers": 1, "lstm_size": 16, "label_size": 16}
OPTIONS: dict[str, dict[str, Any]] = {
    "context": {"learning_rate": 0.02},
    "transformer": {
        "base": FIXTURES / "tiny-base",
        "adapter_only": True,
        "adapter_rank": 2,
        "dot_size": 16,
        "learning_rate": 0.01,
    },
}


def make(arch: str, folder: Path) -> None:
    model, treebank = folder / f"{arch}.deprs", FIXTURES / "tiny.conllu"

    def keep_checkpoint(epoch: deprs.Epoch) -> None:
        if epoch.number == EPOCHS - 1:
            shutil.copy(f"{model}.checkpoint", folder / "kept")

    options: dict[str, Any] = {"epochs": EPOCHS, "batch_size": 4, "dropout": 0.1, "jackknife": 0, **SMALL}
    options |= OPTIONS.get(arch, {})
    parser = deprs.train(treebank, model, dev=treebank, arch=arch, on_epoch=keep_checkpoint, **options)
    (folder / "kept").rename(f"{model}.checkpoint")
    if arch == "transformer":
        model.rename(folder / "transformer.adapter")
        parser.save(model)
    output = model.with_suffix(".conllu")
    deprs.parse_files(parser, FIXTURES / "sample.txt", output, tags_only=arch == "tagger")
    # The recorded output is that of piped text, which has no name.
    output.write_text(output.read_text("utf-8").replace(" id = sample.txt", ""), "utf-8")


def main() -> None:
    folder = FIXTURES / f"format-{deprs._core.FORMAT_VERSION}"
    folder.mkdir()
    for arch in ARCHITECTURES:
        make(arch, folder)


if __name__ == "__main__":
    main()
