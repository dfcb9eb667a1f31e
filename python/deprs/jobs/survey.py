"""The pass before a run that writes Parquet, which finds one schema for all its inputs."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from .. import _core
from ..errors import Error, extra, naming, system_faults
from ..files import TABLE_FORMATS, display_name, open_input
from ..options import Call
from ..streams import buffered
from .feed import Feed, Stream
from .inputs import Input, listed
from .outputs import Progress
from .run import Run

with extra("arrow"):
    import pyarrow as pa

from ..tables.buffers import schema_of
from ..tables.parquet_reader import carried_schema
from ..tables.schemas import unified


@dataclass
class Survey:
    #: Of the columns that pass through the core, and of all that are carried.
    shape: _core.Shape
    schema: pa.Schema
    faults: dict[Input, Error]


class _Shapes:
    """An output that merges the shapes of the inputs that can be read to their end."""

    def __init__(self) -> None:
        self.shape, self._open = _core.Shape(), _core.Shape()

    def progress(self, input: Input) -> Progress | None:
        return Progress()

    def write(self, input: Input, feed: Feed, piece: _core.Piece) -> None:
        self._open.merge(piece.take_shape())

    def end(self, input: Input, *, is_whole: bool) -> None:
        if is_whole:
            self.shape.merge(self._open)
        self._open = _core.Shape()


def survey(
    inputs: Sequence[Input], call: Call, stack: ExitStack, *, is_layout_kept: bool, may_lose_input: bool
) -> Survey:
    """`stack` holds the copies of pipes, which must be read twice."""
    lined = [input for input in inputs if input.format in TABLE_FORMATS and input.format != "parquet"]
    for input in lined:
        if input.status is None:
            input.copy = _copy(input.path, Path(stack.enter_context(tempfile.TemporaryDirectory())))
    shapes = _Shapes()
    run = Run(Stream(None, replace(call), "survey"), shapes, is_layout_kept, may_lose_input)
    run.read(lined)
    if call.keep != [] and any(input.format not in TABLE_FORMATS for input in inputs):
        shapes.shape.add_text("text")
    if names := shapes.shape.json_columns():
        call.warn(f"no one type holds all values of {listed(names)}, so they are stored as JSON text")

    schemas = []
    for input in inputs:
        if input.format == "parquet":
            try:
                constants = input.partitions(is_layout_kept=is_layout_kept)
                schemas.append((input.path, carried_schema(input.path, call, constants)))
            except Error as error:
                if not may_lose_input:
                    raise
                run.faults[input] = error
    if lined or not schemas:
        names = [display_name(input.path) for input in lined]
        schemas.append((listed(names), schema_of(shapes.shape.empty_columns())))
    return Survey(shapes.shape, unified(schemas), run.faults)


def _copy(path: str, folder: Path) -> str:
    copy = folder / "copy"
    with (
        naming(display_name(path)),
        open_input(path) as source,
        system_faults(str(copy)),
        copy.open("wb") as file,
    ):
        shutil.copyfileobj(buffered(source.read), file)
    return str(copy)
