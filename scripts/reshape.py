"""Sentences in the shapes that edited text lacks and users bring: headlines, datelines, list items, and
writing without capitals or punctuation."""

from __future__ import annotations

import random
from collections.abc import Callable

from deprs import Sentence

DATELINE_SHARE, LIST_ITEM_SHARE = 0.008, 0.012
AGENCIES = ("AP", "Reuters", "AFP", "UPI", "CNN", "Xinhua")
MONTHS = ("Jan.", "Feb.", "March", "April", "May", "June", "July", "Aug.", "Sept.", "Oct.", "Nov.", "Dec.")
#: What title case leaves in small letters.
MINOR = {"ADP", "DET", "CCONJ", "PART"}
LONGEST_HEADLINE = 16


def with_prefix(sentence: Sentence, places: list[str], chance: random.Random) -> list[str]:
    """Its forms, now and then behind a dateline or a list's marker. `places` gathers names for datelines."""
    pairs = zip(sentence.forms, sentence.forms[1:], sentence.upos[1:], sentence.deprels[1:], strict=False)
    places += [
        name for before, name, upos, deprel in pairs if (before, upos, deprel) == ("in", "PROPN", "obl")
    ]
    draw, prefix = chance.random(), []
    if draw < DATELINE_SHARE and places and len(sentence) > 10:
        date = chance.choice([[], [], [",", chance.choice(MONTHS), str(chance.randint(1, 28))]])
        agency = chance.choice([[], ["(", chance.choice(AGENCIES), ")"]])
        prefix = [chance.choice(places).upper(), *date, *agency, chance.choice(["-", "--", "—", "–"])]
    elif draw > 1 - LIST_ITEM_SHARE:
        number, letter = str(chance.randint(1, 12)), chance.choice("abcde")
        prefix = chance.choice([["-"], ["*"], ["•"], [number, "."], [number, ")"], ["(", letter, ")"]])
    return prefix + sentence.forms


def reshaped(sentence: Sentence, chance: random.Random) -> Sentence | None:
    """Now and then a copy in another shape, with the labels of the original."""
    draw = chance.random()
    if len(sentence) <= LONGEST_HEADLINE and sentence.forms[-1] in ".?" and draw < 0.16:
        return headline(sentence, terse=draw < 0.08)
    if draw > 0.97:
        return respelled(without(sentence, lambda word: sentence.upos[word] == "PUNCT"), str.lower)
    if draw > 0.94:
        return respelled(sentence, str.lower)
    if draw > 0.925:
        return without(sentence, lambda word: sentence.upos[word] == "PUNCT")
    return respelled(sentence, str.upper) if draw > 0.918 else None


def headline(sentence: Sentence, *, terse: bool) -> Sentence:
    """In title case, without the final stop and, if `terse`, without articles."""

    def is_dropped(word: int) -> bool:
        is_article = sentence.deprels[word] == "det" and sentence.lemmas[word] in ("a", "the")
        return (terse and is_article) or (word == len(sentence) - 1 and sentence.forms[word] == ".")

    copy = without(sentence, is_dropped)
    for word, form in enumerate(copy.forms):
        is_clitic = form.lower() in ("n't", "n’t")
        if not is_clitic and (word == 0 or copy.upos[word] not in MINOR or len(form) > 3):
            copy.forms[word] = form[0].upper() + form[1:]
    return copy


def respelled(sentence: Sentence, spell: Callable[[str], str]) -> Sentence:
    copy = without(sentence, lambda _: False)
    copy.forms = [spell(form) for form in copy.forms]
    return copy


def without(sentence: Sentence, is_dropped: Callable[[int], bool]) -> Sentence:
    """A copy without those of the words that are leaves of the tree."""
    heads = sentence.heads.tolist()
    kept = [word for word, head in enumerate(heads) if head == 0 or word + 1 in heads or not is_dropped(word)]
    places = {0: 0, **{word + 1: place for place, word in enumerate(kept, 1)}}
    return Sentence(
        [sentence.forms[word] for word in kept],
        upos=[sentence.upos[word] for word in kept],
        xpos=[sentence.xpos[word] for word in kept],
        feats=[sentence.feats[word] for word in kept],
        heads=[places[heads[word]] for word in kept],
        deprels=[sentence.deprels[word] for word in kept],
    )
