"""Each bundled language's model and rules, together, tell a denied sentence from its positive twin."""
# ruff: noqa: E501

import re

import pytest
from support import FIXTURES
from trees import tree

from deprs import _core, registry

PAIRS = [line for line in (FIXTURES / "negation.txt").read_text("utf-8").splitlines() if line[:2].isalpha()]
DENIAL, TWIN = r"\1", r"\2"
#: The model finds no subject or no verb in these, so they give no triple.
MISPARSED = {
    "No recomiendo este restaurante.",
    "Recomiendo este restaurante.",
    "El tren tampoco para en Sevilla.",
    "El tren también para en Sevilla.",
    "فروشگاه بسته را نفرستاد.",
    "فروشگاه بسته را فرستاد.",
    "होटल में बगीचा नहीं है।",
    "होटल में बगीचा है।",
    "Mağaza paketi gönderdi.",
    "Öğretmen cevabı bilmez.",
    "Öğretmen cevabı bilir.",
}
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
    "pl Pokój/NOUN/4/nsubj nie/PART/3/advmod był/VERB/4/acl/być czysty/ADJ/0/root": [True],
    "he אין/VERB/0/root ל/ADP/3/case מלון/NOUN/1/obl גינה/NOUN/3/compound": [True],
    "tr Al/NOUN/2/nmod:poss//Case=Nom evi/NOUN/3/obj/ev/Case=Acc|Person[psor]=3 satmadı/VERB/0/root/sat": [True],
    "tr Al/NOUN/2/nmod:poss//Case=Nom evini/NOUN/3/obj/ev/Case=Acc|Person[psor]=3 satmadı/VERB/0/root/sat": [],
    "en No/DET/2/det party/NOUN/3/compound leaders/NOUN/4/nsubj came/VERB/0/root": [True],
    "zh 他/PRON/2/nsubj 听/VERB/0/root 不/ADV/4/advmod 懂/VERB/2/xcomp": [True],
    "zh 他/PRON/2/nsubj 买不起/VERB/0/root 房子/NOUN/2/obj": [True],
    "zh 他/PRON/2/nsubj 不吃/VERB/0/root 鱼/NOUN/2/obj": [True],
}  # fmt: skip


@pytest.mark.parametrize("language", sorted({pair[:2] for pair in PAIRS}))
def test_each_language_has_rules_that_can_be_read(language):
    assert _core.has_word_lists(language)


@pytest.mark.parametrize("words", TREES, ids=range(len(TREES)))
def test_a_negation_is_found_in_an_affix_or_a_second_verb(words):
    assert [triple.negated for triple in tree(words[3:], words[:2]).triples] == TREES[words]


def test_each_bundled_language_has_ten_pairs():
    assert [code for code in registry.small_languages() if sum(pair[:2] == code for pair in PAIRS) < 10] == []


@pytest.mark.parametrize("pair", PAIRS, ids=[f"{pair[:2]}{place}" for place, pair in enumerate(PAIRS)])
def test_a_denied_sentence_is_negated_and_its_twin_is_not(parser, pair):
    for choice, negated in ((DENIAL, True), (TWIN, False)):
        text = re.sub(r"\[(.*?)\|(.*?)\]", choice, pair[3:])
        found = {triple.negated for triple in parser(text, language=pair[:2]).triples}
        assert found == (set() if text in MISPARSED else {negated}), text
