"""The core's BiLSTM encoder with coupled gates, in PyTorch."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..settings import VECTOR_DROPOUT, Settings
from .tensors import Matrices

_UNKNOWN, _ROOT = 0, 1


class Recurrence(torch.autograd.Function):
    """Both directions of a layer, through time.

    A step's work is tiny, so a GPU's time goes by the number of operations. Written out, they are ten
    a step, where PyTorch's own backward pass makes them 25.
    """

    @staticmethod
    def forward(context: Any, from_input: Tensor, weights: Tensor) -> Tensor:
        """`[step, direction, sentence, gate]` and `[direction, unit, gate]` in, and the states out."""
        gates = from_input.clone(memory_format=torch.contiguous_format)
        split = gates.unflatten(3, (3, -1))
        let_in, candidates, let_out = split.unbind(3)
        # These start with the zeros before the first step.
        cells = gates.new_zeros(len(gates) + 1, *let_in.shape[1:])
        states = torch.zeros_like(cells)
        for step in range(len(gates)):
            gates[step].baddbmm_(states[step], weights)
            split[step, :, :, ::2].sigmoid_()
            torch.lerp(cells[step], candidates[step].tanh_(), let_in[step], out=cells[step + 1])
            torch.mul(let_out[step], cells[step + 1], out=states[step + 1])
        context.save_for_backward(split, cells, states, weights)
        return states[1:]

    @staticmethod
    def backward(context: Any, d_states: Tensor) -> tuple[Tensor, Tensor]:
        split, cells, states, weights = context.saved_tensors
        let_in, candidates, let_out = split.unbind(3)
        kept = 1 - let_in
        # The slopes of the cell by the first two gates' inputs, and of the state by the last one's.
        slopes = [
            (candidates - cells[:-1]) * let_in * kept,
            let_in * (1 - candidates.square()),
            states[1:] * (1 - let_out),
        ]
        d_split = torch.stack(slopes, 3)
        d_gates, d_states = d_split.flatten(3), d_states.clone(memory_format=torch.contiguous_format)
        d_cell = torch.zeros_like(cells[0])
        for step in reversed(range(len(split))):
            d_cell.addcmul_(d_states[step], let_out[step])
            d_split[step, :, :, :2].mul_(d_cell[:, :, None])
            d_split[step, :, :, 2].mul_(d_states[step])
            if step:
                d_states[step - 1].baddbmm_(d_gates[step], weights.mT)
                d_cell.mul_(kept[step])
        return d_gates, (states[:-1].mT @ d_gates).sum(0)


class BiLstm(nn.Module):
    """Its weights are those of `matrices`, which the core gives, and keep their names in `weights`."""

    word_dropout: Tensor
    vectors: Tensor | None

    def __init__(self, matrices: Matrices, settings: Settings) -> None:
        super().__init__()
        names = [name for name in matrices if name.startswith(("words", "affixes", "pretrained", "lstm"))]
        self.names = names
        self.own = nn.ParameterList(torch.from_numpy(matrices[name]) for name in names)
        vectors = matrices.get("vectors")
        self.register_buffer("vectors", None if vectors is None else torch.from_numpy(vectors))
        self.register_buffer("word_dropout", torch.from_numpy(matrices["word_dropout"][0]))
        self.settings = settings

    @property
    def weights(self) -> dict[str, Tensor]:
        return dict(zip(self.names, self.own, strict=True))

    def forward(self, inputs: Tensor, filled: Tensor) -> tuple[Tensor, Tensor]:
        """The states for arcs and for tags, as `[row, width]`, from what `Examples.padded` gives."""
        rate = self.settings.dropout if self.training else 0.0
        states, layers = functional.dropout(self._embed(inputs), rate), []
        for layer in range(self.settings.lstm_layers):
            states = functional.dropout(self._layer(layer, states, filled), rate)
            layers.append(states.flatten(0, 1))
        return layers[-1], sum(layers[1:], layers[0])

    def _embed(self, inputs: Tensor) -> Tensor:
        weights, words, affixes = self.weights, inputs[:, :, 0], inputs[:, :, 1:]
        # Each word becomes unknown if its draw is below 1.
        draws = torch.rand(words.shape, device=words.device) / self.word_dropout[words]
        draws = draws.masked_fill((words == _ROOT) | (not self.training), torch.inf)
        # A word that only the vectors know has no row of its own.
        learned = words.masked_fill((draws < 1) | (words >= len(weights["words"])), _UNKNOWN)
        if self.training:
            is_dropped = torch.rand(affixes.shape, device=words.device) < self.settings.affix_dropout
            # The row of an unknown affix is its slot's number.
            slots = torch.arange(affixes.shape[2], device=words.device)
            affixes = torch.where(is_dropped & (words != _ROOT)[:, :, None], slots, affixes)
        embedded = functional.embedding(learned, weights["words"])
        embedded = embedded + functional.embedding(affixes, weights["affixes"]).sum(2)
        if self.vectors is not None:
            vectors = functional.embedding(words.masked_fill(draws < VECTOR_DROPOUT, _UNKNOWN), self.vectors)
            embedded = embedded + vectors @ weights["pretrained"]
        return embedded

    def _layer(self, layer: int, inputs: Tensor, filled: Tensor) -> Tensor:
        """`[sentence, row, width]` in and out."""
        weights = self.weights

        def both(part: str) -> Tensor:
            return torch.stack([weights[f"lstm{layer}.{way}.{part}"] for way in ("forward", "backward")])

        # The backward direction meets the padding first. Zeros there leave its cells at zero.
        by_step = torch.stack([inputs, inputs.flip(1)]).transpose(1, 2)
        from_input = torch.baddbmm(both("input.bias"), by_step.flatten(1, 2), both("input"))
        is_filled = torch.stack([filled, filled.flip(1)]).transpose(1, 2)
        from_input = from_input.unflatten(1, by_step.shape[1:3]) * is_filled[:, :, :, None]
        forward, backward = Recurrence.apply(from_input.transpose(0, 1), both("recurrent")).unbind(1)
        return torch.cat([forward.transpose(0, 1), backward.flip(0).transpose(0, 1)], 2)
