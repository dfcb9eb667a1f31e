"""Finding and reading model files."""

from __future__ import annotations

from pathlib import Path

from . import _core
from .errors import ModelError
from .files import PathLike, open_input

BUNDLED_MODEL = Path(__file__).parent / "models" / "english.deprs"


def read_model(path: PathLike) -> bytes:
    """A model's bytes. A file that cannot be one is refused before it fills the memory."""
    too_large = ModelError(f"the file is larger than a model may be, {_core.MAX_MODEL_BYTES >> 20} MiB")
    with open_input(path) as source:
        if Path(path).is_file() and Path(path).stat().st_size > _core.MAX_MODEL_BYTES:
            raise too_large
        blocks = [source.read(9)]
        # A safetensors file is a length of 8 bytes and then JSON.
        while blocks[0].endswith(b"{") and (block := source.read(16 << 20)):
            blocks.append(block)
            if sum(map(len, blocks)) > _core.MAX_MODEL_BYTES:
                raise too_large
        return b"".join(blocks)
