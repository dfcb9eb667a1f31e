"""Parsing the text in tables. Needs the `arrow` extra."""

from ..errors import extra

with extra("arrow"):
    from .arrow import words_type
    from .assemble import parse_table

__all__ = ["parse_table", "words_type"]
