"""The product with a base's frozen weights. On a CPU the core computes it in int8, forward and back."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

from ... import _core

#: What int8 needs to know of the rows that a product gets. `gradient_peaks` is for the backward pass.
STATISTICS = ("centres", "peaks", "gradient_peaks")


class Frozen:
    """`inputs @ weights`. It is in floats until `quantize` is called, and again after `observe`."""

    def __init__(self, weights: Tensor) -> None:
        #: `[input, output]`
        self.weights = weights
        #: Each is one row.
        self.statistics: dict[str, Tensor] = {}
        self._is_observing = False
        self._int8: tuple[_core.FrozenLinear, _core.FrozenLinear] | None = None

    def __call__(self, inputs: Tensor) -> Tensor:
        if self._int8:
            return _Int8Product.apply(inputs, *self._int8, self.weights.shape)
        outputs = inputs @ self.weights
        if self._is_observing:
            centres = inputs.detach().mean(0, keepdim=True)
            self.statistics = {"centres": centres, "peaks": _peaks(inputs.detach() - centres)}
            # A frozen layer gets no gradient to measure.
            self.statistics["gradient_peaks"] = outputs.new_ones(1, outputs.shape[1])
            if outputs.requires_grad:
                # The copy keeps the hook on this product's own gradient.
                outputs.register_hook(self._observe_gradient)
                return outputs.clone()
        return outputs

    def _observe_gradient(self, gradient: Tensor) -> None:
        # Each row is quantised by its own scale, so only its shape matters.
        sizes = gradient.square().mean(1, keepdim=True).sqrt()
        self.statistics["gradient_peaks"] = _peaks(gradient / sizes.clamp(min=1e-30))

    def observe(self) -> None:
        """Take new statistics from the next pass."""
        self._is_observing, self._int8 = True, None

    def quantize(self) -> None:
        """Multiply in int8 from now on."""
        centres, peaks, gradient_peaks = (self.statistics[name].numpy() for name in STATISTICS)
        forward = _core.FrozenLinear(self.weights.numpy(), centres, peaks)
        backward = _core.FrozenLinear(self.weights.T.contiguous().numpy(), 0 * gradient_peaks, gradient_peaks)
        self._is_observing, self._int8 = False, (forward, backward)


def _peaks(rows: Tensor) -> Tensor:
    return rows.abs().amax(0, keepdim=True)


def _multiply(linear: _core.FrozenLinear, rows: Tensor, columns: int) -> Tensor:
    product = rows.new_empty(len(rows), columns)
    linear.multiply(rows.detach().contiguous().numpy(), product.numpy())
    return product


class _Int8Product(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, inputs: Tensor, forward: _core.FrozenLinear, backward: _core.FrozenLinear, shape: Any
    ) -> Tensor:
        context.transposed, context.inputs = backward, shape[0]
        return _multiply(forward, inputs, shape[1])

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None, None]:
        return _multiply(context.transposed, gradient, context.inputs), None, None, None
