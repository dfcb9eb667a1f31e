"""The training loop."""

from __future__ import annotations

import json
import os
import random
import warnings
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from .. import _core
from ..errors import ArgumentError, DataWarning, FileError, TrainingError
from ..files import PathLike
from ..options import fitting_threads
from ..parser import Parser, load
from ..treebank import Treebank, gather
from .checkpoint import Checkpoint
from .dev import DevSet, hold_out
from .progress import Epoch
from .settings import SHAPE_SETTINGS, Settings
from .text_stages import learn_text_stages
from .vectors import pretrained_vectors


def train(
    train: Treebank,
    output: PathLike | None = None,
    *,
    dev: Treebank | None = None,
    arch: str | None = None,
    embeddings: PathLike | None = None,
    init: Parser | PathLike | None = None,
    threads: int = 1,
    resume: bool = False,
    format: str | None = None,
    encoding: str = "utf-8",
    data_name: str | None = None,
    data_license: str | None = None,
    on_epoch: Callable[[Epoch], None] | None = None,
    on_progress: Callable[[float], None] | None = None,
    **settings: Any,
) -> Parser:
    """Train a model on treebank files or Sentences, and return the epoch that is best on `dev`.

    Without `dev`, 5% of the sentences are held out. `arch` defaults to `context`, or to that of
    `init`, a model to continue from. `embeddings` is a word2vec or GloVe file. Other keywords are
    fields of `Settings`. With `output` the model is saved there, and `resume` continues from the
    checkpoint that an interrupted run left beside it. The result depends on the seed, not on `threads`.
    """
    threads = fitting_threads(threads)
    if resume and output is None:
        raise ArgumentError("resume needs the output beside which the checkpoint lies")
    start = init if init is None or isinstance(init, Parser) else load(init)
    if not isinstance(train, str | os.PathLike):
        train = list(train)
    _check_output(output, [train, dev, embeddings])
    sentences = gather(train, format=format, encoding=encoding, trees=True)
    if not sentences:
        raise TrainingError("the training data has no sentences")
    if dev is None:
        sentences, dev_sentences = hold_out(sentences)
    else:
        dev_sentences = gather(dev, format=format, encoding=encoding, trees=True)
    words = sum(map(len, sentences))
    chosen = _choose_settings(arch, settings, words, start)
    checkpoint = None if output is None else Checkpoint(output, chosen)
    epochs = checkpoint.open() if checkpoint and resume else []

    kernel = os.environ.get("DEPRS_KERNEL") or None
    trainer = _core.Trainer(
        (sentence._pack() for sentence in sentences),
        json.dumps(chosen.for_core()),
        None if embeddings is None else pretrained_vectors(embeddings, sentences, chosen),
        None if start is None else start._model,
        kernel,
        threads,
    )
    text_stages = learn_text_stages(sentences, start=start and start._model.text_stages(), seed=chosen.seed)
    census = json.loads(trainer.census())
    _warn_about(census, chosen)
    dev_set = DevSet(dev_sentences, tags_only=chosen.arch == "tagger", threads=threads, kernel=kernel)
    best = _run_epochs(
        trainer, len(census["lengths"]), chosen, dev_set, epochs, checkpoint, on_epoch, on_progress
    )

    model = _core.Model(best)
    model.set_text_stages(text_stages)
    info = {
        "arch": chosen.arch,
        "release": _core.VERSION,
        "settings": asdict(chosen),
        "data": {
            "name": data_name or _name_of(train),
            "license": data_license,
            "sentences": len(sentences),
            "words": words,
            "vectors": census["vectors"],
            "continues": start and {"checksum": start.info["checksum"], **start.info.get("data", {})},
        },
        **_tune_decoding(model, chosen, dev_set),
        "best_epoch": max(epoch.number for epoch in epochs if epoch.best),
        "epochs": [{"loss": epoch.loss, **epoch.scores} for epoch in epochs],
        "scores": dev_set.scores(model, int8=True),
    }
    model.set_info(json.dumps(info))
    parser = Parser(model.to_bytes(), threads=threads)
    if output is not None and checkpoint:
        parser.save(output)
        checkpoint.remove()
    return parser


def _check_output(output: PathLike | None, inputs: list[Any]) -> None:
    if output is None:
        return
    if Path(output).is_dir() or not os.access(Path(output).parent, os.W_OK):
        raise FileError("cannot write a model there", os.fspath(output))
    items = (item for given in inputs for item in (given if isinstance(given, list) else [given]))
    if any(
        isinstance(item, str | os.PathLike) and Path(item).resolve() == Path(output).resolve()
        for item in items
    ):
        raise FileError("the model would replace its own training data", os.fspath(output))


def _choose_settings(arch: str | None, given: dict[str, Any], words: int, start: Parser | None) -> Settings:
    if start is None:
        return Settings.default(arch or "context", words).override(given)
    old = start.info["settings"]
    for name, value in {**given, "arch": arch}.items():
        if name in SHAPE_SETTINGS and value not in (None, old[name]):
            raise ArgumentError(f"the model to continue from has {name} {old[name]}, which cannot change")
    defaults = Settings.default(old["arch"], words)
    # Smaller steps, and fewer, keep what the model knows.
    epochs = max(defaults.epochs // 3, 3, defaults.fewest_epochs(words))
    gentle = {"learning_rate": defaults.learning_rate / 4, "epochs": epochs}
    return defaults.override({**gentle, **{name: old[name] for name in SHAPE_SETTINGS}}).override(given)


def _run_epochs(
    trainer: _core.Trainer,
    sentences: int,
    settings: Settings,
    dev: DevSet,
    epochs: list[Epoch],
    checkpoint: Checkpoint | None,
    on_epoch: Callable[[Epoch], None] | None,
    on_progress: Callable[[float], None] | None,
) -> bytes:
    """Add the remaining epochs to `epochs`, and return the best model."""
    best = checkpoint.restore(trainer) if checkpoint else b""
    starts = range(0, sentences, settings.batch_size)
    steps = settings.epochs * len(starts)
    # A checkpoint holds no state of a lone tagger, whose finished epochs take seconds to repeat.
    for done in range(0 if settings.arch == "tagger" else len(epochs), settings.epochs):
        order = random.Random(f"{settings.seed}/{done}").sample(range(sentences), sentences)
        loss = 0.0
        for step, first in enumerate(starts, done * len(starts)):
            loss += trainer.step(
                order[first : first + settings.batch_size], settings.learning_rate_at(step, steps)
            )
            if on_progress:
                on_progress((step + 1) / steps)
        if done < len(epochs):
            continue
        model = trainer.model()
        scores = dev.scores(model)
        is_best = all(dev.merit(scores) >= dev.merit(epoch.scores) for epoch in epochs)
        if is_best:
            best = model.to_bytes()
        epochs.append(Epoch(done + 1, settings.epochs, round(loss / len(starts), 4), scores, is_best))
        if checkpoint:
            checkpoint.save(trainer, epochs, best)
        if on_epoch:
            on_epoch(epochs[-1])
    return best


def _tune_decoding(model: _core.Model, settings: Settings, dev: DevSet) -> dict[str, Any]:
    if settings.arch == "tagger":
        return {}
    decoder = "eisner" if settings.arch == "2-order-phrase" else settings.decoder
    if decoder == "auto":
        decoder = dev.best_decoder(model)
    temperature = dev.best_temperature(model, decoder)
    model.set_decoding(decoder, temperature)
    return {"decoder": decoder, "temperature": temperature}


def _warn_about(census: dict[str, Any], settings: Settings) -> None:
    notes = {"too_long": f"sentences of more than {_core.MAX_WORDS} words are left out of training"}
    if settings.arch != "tagger":
        notes["crossing"] = "training sentences have crossing arcs; they are trained on as they are"
        notes["unknown_heads"] = "training words have no HEAD; they are left out of the loss"
    for name, note in notes.items():
        if census[name]:
            warnings.warn(f"{census[name]} {note}", DataWarning, stacklevel=3)


def _name_of(train: Treebank) -> str | None:
    items = [train] if isinstance(train, str | os.PathLike) else train
    return ", ".join(Path(item).name for item in items if isinstance(item, str | os.PathLike)) or None
