"""`deprs info`."""

import json
import os
from typing import Annotated, Any

import typer

from .. import _core
from ..errors import naming
from ..model_file import BUNDLED_MODELS, open_model
from .common import Json, Model, emit, table


def info(
    path: Annotated[str | None, typer.Argument(metavar="MODEL", help="The same as --model.")] = None,
    model: Model = None,
    as_json: Json = False,
) -> None:
    """Describe a model and the kernels of this CPU. Without MODEL, also list the bundled models."""
    name, kernels = path or model, _core.kernels()
    facts = {
        **_facts(name),
        "version": _core.VERSION,
        "kernel": os.environ.get("DEPRS_KERNEL") or kernels[-1],
        "kernels": kernels,
    }
    bundled = {} if name else {name: _facts(file) for name, file in BUNDLED_MODELS.items()}
    if as_json:
        emit(json.dumps({**facts, "bundled": list(BUNDLED_MODELS)}, indent=2))
        return
    data = facts["data"]
    rows = {
        "model": name or "default",
        "architecture": facts["arch"] + (f" on {facts['base']['name']}" if "base" in facts else ""),
        "decoder": facts.get("decoder", "none"),
        "size": _size(facts),
        "checksum": facts["checksum"],
        "data": _describe(data),
        "licence": data["license"] or "not stated",
    }
    parent, title = data.get("continues"), "parent"
    while parent:
        rows[title] = f"{parent['checksum']}: {_describe(parent)}"
        rows[f"{title}'s licence"] = parent.get("license") or "not stated"
        parent, title = parent.get("continues"), f"{title}'s parent"
    rows["dev scores"] = format_scores(facts["scores"])
    rows["kernel"] = f"{facts['kernel']} (this CPU has {', '.join(kernels)})"
    emit(table(["dep-rs", _core.VERSION], rows.items()))
    if bundled:
        lines = [[name, one["arch"], _size(one), one["scores"]["LAS"]] for name, one in bundled.items()]
        emit("\n" + table(["bundled", "architecture", "size", "dev LAS"], lines))


def format_scores(scores: dict[str, float]) -> str:
    return "  ".join(f"{name} {score:.2f}" for name, score in sorted(scores.items()))


def _facts(name: str | os.PathLike[str] | None) -> dict[str, Any]:
    """From the file alone, so that `large` needs no download."""
    with naming(os.fspath(name or "default")):
        model = open_model(name)
    return {**json.loads(model.info), "checksum": model.checksum, "bytes": model.size}


def _size(facts: dict[str, Any]) -> str:
    return f"{facts['bytes'] / 1e6:.1f} MB"


def _describe(data: dict[str, Any]) -> str:
    counts = f"{data.get('sentences', 0)} sentences, {data.get('words', 0)} words"
    silver = f", and {data['silver_words']} model-labelled words" if data.get("silver_words") else ""
    return f"{data.get('name') or 'unnamed'} ({counts}{silver})"
