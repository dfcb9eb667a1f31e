"""A training step as one CUDA graph. Python would take longer to start its kernels than they run."""

from __future__ import annotations

from collections.abc import Callable

import torch


class Replayed:
    """`step`, for each of a few sizes. It must read and write only tensors that stay where they are."""

    def __init__(self, step: Callable[[int], None]) -> None:
        self._step, self._stream = step, torch.cuda.Stream()
        self._graphs: dict[int, torch.cuda.CUDAGraph | None] = {}
        # No step keeps anything for the next, so all graphs share their memory.
        self._memory = torch.cuda.graph_pool_handle()

    def __call__(self, size: int) -> None:
        if size not in self._graphs:
            # The first step of a size runs as usual. It sets up what cannot be set up in a graph.
            self._stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self._stream):
                self._step(size)
            torch.cuda.current_stream().wait_stream(self._stream)
            self._graphs[size] = None
            return
        graph = self._graphs[size]
        if graph is None:
            graph = self._graphs[size] = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph, pool=self._memory, stream=self._stream):
                self._step(size)
        graph.replay()
