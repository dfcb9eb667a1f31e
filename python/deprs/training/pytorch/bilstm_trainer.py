"""The steps of a `context` network in PyTorch, for a GPU. The core makes its vocabularies and its model."""

from __future__ import annotations

import torch
from torch import nn

from ... import _core
from ...errors import ArgumentError
from ..settings import Settings
from ..trainer import census_of
from . import muon
from .bilstm import BiLstm
from .cuda_graphs import Replayed
from .heads import Heads
from .tensors import core_views, to_array
from .trainer import TorchTrainer

_BETAS = (0.9, 0.95)
#: A minibatch is padded to the first of these sizes that holds its sentences with ROOT, or cut to the last.
_SIZES = (4, 6, 8, 10, 12, 14, 17, 20, 24, 28, 34, 42, 52, 64)


class BiLstmTrainer(TorchTrainer):
    """Takes over from `core`, which has not taken a step."""

    def __init__(self, core: _core.Trainer, settings: Settings, threads: int) -> None:
        if settings.lstm_cell != "coupled":
            raise ArgumentError("with PyTorch, the LSTM's cell must be the coupled one")
        super().__init__(core, settings)
        torch.set_num_threads(threads)
        self._core, self._gold_sentences, matrices = core, census_of(core)["sentences"], core.matrices()
        self._encoder = BiLstm(matrices, settings)
        self._heads = Heads(2 * settings.lstm_size, settings, core.model())
        with torch.no_grad():
            for name, weights in core_views(self._heads, "heads").items():
                weights.copy_(torch.from_numpy(matrices[name]))
        self._network = nn.ModuleDict({"encoder": self._encoder, "heads": self._heads}).to(self._device)

        # A step finds its inputs in these tensors, and leaves its loss in the last.
        self._sentences = torch.zeros(settings.batch_size + 1, dtype=torch.long, device=self._device)
        self._rate, self._table_rate, self._words, self._loss = (
            torch.zeros((), device=self._device) for _ in range(4)
        )
        tables = [self._encoder.weights[name] for name in ("words", "affixes")]
        self._layers = [
            *(own for name, own in self._encoder.weights.items() if name.endswith(("input", "recurrent"))),
            *(head.projection.weight for head in (self._heads.arcs, self._heads.labels)),
        ]
        others = [own for own in self._network.parameters() if own not in {*tables, *self._layers}]
        is_gpu = self._device.type == "cuda"
        self._optimizer = torch.optim.AdamW(
            [
                {"params": others, "lr": self._rate},
                {"params": tables, "lr": self._table_rate},
                muon.momentum_group(self._layers),
            ],
            betas=_BETAS,
            weight_decay=settings.l2,
            fused=True,
            capturable=is_gpu,
        )
        self._random = torch.cuda.default_generators[0] if is_gpu else torch.default_generator
        self._learn = Replayed(self._descend) if is_gpu else self._descend

    def step(self, gold: list[int], silver: list[int], learning_rate: float) -> float:
        sentences = gold + [self._gold_sentences + sentence for sentence in silver]
        self._steps += 1
        # Dropout depends on the step alone, so that a resumed run goes on as an unbroken one.
        self._random.manual_seed(hash((self._settings.seed, self._steps)))
        self._sentences.copy_(torch.tensor(sentences + [-1] * (len(self._sentences) - len(sentences))))
        self._rate.fill_(learning_rate)
        self._table_rate.fill_(learning_rate * self._settings.embedding_rate)
        self._words.fill_(self._words_of(sentences))
        longest = self.lengths[sentences].max()
        self._learn(next((size for size in _SIZES if size > longest), _SIZES[-1]))
        return self._checked(self._loss.item())

    def _descend(self, size: int) -> None:
        inputs, filled, places, answers = self._examples.padded(self._sentences, size)
        loss = (
            self._heads(*self._encoder(inputs, filled), places, answers, self._examples.outputs) / self._words
        )
        loss.backward()
        if self._settings.clip_norm:
            nn.utils.clip_grad_norm_(self._network.parameters(), self._settings.clip_norm)
        self._optimizer.step()
        muon.descend(self._layers, self._optimizer, self._rate, self._settings.l2)
        self._optimizer.zero_grad()
        self._loss.copy_(loss.detach())

    def model(self) -> _core.Model:
        weights = self._encoder.weights | core_views(self._heads, "heads")
        return self._core.model_with({name: to_array(own) for name, own in weights.items()})
