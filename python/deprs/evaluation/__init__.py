"""Scoring against gold treebanks, by the metrics of the CoNLL 2018 shared task (Zeman et al.)."""

from .analysis import Change, Row, breakdown, compare, confusions
from .metrics import evaluate

__all__ = ["Change", "Row", "breakdown", "compare", "confusions", "evaluate"]
