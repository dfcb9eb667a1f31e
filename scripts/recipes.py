"""The settings with which train_models.py makes each bundled network."""

from __future__ import annotations

from typing import Any

Recipe = dict[str, Any]

#: These languages' models go on from the bundled ones, which have learned from up to two million words.
CONTINUED = ("it", "es", "zh", "de", "fr", "pt", "nl", "ru", "ja")
#: These languages' models start afresh.
NEW = "ar hi pl ko tr id vi uk sv cs fa ro da no fi el he th"
#: The languages that have a small model, beside English.
LANGUAGES = (*NEW.split(), *CONTINUED)
#: Middle Polish would teach old spellings.
NO_TEXT = ("pl_mpdt",)
#: These languages' entities are in sentences that their treebanks lack, so those serve as text too.
ENTITIES_AS_TEXT = ("da", "de", "ru", "sv")
#: A model that goes on keeps its affixes, and gains only a few words, so that its file does not grow.
SAME_SIZE: Recipe = {"max_affixes": 1, "silver_words": 1000}

#: The vocabulary is as large as the wheel has room for. More words of text give a better model.
NEW_LANGUAGE: Recipe = {
    **{"words": 250_000, "max_words": 20_000, "silver_words": 20_000, "max_affixes": 12_000},
    **{"epochs": 10, "learning_rate": 0.009, "l2": 0.12, "dropout": 0.12},
}
CONTINUED_LANGUAGE: Recipe = SAME_SIZE | {
    "words": 80_000,
    "epochs": 3,
    "learning_rate": 0.0025,
    "gold_share": 0.15,
    # Such a model has learned that dates and amounts are no entities, so it must see them more often.
    "numeric_copies": 4,
    "own_trees": True,
}
#: With `own_trees`, a model also learns from its own parses of text, up to so many words into it.
OWN_WORDS = 450_000
#: The languages that are furthest behind their teacher get more text.
OWN: dict[str, Recipe] = {code: {"words": 450_000} for code in ("cs", "fi", "he", "ko", "ro")}
OWN["ar"] = {"words": 300_000, "epochs": 12}
OWN["zh"] = {"words": 400_000, "epochs": 6, "learning_rate": 0.005, "gold_share": 0.3}
OWN["zh"] |= {"numeric_copies": 5, "own_trees": False}
#: A model that has gone on is averaged with its start, and has this share. Alone it would lose some LAS.
NEW_SHARE, NEW_SHARES = 0.75, {"default": 0.6, "fast": 0.5, "zh": 1.0}

LARGE: Recipe = {
    **{"epochs": 2, "batch_size": 24, "sorted_batches": 8, "shards": 1, "learning_rate": 0.0006},
    **{"frozen_layers": 3, "dropout": 0.12, "decoder": "crossing", "checkpoint_steps": 200},
}
#: So many words of English are labelled by `large`, and so many take the entities of `en_core_web_trf`.
ENGLISH_WORDS, ONTONOTES_WORDS = 400_000, 1_500_000
ENGLISH: Recipe = SAME_SIZE | {"epochs": 1, "batch_size": 96, "shards": 1, "decoder": "crossing"}
#: The last stage leaves the entities of `en_core_web_trf` out, and gives the treebanks a larger share.
ENGLISH_STAGES: tuple[Recipe, Recipe] = (
    {"learning_rate": 0.0015, "gold_share": 0.15},
    {"learning_rate": 0.0007, "gold_share": 0.45},
)

SPACY: Recipe = {
    **{"embedding_size": 64, "lstm_size": 96, "hidden_size": 48, "label_size": 64},
    **{"max_vectors": 32_000, "max_words": 24_000, "max_affixes": 10_000, "decoder": "crossing"},
    **{"epochs": 9, "batch_size": 64, "shards": 1, "learning_rate": 0.003, "l2": 0.03, "dropout": 0.08},
}
