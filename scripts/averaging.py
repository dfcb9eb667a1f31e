"""A small network that lies between a model and the one that it went on from (Wortsman et al., 2022).

A narrow network that learns something new loses some of the old. Their average keeps most of both.
"""

from __future__ import annotations

import json

import deprs
from deprs import _core
from deprs.training.settings import Settings
from deprs.training.trainer import Sources
from deprs.treebank import gather


def averaged(old: deprs.Parser, new: deprs.Parser, new_share: float) -> _core.Model:
    """It has the vocabularies, the entity layer and the decoding of `new`."""
    [language], info = new._model.languages, new.info
    # The core lays a network out for a run, which needs a sentence. This one adds nothing to the model.
    [sentence] = new.parse([["."]], language=language)
    corpora = json.dumps([{"language": language, "treebank": None, "sentences": {"start": 0, "end": 1}}])
    settings = json.dumps(Settings(**info["settings"]).for_core())
    run = _core.Trainer(Sources(gather([sentence]), corpora, None, None, new._model), settings, None, 1)
    weights = run.matrices()
    for name in (name for name in weights if not name.startswith(("entities", "word_dropout"))):
        before = old._model.weights(name)
        shared = weights[name][: before.shape[0], : before.shape[1]]
        shared += (1 - new_share) * (before - shared)
    model = run.model_with(weights)
    model.set_text_stages(language, new._model.starting_text_stages(language))
    return model
