"""The keywords of `train`, as a type for editors and type checkers. A test holds it to `Settings`."""

from typing import TypedDict


class SettingKeywords(TypedDict, total=False):
    """The fields of `Settings`, but for `arch`, which is an argument of its own. None means the default."""

    activation: str | None
    seed: int | None
    epochs: int | None
    batch_size: int | None
    embedding_size: int | None
    hidden_size: int | None
    learning_rate: float | None
    l2: float | None
    margin: float | None
    dropout: float | None
    word_dropout: float | None
    rare_word_dropout: float | None
    affix_dropout: float | None
    embedding_rate: float | None
    common_rows: int | None
    init_range: float | None
    adagrad_start: float | None
    clip_norm: float | None
    average_steps: int | None
    jackknife: int | None
    tagger_epochs: int | None
    decoder: str | None
    shards: int | None
    max_vectors: int | None
    lstm_layers: int | None
    lstm_size: int | None
    lstm_cell: str | None
    label_size: int | None
    warmup_steps: int | None
    int8_steps: int | None
    gold_share: float | None
    focus_weight: float | None
    silver_words: int | None
    checkpoint_steps: int | None
    transformer_layers: int | None
    adapter_rank: int | None
    frozen_layers: int | None
    dot_size: int | None
    single_features: int | None
    own_pieces: int | None
    treebank_vectors: int | None
    pytorch: int | None
    sorted_batches: int | None
    max_words: int | None
    max_affixes: int | None
