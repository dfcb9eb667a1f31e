"""Base noun phrases, read off Universal Dependencies trees."""

from collections.abc import Sequence
from typing import NamedTuple

_NOMINALS = {"NOUN", "PROPN", "PRON"}
#: Relations that keep a dependent inside its head's phrase.
_INSIDE = {"amod", "clf", "compound", "det", "fixed", "flat", "goeswith", "nummod"}
_INSIDE_SUBTYPES = {"nmod:poss", "nmod:desc"}
#: What such a dependent brings along: the adverb in "very old", the 's of a possessor.
_INSIDE_DEPENDENT = _INSIDE | {"advmod", "case", "cc", "conj", "punct"}
_HYPHENS = ("-", "‐", "‑")


class Extent(NamedTuple):
    """Ids of words, from 1."""

    first: int
    last: int
    root: int


def dependents_of(heads: Sequence[int]) -> list[list[int]]:
    """For ROOT at 0 and each word by its id, the ids of its dependents."""
    table: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for id, head in enumerate(heads, 1):
        if 0 <= head <= len(heads):
            table[head].append(id)
    return table


def phrase_extents(
    heads: Sequence[int], deprels: Sequence[str | None], upos: Sequence[str | None], forms: Sequence[str]
) -> list[Extent]:
    """Phrases that do not overlap, in order. Adpositions, clauses and conjuncts stay outside."""
    dependents = dependents_of(heads)
    labels = ["", *(label or "" for label in deprels)]
    nominals = {id for id, tag in enumerate(upos, 1) if tag in _NOMINALS}

    def stays_inside(id: int, relations: set[str]) -> bool:
        return labels[id] in _INSIDE_SUBTYPES or labels[id].partition(":")[0] in relations

    phrases: list[Extent] = []
    for root in sorted(nominals):
        if heads[root - 1] in nominals and stays_inside(root, _INSIDE):
            continue
        members = {root}
        pending = [id for id in dependents[root] if stays_inside(id, _INSIDE)]
        while pending:
            member = pending.pop()
            members.add(member)
            pending += [
                id for id in dependents[member] if id not in members and stays_inside(id, _INSIDE_DEPENDENT)
            ]
        members |= _enclosed(root, dependents, labels, ["", *forms], members)
        # Punctuation between two members, as in "well-known", is bridged; any other gap ends the phrase.
        punctuation = {id for id in dependents[root] if labels[id] == "punct"}
        first, last = (_end(root, step, members, punctuation, labels) for step in (-1, 1))
        while phrases and phrases[-1].first >= first:
            phrases.pop()
        if not phrases or phrases[-1].last < first:
            phrases.append(Extent(first, last, root))
    return phrases


def _enclosed(
    root: int, dependents: list[list[int]], labels: list[str], forms: list[str], members: set[int]
) -> set[int]:
    """The words before `root` that hyphens or brackets tie to the phrase, whatever their relations.

    They are the "London" of "a London-based lawyer", and the "(EU)" of "the European Union (EU) budget".
    """
    found: set[int] = set()
    id = root - 1
    while id > 0:
        is_tied = id + 1 in members or id + 1 in found
        if forms[id] in _HYPHENS and id > 1 and is_tied and _is_below(id - 1, root, dependents):
            found |= {id, id - 1}
        elif forms[id - 1] in _HYPHENS and is_tied and _is_below(id, root, dependents):
            found.add(id)
        elif forms[id] == ")" and "(" in forms[:id]:
            opening = id - forms[id::-1].index("(")
            if opening - 1 not in members:
                break
            found |= set(range(opening, id + 1))
            id = opening
        elif not (id in members or id in found or labels[id] == "punct"):
            break
        id -= 1
    # What hangs on such a word comes along: the "New" of "a New York-based firm".
    for word in sorted(found, reverse=True):
        found |= {id for id in dependents[word] if id < word and labels[id].partition(":")[0] in _INSIDE}
    return found


def _is_below(id: int, root: int, dependents: list[list[int]]) -> bool:
    """Whether `id` is at most four arcs below `root`, as the "up" of "an up-to-date map" is."""
    level = dependents[root]
    for _ in range(4):
        if id in level:
            return True
        level = [below for above in level for below in dependents[above]]
    return False


def _end(root: int, step: int, members: set[int], punctuation: set[int], labels: list[str]) -> int:
    end = id = root
    while (id := id + step) in members or id in punctuation:
        if labels[id] != "punct":
            end = id
    return end
