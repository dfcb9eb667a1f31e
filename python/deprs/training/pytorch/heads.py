"""The heads over an encoder's states, and their loss, in PyTorch. They mirror the core's `head` module.

No shape here depends on a tensor's values, so a GPU never has to wait for the CPU.
"""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional

from ... import _core
from ..settings import Settings
from .examples import MISSING, Answers, Outputs, Places

_DISTANCE_SIZE = 50
#: The longest distance in each bucket but the last.
_BUCKET_ENDS = (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 14, 19, 29)
_COLUMNS = ("upos", "xpos", "feats", "entities")
#: The weight of each column's loss. Few words are entities, so theirs is small unless it is raised.
_WEIGHTS = (0.5, 0.5, 0.5, 1.5)


class Scorer(nn.Module):
    """tanh-cube over the sum of an arc's terms and its distance, then an output layer per direction."""

    bucket_ends: Tensor

    def __init__(self, units: int, outputs: int, distance_size: int) -> None:
        super().__init__()
        self.register_buffer("bucket_ends", torch.tensor(_BUCKET_ENDS), persistent=False)
        self.distances = nn.Parameter(torch.empty(len(_BUCKET_ENDS) + 1, distance_size).uniform_(-0.15, 0.15))
        self.distance = nn.Linear(distance_size, 2 * units)
        self.left = nn.Linear(units, outputs)
        self.right = nn.Linear(units, outputs)

    def forward(self, terms: Tensor, offsets: Tensor) -> Tensor:
        """`[arc, unit]` in, `[arc, output]` out. `offsets` lead from each head to its dependent."""
        is_right = offsets > 0
        distances = self.distance(self.distances).view(-1, terms.shape[1])
        rows = 2 * torch.bucketize(offsets.abs(), self.bucket_ends) + is_right
        # All arcs share these few rows, so a product sums their gradients far faster than a look-up does.
        chosen = rows[:, None] == torch.arange(len(distances), device=rows.device)
        terms = torch.addmm(terms, chosen.to(terms.dtype), distances)
        hidden = torch.tanh(torch.addcmul(terms, terms.square(), terms))
        both = hidden @ torch.cat([self.left.weight, self.right.weight]).T
        left, right = (both + torch.cat([self.left.bias, self.right.bias])).chunk(2, dim=1)
        return torch.where(is_right[:, None], right, left)


class ArcHead(nn.Module):
    def __init__(self, width: int, units: int, dot_size: int, distance_size: int = _DISTANCE_SIZE) -> None:
        super().__init__()
        self.units, self.dot_size = units, dot_size
        # Per direction: as head, as dependent, as a word in between. Then both sides of the dot product.
        self.projection = nn.Linear(width, 6 * units + 2 * dot_size, bias=False)
        self.scorer = Scorer(units, 1, distance_size)

    def forward(self, states: Tensor, places: Places) -> Tensor:
        """`[word, place of the head]`, and minus infinity where there is no such arc."""
        steps = torch.arange(places.longest, device=states.device)
        heads = (places.roots[:, None] + steps).clamp(max=len(states) - 1)
        offsets = places.rows[:, None] - places.roots[:, None] - steps
        is_right = offsets > 0

        sizes = [6 * self.units, self.dot_size, self.dot_size]
        slots, dot_heads, dot_dependents = self.projection(states).split(sizes, dim=1)
        as_head, as_dependent, as_infix = slots.reshape(-1, 2, 3, self.units).unbind(2)
        # The words between two ends sum to what stands before the right one, less all up to the left one.
        up_to = as_infix.permute(1, 2, 0).cumsum(2).permute(2, 0, 1)
        before = up_to - as_infix
        head_sums = torch.stack([before[:, 0], -up_to[:, 1]], 1)
        dependent_sums = torch.stack([-up_to[:, 0], before[:, 1]], 1)

        def of_arcs(at_head: Tensor, at_dependent: Tensor) -> Tensor:
            """The sum of two `[row, direction, unit]`, as `[arc, unit]`."""
            left, right = at_dependent.index_select(0, places.rows)[:, None].unbind(2)
            own = at_head.reshape(-1, self.units).index_select(0, (2 * heads + is_right).flatten())
            return own + torch.where(is_right[:, :, None], right, left).flatten(0, 1)

        shares = 1 / (offsets.abs() - 1).clamp(min=1).view(-1, 1)
        terms = torch.addcmul(of_arcs(as_head, as_dependent), of_arcs(head_sums, dependent_sums), shares)
        scores: Tensor = self.scorer(terms, offsets.flatten()).view_as(offsets)
        if self.dot_size:
            dots = dot_dependents.index_select(0, places.rows) @ dot_heads.T
            scores = scores + dots.gather(1, heads) * self.dot_size**-0.5
        return scores.masked_fill((steps >= places.sizes[:, None]) | (offsets == 0), -torch.inf)


class LabelHead(nn.Module):
    def __init__(self, width: int, units: int, labels: int, distance_size: int) -> None:
        super().__init__()
        self.projection = nn.Linear(width, 2 * units, bias=False)
        self.scorer = Scorer(units, labels, distance_size)

    def forward(self, states: Tensor, places: Places, heads: Tensor) -> Tensor:
        """`[word, label]` for the arcs from `heads`."""
        as_head, as_dependent = self.projection(states).chunk(2, dim=1)
        rows = places.roots + heads
        terms = as_head.index_select(0, rows) + as_dependent.index_select(0, places.rows)
        scores: Tensor = self.scorer(terms, places.rows - rows)
        return scores


class Heads(nn.Module):
    """The heads for the tags and labels of `inventory`, over states of this `width`."""

    def __init__(self, width: int, settings: Settings, inventory: _core.Model) -> None:
        super().__init__()
        is_transformer = settings.arch == "transformer"
        distance_size = _DISTANCE_SIZE if is_transformer else min(settings.embedding_size, _DISTANCE_SIZE)
        dot_size = settings.heads_for_core()["dot_size"]
        self.arcs = ArcHead(width, settings.hidden_size, dot_size, distance_size)
        self.labels = LabelHead(
            width, settings.label_size, len(inventory.vocabulary("deprel")), distance_size
        )
        counts = {name: len(inventory.vocabulary(name)) for name in _COLUMNS}
        # There is O, and B and I of each label.
        counts["entities"] = 2 * counts["entities"] + bool(counts["entities"])
        self.tags = nn.ModuleDict({name: nn.Linear(width, count) for name, count in counts.items() if count})
        if counts["feats"] and settings.single_features:
            # A word has few of the features.
            nn.init.constant_(self.tags["feats"].bias, -3.0)

    def forward(
        self, for_arcs: Tensor, for_tags: Tensor, places: Places, answers: Answers, outputs: Outputs
    ) -> Tensor:
        """The sum of the cross-entropies of the known answers. Both states are `[row, width]`."""
        loss = _cross_entropy(self.arcs(for_arcs, places), answers.heads)
        scores = (
            self.labels(for_arcs, places, answers.heads.clamp(min=0)) + outputs.label_masks[answers.corpora]
        )
        # Label 0 is the root's, and is never a choice.
        labels = torch.where((answers.heads > 0) & (answers.labels > 0), answers.labels - 1, MISSING)
        loss = loss + _cross_entropy(scores[:, 1:], labels)
        words = for_tags.index_select(0, places.rows)
        for name, layer in self.tags.items():
            column = _COLUMNS.index(name)
            scores, tags = layer(words), answers.tags[:, column]
            if name == "feats":
                scores = scores + outputs.feats_masks[answers.corpora]
            if name == "entities":
                own = _entity_loss(scores, tags, outputs.outside_masks[answers.corpora])
            elif name == "feats" and len(outputs.features):
                own = _feature_loss(scores, tags, outputs)
            else:
                own = _cross_entropy(scores, tags)
            loss = loss + _WEIGHTS[column] * own
        return loss


def _cross_entropy(scores: Tensor, answers: Tensor) -> Tensor:
    losses = functional.cross_entropy(scores, answers, ignore_index=MISSING, reduction="none")
    return losses.sum()


def _entity_loss(scores: Tensor, tags: Tensor, outside_masks: Tensor) -> Tensor:
    """A corpus teaches only the types that it labels: its `O` is the sum of all the others."""
    outside = (scores + outside_masks).logsumexp(1)
    right = torch.where(tags == 0, outside, scores.gather(1, tags.clamp(min=0)[:, None])[:, 0])
    return ((scores.logsumexp(1) - right) * (tags != MISSING)).sum()


def _feature_loss(scores: Tensor, bundles: Tensor, outputs: Outputs) -> Tensor:
    """A cross-entropy for each feature, in which having no value scores 0."""
    totals = scores.clamp(-60, 60).exp() @ outputs.features
    losses = totals.log1p().sum(1) - (scores * outputs.bundles[bundles]).sum(1)
    return (losses * (bundles != MISSING)).sum()
