"""Which sentences each step takes. It depends on the seed and the step alone, so a run resumes anywhere."""

from __future__ import annotations

import math
import random
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from .sampling import Share
from .settings import Settings


class Schedule:
    """An epoch is a pass over the silver sentences or, without any, over each corpus' share.

    `lengths` are those of the gold sentences and then of the silver ones. Only `sorted_batches` needs them.
    """

    def __init__(
        self, settings: Settings, shares: list[Share], silver: range, lengths: NDArray[np.int32] | None = None
    ) -> None:
        self._lengths, self._pool = lengths, settings.sorted_batches
        self._shares, gold = shares, sum(share.per_epoch for share in shares)
        self._seed, self._gold, self._silver = settings.seed, gold, silver
        self._batch_size = settings.batch_size
        # Of each minibatch beside silver data. It need not be whole: the steps take turns to round up.
        self._gold_per_step = settings.batch_size * settings.gold_share if gold else 0.0
        self._silver_per_step = max(1, round(settings.batch_size - self._gold_per_step))
        self._gold_pass: tuple[int, list[int]] = (-1, [])
        self.steps_per_epoch = math.ceil(
            len(silver) / self._silver_per_step if silver else gold / settings.batch_size
        )

    def minibatches(self, epoch: int, skipped: int = 0) -> Iterator[tuple[list[int], list[int]]]:
        """The gold and the silver sentences of each step of `epoch`, but the first `skipped`."""
        if not self._pool or self._lengths is None:
            return self._drawn(epoch, skipped)
        first = skipped - skipped % self._pool
        return islice(self._by_length(epoch, first, self._lengths), skipped - first, None)

    def _by_length(
        self, epoch: int, first: int, lengths: NDArray[np.int32]
    ) -> Iterator[tuple[list[int], list[int]]]:
        drawn, all_gold = self._drawn(epoch, first), len(lengths) - self._silver.stop
        for step in range(first, self.steps_per_epoch, self._pool):
            gold, silver = zip(*islice(drawn, self._pool), strict=True)
            pool = np.concatenate([[*chain(*gold)], np.add([*chain(*silver)], all_gold)]).astype(int)
            batches = np.array_split(pool[np.argsort(lengths[pool], kind="stable")], len(gold))
            for batch in random.Random(f"{self._seed}/{epoch}/{step}").sample(batches, len(batches)):
                yield batch[batch < all_gold].tolist(), (batch[batch >= all_gold] - all_gold).tolist()

    def _drawn(self, epoch: int, skipped: int) -> Iterator[tuple[list[int], list[int]]]:
        steps = range(skipped, self.steps_per_epoch)
        if not self._silver:
            for step in steps:
                yield self._gold_order(epoch)[step * self._batch_size : (step + 1) * self._batch_size], []
            return
        order = np.arange(self._silver.start, self._silver.stop, dtype=np.uint32)
        np.random.default_rng([self._seed, epoch]).shuffle(order)
        for step in steps:
            overall = epoch * self.steps_per_epoch + step
            places = range(int(overall * self._gold_per_step), int((overall + 1) * self._gold_per_step))
            gold = [self._gold_order(place // self._gold)[place % self._gold] for place in places]
            yield gold, order[step * self._silver_per_step : (step + 1) * self._silver_per_step].tolist()

    def _gold_order(self, number: int) -> list[int]:
        """The gold sentences of the pass with this number, in its order."""
        if self._gold_pass[0] != number:
            taken = sorted(
                sentence for share in self._shares for sentence in share.of_epoch(number, self._seed)
            )
            self._gold_pass = (number, random.Random(f"{self._seed}/{number}").sample(taken, self._gold))
        return self._gold_pass[1]
