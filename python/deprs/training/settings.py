"""Hyper-parameters, and their defaults for each architecture."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from ..errors import ArgumentError
from ..files import one_of

ARCHITECTURES = ("context", "1-order-atomic", "1-order-phrase", "2-order-phrase", "tagger", "transformer")
ACTIVATIONS = ("tanh-cube", "cube", "tanh")
LSTM_CELLS = ("coupled", "standard")
DECODERS = ("auto", "eisner", "crossing", "mst")
_SENTENCE_WORDS, _FEWEST_STEPS = 16, 300
#: Of the words that become unknown, this share loses its pretrained vector too.
VECTOR_DROPOUT = 0.2
#: What fixes the shapes of a model's weights.
SHAPE_SETTINGS = (
    "arch",
    "activation",
    "embedding_size",
    "hidden_size",
    "lstm_layers",
    "lstm_size",
    "lstm_cell",
    "label_size",
    "transformer_layers",
    "adapter_rank",
    "dot_size",
    "single_features",
    "own_pieces",
)
#: The architectures that AdamW trains, by cross-entropy. AdaGrad trains the paper's, by max-margin.
_NEURAL = ("context", "transformer")
_DROPOUTS = ("dropout", "word_dropout", "rare_word_dropout", "affix_dropout")


@dataclass(frozen=True)
class Settings:
    """One run's hyper-parameters. The values here are those for the paper's models."""

    arch: str = "1-order-phrase"
    activation: str = "tanh-cube"
    seed: int = 0
    epochs: int = 14
    #: Sentences per minibatch.
    batch_size: int = 20
    embedding_size: int = 50
    hidden_size: int = 200
    learning_rate: float = 0.1
    #: λ for AdaGrad; the decoupled weight decay of `context`'s AdamW.
    l2: float = 1e-4
    #: κ, the cost of a wrong head or label.
    margin: float = 0.3
    #: Of the hidden layer; in `context`, of the BiLSTM's inputs, states and outputs.
    dropout: float = 0.5
    #: A word becomes unknown with probability `word_dropout + rare / (rare + its count)`.
    word_dropout: float = 0.0
    rare_word_dropout: float = 2.0
    affix_dropout: float = 0.0
    #: The learning rate of embeddings, as a share of the other weights'.
    embedding_rate: float = 8.0
    #: So many of the commonest words and affixes learn more slowly, in proportion to their rank.
    common_rows: int = 0
    #: Weights start within ± this; with 0, at a scale that suits each layer.
    init_range: float = 0.0
    #: Where AdaGrad's accumulators start.
    adagrad_start: float = 0.003
    #: The largest norm of a gradient; 0 for no limit.
    clip_norm: float = 0.0
    #: The span of the weights' moving average; 0 for none.
    average_steps: int = 3000
    #: Folds for the training data's predicted tags; 0 for gold tags.
    jackknife: int = 10
    tagger_epochs: int = 8
    #: `auto` takes the better one on the dev set.
    decoder: str = "eisner"
    #: The pieces of a minibatch, and so the most threads that a step can use.
    shards: int = 4
    #: How many words are taken from a vector file, besides the treebank's.
    max_vectors: int = 100_000
    lstm_layers: int = 2
    lstm_size: int = 96
    #: A `coupled` cell has three gates, and takes a quarter less time than a `standard` one.
    lstm_cell: str = "coupled"
    label_size: int = 96
    #: The learning rate rises over so many steps. At full rate, AdaGrad's first steps move every weight
    #: by all of it, which saturates tanh-cube for good.
    warmup_steps: int = 200
    #: 1 to multiply in int8 in a neural model's steps, but for the weights' own gradients; 0 for floats.
    int8_steps: int = 0
    #: Beside silver data, the treebank's share of each minibatch.
    gold_share: float = 0.2
    #: How many times its usual share of an epoch goes to a language in focus.
    focus_weight: float = 2.0
    #: The most words that silver data adds to the vocabulary.
    silver_words: int = 50_000
    #: Steps between checkpoints within an epoch.
    checkpoint_steps: int = 1000
    #: How many of the base's layers a transformer uses.
    transformer_layers: int = 8
    adapter_rank: int = 16
    #: So many of the lowest layers do not learn, which saves their backward pass.
    frozen_layers: int = 0
    #: The width of a transformer's dot product of head and dependent.
    dot_size: int = 128
    #: 1 to score each feature of FEATS alone, and 0 to score whole bundles.
    single_features: int = 1
    #: 1 to cut words with the core's unigram model if the base has one, and 0 to use its own tokeniser.
    own_pieces: int = 1
    #: 1 to tell a transformer which of several treebanks a sentence is from, by a learned vector for each.
    treebank_vectors: int = 1
    #: 1 to take `context`'s steps with PyTorch, on a GPU if there is one. A transformer's always are.
    pytorch: int = 0
    #: With PyTorch, so many minibatches are drawn together and dealt out by length, which saves padding.
    sorted_batches: int = 0
    #: The most words and affixes that get an embedding, without those of a vector file; 0 for no limit.
    max_words: int = 0
    max_affixes: int = 0

    @classmethod
    def default(cls, arch: str, words: int) -> Settings:
        """The defaults for a treebank of so many words."""
        one_of(arch, ARCHITECTURES, "arch")
        # Small treebanks need more passes, and large ones fewer.
        passes = (200_000 / max(words, 1)) ** 0.3

        def epochs(usual: int) -> int:
            return round(usual * min(max(passes, 0.4), 3))

        if arch == "context":
            settings = cls._context(epochs(45), words)
        elif arch == "transformer":
            settings = cls._transformer(epochs(4), words)
        elif arch == "2-order-phrase":
            settings = cls(arch=arch, epochs=epochs(9))
        else:
            # A first-order step is so short that summing more shards would take much of it.
            settings = cls(arch=arch, epochs=epochs(cls.epochs), shards=2)
        return replace(settings, epochs=max(settings.epochs, settings.fewest_epochs(words)))

    def fewest_epochs(self, words: int) -> int:
        """On a handful of sentences, a network still needs a few hundred steps."""
        steps = math.ceil(max(words, 1) / (_SENTENCE_WORDS * self.batch_size))
        return 1 if self.arch == "tagger" else min(_FEWEST_STEPS // steps, 100)

    @classmethod
    def _context(cls, epochs: int, words: int) -> Settings:
        return cls(
            arch="context",
            epochs=epochs,
            batch_size=40 if words > 60_000 else 16 if words > 2000 else 4,
            embedding_size=96,
            hidden_size=64,
            learning_rate=0.004,
            l2=0.1,
            dropout=0.25 if words > 60_000 else 0.33,
            word_dropout=0.1,
            rare_word_dropout=1.0,
            affix_dropout=0.1,
            embedding_rate=0.5,
            init_range=0.0,
            clip_norm=2.0,
            average_steps=1000,
            decoder="auto",
            warmup_steps=100,
            int8_steps=int(words > 2000),
        )

    @classmethod
    def _transformer(cls, epochs: int, words: int) -> Settings:
        return cls(
            arch="transformer",
            epochs=epochs,
            batch_size=24 if words > 60_000 else 12 if words > 2000 else 4,
            hidden_size=128,
            label_size=256,
            learning_rate=0.0012,
            l2=0.01,
            dropout=0.15,
            clip_norm=1.0,
            decoder="auto",
            warmup_steps=100,
            checkpoint_steps=100,
            shards=2,
            int8_steps=int(words > 2000),
        )

    def for_activation(self, activation: str | None) -> Settings:
        """These defaults, changed for a cube: it has no bound, so large embeddings blow it up."""
        return replace(self, embedding_rate=min(self.embedding_rate, 1.0)) if activation == "cube" else self

    def with_silver(self, gold_words: int, silver_words: int) -> Settings:
        """These defaults, changed for that much model-labelled data, which needs little dropout."""
        is_large = silver_words > 500_000
        # The treebank is seen at most four times for each pass over the silver data.
        gold_share = min(self.gold_share, 4 * gold_words / (silver_words + 4 * gold_words))
        return replace(
            self,
            batch_size=128 if is_large else min(self.batch_size, 64),
            shards=8 if is_large else self.shards,
            epochs=max(2, min(self.epochs, round(12e6 / silver_words))) if is_large else self.epochs,
            l2=0.02,
            dropout=0.08 if is_large else 0.15,
            word_dropout=0.03,
            rare_word_dropout=0.5,
            affix_dropout=0.05,
            gold_share=round(gold_share, 3),
        )

    def for_continuing(self, words: int, parent: dict[str, Any]) -> Settings:
        """These defaults, with smaller and fewer steps, which keep what a starting model knows.

        No dropout is above that in the `parent`'s settings: a network unlearns under noise that is new to it.
        """
        epochs = max(self.epochs // 3, min(self.epochs, 3), self.fewest_epochs(words))
        share = 0.5 if words > 500_000 else 0.25
        dropouts: dict[str, Any] = {name: min(getattr(self, name), parent[name]) for name in _DROPOUTS}
        return replace(self, learning_rate=self.learning_rate * share, epochs=epochs, **dropouts)

    def for_adapting(self, words: int) -> Settings:
        """These defaults, changed for a little silver data, on which more steps only cost other text."""
        if words > 500_000 or self.arch != "context":
            return self
        epochs = max(4, self.fewest_epochs(words))
        return replace(self, learning_rate=0.4 * self.learning_rate, epochs=epochs)

    @property
    def corrects_by_heart(self) -> bool:
        """Whether corrections get settings of their own, and a rate that rises until they are learned."""
        return self.arch == "context"

    def for_correcting(self, vocabulary: int) -> Settings:
        """These defaults, changed for a model that knows so many words to learn a few sentences by heart.

        The embeddings of their rarer words take most of the change. Every other weight bears on all text.
        """
        if not self.corrects_by_heart:
            return self
        plain: dict[str, Any] = dict.fromkeys((*_DROPOUTS, "l2"), 0.0)
        # In a small vocabulary no word is rare enough for large steps.
        rate, common_rows = (600.0, 5000) if vocabulary > 10_000 else (60.0, 0)
        return replace(
            self, embedding_rate=rate, common_rows=common_rows, batch_size=16, average_steps=0, **plain
        )

    def override(self, given: Mapping[str, Any]) -> Settings:
        """These settings with the `given` ones, which are checked. None means the default."""
        kinds = {field.name: field.type for field in fields(self)}
        for name, value in given.items():
            if name not in kinds:
                raise ArgumentError(f"unknown setting {name!r}; the settings are {', '.join(kinds)}")
            if value is not None and kinds[name] != "str":
                _check_number(name, value, whole=kinds[name] == "int")
        settings = replace(self, **{name: value for name, value in given.items() if value is not None})
        one_of(settings.activation, ACTIVATIONS, "activation")
        one_of(settings.lstm_cell, LSTM_CELLS, "lstm_cell")
        one_of(settings.decoder, DECODERS, "decoder")
        if settings.arch == "2-order-phrase" and settings.decoder in ("crossing", "mst"):
            raise ArgumentError("2-order-phrase decodes projective trees only")
        if settings.pytorch and settings.arch not in _NEURAL:
            raise ArgumentError("PyTorch trains only the context and transformer architectures")
        if settings.sorted_batches and not (settings.pytorch or settings.arch == "transformer"):
            raise ArgumentError("sorted_batches needs pytorch=1, since the core pads nothing")
        return settings

    def learning_rate_at(self, step: int, steps: int, *, corrects: bool = False) -> float:
        """Both warm up. Then AdaGrad's is constant, and AdamW's falls to zero over the last two thirds.

        For corrections it rises throughout, so that they get the smallest steps that teach them.
        """
        if corrects and self.corrects_by_heart:
            return self.learning_rate * (step + 1) / steps
        if self.arch not in _NEURAL:
            return self.learning_rate * min((step + 1) / max(min(self.warmup_steps, steps / 3), 1), 1.0)
        warming = (step + 1) / max(min(self.warmup_steps, steps / 10), 1)
        return self.learning_rate * min(warming, 1.0, 1.5 * (1 - step / steps))

    def heads_for_core(self) -> dict[str, Any]:
        return {
            "arc_size": self.hidden_size,
            "dot_size": self.dot_size if self.arch == "transformer" else 0,
            "label_size": self.label_size,
            "activation": self.activation,
        }

    def _network_for_core(self) -> dict[str, Any]:
        if self.arch == "tagger":
            return {"kind": "tagger"}
        if self.arch == "context":
            encoder = {
                "embedding_size": self.embedding_size,
                "layers": self.lstm_layers,
                "units": self.lstm_size,
                "cell": self.lstm_cell,
            }
            return {"kind": "context", "encoder": encoder, "heads": self.heads_for_core()}
        return {
            "kind": "paper",
            "phrases": self.arch != "1-order-atomic",
            "siblings": self.arch == "2-order-phrase",
            "embedding_size": self.embedding_size,
            "hidden_size": self.hidden_size,
            "activation": self.activation,
            "hidden_dropout": self.dropout,
        }

    def for_core(self) -> dict[str, Any]:
        is_context = self.arch == "context"
        return {
            "network": self._network_for_core(),
            "seed": self.seed,
            "tagger_epochs": self.tagger_epochs,
            "jackknife": self.jackknife,
            "init_range": self.init_range or None,
            "encoder_dropout": self.dropout,
            "recurrent_dropout": self.dropout,
            "word_dropout": self.word_dropout,
            "rare_word_dropout": self.rare_word_dropout,
            "affix_dropout": self.affix_dropout,
            "vector_dropout": VECTOR_DROPOUT,
            "margin": self.margin,
            "tag_loss_weight": 0.7,
            "optimizer": {
                "rule": {"kind": "adamw"} if is_context else {"kind": "adagrad", "start": self.adagrad_start},
                "l2": self.l2,
                "table_rate": self.embedding_rate,
                "common_rows": self.common_rows,
                "clip_norm": self.clip_norm or None,
                "average_steps": self.average_steps,
            },
            "shards": self.shards,
            "int8_products": is_context and bool(self.int8_steps),
            "single_features": bool(self.single_features),
            "silver_words": self.silver_words,
            "max_words": self.max_words or None,
            "max_affixes": self.max_affixes or None,
        }


def as_saved(settings: dict[str, Any]) -> dict[str, Any]:
    """The settings in a model or checkpoint, with what its release did where it had no setting."""
    warmup_steps = 100 if settings["arch"] == "context" else 0
    earlier = {"int8_steps": 0, "single_features": 0, "own_pieces": 0, "lstm_cell": "standard"}
    return {"warmup_steps": warmup_steps, "treebank_vectors": 0, **earlier, **settings}


_POSITIVE = {
    "epochs",
    "batch_size",
    "learning_rate",
    "focus_weight",
    "tagger_epochs",
    "shards",
    "checkpoint_steps",
    "transformer_layers",
    "adapter_rank",
}
_BELOW = {
    "dropout": 1,
    "word_dropout": 1,
    "affix_dropout": 1,
    "gold_share": 1,
    "int8_steps": 2,
    "single_features": 2,
    "own_pieces": 2,
    "treebank_vectors": 2,
    "pytorch": 2,
    "shards": 257,
    "seed": 2**64,
}


def _check_number(name: str, value: object, *, whole: bool) -> None:
    limit = _BELOW.get(name, 2**31)
    if isinstance(value, int if whole else int | float):
        number: Any = value
        if math.isfinite(number) and 0 <= number < limit and (number > 0 or name not in _POSITIVE):
            return
    kind, least = "a whole number" if whole else "a number", "above 0" if name in _POSITIVE else "at least 0"
    raise ArgumentError(f"{name} must be {kind} {least} and below {limit}, not {value!r}")
