"""`deprs info`."""

import json
from typing import Annotated

import typer

from .. import _core
from ..parser import load
from .common import Json, Model, emit, table


def info(
    path: Annotated[str | None, typer.Argument(metavar="MODEL", help="The same as --model.")] = None,
    model: Model = None,
    as_json: Json = False,
) -> None:
    """Describe a model, and the kernels of this CPU."""
    parser = load(path or model)
    facts = {
        **parser.info,
        "bytes": len(parser._bytes),
        "version": _core.VERSION,
        "kernel": parser.kernel,
        "kernels": _core.kernels(),
    }
    if as_json:
        emit(json.dumps(facts, indent=2))
        return
    data = facts["data"]
    rows = {
        "model": path or model or "bundled",
        "architecture": facts["arch"],
        "decoder": facts.get("decoder", "none"),
        "size": f"{facts['bytes'] / 1e6:.1f} MB",
        "checksum": facts["checksum"],
        "data": f"{data['name'] or 'unnamed'} ({data['sentences']} sentences, {data['words']} words)",
        "licence": data["license"] or "not stated",
        "dev scores": "  ".join(f"{name} {score:.2f}" for name, score in facts["scores"].items()),
        "kernel": f"{parser.kernel} (this CPU has {', '.join(facts['kernels'])})",
    }
    emit(table(["dep-rs", _core.VERSION], rows.items()))
