"""Train the multilingual model, in three stages. A run that was interrupted goes on from its checkpoint.

    python scripts/train_multilingual.py TREEBANKS ENTITIES TEXT LEXICONS work/
    python scripts/bundle.py multilingual work/multilingual.deprs

TREEBANKS and ENTITIES hold a folder for each corpus, named as in Universal Dependencies (de_gsd).
TEXT holds a folder of raw text for each language that has some. make_lexicons.py writes LEXICONS.
"""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

import deprs

#: Of a language's treebanks, the first sets its tokens, lemmas, features and subtypes.
LEADS = (
    *("en_ewt", "de_gsd", "es_gsd", "fr_gsd", "pt_bosque", "it_markit", "nl_alpino", "ru_gsd", "zh_gsdsimp"),
    *("ja_gsd", "cs_cac", "fa_perdt", "fi_tdt", "he_iahltwiki", "id_gsd", "is_modern", "ko_kaist", "tr_boun"),
)
#: The Latin treebank forbids commercial use, and the base has not seen Wolof.
LEFT_OUT_TREEBANKS = ("la_perseus", "wo_wtb")
#: The tweets tag @-mentions as entities, and the Norwegian entities have no training file.
LEFT_OUT_ENTITIES = ("en_btc", "no_bokmaal")
#: The languages that have a small model, whose teacher this is.
FOCUS = ("en", "de", "es", "fr", "pt", "it", "nl", "ru", "zh", "ja")
#: Those of them whose treebank sentences have entities too, so that one step teaches both.
LAST_FOCUS = ("en", "pt", "zh", "ja")


def folders(collection: Path, left_out: tuple[str, ...]) -> list[Path]:
    return [path for path in sorted(collection.iterdir()) if path.is_dir() and path.name not in left_out]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("treebanks", "entities", "text", "lexicons", "work"):
        arguments.add_argument(name, type=Path)
    arguments.add_argument("--threads", type=int, default=1)
    given = arguments.parse_args()

    treebanks = [given.treebanks / name for name in LEADS if (given.treebanks / name).is_dir()]
    treebanks += folders(given.treebanks, LEADS + LEFT_OUT_TREEBANKS)

    def stage(output: Path, **options: Any) -> None:
        deprs.train(
            treebanks,
            output,
            entities=folders(given.entities, LEFT_OUT_ENTITIES),
            entity_labels=["PER", "ORG", "LOC"],
            resume=True,
            threads=given.threads,
            on_epoch=lambda epoch: print(epoch.number, epoch.scores, flush=True),
            data_name="Universal Dependencies and Universal NER; see NOTICE.md",
            data_license="CC BY-SA 4.0",
            frozen_layers=3,
            dropout=0.1,
            batch_size=32,
            shards=given.threads,
            **options,
        )

    given.work.mkdir(parents=True, exist_ok=True)
    first, second, final = (given.work / f"{name}.deprs" for name in ("first", "second", "multilingual"))
    if not first.exists():
        stage(
            first,
            arch="transformer",
            base="FacebookAI/xlm-roberta-base",
            transformer_layers=10,
            text=given.text,
            lexicon=given.lexicons,
            focus=FOCUS,
            epochs=3,
            learning_rate=0.0014,
            warmup_steps=200,
            decoder="mst",
        )

    def go_on(source: Path, output: Path, **options: Any) -> None:
        if not output.exists():
            # As its own teacher, the model keeps its segmenters and lemmatisers.
            start = deprs.load(source, threads=given.threads)
            stage(output, init=start, teacher=start, epochs=1, **options)

    go_on(first, second, seed=1, focus=FOCUS, focus_weight=4.0, learning_rate=0.0007)
    go_on(second, final, seed=2, focus=LAST_FOCUS, focus_weight=9.0, learning_rate=0.0006, adapter_only=True)


if __name__ == "__main__":
    main()
