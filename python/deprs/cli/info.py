"""`deprs info`."""

import json
import os
from typing import Annotated, Any

import typer

from .. import _core, registry
from ..errors import naming
from ..model_file import open_model
from .messages import emit, table
from .options import Json, Model

#: The keys of a row in the list of languages, and their headings.
_LANGUAGE_COLUMNS = {
    **{"language": "language", "model": "model", "words": "gold words"},
    **{"UPOS": "UPOS", "LAS": "LAS", "Entities": "Entities"},
    **{"test_set": "test set", "raw_LAS": "test LAS", "words_per_second": "words/s"},
}


def info(
    path: Annotated[str | None, typer.Argument(metavar="MODEL", help="The same as --model.")] = None,
    model: Model = None,
    languages: Annotated[
        bool, typer.Option("--languages", help="List each language with its models, scores and speeds.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Describe a model and the kernels of this CPU. Without MODEL, also list the bundled models."""
    name, kernels = path or model, _core.kernels()
    if languages:
        return _list_languages(name, as_json)
    facts = {
        **_facts(name),
        "version": _core.VERSION,
        "kernel": os.environ.get("DEPRS_KERNEL") or kernels[-1],
        "kernels": kernels,
    }
    if as_json:
        return emit(json.dumps({**facts, "bundled": list(registry.entries())}, indent=2))
    data = facts["data"]
    rows = {
        "model": name or "default",
        "architecture": facts["arch"] + (f" on {facts['base']['name']}" if "base" in facts else ""),
        "languages": ", ".join(facts.get("languages", ())) or "not stated",
        "decoder": facts.get("decoder", "none"),
        "size": _size(facts["bytes"]),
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
    sections = [table(["dep-rs", _core.VERSION], rows.items())]
    if not name:
        sections.append(
            table(["bundled", "languages", "size", "dev LAS"], map(_entry_row, registry.entries().values()))
        )
    return emit("\n\n".join(sections))


def format_scores(scores: dict[str, float]) -> str:
    return "  ".join(f"{name} {score:.2f}" for name, score in sorted(scores.items()))


def _entry_row(entry: registry.Entry) -> list[object]:
    scores = [own["LAS"] for own in entry.languages.values()]
    return [
        entry.name,
        ", ".join(entry.languages) if len(scores) < 4 else str(len(scores)),
        _size(entry.path.stat().st_size),
        sum(scores) / len(scores),
    ]


def _list_languages(name: str | None, as_json: bool) -> None:
    measured = registry.measured()
    if name:
        facts = _facts(name)
        models = [(name, facts["checksum"], registry.languages_in(facts))]
    else:
        models = [(entry.name, entry.checksum, entry.languages) for entry in registry.entries().values()]
    rows = [
        {"language": code, "model": model, **own, **measured.get(checksum, {})}
        for model, checksum, languages in models
        for code, own in languages.items()
    ]
    rows.sort(key=lambda row: str(row["language"]))
    if as_json:
        return emit(json.dumps(rows, indent=2))
    cells = [[row.get(key, "") for key in _LANGUAGE_COLUMNS] for row in rows]
    note = (
        "UPOS, LAS and Entities are on each language's dev set, with its tokens given.\n"
        "The last columns are from raw text, on one thread of the machine in docs/benchmarks.md.\n"
        "The test set of a PUD treebank is a tenth of its official one, which was split to learn from.\n"
        "A model that learned from few gold words is weaker on other text."
    )
    return emit(f"{table(list(_LANGUAGE_COLUMNS.values()), cells)}\n\n{note}")


def _facts(name: str | None) -> dict[str, Any]:
    """From the file alone, so that `large` needs no download."""
    with naming(name or "default"):
        model = open_model(name)
    return {**json.loads(model.info), "checksum": model.checksum, "bytes": model.size}


def _size(size: int) -> str:
    return f"{size / 1e6:.1f} MB"


def _describe(data: dict[str, Any]) -> str:
    counts = f"{data.get('sentences', 0)} sentences, {data.get('words', 0)} words"
    silver = f", and {data['silver_words']} model-labelled words" if data.get("silver_words") else ""
    return f"{data.get('name') or 'unnamed'} ({counts}{silver})"
