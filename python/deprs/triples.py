"""Triples as the rows of a table. `Sentence.triples` gives them as objects."""

from . import _core


def triple_view() -> _core.View:
    """The view with a row per triple. Unlike the view, this function pickles."""
    return _core.triple_view()
