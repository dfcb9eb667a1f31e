"""What a job on files does, wherever its results go."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from .. import _core
from ..engine import Engine
from ..formats import TYPED_FORMATS
from ..options import Options
from ..reports import Observer
from ..views import View
from .inputs import Input, with_copies_of_pipes
from .output import Output

Own = TypeVar("Own", bound="Plan")


@dataclass(frozen=True)
class Plan:
    engine: Engine
    view: View | None
    options: Options
    observer: Observer

    def with_options(self: Own, **write: Any) -> Own:
        """The same job with other options for writing."""
        return replace(self, options=replace(self.options, write=replace(self.options.write, **write)))

    def with_schema(
        self, job: _core.Job, inputs: Sequence[Input], output: Output, stack: ExitStack
    ) -> _core.Inputs:
        """The core's inputs, and their columns if the output needs them. `stack` holds pipes' copies."""
        if output.format not in TYPED_FORMATS:
            return _core.Inputs(inputs)
        given = _core.Inputs(with_copies_of_pipes(inputs, stack))
        job.infer_schema(given, self.observer)
        return given
