"""Writing a language's folder, as the registry reads it."""

from __future__ import annotations

import json
from pathlib import Path

from .. import _core, registry
from ..targets import write_whole

#: Embeddings that are rounded with this step take 4 bits.
USUAL_STEP = 0.33


def write_language(folder: Path, code: str, model: _core.Model) -> None:
    """Make `folder` that of the language, with `model` as its small model. A `rules.toml` there stays."""
    write_whole(folder / registry.TEXT_PACK, model.starting_text_stages(code).to_bytes())
    write_network(folder / f"{registry.SMALL}.deprs", model, [code])
    describe(folder, code)


def write_network(path: Path, model: _core.Model, borrowed: list[str], step: float = USUAL_STEP) -> None:
    """Write `model` in few bytes, and without the text stages of the `borrowed` languages.

    A larger `step` rounds its embeddings more coarsely.
    """
    write_whole(path, model.compacted(borrowed, step).to_bytes())


def describe(folder: Path, code: str) -> None:
    """Write the folder's `language.toml`, from the models in it."""
    name = _core.language_name(code)
    lines = [f"code = {_value(code)}", f"name = {_value(name)}"] if name else [f"code = {_value(code)}"]
    for path in sorted(folder.glob("*.deprs")):
        model = registry.open_network(path)
        info = json.loads(model.info)
        facts = {
            "checksum": model.checksum,
            "credit": info["data"]["name"],
            "licence": info["data"]["license"],
        }
        lines += ["", f"[models.{path.stem}]"]
        lines += (f"{key} = {_value(value)}" for key, value in facts.items() if value)
        for language, scores in registry.languages_in(info).items():
            lines.append(
                f"languages.{language} = {{ {', '.join(f'{key} = {own}' for key, own in scores.items())} }}"
            )
    write_whole(folder / registry.FACTS, "".join(f"{line}\n" for line in lines).encode())


def _value(text: str) -> str:
    """A string of JSON is one of TOML too."""
    return json.dumps(text, ensure_ascii=False)
