"""What training reports, and its picture."""

from __future__ import annotations

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from ..errors import ArgumentError, extra
from ..files import PathLike
from ..targets import write_whole


@dataclass(frozen=True)
class Epoch:
    """One finished pass over the training data."""

    number: int
    epochs: int
    #: The mean over its minibatches.
    loss: float
    #: Dev percentages: UAS, LAS, UPOS, XPOS and Entities, as far as the model and the data have them.
    scores: dict[str, float]
    #: Whether it is the best so far, and so the one that is kept.
    best: bool
    #: The scores of each language, if there are several. `scores` is then their mean.
    languages: dict[str, dict[str, float]] = field(default_factory=dict)


def climbs(epochs: list[Epoch], steps_per_epoch: int) -> list[int]:
    """The numbers of the epochs whose loss was clearly above that of the one before."""
    # The mean of a few steps goes up and down by chance.
    pairs = pairwise(epochs) if steps_per_epoch >= 100 else ()
    return [own.number for before, own in pairs if own.loss > 1.1 * before.loss + 0.02]


def check_plot(path: PathLike) -> str:
    """The image format for `path`. Raises now what `plot_curve` would after the training."""
    with extra("plot"):
        from matplotlib.backend_bases import FigureCanvasBase

    format = Path(path).suffix[1:].lower()
    if format not in FigureCanvasBase.get_supported_filetypes():
        raise ArgumentError(f"cannot draw {format!r} files; try .png, .svg or .pdf")
    return format


def plot_curve(curves: Mapping[str, Sequence[float]], path: PathLike, *, title: str = "") -> None:
    """Draw each named curve of dev accuracy by epoch."""
    format = check_plot(path)
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure = Figure(figsize=(6, 4), dpi=110, layout="constrained")
    axes = figure.subplots()
    for name, scores in curves.items():
        axes.plot(range(1, len(scores) + 1), scores, marker="o", markersize=4, label=name)
    axes.set(xlabel="epoch", ylabel="dev accuracy (%)", title=title)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(alpha=0.3)
    axes.legend()
    image = io.BytesIO()
    figure.savefig(image, format=format)
    write_whole(path, image.getvalue())
