"""Raw sentences with names where users' rows have them and edited text has not: in greetings, and of firms.

A teacher labels them like any other text.
"""

from __future__ import annotations

import random
import re
from collections.abc import Iterator
from pathlib import Path

import tomllib

from deprs import Sentence

SOURCES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
COMPANIES = [name.strip() for name in SOURCES["companies"].split(",")]
GREETINGS, SENTENCES_PER_COMPANY, LONGEST = 900, 6, 24
ENGLISH_SENTENCES = 7000


def filled(template: str, chance: random.Random) -> str:
    lists = {**SOURCES["english"], "company": COMPANIES, "number": [str(own) for own in range(10, 99)]}
    return re.sub(r"\{(\w+)\}", lambda slot: filled(chance.choice(lists[slot[1]]), chance), template)


def named_sentences(language: str, labelled: list[Sentence]) -> Iterator[str]:
    """The people's names, the short sentences and those about firms are taken from `labelled`."""
    chance, people, frames = random.Random(language), set(), []
    for sentence in (own for own in labelled if len(own) <= LONGEST and own[0].ner):
        for entity in sentence.entities:
            # A subject's name is in the case that a greeting or a foreign firm has too.
            if any((word.deprel or "").startswith("nsubj") for word in entity.words):
                if entity.label == "PER":
                    people |= {entity.text, entity.words[0].form}
                elif entity.label == "ORG" and all(word.upos == "PROPN" for word in entity.words):
                    frames.append((sentence.text, entity.text))
    names, short = sorted(people), [own.text for own in labelled if 3 <= len(own) <= 9]
    for _ in range(GREETINGS if names and short else 0):
        text = chance.choice(short)
        greeting = chance.choice(SOURCES["greetings"][language])
        yield greeting.format(name=chance.choice(names), text=text[0].lower() + text[1:])
    for company in COMPANIES * (SENTENCES_PER_COMPANY if frames else 0):
        text, name = chance.choice(frames)
        yield text.replace(name, company, 1)
    for _ in range(ENGLISH_SENTENCES if language == "en" else 0):
        yield filled("{sentence}", chance)
