"""Reading a pretrained model: its sizes, and its weights."""

from __future__ import annotations

import json
from typing import Any

from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from ...base_model import CONFIG, TOKENIZER, WEIGHTS, Base
from ...errors import ModelError
from ..settings import Settings

_KINDS = ("roberta", "xlm-roberta", "camembert")


def encoder_spec(base: Base, settings: Settings) -> dict[str, Any]:
    """The sizes of the layers to use, as the core takes them."""
    path = base.file(CONFIG)
    try:
        config = json.loads(path.read_bytes())
        if config["model_type"] not in _KINDS or config["hidden_act"] != "gelu":
            raise ModelError(
                f"the base is a {config['model_type']} model, not one of {', '.join(_KINDS)}", str(path)
            )
        # RoBERTa counts positions on from its padding piece.
        first_position = config["pad_token_id"] + 1
        return {
            "layers": min(settings.transformer_layers, config["num_hidden_layers"]),
            "width": config["hidden_size"],
            "attention_heads": config["num_attention_heads"],
            "inner_width": config["intermediate_size"],
            "epsilon": config["layer_norm_eps"],
            "pieces": config["vocab_size"],
            "start_piece": config["bos_token_id"],
            "end_piece": config["eos_token_id"],
            "positions": config["max_position_embeddings"] - first_position,
            "first_position": first_position,
            "unigram": bool(settings.own_pieces) and _is_unigram(base),
        }
    except (KeyError, TypeError, ValueError) as error:
        raise ModelError(
            f"this is not the configuration of a RoBERTa-style model: {error!r}", str(path)
        ) from error


def _is_unigram(base: Base) -> bool:
    return "unk_id" in json.loads(base.file(TOKENIZER).read_bytes())["model"]


def weights(base: Base) -> dict[str, Tensor]:
    """Named as in a bare `RobertaModel`."""
    path = base.file(WEIGHTS)
    try:
        return {name.removeprefix("roberta."): tensor.float() for name, tensor in load_file(path).items()}
    except SafetensorError as error:
        raise ModelError(f"cannot read the weights: {error}", str(path)) from error
