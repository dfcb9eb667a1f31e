"""Teach a small English model entities, questions and crossing arcs, from text that `large` has labelled.

    python scripts/refine_english.py MODEL TREEBANK ENTITIES SILVER OUTPUT

train_bundled.sh runs this. The model takes over the teacher's segmenter and lemmatiser.
"""

import argparse

import deprs


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("model", "treebank", "entities", "silver", "output"):
        arguments.add_argument(name)
    arguments.add_argument("--teacher", default="large")
    given = arguments.parse_args()

    deprs.train(
        [given.treebank],
        given.output,
        init=given.model,
        silver=given.silver,
        entities=given.entities,
        entity_labels=["PER", "ORG", "LOC"],
        teacher=deprs.load(given.teacher),
        resume=True,
        on_epoch=print,
        data_name="UD English-EWT, Universal NER and model-labelled text; see NOTICE.md",
        data_license="CC BY-SA 4.0",
        epochs=4,
        batch_size=96,
        learning_rate=0.0012,
        embedding_rate=1.2,
        gold_share=0.15,
        silver_words=2000,
        shards=1,
        decoder="crossing",
    )


if __name__ == "__main__":
    main()
