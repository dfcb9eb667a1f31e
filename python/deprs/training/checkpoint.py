"""The file beside a model from which an interrupted run goes on."""

from __future__ import annotations

import json
import warnings
from dataclasses import asdict
from pathlib import Path

from .. import _core
from ..errors import DataWarning, ModelError, naming
from ..files import PathLike, write_whole
from .progress import Epoch
from .settings import Settings


class Checkpoint:
    """`<model>.checkpoint`: the state after the last finished epoch."""

    def __init__(self, output: PathLike, settings: Settings) -> None:
        self._path = Path(f"{output}.checkpoint")
        self._settings = asdict(settings)
        self._saved: bytes | None = None

    def open(self) -> list[Epoch]:
        """The epochs so far. This is quick, so a mismatch shows before the run's long set-up."""
        if not self._path.exists():
            warnings.warn(f"there is no {self._path} to resume: starting afresh", DataWarning, stacklevel=3)
            return []
        with naming(str(self._path)):
            self._saved = self._path.read_bytes()
            progress = json.loads(_core.Trainer.progress(self._saved))
            old = progress["settings"]
            if changed := [f"{name} was {old[name]}" for name in old if old[name] != self._settings[name]]:
                raise ModelError(f"the checkpoint is of a run with other settings: {', '.join(changed)}")
        return [Epoch(**epoch) for epoch in progress["epochs"]]

    def restore(self, trainer: _core.Trainer) -> bytes:
        """Put the opened state into `trainer`, and return the best model so far."""
        saved, self._saved = self._saved, None
        with naming(str(self._path)):
            return trainer.restore(saved) if saved else b""

    def save(self, trainer: _core.Trainer, epochs: list[Epoch], best: bytes) -> None:
        progress = json.dumps({"settings": self._settings, "epochs": [asdict(epoch) for epoch in epochs]})
        write_whole(self._path, trainer.checkpoint(progress, best))

    def remove(self) -> None:
        self._path.unlink(missing_ok=True)
