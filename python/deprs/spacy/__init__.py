"""dep-rs in spaCy. Needs the `spacy` extra.

`load` gives a whole pipeline that stands in for one of spaCy's. `nlp.add_pipe("deprs")` adds one component to
a pipeline of your own.
"""

from ..errors import extra

with extra("spacy"):
    from .chunks import noun_chunks
    from .component import Component, make_component
    from .pipeline import load
    from .stages import Stage
    from .tokenizer import Tokenizer, make_tokenizer

__all__ = ["Component", "Stage", "Tokenizer", "load", "make_component", "make_tokenizer", "noun_chunks"]
