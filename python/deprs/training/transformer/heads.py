"""The heads over an encoder's states, and their loss, in PyTorch. They mirror the core's `head` module."""

from __future__ import annotations

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

#: Where the treebank has no answer.
MISSING = -1
_DISTANCE_SIZE = 50
#: The longest distance in each bucket but the last.
_BUCKET_ENDS = (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 14, 19, 29)
_COLUMNS = ("upos", "xpos", "feats")
_TAG_WEIGHT = 0.5


@dataclass(frozen=True)
class Answers:
    """One value for each word of a minibatch."""

    #: The rows of the word and of its sentence's ROOT, and the number of rows in that sentence.
    rows: Tensor
    roots: Tensor
    sizes: Tensor
    #: The head's place in the sentence, with ROOT at 0.
    heads: Tensor
    labels: Tensor
    #: `[word, column]` for UPOS, XPOS and FEATS.
    tags: Tensor


class Scorer(nn.Module):
    """tanh-cube over the sum of an arc's terms and its distance, then an output layer per direction."""

    def __init__(self, units: int, outputs: int) -> None:
        super().__init__()
        self.distances = nn.Parameter(
            torch.empty(len(_BUCKET_ENDS) + 1, _DISTANCE_SIZE).uniform_(-0.15, 0.15)
        )
        self.distance = nn.Linear(_DISTANCE_SIZE, 2 * units)
        self.left = nn.Linear(units, outputs)
        self.right = nn.Linear(units, outputs)

    def forward(self, terms: Tensor, heads: Tensor, dependents: Tensor) -> Tensor:
        """`[arc, unit]` in, `[arc, output]` out."""
        is_right = heads < dependents
        buckets = torch.bucketize((heads - dependents).abs(), heads.new_tensor(_BUCKET_ENDS))
        distances = self.distance(self.distances).view(-1, terms.shape[1])
        terms = terms + distances.index_select(0, 2 * buckets + is_right)
        hidden = torch.tanh(terms * terms * terms + terms)
        return torch.where(is_right[:, None], self.right(hidden), self.left(hidden))


class ArcHead(nn.Module):
    def __init__(self, width: int, units: int, dot_size: int) -> None:
        super().__init__()
        self.units, self.dot_size = units, dot_size
        # Per direction: as head, as dependent, as a word in between. Then both sides of the dot product.
        self.projection = nn.Linear(width, 6 * units + 2 * dot_size, bias=False)
        self.scorer = Scorer(units, 1)

    def forward(self, states: Tensor, answers: Answers) -> Tensor:
        """`[word, place of the head]`, and minus infinity where there is no such arc."""
        places = torch.arange(int(answers.sizes.max()), device=states.device)
        candidates = answers.roots[:, None] + places
        exists = (places < answers.sizes[:, None]) & (candidates != answers.rows[:, None])
        heads, dependents = candidates[exists], answers.rows[:, None].expand_as(candidates)[exists]

        sizes = [6 * self.units, self.dot_size, self.dot_size]
        slots, dot_heads, dot_dependents = self.projection(states).split(sizes, dim=1)
        as_head, as_dependent, as_infix = slots.reshape(-1, 2, 3, self.units).unbind(2)
        direction = (heads < dependents).long()

        def at(table: Tensor, rows: Tensor) -> Tensor:
            return table.reshape(-1, self.units).index_select(0, 2 * rows + direction)

        sums = as_infix.cumsum(0)
        left, right = torch.minimum(heads, dependents), torch.maximum(heads, dependents)
        infix = (at(sums, right - 1) - at(sums, left)) / (right - left - 1).clamp(min=1)[:, None]
        scores = self.scorer(at(as_head, heads) + at(as_dependent, dependents) + infix, heads, dependents)
        dots = (dot_heads @ dot_dependents.T)[heads, dependents] * max(self.dot_size, 1) ** -0.5
        return states.new_full(exists.shape, -torch.inf).masked_scatter(exists, scores[:, 0] + dots)


class LabelHead(nn.Module):
    def __init__(self, width: int, units: int, labels: int) -> None:
        super().__init__()
        self.projection = nn.Linear(width, 2 * units, bias=False)
        self.scorer = Scorer(units, labels)

    def forward(self, states: Tensor, heads: Tensor, dependents: Tensor) -> Tensor:
        """`[arc, label]`"""
        as_head, as_dependent = self.projection(states).chunk(2, dim=1)
        scores: Tensor = self.scorer(as_head[heads] + as_dependent[dependents], heads, dependents)
        return scores


class Heads(nn.Module):
    def __init__(
        self, width: int, *, arc_size: int, dot_size: int, label_size: int, labels: int, tags: list[int]
    ) -> None:
        super().__init__()
        self.arcs = ArcHead(width, arc_size, dot_size)
        self.labels = LabelHead(width, label_size, labels)
        self.tags = nn.ModuleDict(
            {name: nn.Linear(width, count) for name, count in zip(_COLUMNS, tags, strict=True) if count}
        )

    def forward(self, states: Tensor, answers: Answers) -> Tensor:
        """The cross-entropy of the known answers, per word."""
        loss = _cross_entropy(self.arcs(states, answers), answers.heads)
        # Label 0 is the root's, and is never a choice.
        labelled = (answers.heads > 0) & (answers.labels > 0)
        scores = self.labels(states, (answers.roots + answers.heads)[labelled], answers.rows[labelled])
        loss = loss + _cross_entropy(scores[:, 1:], answers.labels[labelled] - 1)
        words = states[answers.rows]
        for name, layer in self.tags.items():
            loss = loss + _TAG_WEIGHT * _cross_entropy(layer(words), answers.tags[:, _COLUMNS.index(name)])
        return loss / len(answers.rows)


def _cross_entropy(scores: Tensor, answers: Tensor) -> Tensor:
    return functional.cross_entropy(scores, answers, ignore_index=MISSING, reduction="sum")
