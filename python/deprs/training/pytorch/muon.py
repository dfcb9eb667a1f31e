"""Muon (Jordan et al., 2024): a layer moves along its momentum, with all singular values made equal.

On the large minibatches that a GPU needs, it learns as much as AdamW in far fewer steps.
"""

from __future__ import annotations

import torch
from torch import Tensor
from torch.nn import functional

_MOMENTUM = 0.95
#: Five rounds of this odd polynomial take any singular value of at most 1 close to 1.
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
#: The root mean square of a step, over the learning rate. It is about AdamW's (Liu et al., 2025).
_STEP_SIZE = 0.2


def momentum_group(layers: list[Tensor]) -> dict[str, object]:
    """A group in which AdamW only keeps the momentum of `layers`, so that its state is the whole state."""
    return {"params": layers, "lr": 0.0, "betas": (_MOMENTUM, _MOMENTUM)}


@torch.no_grad()
def descend(layers: list[Tensor], optimizer: torch.optim.Optimizer, rate: Tensor, decay: float) -> None:
    """Move `layers`, after the step of the `optimizer` that has their `momentum_group`."""
    directions = [optimizer.state[own]["exp_avg"].lerp(own.grad, 1 - _MOMENTUM) for own in layers]
    # Zeros around the smaller matrices change nothing, and let all go through the same few products.
    rows, columns = (max(own.shape[side] for own in layers) for side in (0, 1))
    stack = torch.stack(
        [functional.pad(own, (0, columns - own.shape[1], 0, rows - len(own))) for own in directions]
    )
    stack = stack / (stack.norm(dim=(1, 2), keepdim=True) + 1e-12)
    linear, cubic, quintic = _NEWTON_SCHULZ
    for _ in range(5):
        gram = stack @ stack.mT
        stack = torch.baddbmm(
            stack, torch.baddbmm(gram, gram, gram, beta=cubic, alpha=quintic), stack, beta=linear
        )
    kept = 1 - rate * decay
    for layer, direction in zip(layers, stack, strict=True):
        size = _STEP_SIZE * max(layer.shape) ** 0.5
        layer.mul_(kept).addcmul_(direction[: len(layer), : layer.shape[1]], rate, value=-size)
