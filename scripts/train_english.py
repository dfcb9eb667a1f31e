"""Train one of the three English models. A run that was interrupted goes on from its checkpoint.

    python scripts/train_english.py large TREEBANK ENTITIES work/ --text text/ --lexicon lexicon.tsv
    python scripts/train_english.py default TREEBANK ENTITIES work/ --silver silver/ --vectors vectors.bin

The small models learn from what `large` has labelled, and take over its segmenter and lemmatiser.
docs/models.md describes the inputs.
"""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

import deprs

#: These networks are too small to overfit millions of words, so they get little dropout and many steps.
SMALL: dict[str, dict[str, Any]] = {
    "default": {
        **{"embedding_size": 96, "lstm_size": 96, "hidden_size": 48, "label_size": 64},
        **{
            "max_vectors": 70_000,
            "silver_words": 24_000,
            "epochs": 5,
            "dropout": 0.04,
            "learning_rate": 0.004,
        },
    },
    "fast": {
        **{"embedding_size": 64, "lstm_size": 48, "hidden_size": 32, "label_size": 48},
        **{
            "max_vectors": 40_000,
            "silver_words": 20_000,
            "epochs": 6,
            "dropout": 0.01,
            "learning_rate": 0.005,
        },
    },
}
#: The last stage of a small model takes so many files of the silver data: a million words.
LAST_FILES = 40


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    arguments.add_argument("name", choices=["large", *SMALL])
    for name in ("treebank", "entities", "work", "--text", "--lexicon", "--silver", "--vectors"):
        arguments.add_argument(name, type=Path)
    arguments.add_argument("--threads", type=int, default=1)
    given = arguments.parse_args()
    if not all((given.text, given.lexicon) if given.name == "large" else (given.silver, given.vectors)):
        arguments.error("large needs --text and --lexicon, and the others need --silver and --vectors")

    def stage(name: str, **options: Any) -> Path:
        output: Path = given.work / f"{name}.deprs"
        if not output.exists():
            deprs.train(
                [given.treebank],
                output,
                resume=True,
                threads=given.threads,
                shards=given.threads,
                on_epoch=lambda epoch: print(epoch.number, epoch.scores, flush=True),
                data_name="UD English-EWT, Universal NER and open text; see NOTICE.md",
                data_license="CC BY-SA 4.0",
                **options,
            )
        return output

    given.work.mkdir(parents=True, exist_ok=True)
    last = {"entities": given.entities, "entity_labels": ["PER", "ORG", "LOC"], "decoder": "crossing"}
    if given.name == "large":
        both = {"text": given.text, "lexicon": given.lexicon}
        trees = stage("large-trees", arch="transformer", base="FacebookAI/roberta-base", **both)
        stage(
            "large",
            init=trees,
            adapter_only=True,
            epochs=1,
            batch_size=16,
            learning_rate=0.0005,
            frozen_layers=4,
            **both,
            **last,
        )
    else:
        both = {"teacher": deprs.load("large"), "batch_size": 96, "word_dropout": 0.02, **last}
        sources = {"silver": given.silver, "embeddings": given.vectors}
        first = stage(f"{given.name}-first", gold_share=0.12, **sources, **SMALL[given.name], **both)
        # A short last stage gives the treebank and its entities a larger share.
        some = sorted(given.silver.iterdir())[:LAST_FILES]
        settings = {"epochs": 1, "learning_rate": 0.0008, "gold_share": 0.45, "silver_words": 0}
        stage(given.name, init=first, silver=some, **settings, **both)


if __name__ == "__main__":
    main()
