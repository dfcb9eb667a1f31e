"""What the trainers with PyTorch's gradients share: the device, the size of a step, and checkpoints."""

from __future__ import annotations

import math

import torch
from torch import nn

from ... import _core
from ...errors import ArgumentError, TrainingError
from ..settings import Settings
from .examples import Examples
from .tensors import Matrices, to_array

#: AdamW's state for one parameter, beside the number of steps.
_MOMENTS = ("exp_avg", "exp_avg_sq")


def best_device() -> torch.device:
    """A GPU if there is one. Its products of floats then keep ten bits, which is several times as fast."""
    if not torch.cuda.is_available():
        return torch.device("cpu")
    torch.set_float32_matmul_precision("high")
    # This kind of attention makes a new plan for each new shape, which takes longer than many steps.
    torch.backends.cuda.enable_cudnn_sdp(False)
    return torch.device("cuda")


class TorchTrainer:
    """The common part of a `Trainer`. A subclass makes the network and the optimiser."""

    _network: nn.Module
    _optimizer: torch.optim.Optimizer

    def __init__(self, data: _core.AdapterData | _core.Trainer, settings: Settings) -> None:
        if settings.activation != "tanh-cube":
            raise ArgumentError("the heads that PyTorch trains use tanh-cube")
        if any(size % 16 for size in (settings.hidden_size, settings.label_size, settings.dot_size)):
            raise ArgumentError("with PyTorch, hidden_size, label_size and dot_size must be multiples of 16")
        self._settings, self._steps, self._device = settings, 0, best_device()
        self._census, self._fingerprint = data.census(), data.fingerprint
        self._examples = Examples(data.numbers(), self._device)
        #: The words of each gold sentence, and then of each silver one.
        self.lengths = self._examples.lengths
        self._mean_length = float(self.lengths.mean())

    def census(self) -> str:
        return self._census

    def _words_of(self, sentences: list[int]) -> float:
        """What a step's loss is divided by. In a minibatch of short sentences a word must not weigh more."""
        if self._settings.sorted_batches:
            return self._mean_length * len(sentences)
        return float(self.lengths[sentences].sum())

    @staticmethod
    def _checked(loss: float) -> float:
        if not math.isfinite(loss):
            raise TrainingError("training diverged: the loss has blown up; lower --learning-rate")
        return loss

    def _state(self) -> Matrices:
        state: Matrices = {}
        for name, parameter in self._network.named_parameters():
            state[f"weights.{name}"] = to_array(parameter)
            for moment in _MOMENTS:
                state[f"{moment}.{name}"] = to_array(self._optimizer.state[parameter][moment])
        return state

    @torch.no_grad()
    def _set_state(self, state: Matrices) -> None:
        for name, parameter in self._network.named_parameters():
            weights, *moments = (
                torch.from_numpy(state[f"{role}.{name}"]).to(self._device).view_as(parameter)
                for role in ("weights", *_MOMENTS)
            )
            parameter.copy_(weights)
            steps = torch.tensor(float(self._steps), device=self._device)
            self._optimizer.state[parameter] = {"step": steps, **dict(zip(_MOMENTS, moments, strict=True))}

    def checkpoint(self, progress: str, best: bytes) -> bytes:
        return _core.Checkpoint.file(self._steps, self._fingerprint, self._state(), progress, best)

    def restore(self, checkpoint: _core.Checkpoint) -> None:
        self._steps, state = checkpoint.state(self._fingerprint)
        self._set_state(state)
