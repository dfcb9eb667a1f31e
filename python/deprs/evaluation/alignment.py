"""Lines up the words of two analyses of one text, whose tokens and sentences may differ."""

from __future__ import annotations

import os
import unicodedata
from bisect import bisect_right
from dataclasses import dataclass, field
from itertools import accumulate, takewhile

from ..errors import InputError
from ..sentence import Sentence
from ..treebank import Treebank, gather

ROOT = -1
#: The tags that Pei, Ge and Chang leave out, for treebanks without UPOS.
_PUNCTUATION_XPOS = {"``", "''", ":", ",", "."}

Extent = tuple[int, int]


@dataclass(slots=True)
class Item:
    """A word, with what the metrics compare. Its extent is its token's, in the text without spaces."""

    form: str
    start: int
    end: int
    in_multiword: bool
    lemma: str | None
    upos: str | None
    xpos: str | None
    feats: str | None
    #: An index into the same side's words, ROOT, or None if it is missing.
    parent: int | None
    #: Without its subtype.
    relation: str
    sentence_length: int

    @property
    def is_punctuation(self) -> bool:
        return self.upos == "PUNCT" if self.upos else self.xpos in _PUNCTUATION_XPOS


@dataclass
class Side:
    """One analysis."""

    words: list[Item] = field(default_factory=list)
    tokens: list[Extent] = field(default_factory=list)
    sentences: list[Extent] = field(default_factory=list)
    token_texts: list[str] = field(default_factory=list)

    def add(self, sentence: Sentence) -> None:
        ranges = {first: (last, form) for first, last, form in sentence.multiword_tokens}
        first_word, length = len(self.words), len(sentence)
        start = end = sentence_start = self.tokens[-1][1] if self.tokens else 0
        covered_to = 0
        for index, head in enumerate(sentence.heads.tolist()):
            form = sentence.forms[index]
            if index >= covered_to:
                covered_to, token = ranges.get(index + 1, (0, form))
                self.token_texts.append(_without_spaces(token))
                start, end = end, end + len(self.token_texts[-1])
                self.tokens.append((start, end))
            in_multiword = index < covered_to
            parent = ROOT if head == 0 else first_word + head - 1 if 0 < head <= length else None
            tags = sentence.lemmas[index], sentence.upos[index], sentence.xpos[index], sentence.feats[index]
            relation = (sentence.deprels[index] or "_").partition(":")[0]
            form = form if in_multiword else self.token_texts[-1]
            self.words.append(Item(form, start, end, in_multiword, *tags, parent, relation, length))
        self.sentences.append((sentence_start, end))


def _without_spaces(text: str) -> str:
    if text.isascii():
        return text.replace(" ", "")
    return "".join(character for character in text if unicodedata.category(character) != "Zs")


class Alignment:
    """Gold and system words, and for each system word that has one, its gold twin."""

    def __init__(self, gold: Treebank, system: Treebank, format: str | None, encoding: str) -> None:
        self.gold, self.system = Side(), Side()
        for side, treebank in ((self.gold, gold), (self.system, system)):
            for sentence in gather(treebank, format=format, encoding=encoding, trees=side is self.gold):
                side.add(sentence)
        if not self.gold.words:
            raise InputError("the gold data has no sentences", _name(gold))
        self._check_same_text(_name(system))
        self.gold_of = dict(_pairs(self.gold.words, self.system.words))

    def _check_same_text(self, system_name: str | None) -> None:
        gold, system = ("".join(side.token_texts) for side in (self.gold, self.system))
        if gold != system:
            at = sum(1 for _ in takewhile(bool, map(str.__eq__, gold, system)))
            number = bisect_right([end for _, end in self.gold.sentences], at) + 1
            found = f"the gold has {gold[at : at + 20]!r} and the system {system[at : at + 20]!r}"
            raise InputError(f"the texts differ in gold sentence {number}: {found}", system_name)

    def gold_parent(self, system_word: Item) -> int | None:
        """The gold twin of a system word's parent."""
        parent = system_word.parent
        return parent if parent is None or parent == ROOT else self.gold_of.get(parent)


def _name(treebank: Treebank) -> str | None:
    return os.fspath(treebank) if isinstance(treebank, str | os.PathLike) else None


def _pairs(gold: list[Item], system: list[Item]) -> list[tuple[int, int]]:
    """(system, gold) indices. Plain words pair up by extent, and those around multiword tokens by form."""
    pairs = []
    g = s = 0
    while g < len(gold) and s < len(system):
        if gold[g].in_multiword or system[s].in_multiword:
            gold_run, system_run = _multiword_region(gold, system, g, s)
            forms = [gold[i].form.lower() for i in gold_run], [system[i].form.lower() for i in system_run]
            pairs += [(system_run[j], gold_run[i]) for i, j in _common_subsequence(*forms)]
            g, s = gold_run.stop, system_run.stop
        elif (gold[g].start, gold[g].end) == (system[s].start, system[s].end):
            pairs.append((s, g))
            g, s = g + 1, s + 1
        elif gold[g].start <= system[s].start:
            g += 1
        else:
            s += 1
    return pairs


def _multiword_region(gold: list[Item], system: list[Item], g: int, s: int) -> tuple[range, range]:
    """Both sides' words in the shortest stretch of text that cuts no multiword token."""
    sides, places = (gold, system), [g, s]
    opener = 0 if gold[g].in_multiword else 1
    token, other = sides[opener][places[opener]], sides[1 - opener][places[1 - opener]]
    if not other.in_multiword and other.start < token.start:
        places[1 - opener] += 1
    firsts, end = tuple(places), token.end
    while True:
        upcoming = [
            (words[at], side)
            for side, (words, at) in enumerate(zip(sides, places, strict=True))
            if at < len(words)
        ]
        if not any(word.start < end if word.in_multiword else word.end <= end for word, _ in upcoming):
            return range(firsts[0], places[0]), range(firsts[1], places[1])
        word, side = min(upcoming, key=lambda pair: pair[0].start)
        end = max(end, word.end) if word.in_multiword else end
        places[side] += 1


def _common_subsequence(left: list[str], right: list[str]) -> list[tuple[int, int]]:
    if left == right:
        return [(i, i) for i in range(len(left))]
    # longest[i][j] is the length for left[i:] and right[j:].
    longest = [[0] * (len(right) + 1)]
    for form in reversed(left):
        below = longest[-1]
        steps = [below[j + 1] + 1 if form == right[j] else below[j] for j in reversed(range(len(right)))]
        longest.append(list(accumulate(steps, max, initial=0))[::-1])
    longest.reverse()
    matches = []
    i = j = 0
    while i < len(left) and j < len(right):
        if left[i] == right[j]:
            matches.append((i, j))
            i, j = i + 1, j + 1
        elif longest[i + 1][j] == longest[i][j]:
            i += 1
        else:
            j += 1
    return matches
