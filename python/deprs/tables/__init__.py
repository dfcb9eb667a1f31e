"""Parsing the text in tables. Needs the `arrow` extra."""

from ..errors import extra

with extra("arrow"):
    from .assemble import find, parse_table, triples, view_table, words_type

__all__ = ["find", "parse_table", "triples", "view_table", "words_type"]
