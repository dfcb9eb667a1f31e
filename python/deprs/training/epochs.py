"""The loop over epochs and minibatches."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from .checkpoint import Checkpoint, Progress
from .corrections import Corrections
from .dev import DevSet, mean_scores
from .progress import Epoch, climbs
from .schedule import Schedule
from .settings import Settings
from .trainer import Trainer


@dataclass(frozen=True)
class Loop:
    trainer: Trainer
    settings: Settings
    schedule: Schedule
    dev: DevSet
    #: If there are any, they choose the best epoch and end the run.
    corrections: Corrections | None
    checkpoint: Checkpoint | None
    on_epoch: Callable[[Epoch], None] | None
    on_progress: Callable[[float], None] | None

    def run(self) -> Progress:
        progress = self.checkpoint.restore(self.trainer) if self.checkpoint else Progress()
        if self.settings.arch == "tagger":
            # A checkpoint holds no state of a lone tagger, whose finished epochs take seconds to repeat.
            for epoch in range(len(progress.epochs)):
                self._take_steps(epoch, Progress())
        for epoch in range(len(progress.epochs), self.settings.epochs):
            self._take_steps(epoch, progress)
            self._finish_epoch(progress)
            if self.checkpoint:
                self.checkpoint.save(self.trainer, self.settings, progress)
            if self.on_epoch:
                self.on_epoch(progress.epochs[-1])
            if self.corrections and self.corrections.are_done:
                break
        return progress

    def _take_steps(self, epoch: int, progress: Progress) -> None:
        settings, per_epoch = self.settings, self.schedule.steps_per_epoch
        # A loss that climbs for a whole epoch shows that the steps are too large.
        damping = 1.0 if self.corrections else 0.5 ** len(climbs(progress.epochs, per_epoch))
        for gold, silver in self.schedule.minibatches(epoch, progress.steps):
            step, steps = epoch * per_epoch + progress.steps, settings.epochs * per_epoch
            rate = settings.learning_rate_at(step, steps, corrects=self.corrections is not None)
            progress.loss += self.trainer.step(gold, silver, damping * rate)
            progress.steps += 1
            is_due = progress.steps % settings.checkpoint_steps == 0 and settings.arch != "tagger"
            if self.checkpoint and is_due:
                self.checkpoint.save(self.trainer, settings, progress)
            if self.on_progress:
                self.on_progress((step + 1) / steps)

    def _finish_epoch(self, progress: Progress) -> None:
        model = self.trainer.model()
        by_language = self.dev.scores(model)
        scores = mean_scores(by_language)
        if self.corrections:
            is_best = self.corrections.is_record(model)
        else:
            is_best = all(self.dev.merit(scores) >= self.dev.merit(epoch.scores) for epoch in progress.epochs)
        if is_best:
            progress.best = model.to_bytes()
        loss = round(progress.loss / self.schedule.steps_per_epoch, 4)
        number, languages = len(progress.epochs) + 1, by_language if len(by_language) > 1 else {}
        progress.epochs.append(Epoch(number, self.settings.epochs, loss, scores, is_best, languages))
        progress.steps, progress.loss = 0, 0.0
