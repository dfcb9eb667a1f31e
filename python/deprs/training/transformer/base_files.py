"""Reading a pretrained model: its sizes, and its weights."""

from __future__ import annotations

import json
from typing import Any

from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from ...base_model import CONFIG, WEIGHTS, Base
from ...errors import ModelError

_KINDS = ("roberta", "xlm-roberta", "camembert")


def encoder_spec(base: Base, layers: int) -> dict[str, Any]:
    """The sizes of at most `layers` layers, as the core takes them."""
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
            "layers": min(layers, config["num_hidden_layers"]),
            "width": config["hidden_size"],
            "attention_heads": config["num_attention_heads"],
            "inner_width": config["intermediate_size"],
            "epsilon": config["layer_norm_eps"],
            "pieces": config["vocab_size"],
            "start_piece": config["bos_token_id"],
            "end_piece": config["eos_token_id"],
            "positions": config["max_position_embeddings"] - first_position,
            "first_position": first_position,
        }
    except (KeyError, TypeError, ValueError) as error:
        raise ModelError(
            f"this is not the configuration of a RoBERTa-style model: {error!r}", str(path)
        ) from error


def weights(base: Base) -> dict[str, Tensor]:
    """Named as in a bare `RobertaModel`."""
    path = base.file(WEIGHTS)
    try:
        return {name.removeprefix("roberta."): tensor.float() for name, tensor in load_file(path).items()}
    except SafetensorError as error:
        raise ModelError(f"cannot read the weights: {error}", str(path)) from error
