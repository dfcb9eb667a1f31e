"""`deprs.train`: from files and options to a saved model."""

from __future__ import annotations

import json
import os
import tempfile
import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import _core
from ..document import Sentence
from ..engine import Tuning
from ..errors import ArgumentError, DataWarning, FileError, extra
from ..files import PathLike, path_of
from ..formats import check_ending
from ..model_file import bundled_name
from ..options import fitting_threads
from ..parser import Parser, load
from ..targets import write_whole
from ..treebank import Treebank
from .checkpoint import Checkpoint
from .corpora import Reading, is_folder, is_path, name_of, read_treebanks, without_xpos
from .corrections import Corrections
from .data import Data, split
from .dev import DevSet
from .entities import with_entities, with_own_trees
from .epochs import Loop
from .finishing import (
    describe_data,
    set_decoding,
    tune_and_score,
    warn_about_data,
    warn_of_climb,
    warn_of_collapse,
)
from .keywords import SettingKeywords
from .progress import Epoch
from .sampling import shares
from .schedule import Schedule
from .settings import SHAPE_SETTINGS, Settings, as_saved
from .silver import Silver
from .text_stages import TextSources, learn_text_stages
from .trainer import Sources, Trainer, census_of
from .vectors import pretrained_vectors

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from .transformer import AdapterTrainer

Paths = PathLike | Iterable[PathLike]
#: Of each of several languages, so many dev words are scored after an epoch, and at the end.
_EPOCH_DEV_WORDS, _FINAL_DEV_WORDS = 1600, 4000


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
    teacher: Parser | None = None,
    language: str | None = None,
    focus: Iterable[str] | Mapping[str, float] = (),
    entities: Paths = (),
    entity_labels: Iterable[str] | None = None,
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
    **settings: Unpack[SettingKeywords],
) -> Parser:
    """Train a model on treebank files, UD folders or Sentences, and return the epoch that is best on `dev`.

    Without `dev`, 5% of the sentences are held out. `arch` defaults to `context`, or to that of `init`,
    a model to continue from. `embeddings` is a word2vec or GloVe file. `silver` is model-labelled
    CoNLL-U, `text` is raw text for the segmenter and the lemmatiser, and `lexicon` is a UniMorph file.
    With a `teacher`, the model takes over its segmenter and lemmatiser, and learns none of its own.

    A folder's files tell its language, unless `language` names that of all the data. Of several
    languages, those in `focus` get a larger share of the steps; a mapping says how many times larger.
    `entities` are IOB2 files or folders, of whose labels only `entity_labels` are learned, if that is given.

    `base` is a transformer's pretrained model, by its name on the hub or its folder; with `adapter_only`,
    `output` lacks its weights. Other keywords are fields of `Settings`. With `output` the model is saved
    there, and `resume` continues from the checkpoint that an interrupted run left beside it. The result
    depends on the seed and, but for a transformer, not on `threads`.
    """
    threads = fitting_threads(threads)
    if resume and output is None:
        raise ArgumentError("resume needs the output beside which the checkpoint lies")
    start = init
    if not (start is None or isinstance(start, Parser)):
        start = load(
            start,
            language=language if bundled_name(start) else None,
            base=base if is_folder(base) else None,
            threads=threads,
        )
    files, silver, text, entities = map(listed, (train, silver, text, entities))
    _check_output(output, [*files, *silver, *text, *entities, dev, embeddings, lexicon])
    checkpoint = None if output is None else Checkpoint(output)
    saved_settings = checkpoint.open({**settings, "arch": arch}) if checkpoint and resume else None

    reading = Reading(format, encoding, language, start._model.languages if start else [])
    labels = None if entity_labels is None else set(listed(entity_labels))
    corpora = with_entities(read_treebanks(files, dev, reading), entities, labels, reading)
    if teacher and not teacher._model.vocabulary("xpos"):
        # Its lemmatiser knows words by their tags, and has never seen an XPOS.
        corpora = without_xpos(corpora)
    if start and not (files or silver):
        corpora = with_own_trees(corpora, start)

    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="deprs-"))) if silver else None
        data = split(
            corpora,
            Silver.read(silver, encoding, scratch) if scratch else None,
            # A saved run goes on to its last epoch, however few its words.
            may_correct=bool(files) and settings.get("epochs") is None and saved_settings is None,
            continues=start is not None,
        )
        chosen = saved_settings or _choose_settings(arch, settings, data, start)
        _check_options(chosen, base=base, adapter_only=adapter_only, silver=silver, embeddings=embeddings)
        gold = data.sentences
        vectors = (
            None if embeddings is None else pretrained_vectors(embeddings, gold.distinct_forms(), chosen)
        )
        sources = Sources(
            gold,
            data.corpora_for_core(),
            data.silver.store if data.silver else None,
            vectors,
            start._model if start else None,
        )
        adapter = _adapter_trainer(sources, chosen, base, threads) if chosen.arch == "transformer" else None
        trainer = adapter or _own_trainer(sources, chosen, threads)
        warn_about_data(census_of(trainer), chosen)
        # These come first, so that a fault in their files costs no training.
        if teacher:
            stages = {code: teacher._model.starting_text_stages(code) for code in data.languages}
        else:
            text_sources = TextSources(text, lexicon, encoding)
            stages = dict(learn_text_stages(data.corpora, text_sources, sources.start, chosen.seed))

        def runnable(model: _core.Model) -> _core.Model:
            return adapter.merged(model) if adapter and model.is_adapter else model

        def dev_set(sentences: dict[str, list[Sentence]]) -> DevSet:
            tags_only = chosen.arch == "tagger"
            return DevSet(
                sentences,
                lambda model: Parser._of(runnable(model), Tuning(), threads),
                data.labels_for,
                tags_only=tags_only,
            )

        epoch_dev = dev_data = dev_set(data.dev)
        if len(data.languages) > 1:
            epoch_dev, dev_data = dev_data.sample(_EPOCH_DEV_WORDS), dev_data.sample(_FINAL_DEV_WORDS)
        weights = focus if isinstance(focus, Mapping) else dict.fromkeys(listed(focus), chosen.focus_weight)
        gold_shares = shares(data.corpora, weights) if data.has_gold else []
        schedule = Schedule(chosen, gold_shares, data.silver_range, getattr(trainer, "lengths", None))
        corrections = None
        if data.corrects:
            taught = dev_set({data.languages[0]: list(gold)})
            corrections = Corrections(taught, rate_rises=chosen.corrects_by_heart)
        # Corrections take seconds, most of which would go to writing checkpoints.
        saves = None if corrections else checkpoint
        progress = Loop(trainer, chosen, schedule, epoch_dev, corrections, saves, on_epoch, on_progress).run()

    model = _core.Model(progress.best)
    for code, own_stages in stages.items():
        model.set_text_stages(code, own_stages)
    whole = runnable(model)
    tuned = tune_and_score(whole, chosen, dev_data, data, start.info if start else {})
    name = data_name or data.name or name_of(silver)
    info = {
        "arch": chosen.arch,
        "release": _core.VERSION,
        "settings": asdict(chosen),
        "data": describe_data(data, name, data_license, len(vectors[0]) if vectors else 0, start),
        **({"base": adapter.base_info} if adapter else {}),
        "best_epoch": max(epoch.number for epoch in progress.epochs if epoch.best),
        "epochs": [{"loss": epoch.loss, **epoch.scores} for epoch in progress.epochs],
        **tuned,
    }
    warn_of_climb(progress.epochs, schedule.steps_per_epoch)
    warn_of_collapse(tuned["scores"], dev_data)
    if corrections and not corrections.are_learned:
        message = (
            "some corrections were not learned: they may cross, or contradict each other or the treebank"
        )
        warnings.warn(message, DataWarning, stacklevel=2)
    for version in (model, whole) if whole is not model else (model,):
        version.set_info(json.dumps(info))
        for code in stages:
            set_decoding(version, code, tuned["languages"][code]["decoder"], tuned)
    parser = Parser(whole.to_bytes(), threads=threads)
    if output is not None and checkpoint:
        write_whole(output, (model if adapter_only else parser._model).to_bytes())
        checkpoint.remove()
    return parser


def listed(given: Any) -> list[Any]:
    return [given] if is_path(given) else list(given)


def _check_output(output: PathLike | None, inputs: list[Any]) -> None:
    if output is None:
        return
    if Path(output).is_dir() or not os.access(Path(output).parent, os.W_OK):
        raise FileError("cannot write a model there", os.fspath(output))
    for given in inputs:
        for item in given if isinstance(given, list) else [given]:
            if isinstance(item, str | os.PathLike) and Path(item).resolve() == Path(output).resolve():
                raise FileError("the model would replace its own training data", os.fspath(output))
    check_ending(path_of(output), "model")


def _check_options(settings: Settings, **options: object) -> None:
    unusable = ("silver", "embeddings") if settings.arch == "transformer" else ("base", "adapter_only")
    for name in unusable:
        if options[name]:
            raise ArgumentError(f"the {settings.arch} architecture takes no {name}")


def _choose_settings(
    arch: str | None, given: Mapping[str, Any], data: Data, start: Parser | None
) -> Settings:
    old = as_saved(start.info["settings"]) if start else {}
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
    if start and data.corrects:
        defaults = defaults.for_correcting(len(start._model.vocabulary("words")))
    return defaults.override(shapes).override(given)


def _own_trainer(sources: Sources, settings: Settings, threads: int) -> Trainer:
    """For a network that needs no pretrained base."""
    kernel = os.environ.get("DEPRS_KERNEL") or None
    core = _core.Trainer(sources, json.dumps(settings.for_core()), kernel, threads)
    if not settings.pytorch:
        return core
    with extra("transformer"):
        from .pytorch.bilstm_trainer import BiLstmTrainer

    return BiLstmTrainer(core, settings, threads)


def _adapter_trainer(
    sources: Sources, settings: Settings, base: PathLike | None, threads: int
) -> AdapterTrainer:
    with extra("transformer"):
        from .transformer import AdapterTrainer

    return AdapterTrainer(sources, settings, base, threads)
