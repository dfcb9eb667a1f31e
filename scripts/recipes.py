"""The settings with which train_models.py makes each bundled network."""

from __future__ import annotations

from typing import Any

Recipe = dict[str, Any]

#: The languages that have a small model, beside English.
LANGUAGES = (
    *("it", "es", "zh", "de", "fr", "pt", "nl", "ru", "ja", "ar", "hi", "pl", "ko", "tr"),
    *("id", "vi", "uk", "sv", "cs", "fa", "ro", "da", "no", "fi", "el", "he", "th"),
)

LARGE: Recipe = {
    **{"epochs": 4, "batch_size": 160, "sorted_batches": 8, "learning_rate": 0.001},
    **{"frozen_layers": 1, "dropout": 0.15, "decoder": "crossing", "checkpoint_steps": 2000},
}

STUDENT: Recipe = {
    **{"pytorch": 1, "batch_size": 384, "sorted_batches": 32, "checkpoint_steps": 5000},
    **{"learning_rate": 0.016, "embedding_rate": 0.35, "l2": 0.06},
}
#: Middle Polish would teach old spellings.
NO_TEXT = ("pl_mpdt",)
#: These languages' entities are in sentences that their treebanks lack, so those serve as text too.
ENTITIES_AS_TEXT = ("da", "de", "ru", "sv")
#: The lead treebank's share of each minibatch, where it is larger than most.
GOLD_SHARES = {"ja": 0.15, "pt": 0.12, "zh": 0.08, "th": 0.08, "da": 0.08, "sv": 0.08, "de": 0.05, "ru": 0.05}


def small(code: str) -> Recipe:
    """The vocabulary is as large as the wheel has room for."""
    has_much_text = LANGUAGES.index(code) < 9
    sizes = {"max_words": 22_000, "max_affixes": 12_000, "silver_words": 22_000, "words": 3_000_000}
    steps = {"epochs": 12} if has_much_text else {"epochs": 16, "batch_size": 288, "dropout": 0.12}
    return STUDENT | sizes | steps | {"gold_share": GOLD_SHARES.get(code, 0.03), "word_dropout": 0.04}


ENGLISH_WORDS = 12_000_000
ENGLISH: Recipe = STUDENT | {"word_dropout": 0.02, "decoder": "crossing", "l2": 0.03, "learning_rate": 0.012}
#: These networks are too small to overfit so many words, so they get little dropout.
SMALL_ENGLISH: dict[str, Recipe] = {
    "default": {
        **{"embedding_size": 96, "lstm_size": 96, "hidden_size": 48, "label_size": 64},
        **{"max_vectors": 60_000, "silver_words": 24_000, "max_affixes": 14_000},
        **{"epochs": 5, "dropout": 0.04, "gold_share": 0.08},
    },
    "fast": {
        **{"embedding_size": 64, "lstm_size": 48, "hidden_size": 32, "label_size": 48},
        **{"max_vectors": 40_000, "silver_words": 20_000, "max_affixes": 14_000},
        **{"epochs": 5, "dropout": 0.01, "gold_share": 0.08},
    },
}
#: A short last stage, on so many files of the silver data, gives the treebanks and entities a larger share.
LAST_STAGE_FILES = 24
LAST_STAGE: Recipe = {"epochs": 1, "learning_rate": 0.002, "gold_share": 0.4, "silver_words": 0}
LAST_STAGE |= {"max_affixes": 14_000}

SPACY: Recipe = STUDENT | {
    **{"embedding_size": 64, "lstm_size": 96, "hidden_size": 48, "label_size": 64},
    **{"max_vectors": 32_000, "max_words": 24_000, "max_affixes": 10_000, "decoder": "crossing"},
    **{"epochs": 14, "dropout": 0.08},
}
