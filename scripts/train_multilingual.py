"""The stages that make the multilingual network from its base. train_models.py runs them."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numeric_entities
import ontonotes_entities
from corpora import LEADS, LEFT_OUT_ENTITIES, folders, language_of, treebanks_in

import deprs
from deprs.base_model import WEIGHTS, Base

#: How many times its usual share of an epoch each of the main languages gets. Those get most that have
#: most to learn: their treebanks disagree, or are far from what the base has seen.
FOCUS = {
    **dict.fromkeys(("cs", "da", "el", "fa", "fi", "he", "no", "ro", "sv", "th", "uk", "vi"), 1.5),
    **dict.fromkeys(("en", "de", "ja", "pt", "id", "ar", "hi", "pl"), 2.0),
    **dict.fromkeys(("es", "fr", "it", "nl", "ru", "tr"), 3.0),
    **dict.fromkeys(("ko", "zh"), 5.0),
}
BASE = "FacebookAI/xlm-roberta-base"
COMMON: dict[str, Any] = {"frozen_layers": 3, "dropout": 0.1, "batch_size": 32, "decoder": "mst", "epochs": 1}
FROM_THE_BASE: dict[str, Any] = {
    "arch": "transformer",
    "base": BASE,
    "transformer_layers": 10,
    "epochs": 3,
    "learning_rate": 0.0014,
    "warmup_steps": 200,
}
#: Later stages lean further towards the languages that most people parse, and those furthest behind.
LATER_FOCUS = dict.fromkeys(FOCUS, 1.0) | {"en": 1.5, "de": 3.0, "es": 4.0, "fr": 3.0, "it": 4.0, "nl": 4.0}
LATER_FOCUS |= {"pt": 2.5, "ru": 3.5, "ja": 3.0, "hi": 3.0, "tr": 2.0, "ko": 6.0, "zh": 7.0}
NARROW_FOCUS = {
    "en": 0.7,
    "de": 2.0,
    "es": 2.5,
    "fr": 2.0,
    "it": 2.5,
    "nl": 2.5,
    "pt": 1.2,
    "ru": 2.5,
    "ja": 1.5,
}
NARROW_FOCUS |= {"hi": 1.5, "tr": 1.2, "ko": 3.0, "zh": 6.0, "fa": 0.8, "he": 0.8, "da": 0.8}
#: In the narrow stages, the other languages get just enough not to be forgotten.
NARROW_OTHERS = 0.35
#: English has many corpora, which crowd out its lead. So the last stage has that one alone.
LAST_FOCUS = {"en": 7.0, "ja": 2.5, "zh": 2.0, "de": 1.5, "vi": 1.0, "ko": 1.0}
LAST_FOCUS |= dict.fromkeys(("es", "fr", "it", "nl", "pt", "ru"), 0.8)


def train(data: Path, work: Path, threads: int) -> None:
    """Write `multilingual.deprs` in `work`. A stage that exists there is not made again."""
    if not (ontonotes := work / "multilingual" / "en_ontonotes").exists():
        ontonotes_entities.convert(data / "en-spacy", ontonotes, per_label=1200)
    treebanks, gold_entities = treebanks_in(data / "treebanks"), folders(data / "entities", LEFT_OUT_ENTITIES)

    def stage(name: str, treebanks: list[Path], entities: list[Path], **options: Any) -> Path:
        output: Path = work / f"{name}.deprs"
        if not output.exists():
            deprs.train(
                treebanks,
                output,
                entities=[*gold_entities, *entities],
                entity_labels=ontonotes_entities.LABELS,
                adapter_only=True,
                resume=True,
                threads=threads,
                shards=threads,
                on_epoch=lambda epoch: print(name, epoch.scores, epoch.languages, flush=True),
                data_name="Universal Dependencies, Universal NER and model-labelled text; see NOTICE.md",
                data_license="CC BY-SA 4.0",
                **COMMON | options,
            )
        return output

    base = Base(BASE).file(WEIGHTS).parent

    def going_on(model: Path | str) -> dict[str, Any]:
        start = deprs.load(model, base=base, threads=threads)
        # As its own teacher, the model spends no time on segmenters and lemmatisers.
        return {"init": start, "teacher": start}

    model = stage("first", treebanks, [ontonotes], focus=FOCUS, **FROM_THE_BASE)
    model = stage(
        "middle", treebanks, [ontonotes], focus=FOCUS, seed=1, learning_rate=0.001, **going_on(model)
    )
    by_language = {
        code: [own for own in treebanks if language_of(own) == code] for code in FOCUS if code != "en"
    }
    numeric = numeric_entities.label(
        deprs.load(model, base=base), by_language, data / "text", ontonotes.parent, 45
    )
    others = dict.fromkeys(map(language_of, treebanks), NARROW_OTHERS)
    one_english = [own for own in treebanks if language_of(own) != "en" or own.name in LEADS]
    later_stages = [
        ("later", treebanks, [ontonotes, *numeric], LATER_FOCUS, 0.0007),
        ("narrow", treebanks, [ontonotes, *numeric], others | NARROW_FOCUS, 0.00045),
        ("multilingual", one_english, numeric, others | LAST_FOCUS, 0.00035),
    ]
    for seed, (name, trees, entities, focus, rate) in enumerate(later_stages, 2):
        model = stage(name, trees, entities, focus=focus, seed=seed, learning_rate=rate, **going_on(model))
