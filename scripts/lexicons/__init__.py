"""The sources of the lexicons that make_lexicons.py writes."""
