"""Training: the loop over epochs around the core's gradient steps."""

from .distillation import distil
from .loop import train
from .progress import Epoch, plot_curve
from .settings import ARCHITECTURES, Settings

__all__ = ["ARCHITECTURES", "Epoch", "Settings", "distil", "plot_curve", "train"]
