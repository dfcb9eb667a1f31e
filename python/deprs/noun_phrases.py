"""Base noun phrases, read off Universal Dependencies trees."""

from .sentence import Sentence, Span

_NOMINALS = {"NOUN", "PROPN", "PRON"}
#: Relations that keep a dependent inside its head's phrase.
_INSIDE = {"amod", "clf", "compound", "det", "fixed", "flat", "goeswith", "nummod"}
_INSIDE_SUBTYPES = {"nmod:poss", "nmod:desc"}
#: What a modifier brings along: the adverb in "very old", the 's of a possessor.
_INSIDE_MODIFIER = _INSIDE | {"advmod", "case", "cc", "conj", "punct"}


def noun_phrases(sentence: Sentence) -> list[Span]:
    """Phrases that do not overlap, in order. Adpositions, clauses and conjuncts stay outside."""
    dependents = sentence.dependents()
    labels = ["", *(label or "" for label in sentence.deprels)]

    def stays_inside(id: int, relations: set[str]) -> bool:
        return labels[id] in _INSIDE_SUBTYPES or labels[id].partition(":")[0] in relations

    phrases: list[Span] = []
    for word in sentence:
        parent = word.parent
        is_modifier = parent is not None and parent.upos in _NOMINALS and stays_inside(word.id, _INSIDE)
        if word.upos not in _NOMINALS or is_modifier:
            continue
        members = {word.id}
        pending = [id for id in dependents[word.id] if stays_inside(id, _INSIDE)]
        while pending:
            member = pending.pop()
            members.add(member)
            pending += [
                id for id in dependents[member] if id not in members and stays_inside(id, _INSIDE_MODIFIER)
            ]
        # Punctuation between two members, as in "well-known", is bridged; any other gap ends the phrase.
        punctuation = {id for id in dependents[word.id] if labels[id] == "punct"}
        first, last = (_extent(word.id, step, members, punctuation, labels) for step in (-1, 1))
        while phrases and phrases[-1].words[0].id >= first:
            phrases.pop()
        if not phrases or phrases[-1].words[-1].id < first:
            phrases.append(Span(tuple(sentence[first - 1 : last]), word))
    return phrases


def _extent(root: int, step: int, members: set[int], punctuation: set[int], labels: list[str]) -> int:
    end = id = root
    while (id := id + step) in members or id in punctuation:
        if labels[id] != "punct":
            end = id
    return end
