"""Between PyTorch's tensors and the core's: minibatches in, and matrices out and in."""

from __future__ import annotations

import json
import re
from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from .encoder import Pieces
from .heads import MISSING, Answers, Outputs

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


def core_name(name: str) -> str:
    for pattern, replacement in _RENAMES:
        name = re.sub(pattern, replacement, name)
    return name


def as_in_core(name: str, tensor: Tensor) -> Tensor:
    """A view of a parameter as the core has it: a matrix, `[input, output]` for a layer."""
    if tensor.dim() == 1:
        return tensor[None, :]
    return tensor.T if name.endswith(".weight") else tensor


def to_array(tensor: Tensor) -> NDArray[np.float32]:
    return np.atleast_2d(tensor.detach().cpu().numpy())


def read_minibatch(
    text: str, treebank_of: Callable[[int], int], device: torch.device
) -> tuple[Pieces, Answers]:
    """From what `_core.AdapterData.minibatch` gives. `treebank_of` gives a corpus' treebank vector."""
    minibatch = json.loads(text)

    def tensor(values: object) -> Tensor:
        return torch.tensor(values, dtype=torch.long, device=device)

    def known(value: int | None) -> int:
        return MISSING if value is None else value

    lengths = [window["end"] - window["start"] for window in minibatch["pieces"]["windows"]]
    first, last = tensor(minibatch["pieces"]["rows"]).unbind(1)
    words, root = [], 0
    for sentence, corpus in zip(minibatch["targets"], minibatch["corpora"], strict=True):
        size = len(sentence) + 1
        for row, word in enumerate(sentence, root + 1):
            answers = map(known, [word["head"], word["label"], *word["tags"], word["entity"]])
            words.append([corpus, row, root, size, *answers])
        root += size
    columns = tensor(words)
    corpora, rows, roots, sizes, heads, labels = columns[:, :6].unbind(1)
    # A sentence's pieces start with its ROOT's.
    starts = [*first[roots.unique()].tolist(), sum(lengths)]
    pieces = Pieces(
        ids=tensor(minibatch["pieces"]["ids"]),
        positions=tensor([position for length in lengths for position in range(length)]),
        filled=torch.arange(max(lengths), device=device) < tensor(lengths)[:, None],
        first=first,
        last=last,
        treebanks=tensor([*map(treebank_of, minibatch["corpora"])]).repeat_interleave(tensor(starts).diff()),
    )
    return pieces, Answers(rows, roots, sizes, heads, labels, columns[:, 6:], corpora)


def read_outputs(text: str, device: torch.device) -> Outputs:
    """From what `_core.AdapterData.outputs` gives."""
    outputs = json.loads(text)
    values = sum(map(len, outputs["feature_groups"]))

    def members(sets: list[list[int]]) -> Tensor:
        table = torch.zeros(len(sets), values, device=device)
        for row, places in enumerate(sets):
            table[row, places] = 1.0
        return table

    def masks(used: list[list[bool]]) -> Tensor:
        return torch.where(torch.tensor(used, dtype=torch.bool, device=device), 0.0, -1e4)

    features, bundles = members(outputs["feature_groups"]).T, members(outputs["bundles"])
    outside = masks(outputs["outside_tags"])
    return Outputs(features, bundles, masks(outputs["used_labels"]), masks(outputs["used_feats"]), outside)
