"""Each bundled language's model and rules, together, tell a denied sentence from its positive twin."""
# ruff: noqa: E501

import re

import pytest
from support import FIXTURES
from trees import tree

from deprs import _core, registry

LINES = (FIXTURES / "negation.txt").read_text("utf-8").splitlines()
DENIAL, TWIN = r"\1", r"\2"
#: Whether each triple is negated, where the tagger has missed the negation or the tree hides it.
TREES = {
    "cs Al/PROPN/2/nsubj nenese/VERB/0/root/nenést dopis/NOUN/2/obj": [True],
    "cs Al/PROPN/2/nsubj nese/VERB/0/root/nést dopis/NOUN/2/obj": [False],
    "cs Al/PROPN/3/nsubj nedávno/ADV/3/advmod/dávno/Polarity=Neg platil/VERB/0/root": [False],
    "cs Al/PROPN/2/nsubj neplatil/VERB/0/root/platit/VerbForm=Part a/CCONJ/4/cc šel/VERB/2/conj//VerbForm=Part": [True, False],
    "de Al/PROPN/2/nsubj aß/VERB/0/root weder/CCONJ/4/cc Fisch/NOUN/2/obj noch/CCONJ/6/cc Brot/NOUN/4/conj": [True, True],
    "fa او/PRON/2/nsubj ننوشت/VERB/0/root/نوشت": [True],
    "fa او/PRON/2/nsubj نوشت/VERB/0/root": [False],
    "fi Al/PROPN/3/nsubj ei/AUX/3/aux syö/VERB/0/root/syödä": [True],
    "ja 私/PRON/3/nsubj は/ADP/1/case 行か/VERB/0/root なけれ/AUX/3/aux/ない ば/SCONJ/4/fixed なら/VERB/4/fixed ない/AUX/4/fixed": [False],
    "ko 우리는/PRON/2/dislocated 찾지/VERB/0/root/찾+지 못했다/VERB/2/compound": [True],
    "ko 우리는/PRON/2/dislocated 볼/VERB/0/root/보+ㄹ 수/NOUN/2/obl 없다/ADJ/3/fixed/없+다": [True],
    "th แอป/NOUN/2/nsubj ใช้/VERB/0/root ไม่/ADV/4/advmod ได้/AUX/2/compound": [True],
    "tr Al/PROPN/2/nsubj kabul/NOUN/0/root etmedi/VERB/2/compound:lvc/et": [True],
    "tr Al/PROPN/2/nsubj umuyor/VERB/0/root/um": [False],
    "zh 他/PRON/2/nsubj 不吃/VERB/0/root 鱼/NOUN/2/obj": [True],
}  # fmt: skip


@pytest.mark.parametrize("language", sorted({line[:2] for line in LINES if line[:2].isalpha()}))
def test_each_language_has_rules_that_can_be_read(language):
    assert _core.has_word_lists(language)


@pytest.mark.parametrize("words", TREES, ids=range(len(TREES)))
def test_a_negation_is_found_in_an_affix_or_a_second_verb(words):
    assert [triple.negated for triple in tree(words[3:], words[:2]).triples] == TREES[words]


@pytest.mark.parametrize("language", registry.small_languages())
def test_denied_sentences_are_negated_and_their_twins_are_not(parser, language):
    """A wrong parse may leave a sentence without a triple, so five pairs of ten or twenty may fail."""
    pairs = [line[3:] for line in LINES if line.startswith(f"{language} ")]
    assert len(pairs) >= 10

    def negated(choice):
        texts = [re.sub(r"\[(.*?)\|(.*?)\]", choice, pair) for pair in pairs]
        documents = parser.parse_text(texts, language=language)
        return [{triple.negated for triple in document.triples} for document in documents]

    denials, twins = negated(DENIAL), negated(TWIN)
    assert list(zip(denials, twins, strict=True)).count(({True}, {False})) >= len(pairs) - 5
    assert denials.count({False}) <= 2
    assert [pair for pair, found in zip(pairs, twins, strict=True) if True in found] == []
