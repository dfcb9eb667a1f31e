"""An adapter's steps, its checkpoints, and the model that it becomes."""

from __future__ import annotations

import json
import math
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ... import _core
from ...base_model import WEIGHTS, Base, base_of
from ...errors import ArgumentError
from ...files import PathLike
from ..pytorch.tensors import Matrices, core_views, to_array
from ..pytorch.trainer import TorchTrainer
from ..settings import Settings
from ..trainer import Sources
from . import base_files
from .encoder import Dropout, Pieces
from .frozen import STATISTICS
from .network import Network

_ENGLISH_BASE, _MULTILINGUAL_BASE = "FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base"
_LAYER_DROPOUT = 0.05
_BETAS = (0.9, 0.98)
#: So many sentences show how large each layer's inputs get.
_MEASURED_SENTENCES = 128
#: After so many int8 steps, one in floats takes new statistics for quantisation.
_CALIBRATION_STEPS = 200
#: A shard scores about so many arcs at most, which take about ten gigabytes.
_MOST_ARCS = 2_000_000


class AdapterTrainer(TorchTrainer):
    """A `Trainer` whose gradients are PyTorch's, on a GPU if there is one."""

    _network: Network

    def __init__(self, sources: Sources, settings: Settings, base: PathLike | None, threads: int) -> None:
        self._base, self.base_info = _choose_base(base, sources)
        spec = base_files.encoder_spec(self._base, settings)
        sizes = {
            "encoder": spec,
            "heads": settings.heads_for_core(),
            "single_features": bool(settings.single_features),
            "treebank_vectors": bool(settings.treebank_vectors),
        }
        self._data = _core.AdapterData(sources, json.dumps(sizes), self.base_info["sha256"][WEIGHTS])
        super().__init__(self._data, settings)
        self._threads = threads
        self._sentences = [sentence for sentence in sources.gold if 0 < len(sentence) <= _core.MAX_WORDS]
        self._is_int8 = bool(settings.int8_steps) and self._device.type == "cpu"
        torch.manual_seed(settings.seed)
        self._network = Network(self._base, spec, settings, self._data.model({}), self._device)
        self._frozen = {name: layer.frozen for name, layer in self._network.adapted.items()}
        if sources.start:
            self._network.take_weights(sources.start)
        self._parameters = list(self._network.parameters())
        self._optimizer = torch.optim.AdamW(
            self._parameters, betas=_BETAS, weight_decay=settings.l2, fused=True
        )

    def step(self, gold: list[int], silver: list[int], learning_rate: float) -> float:
        calibrates = self._is_int8 and self._steps % _CALIBRATION_STEPS == 0
        self._steps += 1
        for frozen in self._frozen.values() if calibrates else ():
            frozen.observe()
        # A thread for each shard keeps a CPU busier than PyTorch's own threads, which wait for each other.
        count = min(self._settings.shards, len(gold)) if self._device.type == "cpu" and not calibrates else 1
        workers = min(self._threads, count)
        torch.set_num_threads(max(self._threads // count, 1))
        with ThreadPoolExecutor(workers) as pool:
            parts = enumerate(self._shards(gold, count))
            shards = list(pool.map(self._gradients, parts) if workers > 1 else map(self._gradients, parts))
        for frozen in self._frozen.values() if calibrates else ():
            frozen.quantize()

        words = self._words_of(gold)
        for parameter, first, *others in zip(self._parameters, *(own for _, own in shards), strict=True):
            # The fused optimiser needs a gradient that is laid out as its parameter is.
            parameter.grad = (sum(others, first) / words).contiguous()
        nn.utils.clip_grad_norm_(self._parameters, self._settings.clip_norm or math.inf)
        self._optimizer.param_groups[0]["lr"] = learning_rate
        self._optimizer.step()
        return self._checked(sum(loss.item() for loss, _ in shards) / words)

    def _shards(self, sentences: list[int], count: int) -> list[list[int]]:
        """At least `count` shards of about as many words. Like lengths go together, since they are padded."""
        order = np.array(sentences)[np.argsort(-self.lengths[sentences], kind="stable")]
        lengths = self.lengths[order].astype(int)
        count = max(count, math.ceil(lengths.sum() * lengths[0] / _MOST_ARCS))
        shards = (lengths.cumsum() - (lengths + 1) // 2) * count // lengths.sum()
        return [order[shards == shard].tolist() for shard in np.unique(shards)]

    def _pieces(self, sentences: list[int]) -> Pieces:
        """A sentence that has only entities takes any treebank's vector, so that they carry over to all."""
        chance, treebanks = Random(sum(sentences) + self._steps), self._examples.outputs.treebanks
        rows = [row or 0 for row in treebanks]
        corpora = self._examples.corpora[sentences].tolist()
        chosen = [chance.choice(rows) if treebanks[own] is None else rows[own] for own in corpora]
        return self._network.pieces([self._sentences[own] for own in sentences], chosen)

    def _gradients(self, shard: tuple[int, list[int]]) -> tuple[Tensor, tuple[Tensor, ...]]:
        """The sum of the losses of a numbered shard's sentences, and its gradient by parameter."""
        number, sentences = shard
        places, answers = self._examples.packed(torch.tensor(sentences, device=self._device))
        # Dropout depends on the step and the shard alone, so that a resumed run goes on as an unbroken one.
        random = torch.Generator(self._device).manual_seed(hash((self._settings.seed, self._steps, number)))
        states = self._network.encoder(self._pieces(sentences), Dropout(_LAYER_DROPOUT, random))
        states = Dropout(self._settings.dropout, random)(states)
        loss = self._network.heads(states, states, places, answers, self._examples.outputs)
        return loss.detach(), torch.autograd.grad(loss, self._parameters, materialize_grads=True)

    def model(self) -> _core.Model:
        weights = {name: to_array(own) for name, own in core_views(self._network).items()}
        return self._data.model({**weights, **self._measure_inputs()})

    def merged(self, adapter: _core.Model) -> _core.Model:
        return self._base.merge(adapter, int8=True)

    @torch.no_grad()
    def _measure_inputs(self) -> Matrices:
        """Each linear layer's `centres` and `peaks`, by which the core quantises it."""
        measures: Matrices = {}

        def measure(name: str, inputs: Tensor) -> None:
            centres = inputs.float().mean(0)
            measures[f"{name}.centres"] = to_array(centres)
            measures[f"{name}.peaks"] = to_array((inputs - centres).abs().amax(0))

        hooks = [
            layer.register_forward_pre_hook(lambda _, inputs, name=name: measure(name, inputs[0]))
            for name, layer in self._network.adapted.items()
        ]
        sample = list(range(0, len(self.lengths), math.ceil(len(self.lengths) / _MEASURED_SENTENCES)))
        self._network.encoder(self._pieces(sample), Dropout(0.0, None))
        for hook in hooks:
            hook.remove()
        return measures

    def _state(self) -> Matrices:
        state = super()._state()
        for name, frozen in self._frozen.items():
            state.update({f"{kind}.{name}": to_array(row) for kind, row in frozen.statistics.items()})
        return state

    def _set_state(self, state: Matrices) -> None:
        super()._set_state(state)
        for name, frozen in self._frozen.items():
            if self._is_int8 and f"peaks.{name}" in state:
                frozen.statistics = {kind: torch.from_numpy(state[f"{kind}.{name}"]) for kind in STATISTICS}
                frozen.quantize()


def _choose_base(given: PathLike | None, sources: Sources) -> tuple[Base, dict[str, Any]]:
    """The base, and what a model keeps to find and check it again."""
    is_folder = given is not None and Path(given).is_dir()
    if start := sources.start:
        info = json.loads(start.info)["base"]
        if given and not is_folder and given != info["name"]:
            raise ArgumentError(f"the model to continue from has base {info['name']}, which cannot change")
        return base_of(start, given if is_folder else None, may_download=True), info
    has_languages = len({corpus["language"] for corpus in json.loads(sources.corpora)}) > 1
    base = Base(os.fspath(given or (_MULTILINGUAL_BASE if has_languages else _ENGLISH_BASE)))
    if is_folder:
        return base, {"name": Path(base.name).resolve().name, "revision": None, "sha256": base.hashes()}
    # The hub's cache keeps a file in a folder that is named after its commit.
    base = Base(base.name, revision=base.file(WEIGHTS).parent.name)
    return base, {"name": base.name, "revision": base.revision, "sha256": base.hashes()}
