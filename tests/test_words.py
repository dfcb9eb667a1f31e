"""Walking and correcting a tree."""
# ruff: noqa: E501

import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import records_of, save, succeed
from trees import tree

import deprs

SAW = "Al/PROPN/2/nsubj saw/VERB/0/root men/NOUN/2/obj//Number=Plur|Typo=Yes with/ADP/5/case hats/NOUN/2/obl"


def test_ancestors_conjuncts_and_features():
    assert [word.form for word in tree(SAW)[3].ancestors] == ["hats", "saw"]
    assert [word.features for word in tree(SAW)[1:3]] == [{}, {"Number": "Plur", "Typo": "Yes"}]
    listed = tree("a/X/0/root b/X/1/conj and/X/4/cc c/X/1/conj")
    assert [[other.id for other in word.conjuncts] for word in listed] == [[2, 4], [1, 4], [], [1, 2]]
    cyclic = tree("a/X/2/conj b/X/1/conj")
    assert cyclic[0].ancestors == cyclic[0].conjuncts == [cyclic[1]]


def by_method(sentence):
    sentence[4].set_head(sentence[2], "nmod")


def by_assignment(sentence):
    sentence.heads[4], sentence.deprels[4] = 3, "nmod"


@pytest.mark.parametrize("correct", [by_method, by_assignment])
def test_a_corrected_head_keeps_nothing_stale(correct):
    given = tree(SAW)
    given.misc = ["HeadProb=0.900", None, None, None, "SpaceAfter=No|HeadProb=0.600"]
    given.enhance()
    deprs.write([given], "given.conllu")
    [sentence] = deprs.read("given.conllu")
    correct(sentence)
    deprs.write([sentence], "corrected.conllu")
    lines = Path("corrected.conllu").read_text().splitlines()
    assert lines[0].endswith("\t2:nsubj\tHeadProb=0.900")
    assert lines[4].endswith("\t3\tnmod\t3:nmod:with\tSpaceAfter=No")


def test_a_corrected_head_has_no_probability(parser):
    [sentence] = parser.parse([["She", "saw", "it"]], confidence=True)
    sentence[2].set_head(1)
    assert (sentence[2].head_prob, sentence[2].misc, sentence[2].deps) == (None, None, None)
    assert sentence[0].head_prob > 0.5


def test_deps_that_the_user_edits_stay():
    sentence = tree(SAW)
    sentence.enhance()
    sentence.heads[4], sentence.deps[4] = 3, "3:nmod:mine"
    assert sentence[4].deps == "3:nmod:mine"


def test_a_correction_leaves_a_tree():
    sentence = tree(SAW)
    for head in (sentence[3], sentence[4], tree(SAW)[0], 6, -1, "2"):
        with pytest.raises(deprs.ArgumentError):
            sentence[4].set_head(head)
    assert sentence == tree(SAW)
    sentence[2].set_head(0)
    assert (sentence.heads.tolist(), sentence.deprels[1:3]) == ([2, 3, 0, 5, 2], ["dep", "root"])


def test_a_span_spells_multiword_tokens():
    lines = ["1-2 Al's _ _ _ _ _ _ _ _", "1 Al _ PROPN _ _ 3 nmod:poss _ _", "2 's _ PART _ _ 1 case _ _"]
    text = "\n".join([*lines, "3 dog _ NOUN _ _ 0 root _ _\n\n"]).replace(" ", "\t")
    [sentence] = deprs.read(save("a.conllu", text))
    assert [phrase.text for phrase in sentence.noun_phrases] == ["Al's dog"]


def test_importing_everything_gives_the_modules_whose_extras_are_there():
    pytest.importorskip("pyarrow")
    assert "tables" in deprs.__all__


def test_importing_everything_needs_no_extra():
    hide = (
        "import sys; sys.modules.update(dict.fromkeys(['ray', 'pyspark', 'spacy', 'pyarrow', 'matplotlib']))"
    )
    subprocess.run([sys.executable, "-c", f"{hide}\nfrom deprs import *\nPattern, load, train"], check=True)


@pytest.mark.parametrize(
    "words",
    [
        "A/DET/5/det London/PROPN/4/obl:unmarked -/PUNCT/2/punct based/VERB/5/amod lawyer/NOUN/0/root",
        "a/DET/7/det face/NOUN/7/compound -/PUNCT/2/punct to/ADP/6/case -/PUNCT/4/punct face/NOUN/2/nmod offer/NOUN/0/root",
        "the/DET/6/det Union/PROPN/6/compound (/PUNCT/4/punct EU/PROPN/2/appos )/PUNCT/4/punct budget/NOUN/0/root",
    ],
)
def test_hyphens_and_brackets_keep_modifiers_in_their_noun_phrase(words):
    sentence = tree(words)
    assert [list(phrase.words) for phrase in sentence.noun_phrases] == [list(sentence)]


def test_results_become_plain_values(parser):
    document = parser("Ann sold the mill.")
    plain = json.loads(json.dumps(document.to_dict()))
    assert [word["lemma"] for word in plain["sentences"][0]["words"]] == ["Ann", "sell", "the", "mill", "."]
    triple = document.triples[0].to_dict()
    assert (triple["object"], triple["object_start"], triple["negated"]) == ("the mill", 9, False)


_SUBJECTS = st.sampled_from(["Maria Lopez", "The staff at Siemens", "Ann, a nurse in Leeds,", "Nobody"])
_PREDICATES = st.sampled_from(["sold", "may not like", "picked up", "was hired by", "never praised"])
_OBJECTS = st.sampled_from(
    ["the noisy café", "Microsoft in 2019", "a very poor battery", "it, according to Bo"]
)
_ENDINGS = st.sampled_from(
    [".", "?", ", but the soup wasn't good.", ". 👍 Das Zimmer im Hotel Adler ist nicht sauber."]
)
_SENTENCES = st.builds("{} {} {}{}".format, _SUBJECTS, _PREDICATES, _OBJECTS, _ENDINGS)


@given(
    st.lists(_SENTENCES, min_size=1, max_size=3).map(" ".join),
    st.sampled_from(["triples", "opinions", "entities"]),
)
@settings(max_examples=90, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_an_answers_dict_is_its_row_in_a_table(parser, text, view):
    table = save("one.jsonl", json.dumps({"text": text}))
    rows = records_of(succeed(view, table, "--to", "jsonl", "--language", "en"))
    assert [answer.to_dict() for answer in getattr(parser(text, language="en"), view)] == rows


def test_a_word_and_a_sentence_have_what_spacy_users_reach_for(parser):
    document = parser(text := "It rained.  The old roof leaked.")
    assert [text[sentence.start : sentence.end] for sentence in document] == [
        "It rained.",
        "The old roof leaked.",
    ]
    assert [word.text for word in document.words] == [word.form for word in document.words]
    assert [phrase.text for phrase in document.noun_phrases] == ["It", "The old roof"]
