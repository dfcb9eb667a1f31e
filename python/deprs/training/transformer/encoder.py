"""A frozen RoBERTa-style encoder with a low-rank adapter, as the core's `encoder/transformer` has it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from .frozen import Frozen


@dataclass(frozen=True)
class Pieces:
    """Sentences packed without padding. A *row* is a sentence's ROOT or one of its words."""

    #: `[piece]`: its place in the base's vocabulary, and in its window.
    ids: Tensor
    positions: Tensor
    #: `[window, place]`: whether there is a piece. Attention stays within a window.
    filled: Tensor
    #: `[piece]`: its place among all those of `filled`.
    cells: Tensor
    #: `[row]`: its first and last piece.
    first: Tensor
    last: Tensor
    #: `[piece]`: the row of its sentence's treebank vector.
    treebanks: Tensor


@dataclass(frozen=True)
class Dropout:
    """Dropout with a generator of its own, so that threads do not draw each other's numbers."""

    rate: float
    random: torch.Generator | None

    def __call__(self, values: Tensor) -> Tensor:
        if not self.rate:
            return values
        # Drawing is slow on a CPU, so each number gives eight bytes.
        numbers = torch.empty((values.numel() + 7) // 8, dtype=torch.int64, device=values.device)
        draws = numbers.random_(-(2**63), None, generator=self.random).view(torch.uint8)[: values.numel()]
        dropped = min(round(256 * self.rate), 255)
        return values * (draws.view_as(values) >= dropped).float().mul_(256 / (256 - dropped))


class Adapted(nn.Module):
    """LoRA: `x @ (weights + down @ up) + bias`, of which `weights` are frozen."""

    def __init__(self, base: Mapping[str, Tensor], names: list[str], rank: int) -> None:
        super().__init__()
        self.frozen = Frozen(torch.cat([base[f"{name}.weight"] for name in names]).T.contiguous())
        inputs, outputs = self.frozen.weights.shape
        self.down = nn.Parameter(torch.empty(inputs, rank).uniform_(-(inputs**-0.5), inputs**-0.5))
        self.up = nn.Parameter(torch.zeros(rank, outputs))
        self.bias = nn.Parameter(torch.cat([base[f"{name}.bias"] for name in names]))

    def forward(self, inputs: Tensor) -> Tensor:
        inputs, down, up = (own.to(self.frozen.weights.dtype) for own in (inputs, self.down, self.up))
        return self.frozen(inputs).addmm_(inputs @ down, up).add_(self.bias)


def _norm(base: Mapping[str, Tensor], name: str, epsilon: float) -> nn.LayerNorm:
    norm = nn.LayerNorm(len(base[f"{name}.weight"]), epsilon)
    norm.load_state_dict({part: base[f"{name}.{part}"] for part in ("weight", "bias")})
    return norm


class Layer(nn.Module):
    """Its parts have their names in a model's file. `attend` gives queries, keys and values, `mix` is the
    attention's output layer, and `expand` and `contract` are the feed-forward block."""

    def __init__(self, base: Mapping[str, Tensor], name: str, heads: int, epsilon: float, rank: int) -> None:
        super().__init__()
        joined = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        self.attend = Adapted(base, joined, 2 * rank)
        self.mix = Adapted(base, [f"{name}.attention.output.dense"], rank)
        self.attention_norm = _norm(base, f"{name}.attention.output.LayerNorm", epsilon)
        self.expand = Adapted(base, [f"{name}.intermediate.dense"], rank)
        self.contract = Adapted(base, [f"{name}.output.dense"], rank)
        self.output_norm = _norm(base, f"{name}.output.LayerNorm", epsilon)
        self.heads = heads

    def forward(self, states: Tensor, pieces: Pieces, dropout: Dropout) -> Tensor:
        """`[piece, width]` in and out. Only attention sees padding."""
        filled, cells = pieces.filled, pieces.cells
        windows, places = filled.shape
        joined = self.attend(states)
        padded = joined.new_zeros(windows * places, joined.shape[1]).index_copy_(0, cells, joined)
        query, key, value = padded.view(windows, places, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(query, key, value, filled[:, None, None, :])
        attended = attended.transpose(1, 2).reshape(windows * places, -1).index_select(0, cells)
        states = self.attention_norm(states + dropout(self.mix(attended)))
        states = self.output_norm(states + dropout(self.contract(functional.gelu(self.expand(states)))))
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
        frozen_layers: int,
        treebanks: int,
    ) -> None:
        super().__init__()
        self.frozen_layers = frozen_layers
        positions = base["embeddings.position_embeddings.weight"][first_position:]
        self.register_buffer("pieces", base["embeddings.word_embeddings.weight"], persistent=False)
        self.register_buffer(
            "positions", positions + base["embeddings.token_type_embeddings.weight"][0], persistent=False
        )
        self.input_norm = _norm(base, "embeddings.LayerNorm", epsilon)
        self.layers = nn.ModuleList(
            Layer(base, f"encoder.layer.{index}", heads, epsilon, rank) for index in range(layers)
        )
        self.width = positions.shape[1]
        self.treebanks = nn.Parameter(torch.zeros(treebanks, self.width)) if treebanks else None
        self.word_norm = nn.LayerNorm(self.width, epsilon)
        # States of full size would saturate the heads' tanh-cube from the first step.
        nn.init.constant_(self.word_norm.weight, 0.5)

    def forward(self, pieces: Pieces, dropout: Dropout) -> Tensor:
        """`[row, width]`"""
        states = self.input_norm(self.pieces[pieces.ids] + self.positions[pieces.positions])
        for index, layer in enumerate(self.layers):
            if self.treebanks is not None and index == len(self.layers) // 3:
                states = states + functional.embedding(pieces.treebanks, self.treebanks)
            if index < self.frozen_layers:
                with torch.no_grad():
                    states = layer(states, pieces, Dropout(0.0, None))
            else:
                states = layer(states, pieces, dropout)
        states = self.word_norm(states[pieces.first] + states[pieces.last])
        return states
