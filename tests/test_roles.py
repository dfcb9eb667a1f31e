"""A triple's `object_core`, `time`, `place` and `amount`, from trees that are given."""
# ruff: noqa: E501

import pickle

import pytest
from trees import tree

ROLES = ("object_core", "time", "place", "amount")
BOUGHT = "en Al/PROPN/2/nsubj bought/VERB/0/root mills/NOUN/2/obj in/ADP/5/case Ely/PROPN/3/nmod for/ADP/7/case $/SYM/2/obl 4/NUM/7/nummod in/ADP/10/case May/PROPN/7/nmod"
CASES = {
    BOUGHT: [("mills", "May", "Ely", "$ 4")],
    "en Al/PROPN/2/nsubj met/VERB/0/root Bo/PROPN/2/obj///B-PER at/ADP/5/case Acme/PROPN/2/obl///B-ORG since/ADP/7/case Easter/PROPN/2/obl///B-DATE": [
        ("Bo", "since Easter", None, None)
    ],
    "en Al/PROPN/2/nsubj sold/VERB/0/root Bank/PROPN/2/obj///B-ORG of/ADP/5/case///I-ORG Ely/PROPN/3/nmod///I-ORG": [
        ("Bank of Ely", None, None, None)
    ],
    "en Al/PROPN/2/nsubj sold/VERB/0/root lots/NOUN/2/obj/lot of/ADP/5/case tea/NOUN/3/nmod from/ADP/7/case India/PROPN/5/nmod": [
        ("lots of tea", None, None, None)
    ],
    "en It/PRON/2/nsubj fell/VERB/0/root from/ADP/4/case $/SYM/2/obl 9/NUM/4/nummod to/ADP/7/case $/SYM/2/obl 7/NUM/7/nummod": [
        ("$ 9", None, None, "$ 7")
    ],
    "en Al/PROPN/2/nsubj hired/VERB/0/root 300/NUM/4/nummod cooks/NOUN/2/obj near/ADP/6/case Ely/PROPN/2/obl///B-LOC": [
        ("300 cooks", None, "near Ely", "300 cooks")
    ],
    "en Al/PROPN/2/nsubj lives/VERB/0/root in/ADP/4/case Ely/PROPN/2/obl and/CCONJ/6/cc Rome/PROPN/4/conj": [
        ("Ely", None, "Ely", None),
        ("Rome", None, "Rome", None),
    ],
    "en Today/ADV/3/advmod Al/PROPN/3/nsubj came/VERB/0/root and/CCONJ/5/cc paid/VERB/3/conj": [
        ("Today", "Today", None, None),
        (None, "Today", None, None),
    ],
    "en In/ADP/2/case 2006/NUM/4/obl Al/PROPN/4/nsubj paid/VERB/0/root $/SYM/4/obj 4/NUM/5/nummod": [
        ("2006", "2006", None, None),
        ("$ 4", "2006", None, "$ 4"),
    ],
    "en Al/PROPN/2/nsubj bought/VERB/0/root rival/NOUN/2/obj Acme/PROPN/3/appos///B-ORG": [
        ("Acme", None, None, None),
        ("rival", None, None, None),
    ],
    "de Al/PROPN/2/nsubj kaufte/VERB/0/root 2018/NUM/2/obl Häuser/NOUN/2/obj für/ADP/8/case zwei/NUM/7/nummod Millionen/NOUN/8/nmod Euro/NOUN/2/obl": [
        ("Häuser", "2018", None, "zwei Millionen Euro")
    ],
    "tr Al/PROPN/4/nsubj İzmir'de/PROPN/4/obl//Case=Loc/B-LOC ev/NOUN/4/obj aldı/VERB/0/root": [
        ("ev", None, "İzmir'de", None)
    ],
    "zh 公司/NOUN/5/nsubj 去年/NOUN/5/nmod:tmod 在/VERB/5/advcl 上海/PROPN/3/obj///B-LOC 收购/VERB/0/root 工厂/NOUN/5/obj": [
        ("工厂", "去年", "上海", None)
    ],
}


@pytest.mark.parametrize("words", CASES, ids=lambda words: "_".join(w.split("/")[0] for w in words.split()))
def test_roles(words):
    triples = tree(words[3:], words[:2]).triples
    assert [tuple(triple.to_dict()[role] for role in ROLES) for triple in triples] == CASES[words]
    spans = [[getattr(triple, role) for role in ROLES] for triple in triples]
    assert [tuple(span and span.text for span in row) for row in spans] == CASES[words]


def test_the_object_keeps_all_that_follows_it():
    [triple] = tree(BOUGHT[3:]).triples
    assert triple.object.text == "mills in Ely for $ 4 in May"
    assert pickle.loads(pickle.dumps(triple.time)).root.form == "May"


def test_a_name_after_its_description_gives_the_type():
    triple = tree("Al/PROPN/2/nsubj bought/VERB/0/root rival/NOUN/2/obj Acme/PROPN/3/appos///B-ORG").triples[
        0
    ]
    assert (triple.object.text, triple.object_type) == ("rival Acme", "ORG")


@pytest.mark.parametrize(
    ("words", "phrases"),
    [
        ("ko 큰/ADJ/2/amod 집에/ADV/3/obl/집+에 산다/VERB/0/root", ["큰 집에"]),
        ("th ความ/NOUN/0/root รัก/VERB/1/acl", ["ความ รัก"]),
    ],
)
def test_a_noun_phrase_is_found_where_a_treebank_hides_its_noun(words, phrases):
    assert [phrase.text for phrase in tree(words[3:], words[:2]).noun_phrases] == phrases
