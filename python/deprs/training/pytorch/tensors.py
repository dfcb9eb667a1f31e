"""Between PyTorch's parameters and the core's matrices."""

from __future__ import annotations

import re

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

Matrices = dict[str, NDArray[np.float32]]

#: From a parameter's name to that of its tensor in a model's file, in turn.
_RENAMES = (
    (r"^(encoder|heads\.tags|heads)\.", ""),
    (r"norm\.weight$", "norm.gain"),
    (r"scorer\.(left|right)", r"output.\1"),
    (r"scorer\.distance\.", "hidden.distance."),
    (r"scorer\.", ""),
    (r"\.weight$", ""),
)


def core_views(module: nn.Module, prefix: str = "") -> dict[str, Tensor]:
    """The parameters as the core names and has them: as matrices, `[input, output]` for a layer."""
    views = {}
    for name, parameter in module.named_parameters(prefix):
        view = (
            parameter[None, :]
            if parameter.dim() == 1
            else parameter.T
            if name.endswith(".weight")
            else parameter
        )
        for pattern, replacement in _RENAMES:
            name = re.sub(pattern, replacement, name)
        views[name] = view
    return views


def to_array(tensor: Tensor) -> NDArray[np.float32]:
    return np.atleast_2d(tensor.detach().float().cpu().numpy())
