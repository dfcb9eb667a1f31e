"""A frozen RoBERTa-style encoder with a low-rank adapter, as the core's `encoder/transformer` has it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional


@dataclass(frozen=True)
class Pieces:
    """Sentences packed without padding. A *row* is a sentence's ROOT or one of its words."""

    #: `[piece]`: its place in the base's vocabulary, and in its window.
    ids: Tensor
    positions: Tensor
    #: `[window, place]`: whether there is a piece. Attention stays within a window.
    filled: Tensor
    #: `[row]`: its first and last piece.
    first: Tensor
    last: Tensor


class Adapted(nn.Module):
    """`x @ (weights + down @ up) + bias`, of which `weights` stay as they are."""

    weights: Tensor

    def __init__(self, base: Mapping[str, Tensor], names: list[str], rank: int) -> None:
        super().__init__()
        weights = torch.cat([base[f"{name}.weight"] for name in names]).T.contiguous()
        self.register_buffer("weights", weights, persistent=False)
        inputs, outputs = weights.shape
        self.down = nn.Parameter(torch.empty(inputs, rank).uniform_(-(inputs**-0.5), inputs**-0.5))
        self.up = nn.Parameter(torch.zeros(rank, outputs))
        self.bias = nn.Parameter(torch.cat([base[f"{name}.bias"] for name in names]))

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.addmm(self.bias, inputs @ self.down, self.up).addmm_(inputs, self.weights)


def _norm(base: Mapping[str, Tensor], name: str, epsilon: float) -> nn.LayerNorm:
    norm = nn.LayerNorm(len(base[f"{name}.weight"]), epsilon)
    norm.load_state_dict({part: base[f"{name}.{part}"] for part in ("weight", "bias")})
    return norm


class Layer(nn.Module):
    def __init__(
        self, base: Mapping[str, Tensor], name: str, heads: int, epsilon: float, rank: int, dropout: float
    ) -> None:
        super().__init__()
        joined = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        self.attend = Adapted(base, joined, 2 * rank)
        self.mix = Adapted(base, [f"{name}.attention.output.dense"], rank)
        self.attention_norm = _norm(base, f"{name}.attention.output.LayerNorm", epsilon)
        self.expand = Adapted(base, [f"{name}.intermediate.dense"], rank)
        self.contract = Adapted(base, [f"{name}.output.dense"], rank)
        self.output_norm = _norm(base, f"{name}.output.LayerNorm", epsilon)
        self.heads = heads
        self.dropout = nn.Dropout(dropout)

    def forward(self, states: Tensor, filled: Tensor) -> Tensor:
        """`[piece, width]` in and out. Only attention sees padding."""
        windows, places = filled.shape
        cells = filled.flatten().nonzero().squeeze(1)
        joined = self.attend(states)
        padded = joined.new_zeros(windows * places, joined.shape[1]).index_copy_(0, cells, joined)
        query, key, value = padded.view(windows, places, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(query, key, value, filled[:, None, None, :])
        attended = attended.transpose(1, 2).reshape(windows * places, -1).index_select(0, cells)
        states = self.attention_norm(states + self.dropout(self.mix(attended)))
        states = self.output_norm(states + self.dropout(self.contract(functional.gelu(self.expand(states)))))
        return states


class Encoder(nn.Module):
    """The first `layers` of a base. Its parameters are the adapter: all that a model file must add."""

    pieces: Tensor
    positions: Tensor

    def __init__(
        self,
        base: Mapping[str, Tensor],
        *,
        layers: int,
        heads: int,
        first_position: int,
        epsilon: float,
        rank: int,
        dropout: float,
    ) -> None:
        super().__init__()
        positions = base["embeddings.position_embeddings.weight"][first_position:]
        self.register_buffer("pieces", base["embeddings.word_embeddings.weight"], persistent=False)
        self.register_buffer(
            "positions", positions + base["embeddings.token_type_embeddings.weight"][0], persistent=False
        )
        self.input_norm = _norm(base, "embeddings.LayerNorm", epsilon)
        self.layers = nn.ModuleList(
            Layer(base, f"encoder.layer.{index}", heads, epsilon, rank, dropout) for index in range(layers)
        )
        self.width = positions.shape[1]
        self.word_norm = nn.LayerNorm(self.width, epsilon)
        # States of full size would saturate the heads' tanh-cube from the first step.
        nn.init.constant_(self.word_norm.weight, 0.5)

    def forward(self, pieces: Pieces) -> Tensor:
        """`[row, width]`"""
        states = self.input_norm(self.pieces[pieces.ids] + self.positions[pieces.positions])
        for layer in self.layers:
            states = layer(states, pieces.filled)
        states = self.word_norm(states[pieces.first] + states[pieces.last])
        return states
