"""A run's sentences as tensors, from which minibatches are taken without leaving the device."""

from __future__ import annotations

import json
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

#: Where the data has no answer.
MISSING = -1
#: The inputs of ROOT: its row among the words, and among the affixes in each of their six slots.
_ROOT = (1, *[6] * 6)


@dataclass(frozen=True)
class Places:
    """Where each word of a minibatch stands. A *row* of an encoder's states is a ROOT or a word."""

    #: `[word]`: the rows of the word and of its sentence's ROOT, and the number of rows in that sentence.
    rows: Tensor
    roots: Tensor
    sizes: Tensor
    #: No sentence has more rows.
    longest: int

    @classmethod
    def packed(cls, lengths: Tensor) -> Places:
        """For sentences of so many words, each right behind the last."""
        sizes = lengths + 1
        sentences = torch.repeat_interleave(lengths)
        rows = torch.arange(len(sentences), device=lengths.device) + sentences + 1
        return cls(rows, (sizes.cumsum(0) - sizes)[sentences], sizes[sentences], int(sizes.max()))


@dataclass(frozen=True)
class Answers:
    """One value for each word of a minibatch."""

    #: The head's place in the sentence, with ROOT at 0.
    heads: Tensor
    labels: Tensor
    #: `[word, column]` for UPOS, XPOS, the bundle of FEATS and the entity tag.
    tags: Tensor
    corpora: Tensor

    @classmethod
    def of(cls, cells: Tensor, corpora: Tensor) -> Answers:
        heads, labels = cells[:, len(_ROOT)], cells[:, len(_ROOT) + 1]
        return cls(heads, labels, cells[:, len(_ROOT) + 2 :], corpora)


@dataclass(frozen=True)
class Outputs:
    """How the outputs of the heads relate to the answers."""

    #: `[value, feature]` and `[bundle, value]`: 1 for a member. They are empty if bundles are scored whole.
    features: Tensor
    bundles: Tensor
    #: `[corpus, output]`: 0 if the corpus uses it, and otherwise so low that it leaves the loss.
    label_masks: Tensor
    feats_masks: Tensor
    #: `[corpus, entity tag]`: 0 for `O` and for the types that the corpus does not label, and otherwise low.
    outside_masks: Tensor
    #: Per corpus, the row of its treebank vector.
    treebanks: list[int | None]

    @classmethod
    def read(cls, text: str, device: torch.device) -> Outputs:
        """From the core's JSON."""
        outputs = json.loads(text)
        values = sum(map(len, outputs["feature_groups"]))

        def members(sets: list[list[int]]) -> Tensor:
            table = np.zeros((len(sets), values), np.float32)
            for row, places in enumerate(sets):
                table[row, places] = 1.0
            return torch.from_numpy(table).to(device)

        def masks(name: str) -> Tensor:
            return torch.where(torch.tensor(outputs[name], dtype=torch.bool, device=device), 0.0, -1e4)

        features, bundles = members(outputs["feature_groups"]).T, members(outputs["bundles"])
        used = map(masks, ("used_labels", "used_feats", "outside_tags"))
        return cls(features, bundles, next(used), next(used), next(used), outputs["treebanks"])


class Examples:
    """What the core's `numbers` gives. Sentence -1 has no words, and fills a minibatch up."""

    def __init__(
        self,
        numbers: tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32], str],
        device: torch.device,
    ) -> None:
        self.lengths, self.corpora, cells, outputs = numbers
        self.outputs = Outputs.read(outputs, device)
        self._lengths, self._corpora = (
            torch.from_numpy(np.append(own, 0)).long().to(device) for own in (self.lengths, self.corpora)
        )
        self._starts = self._lengths.cumsum(0) - self._lengths
        self._cells = torch.from_numpy(cells).to(device)
        self._root = torch.tensor(_ROOT, device=device)

    def packed(self, sentences: Tensor) -> tuple[Places, Answers]:
        """These sentences, without padding."""
        places = Places.packed(self._lengths[sentences])
        of_words = sentences.repeat_interleave(self._lengths[sentences])
        cells = self._cells[self._starts[of_words] + places.rows - places.roots - 1].long()
        return places, Answers.of(cells, self._corpora[of_words])

    def padded(self, sentences: Tensor, size: int) -> tuple[Tensor, Tensor, Places, Answers]:
        """These sentences in `size` rows each, so that no shape depends on them. A longer one is cut short.

        The first results are `[sentence, row, input]`, and `[sentence, row]` for whether a row is filled.
        """
        count, device = len(sentences), sentences.device
        sizes, steps = (self._lengths[sentences] + 1).clamp(max=size), torch.arange(size, device=device)
        filled = steps < sizes[:, None]
        cells = self._cells[(self._starts[sentences, None] + steps[:-1]) * filled[:, 1:]].long()
        inputs = torch.cat([self._root.expand(count, 1, -1), cells[:, :, : len(_ROOT)]], 1)

        def per_word(values: Tensor) -> Tensor:
            return values[:, None].expand(count, size - 1).flatten()

        roots = torch.arange(count, device=device) * size
        places = Places((roots[:, None] + steps[1:]).flatten(), per_word(roots), per_word(sizes), size)
        cells = torch.where(filled[:, 1:, None], cells, MISSING).flatten(0, 1)
        answers = Answers.of(cells, per_word(self._corpora[sentences]))
        answers.heads.masked_fill_(answers.heads >= size, MISSING)
        return inputs, filled, places, answers
