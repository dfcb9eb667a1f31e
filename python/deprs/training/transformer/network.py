"""A transformer with its heads in PyTorch, and the way from sentences to its inputs."""

from __future__ import annotations

import json
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ... import _core
from ...base_model import TOKENIZER, Base
from ...document import Sentence
from ..pytorch.heads import Heads
from ..pytorch.tensors import core_views
from ..settings import Settings
from . import base_files
from .encoder import Adapted, Encoder, Pieces


class Network(nn.Module):
    """It has outputs for the tags and labels of `inventory`, and a vector for each of its treebanks."""

    def __init__(
        self,
        base: Base,
        spec: dict[str, Any],
        settings: Settings,
        inventory: _core.Model,
        device: torch.device,
    ) -> None:
        super().__init__()
        self.encoder = Encoder(
            base_files.weights(base),
            layers=spec["layers"],
            heads=spec["attention_heads"],
            first_position=spec["first_position"],
            epsilon=spec["epsilon"],
            rank=settings.adapter_rank,
            frozen_layers=settings.frozen_layers,
            treebanks=len(inventory.vocabulary("treebanks")),
        )
        self.heads = Heads(spec["width"], settings, inventory)
        self.to(device)
        self.adapted = {name: own for name, own in self.encoder.named_modules() if isinstance(own, Adapted)}
        # The layers multiply in the type of their frozen weights. On a GPU, 16 bits are twice as fast.
        kind = torch.bfloat16 if device.type == "cuda" and torch.cuda.is_bf16_supported() else torch.float32
        for layer in self.adapted.values():
            layer.frozen.weights = layer.frozen.weights.to(device, kind)
        self._splitter = _core.Splitter(base.file(TOKENIZER).read_bytes(), json.dumps(spec))
        self._device = device

    @torch.no_grad()
    def take_weights(self, model: _core.Model) -> None:
        """Tags, labels and treebanks that `model` lacks come after its own, and keep their first weights."""
        for name, weights in core_views(self).items():
            kind = name.partition(".")[0]
            if kind not in ("upos", "xpos", "feats", "entities", "treebanks") or model.vocabulary(kind):
                old = torch.from_numpy(model.weights(name))
                weights[: old.shape[0], : old.shape[1]] = old

    def pieces(self, sentences: list[Sentence], treebanks: list[int]) -> Pieces:
        """`treebanks` has the row of each sentence's vector."""
        found = json.loads(self._splitter.pieces(sentences))
        lengths = np.array([window["end"] - window["start"] for window in found["windows"]])
        filled = np.arange(lengths.max()) < lengths[:, None]
        first, last = np.array(found["rows"]).T
        # A sentence's pieces start with its ROOT's.
        roots = np.cumsum([0, *(len(sentence) + 1 for sentence in sentences[:-1])])
        counts = np.diff(first[roots], append=lengths.sum())

        def tensor(values: object) -> Tensor:
            return torch.from_numpy(np.array(values)).to(self._device)

        return Pieces(
            ids=tensor(found["ids"]),
            positions=tensor(filled.nonzero()[1]),
            filled=tensor(filled),
            cells=tensor(np.flatnonzero(filled)),
            first=tensor(first),
            last=tensor(last),
            treebanks=tensor(np.repeat(treebanks, counts)),
        )
