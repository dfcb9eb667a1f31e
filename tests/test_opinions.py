"""Opinions, from trees that are given, so that no model's mistake is tested."""
# ruff: noqa: E501

import json

import pytest
from support import succeed
from trees import tree

import deprs

NOT_GOOD = "It/PRON/6/nsubj is/AUX/6/cop not/PART/6/advmod a/DET/6/det good/ADJ/6/amod hotel/NOUN/0/root"
CASES = {
    NOT_GOOD: ["'hotel', 'good', negated=True"],
    "Tea/NOUN/5/nsubj is/AUX/5/cop not/PART/5/advmod only/ADV/5/advmod cheap/ADJ/0/root but/CCONJ/7/cc good/ADJ/5/conj": [
        "'Tea', 'cheap'",
        "'Tea', 'good'",
    ],
    "battery/NOUN/2/compound life/NOUN/7/nsubj and/CCONJ/4/cc range/NOUN/2/conj are/AUX/7/cop too/ADV/7/advmod short/ADJ/0/root": [
        "'battery life', 'too short'",
        "'range', 'too short'",
    ],
    "I/PRON/3/nsubj never/ADV/3/advmod liked/VERB/0/root/like the/DET/6/det//Definite=Def noisy/ADJ/6/amod room/NOUN/3/obj": [
        "'room', 'liked', negated=True",
        "'room', 'noisy'",
    ],
    "It/PRON/2/nsubj has/VERB/0/root no/DET/5/det good/ADJ/5/amod view/NOUN/2/obj": [
        "'view', 'good', negated=True"
    ],
    "cracked/VERB/2/amod//Tense=Past|VerbForm=Part screen/NOUN/0/root": ["'screen', 'cracked'"],
    "running/VERB/2/amod//VerbForm=Ger water/NOUN/0/root": [],
    "Soup/NOUN/2/nsubj tastes/VERB/0/root/taste great/ADJ/2/xcomp": ["'Soup', 'great'"],
    "Tea/NOUN/4/nsubj would/AUX/4/aux be/AUX/4/cop nice/ADJ/0/root": ["'Tea', 'nice', qualifier='would'"],
    "other/ADJ/2/amod guests/NOUN/0/root": [],
}


@pytest.mark.parametrize("words", CASES, ids=lambda words: "_".join(w.split("/")[0] for w in words.split()))
def test_rules(words):
    assert list(map(repr, tree(words).opinions)) == [f"Opinion({opinion})" for opinion in CASES[words]]


def test_the_command_gives_what_python_does():
    deprs.write([tree(NOT_GOOD)], "a.conllu")
    row, [opinion] = json.loads(succeed("opinions", "a.conllu")), tree(NOT_GOOD).opinions
    assert (row["aspect"], row["opinion"], row["negated"]) == ("hotel", "good", True)
    assert {name: row[name] for name in opinion.to_dict()} == opinion.to_dict()
