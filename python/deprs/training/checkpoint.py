"""The file beside a model from which an interrupted run goes on."""

from __future__ import annotations

import json
import warnings
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from .. import _core
from ..errors import DataWarning, ModelError, naming
from ..files import PathLike
from ..targets import write_whole
from .progress import Epoch
from .settings import Settings, as_saved
from .trainer import Trainer


@dataclass
class Progress:
    """How far a run has come."""

    epochs: list[Epoch] = field(default_factory=list)
    #: The steps of the unfinished epoch, and the sum of their losses.
    steps: int = 0
    loss: float = 0.0
    #: The file of the best model so far.
    best: bytes = b""


class Checkpoint:
    """`<model>.checkpoint`"""

    def __init__(self, output: PathLike) -> None:
        self._path = Path(f"{output}.checkpoint")
        self._saved: _core.Checkpoint | None = None

    def open(self, given: dict[str, Any]) -> Settings | None:
        """The saved run's settings, which the `given` ones must not contradict; None if there is no run.

        They, and not today's defaults, are those to go on with.
        """
        if not self._path.exists():
            warnings.warn(f"there is no {self._path} to resume: starting afresh", DataWarning, stacklevel=3)
            return None
        with naming(str(self._path)):
            self._saved = _core.Checkpoint(self._path.read_bytes())
            old = as_saved(json.loads(self._saved.progress())["settings"])
            if changed := [
                f"{name} was {old[name]}" for name in old if given.get(name) not in (None, old[name])
            ]:
                raise ModelError(f"the checkpoint is of a run with other settings: {', '.join(changed)}")
        return Settings(**old).override(given)

    def restore(self, trainer: Trainer) -> Progress:
        """Put the opened state, if there is one, into `trainer`."""
        saved, self._saved = self._saved, None
        if saved is None:
            return Progress()
        with naming(str(self._path)):
            trainer.restore(saved)
            progress = json.loads(saved.progress())
            epochs = [Epoch(**epoch) for epoch in progress["epochs"]]
            return Progress(epochs, progress.get("steps", 0), progress.get("loss", 0.0), saved.best())

    def save(self, trainer: Trainer, settings: Settings, progress: Progress) -> None:
        facts = {
            "settings": asdict(settings),
            "epochs": [asdict(epoch) for epoch in progress.epochs],
            "steps": progress.steps,
            "loss": progress.loss,
        }
        write_whole(self._path, trainer.checkpoint(json.dumps(facts), progress.best))

    def remove(self) -> None:
        self._path.unlink(missing_ok=True)
