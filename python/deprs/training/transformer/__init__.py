"""Training a transformer's adapter and heads, in PyTorch. Parsing with the result needs none of this."""

from .trainer import AdapterTrainer

__all__ = ["AdapterTrainer"]
