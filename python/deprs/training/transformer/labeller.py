"""A transformer at work in PyTorch, so that a GPU can label a student's text."""

from __future__ import annotations

from itertools import compress
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ...base_model import base_of
from ...decode import mst
from ...document import Sentence
from ...parser import Parser
from ..pytorch.examples import Outputs, Places
from ..pytorch.trainer import best_device
from ..settings import Settings, as_saved
from . import base_files
from .encoder import Dropout
from .network import Network

_WORDS_AT_A_TIME = 17_000
#: A bundle that the treebank lacks must lead the best of its own by this much, in nats.
_NEW_BUNDLE_LEAD = 2.0


class Labeller:
    """It gives tags, trees and entities, but no lemmas. Unlike the core, it repairs no label."""

    def __init__(self, teacher: Parser, language: str) -> None:
        self._model, self._device = teacher._model, best_device()
        settings = Settings(**as_saved(teacher.info["settings"]))
        base = base_of(self._model, teacher._tuning.base, may_download=True)
        self._network = Network(
            base, base_files.encoder_spec(base, settings), settings, self._model, self._device
        )
        self._network.take_weights(self._model)
        self._outside_handicap = teacher.info.get("entity_thresholds", [0.0])[0]
        self._outputs = Outputs.read(self._model.outputs(language), self._device)

    def label(self, sentences: list[Sentence]) -> list[Sentence]:
        """New sentences with the same forms, in the same order."""
        lengths = np.array([len(sentence) for sentence in sentences])
        order = np.argsort(lengths, kind="stable")
        batches = np.cumsum(lengths[order]) // _WORDS_AT_A_TIME
        labelled: dict[int, Sentence] = {}
        for batch in np.unique(batches):
            chosen = order[batches == batch].tolist()
            labelled.update(zip(chosen, self._label([sentences[own] for own in chosen]), strict=True))
        return [labelled[index] for index in range(len(sentences))]

    @torch.no_grad()
    def _label(self, sentences: list[Sentence]) -> list[Sentence]:
        outputs = self._outputs
        lengths, heads = [len(sentence) for sentence in sentences], self._network.heads
        pieces = self._network.pieces(sentences, [outputs.treebanks[0] or 0] * len(sentences))
        states = self._network.encoder(pieces, Dropout(0.0, None))
        places, ends = Places.packed(torch.tensor(lengths, device=self._device)), np.cumsum(lengths)
        trees = [_best_tree(own) for own in np.split(heads.arcs(states, places).cpu().numpy(), ends[:-1])]
        chosen = torch.from_numpy(np.concatenate(trees)).to(self._device)
        labels = (heads.labels(states, places, chosen) + outputs.label_masks)[:, 1:].argmax(1) + 1

        scores = {name: layer(states[places.rows]) for name, layer in heads.tags.items()}
        columns: dict[str, Any] = {"deprels": _named(self._model.vocabulary("deprel"), labels * (chosen > 0))}
        for name in scores.keys() & {"upos", "xpos"}:
            columns[name] = _named(self._model.vocabulary(name), scores[name].argmax(1))
        if "feats" in scores:
            columns["feats"] = self._bundles(scores["feats"] + outputs.feats_masks, outputs)
        if "entities" in scores:
            columns["misc"] = self._entities(scores["entities"], places)
        return [
            Sentence(
                sentence.forms,
                heads=tree,
                **{name: own[end - len(tree) : end] for name, own in columns.items()},
            )
            for sentence, tree, end in zip(sentences, trees, ends.tolist(), strict=True)
        ]

    def _bundles(self, scores: Tensor, outputs: Outputs) -> list[str | None]:
        """As in the core, each feature gets its best value, but the treebank's bundles are preferred."""
        names = self._model.vocabulary("feats")
        if not len(outputs.features):
            return _named(names, scores.argmax(1))
        features = outputs.features.argmax(1).expand_as(scores)
        best = scores.new_zeros(len(scores), outputs.features.shape[1]).scatter_reduce(
            1, features, scores, "amax"
        )
        known_scores, known = (scores @ outputs.bundles.T).max(1)
        is_new = best.sum(1) > known_scores + _NEW_BUNDLE_LEAD
        chosen = torch.where(is_new[:, None], scores == best.gather(1, features), outputs.bundles[known] > 0)
        distinct, places = chosen.byte().unique(dim=0, return_inverse=True)
        values = (sorted(compress(names, row), key=str.lower) for row in distinct.tolist())
        return _named(["|".join(own) for own in values], places)

    def _entities(self, scores: Tensor, places: Places) -> list[str | None]:
        """MISC with each word's best tag. A sentence whose tags do not make whole spans gets none."""
        scores[:, 0] -= self._outside_handicap
        tags = scores.argmax(1)
        before = torch.where(places.rows - places.roots > 1, tags.roll(1), 0)
        # O is tag 0, and each label's B is odd and comes just before its I.
        is_stray = (tags > 0) & (tags % 2 == 0) & (before != tags) & (before != tags - 1)
        names = [f"NER={kind}-{label}" for label in self._model.vocabulary("entities") for kind in "BI"]
        is_unsure = torch.isin(places.roots, places.roots[is_stray])
        return _named(["NER=O", *names, ""], tags.masked_fill(is_unsure, len(names) + 1))


def _best_tree(scores: NDArray[np.float32]) -> NDArray[np.int32]:
    """From `[word, place of the head]`, which may be padded."""
    square = np.zeros((len(scores) + 1,) * 2)
    square[:, 1:] = scores[:, : len(square)].T
    return mst(square)


def _named(names: list[str], places: Tensor) -> list[str | None]:
    named: list[str | None] = np.array([name or None for name in names], object)[
        places.cpu().numpy()
    ].tolist()
    return named
