"""Train the network of the multilingual model. A run that was interrupted goes on from its checkpoint.

    python scripts/train_multilingual.py TREEBANKS ENTITIES SPACY_SILVER work/ [--start MODEL]

TREEBANKS and ENTITIES hold a folder for each corpus, named as in Universal Dependencies (de_gsd).
ontonotes_entities.py describes SPACY_SILVER. Afterwards, train_packs.py adds the segmenters and lemmatisers.
"""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

import ontonotes_entities
from corpora import LEFT_OUT_ENTITIES, folders, treebanks_in

import deprs

#: How many times its usual share of an epoch each of the main languages gets. Those get most that have
#: most to learn: their treebanks disagree, or are far from what the base has seen.
FOCUS = {
    **dict.fromkeys(("cs", "da", "el", "fa", "fi", "he", "no", "ro", "sv", "th", "uk", "vi"), 1.5),
    **dict.fromkeys(("en", "de", "ja", "pt", "id", "ar", "hi", "pl"), 2.0),
    **dict.fromkeys(("es", "fr", "it", "nl", "ru", "tr"), 3.0),
    **dict.fromkeys(("ko", "zh"), 5.0),
}
COMMON: dict[str, Any] = {"frozen_layers": 3, "dropout": 0.1, "batch_size": 32, "decoder": "mst", "epochs": 1}
FROM_THE_BASE: dict[str, Any] = {
    "arch": "transformer",
    "base": "FacebookAI/xlm-roberta-base",
    "transformer_layers": 10,
    "epochs": 3,
    "learning_rate": 0.0014,
    "warmup_steps": 200,
}
STAGES: dict[str, dict[str, Any]] = {
    "middle": {"seed": 1, "learning_rate": 0.001},
    "network": {"seed": 2, "learning_rate": 0.0007},
}


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("treebanks", "entities", "spacy_silver", "work"):
        arguments.add_argument(name, type=Path)
    arguments.add_argument("--start", help="a multilingual model to go on from, which saves most of the time")
    arguments.add_argument("--threads", type=int, default=1)
    given = arguments.parse_args()

    ontonotes = given.work / "en_ontonotes"
    if not ontonotes.exists():
        ontonotes_entities.convert(given.spacy_silver, ontonotes)

    def stage(name: str, **options: Any) -> Path:
        output: Path = given.work / f"{name}.deprs"
        if not output.exists():
            deprs.train(
                treebanks_in(given.treebanks),
                output,
                entities=[*folders(given.entities, LEFT_OUT_ENTITIES), ontonotes],
                entity_labels=ontonotes_entities.LABELS,
                focus=FOCUS,
                adapter_only=True,
                resume=True,
                threads=given.threads,
                shards=given.threads,
                on_epoch=lambda epoch: print(name, epoch.scores, epoch.languages, flush=True),
                data_name="Universal Dependencies, Universal NER and model-labelled text; see NOTICE.md",
                data_license="CC BY-SA 4.0",
                **COMMON | options,
            )
        return output

    model = given.start or stage("first", **FROM_THE_BASE)
    for name, options in STAGES.items():
        start = deprs.load(model, base=None, threads=given.threads)
        # As its own teacher, the model spends no time on segmenters and lemmatisers.
        model = stage(name, init=start, teacher=start, **options)


if __name__ == "__main__":
    main()
