"""`deprs.train`: from files and options to a saved model."""

from __future__ import annotations

import json
import os
import tempfile
import warnings
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import _core
from ..errors import ArgumentError, DataWarning, FileError, extra
from ..files import PathLike, write_whole
from ..options import fitting_threads
from ..parser import Parser
from ..treebank import Treebank, gather
from .checkpoint import Checkpoint
from .corrections import Corrections
from .data import Data, split
from .dev import DevSet
from .epochs import Loop
from .progress import Epoch
from .schedule import Schedule
from .settings import SHAPE_SETTINGS, Settings
from .silver import Silver
from .text_stages import learn_text_stages
from .trainer import Sources, Trainer, census_of
from .treebank_folder import read_treebank_folder
from .vectors import pretrained_vectors

if TYPE_CHECKING:
    from .transformer import AdapterTrainer

Paths = PathLike | Iterable[PathLike]
#: A smaller dev set knows less about the decoder and the probabilities than a starting model does.
_FEWEST_TUNING_WORDS = 2000


def train(
    train: Treebank = (),
    output: PathLike | None = None,
    *,
    dev: Treebank | None = None,
    arch: str | None = None,
    embeddings: PathLike | None = None,
    init: Parser | PathLike | None = None,
    silver: Paths = (),
    text: Paths = (),
    lexicon: PathLike | None = None,
    base: PathLike | None = None,
    adapter_only: bool = False,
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
    """Train a model on treebank files, a UD folder or Sentences, and return the epoch that is best on `dev`.

    Without `dev`, 5% of the sentences are held out. `arch` defaults to `context`, or to that of `init`,
    a model to continue from. `embeddings` is a word2vec or GloVe file. `silver` is model-labelled
    CoNLL-U, `text` is raw text for the segmenter and the lemmatiser, and `lexicon` is a UniMorph file.
    `base` is a transformer's pretrained model, by its name on the hub or its folder; with `adapter_only`,
    `output` lacks its weights. Other keywords are fields of `Settings`. With `output` the model is saved
    there, and `resume` continues from the checkpoint that an interrupted run left beside it. The result
    depends on the seed and, but for a transformer, not on `threads`.
    """
    threads = fitting_threads(threads)
    if resume and output is None:
        raise ArgumentError("resume needs the output beside which the checkpoint lies")
    start = init if init is None or isinstance(init, Parser) else Parser._load(init, base=_folder(base))
    files, silver, text = _listed(train), _listed(silver), _listed(text)
    if len(files) == 1 and (folder := _folder(files[0])):
        found = read_treebank_folder(folder)
        files, dev = list(found.train), found.dev if dev is None else dev
        data_name, data_license = data_name or found.name, data_license or found.licence
    _check_output(output, [*files, *silver, *text, dev, embeddings, lexicon])
    checkpoint = None if output is None else Checkpoint(output)
    saved_settings = checkpoint.open({**settings, "arch": arch}) if checkpoint and resume else None

    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="deprs-"))) if silver else None
        data = split(
            gather(files, format=format, encoding=encoding, trees=True),
            None if dev is None else gather(dev, format=format, encoding=encoding, trees=True),
            Silver.read(silver, encoding, scratch) if scratch else None,
            continues=start is not None,
            # A saved run goes on to its last epoch, however few its words.
            has_epochs=settings.get("epochs") is not None or saved_settings is not None,
        )
        chosen = saved_settings or _choose_settings(arch, settings, data, start)
        _check_options(chosen, base=base, adapter_only=adapter_only, silver=silver, embeddings=embeddings)
        vectors = None if embeddings is None else pretrained_vectors(embeddings, data.sentences, chosen)
        sources = Sources(
            (sentence._pack() for sentence in data.sentences),
            data.silver.store if data.silver else None,
            vectors,
            start._model if start else None,
        )
        adapter = _adapter_trainer(sources, chosen, base, threads) if chosen.arch == "transformer" else None
        kernel = os.environ.get("DEPRS_KERNEL") or None
        trainer: Trainer = adapter or _core.Trainer(sources, json.dumps(chosen.for_core()), kernel, threads)
        census = census_of(trainer)
        _warn_about(census, chosen)
        old_stages = start._model.text_stages() if start else None
        stages = learn_text_stages(
            data.sentences, start=old_stages, seed=chosen.seed, text=text, lexicon=lexicon, encoding=encoding
        )

        def runnable(model: _core.Model) -> _core.Model:
            return adapter.merged(model) if adapter and model.is_adapter else model

        def dev_set(sentences: list[Any]) -> DevSet:
            tags_only = chosen.arch == "tagger"
            return DevSet(
                sentences, lambda model: Parser._of(runnable(model), threads=threads), tags_only=tags_only
            )

        dev_data = dev_set(data.dev)
        schedule = Schedule(chosen, census["sentences"] if data.has_gold else 0, data.silver_range)
        corrections = None
        if data.corrects:
            corrections = Corrections(dev_set(data.sentences), rate_rises=chosen.corrects_by_heart)
        # Corrections take seconds, most of which would go to writing checkpoints.
        saves = None if corrections else checkpoint
        progress = Loop(trainer, chosen, schedule, dev_data, corrections, saves, on_epoch, on_progress).run()

    model = _core.Model(progress.best)
    model.set_text_stages(stages)
    whole = runnable(model)
    has_little_dev = sum(map(len, data.dev)) <= _FEWEST_TUNING_WORDS
    info = {
        "arch": chosen.arch,
        "release": _core.VERSION,
        "settings": asdict(chosen),
        "data": {
            "name": data_name or _name_of([*files, *silver]),
            "license": data_license,
            "sentences": len(data.sentences) if data.has_gold else 0,
            "words": data.gold_words,
            "silver_words": data.silver_words,
            "vectors": len(vectors[0]) if vectors else 0,
            "continues": start and {"checksum": start.info["checksum"], **start.info.get("data", {})},
        },
        **({"base": adapter.base_info} if adapter else {}),
        **_tune_decoding(whole, chosen, dev_data, start.info if start and has_little_dev else {}),
        "best_epoch": max(epoch.number for epoch in progress.epochs if epoch.best),
        "epochs": [{"loss": epoch.loss, **epoch.scores} for epoch in progress.epochs],
        "scores": dev_data.scores(whole),
    }
    _warn_of_collapse(info["scores"], dev_data)
    if corrections and not corrections.are_learned:
        message = (
            "some corrections were not learned: they may cross, or contradict each other or the treebank"
        )
        warnings.warn(message, DataWarning, stacklevel=2)
    for version in (model, whole):
        version.set_info(json.dumps(info))
        version.set_decoding(info.get("decoder", "eisner"), info.get("temperature", 1.0))
    parser = Parser(whole.to_bytes(), threads=threads)
    if output is not None and checkpoint:
        write_whole(output, (model if adapter_only else parser._model).to_bytes())
        checkpoint.remove()
    return parser


def _listed(given: Any) -> list[Any]:
    return [given] if isinstance(given, str | os.PathLike) else list(given)


def _folder(given: object) -> Path | None:
    return Path(given) if isinstance(given, str | os.PathLike) and Path(given).is_dir() else None


def _check_output(output: PathLike | None, inputs: list[Any]) -> None:
    if output is None:
        return
    if Path(output).is_dir() or not os.access(Path(output).parent, os.W_OK):
        raise FileError("cannot write a model there", os.fspath(output))
    for given in inputs:
        for item in given if isinstance(given, list) else [given]:
            if isinstance(item, str | os.PathLike) and Path(item).resolve() == Path(output).resolve():
                raise FileError("the model would replace its own training data", os.fspath(output))


def _check_options(settings: Settings, **options: object) -> None:
    unusable = ("silver", "embeddings") if settings.arch == "transformer" else ("base", "adapter_only")
    for name in unusable:
        if options[name]:
            raise ArgumentError(f"the {settings.arch} architecture takes no {name}")


def _choose_settings(arch: str | None, given: dict[str, Any], data: Data, start: Parser | None) -> Settings:
    old = start.info["settings"] if start else {}
    shapes = {name: old[name] for name in SHAPE_SETTINGS if name in old}
    for name, value in {**given, "arch": arch}.items():
        if name in shapes and value not in (None, shapes[name]):
            raise ArgumentError(f"the model to continue from has {name} {shapes[name]}, which cannot change")
    words = data.gold_words + data.silver_words
    defaults = Settings.default(old.get("arch") or arch or "context", words)
    defaults = defaults.for_activation(shapes.get("activation") or given.get("activation"))
    if data.silver:
        defaults = defaults.with_silver(data.gold_words, data.silver_words)
    if start:
        defaults = defaults.for_continuing(words, old)
    if start and not data.has_gold:
        defaults = defaults.for_adapting(words)
    if data.corrects:
        defaults = defaults.for_correcting()
    return defaults.override(shapes).override(given)


def _adapter_trainer(
    sources: Sources, settings: Settings, base: PathLike | None, threads: int
) -> AdapterTrainer:
    with extra("transformer"):
        from .transformer import AdapterTrainer

    return AdapterTrainer(sources, settings, base, threads)


def _tune_decoding(
    model: _core.Model, settings: Settings, dev: DevSet, inherited: dict[str, Any]
) -> dict[str, Any]:
    """What is `inherited` from a starting model's info is not tuned again."""
    if settings.arch == "tagger":
        return {}
    decoder = "eisner" if settings.arch == "2-order-phrase" else settings.decoder
    if decoder == "auto":
        decoder = inherited.get("decoder") or dev.best_decoder(model)
    temperature = inherited.get("temperature") or dev.best_temperature(model, decoder)
    model.set_decoding(decoder, temperature)
    return {"decoder": decoder, "temperature": temperature}


def _warn_about(census: dict[str, int], settings: Settings) -> None:
    notes = {"too_long": f"sentences of more than {_core.MAX_WORDS} words are left out of training"}
    if settings.arch != "tagger":
        notes["crossing"] = "training sentences have crossing arcs; they are trained on as they are"
        notes["unknown_heads"] = "training words have no HEAD; they are left out of the loss"
    for name, note in notes.items():
        if census[name]:
            warnings.warn(f"{census[name]} {note}", DataWarning, stacklevel=3)


def _warn_of_collapse(scores: dict[str, float], dev: DevSet) -> None:
    if "UAS" in scores and scores["UAS"] < 100 and scores["UAS"] <= (baseline := dev.neighbour_baseline()):
        message = (
            f"the model has not learned to parse: its dev UAS of {scores['UAS']:.2f} is no better than "
            f"attaching each word to its neighbour ({baseline:.2f}); "
            "try more epochs, or a lower learning rate"
        )
        warnings.warn(message, DataWarning, stacklevel=3)


def _name_of(items: list[Any]) -> str | None:
    return ", ".join(Path(item).name for item in items if isinstance(item, str | os.PathLike)) or None
