"""An adapter's steps, its checkpoints, and the model that it becomes."""

from __future__ import annotations

import json
import math
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from typing import Any

import torch
from torch import Tensor, nn

from ... import _core
from ...base_model import TOKENIZER, WEIGHTS, Base, base_of
from ...errors import ArgumentError, TrainingError
from ...files import PathLike
from ..settings import Settings
from ..trainer import Sources, census_of
from . import base_files
from .encoder import Adapted, Dropout, Encoder, Pieces
from .frozen import STATISTICS
from .heads import Answers, Heads
from .tensors import Matrices, as_in_core, core_name, read_minibatch, read_outputs, to_array

_ENGLISH_BASE, _MULTILINGUAL_BASE = "FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base"
_LAYER_DROPOUT = 0.05
_BETAS = (0.9, 0.98)
#: So many sentences show how large each layer's inputs get.
_MEASURED_SENTENCES = 128
#: After so many int8 steps, one in floats takes new statistics for quantisation.
_CALIBRATION_STEPS = 200
#: AdamW's state for one parameter, beside the number of steps.
_MOMENTS = ("exp_avg", "exp_avg_sq")


class AdapterTrainer:
    """A `Trainer` whose gradients are PyTorch's, on a GPU if there is one."""

    def __init__(self, sources: Sources, settings: Settings, base: PathLike | None, threads: int) -> None:
        if settings.activation != "tanh-cube":
            raise ArgumentError("a transformer's heads use tanh-cube")
        if any(size % 16 for size in (settings.hidden_size, settings.label_size, settings.dot_size)):
            raise ArgumentError(
                "a transformer's hidden_size, label_size and dot_size must be multiples of 16"
            )
        self._settings, self._threads, self._steps = settings, threads, 0
        self._base, self.base_info = _choose_base(base, sources)
        spec = base_files.encoder_spec(self._base, settings)
        self._data = _core.AdapterData(
            sources,
            json.dumps(
                {
                    "encoder": spec,
                    "heads": settings.heads_for_core(),
                    "single_features": bool(settings.single_features),
                    "treebank_vectors": bool(settings.treebank_vectors),
                }
            ),
            self._base.file(TOKENIZER).read_bytes(),
            self.base_info["sha256"][WEIGHTS],
        )
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self._is_int8 = bool(settings.int8_steps) and self._device.type == "cpu"
        self._network = self._build(spec).to(self._device)
        layers = self._encoder.named_modules()
        self._frozen = {name: layer.frozen for name, layer in layers if isinstance(layer, Adapted)}
        for frozen in self._frozen.values():
            frozen.weights = frozen.weights.to(self._device)
        if sources.start:
            self._continue_from(sources.start)
        self._parameters = list(self._network.parameters())
        self._optimizer = torch.optim.AdamW(
            self._parameters, betas=_BETAS, weight_decay=settings.l2, fused=True
        )

    def _build(self, spec: dict[str, Any]) -> nn.ModuleDict:
        settings, inventory = self._settings, self._data.model({})
        torch.manual_seed(settings.seed)
        self._encoder = Encoder(
            base_files.weights(self._base),
            layers=spec["layers"],
            heads=spec["attention_heads"],
            first_position=spec["first_position"],
            epsilon=spec["epsilon"],
            rank=settings.adapter_rank,
            frozen_layers=settings.frozen_layers,
            treebanks=len(inventory.vocabulary("treebanks")),
        )
        self._treebanks: list[int | None] = json.loads(self._data.outputs())["treebanks"]
        outputs = {name: len(inventory.vocabulary(name)) for name in ("upos", "xpos", "feats", "entities")}
        # There is O, and B and I of each label.
        outputs["entities"] = 2 * outputs["entities"] + bool(outputs["entities"])
        self._heads = Heads(
            spec["width"],
            arc_size=settings.hidden_size,
            dot_size=settings.dot_size,
            label_size=settings.label_size,
            tags=outputs,
            outputs=read_outputs(self._data.outputs(), self._device),
        )
        return nn.ModuleDict({"encoder": self._encoder, "heads": self._heads})

    @torch.no_grad()
    def _continue_from(self, start: _core.Model) -> None:
        """New tags, labels and treebanks come after the old ones, and keep their first weights."""
        for name, parameter in self._network.named_parameters():
            is_optional = name.startswith(("heads.tags.", "encoder.treebanks"))
            if not is_optional or start.vocabulary(core_name(name).partition(".")[0]):
                old = torch.from_numpy(start.weights(core_name(name)))
                as_in_core(name, parameter)[: old.shape[0], : old.shape[1]] = old

    def census(self) -> str:
        return self._data.census()

    def step(self, gold: list[int], silver: list[int], learning_rate: float) -> float:
        calibrates = self._is_int8 and self._steps % _CALIBRATION_STEPS == 0
        self._steps += 1
        for frozen in self._frozen.values() if calibrates else ():
            frozen.observe()
        # A thread for each shard keeps a CPU busier than PyTorch's own threads, which wait for each other.
        count = min(self._settings.shards, len(gold)) if self._device.type == "cpu" and not calibrates else 1
        torch.set_num_threads(max(self._threads // count, 1))
        with ThreadPoolExecutor(min(self._threads, count)) as pool:
            shards = list(pool.map(self._gradients, range(count), self._data.shards(gold, count)))
        for frozen in self._frozen.values() if calibrates else ():
            frozen.quantize()

        words = sum(words for words, _, _ in shards)
        loss = sum(loss for _, loss, _ in shards) / words
        if not math.isfinite(loss):
            raise TrainingError("training diverged: the loss has blown up; lower --learning-rate")
        for parameter, first, *others in zip(self._parameters, *(shard[2] for shard in shards), strict=True):
            # The fused optimiser needs a gradient that is laid out as its parameter is.
            parameter.grad = (sum(others, first) / words).contiguous()
        nn.utils.clip_grad_norm_(self._parameters, self._settings.clip_norm or math.inf)
        self._optimizer.param_groups[0]["lr"] = learning_rate
        self._optimizer.step()
        return loss

    def _minibatch(self, sentences: list[int]) -> tuple[Pieces, Answers]:
        """A sentence that has only entities takes any treebank's vector, so that they carry over to all."""
        chance, rows = Random(sum(sentences) + self._steps), [row or 0 for row in self._treebanks]

        def treebank_of(corpus: int) -> int:
            return chance.choice(rows) if self._treebanks[corpus] is None else rows[corpus]

        return read_minibatch(self._data.minibatch(sentences), treebank_of, self._device)

    def _gradients(self, shard: int, sentences: list[int]) -> tuple[int, float, tuple[Tensor, ...]]:
        """The number of words in `sentences`, the sum of their losses, and its gradient by parameter."""
        pieces, answers = self._minibatch(sentences)
        # Dropout depends on the step and the shard alone, so that a resumed run goes on as an unbroken one.
        random = torch.Generator(self._device).manual_seed(hash((self._settings.seed, self._steps, shard)))
        states = self._encoder(pieces, Dropout(_LAYER_DROPOUT, random))
        loss = self._heads(Dropout(self._settings.dropout, random)(states), answers)
        gradients = torch.autograd.grad(loss, self._parameters, materialize_grads=True)
        return len(answers.rows), loss.item(), gradients

    def model(self) -> _core.Model:
        parameters = self._network.named_parameters()
        weights = {core_name(name): to_array(as_in_core(name, parameter)) for name, parameter in parameters}
        return self._data.model({**weights, **self._measure_inputs()})

    def merged(self, adapter: _core.Model) -> _core.Model:
        return self._base.merge(adapter, int8=True)

    @torch.no_grad()
    def _measure_inputs(self) -> Matrices:
        """Each linear layer's `centres` and `peaks`, by which the core quantises it."""
        measures: Matrices = {}

        def measure(name: str, inputs: Tensor) -> None:
            centres = inputs.mean(0)
            measures[f"{name}.centres"] = to_array(centres)
            measures[f"{name}.peaks"] = to_array((inputs - centres).abs().amax(0))

        hooks = [
            layer.register_forward_pre_hook(lambda _, inputs, name=name: measure(name, inputs[0]))
            for name, layer in self._encoder.named_modules()
            if isinstance(layer, Adapted)
        ]
        sentences = census_of(self)["sentences"]
        sample = list(range(0, sentences, math.ceil(sentences / _MEASURED_SENTENCES)))
        self._encoder(self._minibatch(sample)[0], Dropout(0.0, None))
        for hook in hooks:
            hook.remove()
        return measures

    def checkpoint(self, progress: str, best: bytes) -> bytes:
        state: Matrices = {}
        for name, parameter in self._network.named_parameters():
            state[f"weights.{name}"] = to_array(parameter)
            for moment in _MOMENTS:
                state[f"{moment}.{name}"] = to_array(self._optimizer.state[parameter][moment])
        for name, frozen in self._frozen.items():
            state.update({f"{kind}.{name}": to_array(row) for kind, row in frozen.statistics.items()})
        return self._data.checkpoint(self._steps, state, progress, best)

    @torch.no_grad()
    def restore(self, checkpoint: _core.Checkpoint) -> None:
        self._steps, state = self._data.restore(checkpoint)
        for name, parameter in self._network.named_parameters():
            weights, *moments = (
                torch.from_numpy(state[f"{role}.{name}"]).to(self._device).view_as(parameter)
                for role in ("weights", *_MOMENTS)
            )
            parameter.copy_(weights)
            steps = torch.tensor(float(self._steps), device=self._device)
            self._optimizer.state[parameter] = {"step": steps, **dict(zip(_MOMENTS, moments, strict=True))}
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
