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
_COLUMNS = ("upos", "xpos", "feats", "entities")
#: The weight of each column's loss. Few words are entities, so theirs is small unless it is raised.
_WEIGHTS = (0.5, 0.5, 0.5, 1.5)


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
    #: `[word, column]` for UPOS, XPOS, the bundle of FEATS and the entity tag.
    tags: Tensor
    corpora: Tensor

    def where(self, chosen: Tensor) -> Answers:
        return Answers(**{name: values[chosen] for name, values in vars(self).items()})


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
        self,
        width: int,
        *,
        arc_size: int,
        dot_size: int,
        label_size: int,
        tags: dict[str, int],
        outputs: Outputs,
    ) -> None:
        super().__init__()
        self.outputs = outputs
        self.arcs = ArcHead(width, arc_size, dot_size)
        self.labels = LabelHead(width, label_size, outputs.label_masks.shape[1])
        self.tags = nn.ModuleDict({name: nn.Linear(width, count) for name, count in tags.items() if count})
        if len(outputs.features):
            # A word has few of the features.
            nn.init.constant_(self.tags["feats"].bias, -3.0)

    def forward(self, states: Tensor, answers: Answers) -> Tensor:
        """The sum of the cross-entropies of the known answers."""
        loss = 0 * states.sum()
        if len((attached := answers.where(answers.heads >= 0)).rows):
            loss = loss + _cross_entropy(self.arcs(states, attached), attached.heads)
        # Label 0 is the root's, and is never a choice.
        arcs = answers.where((answers.heads > 0) & (answers.labels > 0))
        scores = (
            self.labels(states, arcs.roots + arcs.heads, arcs.rows) + self.outputs.label_masks[arcs.corpora]
        )
        loss = loss + _cross_entropy(scores[:, 1:], arcs.labels - 1)
        for name, layer in self.tags.items():
            column = _COLUMNS.index(name)
            words = answers.where(answers.tags[:, column] != MISSING)
            scores, tags = layer(states[words.rows]), words.tags[:, column]
            if name == "feats":
                scores = scores + self.outputs.feats_masks[words.corpora]
            if name == "entities":
                # A corpus teaches only the types that it labels: its `O` is the sum of all the others.
                outside = (scores + self.outputs.outside_masks[words.corpora]).logsumexp(1)
                right = torch.where(tags == 0, outside, scores.gather(1, tags[:, None])[:, 0])
                loss = loss + _WEIGHTS[column] * (scores.logsumexp(1) - right).sum()
                continue
            by_feature = name == "feats" and len(self.outputs.features)
            loss = loss + _WEIGHTS[column] * (self._feature_loss if by_feature else _cross_entropy)(
                scores, tags
            )
        return loss

    def _feature_loss(self, scores: Tensor, bundles: Tensor) -> Tensor:
        """A cross-entropy for each feature, in which having no value scores 0."""
        totals = scores.clamp(-60, 60).exp() @ self.outputs.features
        return totals.log1p().sum() - (scores * self.outputs.bundles[bundles]).sum()


def _cross_entropy(scores: Tensor, answers: Tensor) -> Tensor:
    return functional.cross_entropy(scores, answers, ignore_index=MISSING, reduction="sum")
