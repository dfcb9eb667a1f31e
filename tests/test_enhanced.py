"""Enhanced dependencies."""

import random

import pytest
from support import official
from trees import random_tree, tree

import deprs

LABELS = ["nsubj", "nsubj:outer", "obj", "obl", "obl:agent", "conj", "cc", "xcomp", "ccomp", "acl:relcl"]
LABELS += ["advcl", "advcl:relcl", "acl", "case", "mark", "fixed", "cop", "aux:pass", "advmod", "punct"]
FORMS = ["who", "not", "of", "ask", "&", "Über", "の", "3", ",", "(", '"', "between"]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (
            "left/VERB/0/root Because/ADP/4/case of/ADP/2/fixed rain/NOUN/1/obl "
            "and/CCONJ/6/cc fog/NOUN/4/conj",
            "0:root 4:case 2:fixed 1:obl:because_of 6:cc 1:obl:because_of|4:conj:and",
        ),
        (
            "a/X/0/root b/X/1/conj or/CCONJ/4/cc c/X/1/conj @/ADP/6/case d/X/1/nmod",
            "0:root 1:conj:or 4:cc 1:conj:or 6:case 1:nmod",
        ),
        (
            "Al/PROPN/2/nsubj buys/VERB/0/root and/CCONJ/4/cc sells/VERB/2/conj cars/NOUN/2/obj",
            "2:nsubj|4:nsubj 0:root 4:cc 2:conj:and 2:obj|4:obj",
        ),
        (
            "Al/PROPN/2/nsubj fell/VERB/0/root was/AUX/4/aux:pass hurt/VERB/2/conj",
            "2:nsubj|4:nsubj:pass 0:root 4:aux:pass 2:conj",
        ),
        (
            "Al/PROPN/2/nsubj told/VERB/0/root Bo/PROPN/2/iobj try/VERB/2/xcomp run/VERB/4/xcomp",
            "2:nsubj 0:root 2:iobj|4:nsubj:xsubj|5:nsubj:xsubj 2:xcomp 4:xcomp",
        ),
        (
            "Al/PROPN/2/nsubj promised/VERB/0/root/promise Bo/PROPN/2/iobj run/VERB/2/xcomp",
            "2:nsubj|4:nsubj:xsubj 0:root 2:iobj 2:xcomp",
        ),
        (
            "man/NOUN/0/root who/PRON/3/nsubj//PronType=Rel ran/VERB/1/acl:relcl",
            "0:root|3:nsubj 1:ref 1:acl:relcl",
        ),
        (
            "town/NOUN/0/root we/PRON/3/nsubj live/VERB/1/acl:relcl in/ADP/3/obl",
            "0:root|3:obl:in 3:nsubj 1:acl:relcl 3:obl",
        ),
        (
            "man/NOUN/0/root we/PRON/3/nsubj asked/VERB/1/acl:relcl/ask go/VERB/3/xcomp",
            "0:root|3:obj|4:nsubj:xsubj 3:nsubj 1:acl:relcl 3:xcomp",
        ),
    ],
)
def test_rules(words, expected):
    sentence = tree(words)
    sentence.enhance()
    assert [word.deps for word in sentence] == expected.split()


def test_any_tree_gives_a_valid_graph_and_triples_within_it():
    rng = random.Random(0)
    sentences = [random_tree(rng, FORMS, LABELS, most_words=12) for _ in range(600)]
    triples = 0
    for number, sentence in enumerate(sentences):
        sentence.enhance()
        sentence.extra_lines = [(0, f"# sent_id = {number}"), (0, f"# text = {sentence.text}")]
        for triple in sentence.triples:
            triples += 1
            assert all(span.root in span.words for span in (triple.subject, triple.predicate))
    assert triples > 50
    deprs.write(sentences, "random.conllu")
    official("udvalidate", "--lang", "ud", "--level", "2", "random.conllu")


def test_heads_that_make_no_tree_do_no_harm():
    labels = ["conj", "conj", "nsubj", "xcomp", "acl:relcl"]
    sentence = deprs.Sentence(list("abcde"), heads=[2, 1, 9, None, 5], deprels=labels)
    sentence.enhance()
    assert sentence.deps == ["2:conj", "1:conj", None, None, None]
    assert sentence.triples == []


def test_sharing_is_bounded():
    count = 3000
    heads = [count + 1, *[1] * (count - 1), 0, *[count + 1] * (count - 1)]
    labels = ["nsubj", *["conj"] * (count - 1), "root", *["conj"] * (count - 1)]
    sentence = deprs.Sentence(["a"] * 2 * count, heads=heads, deprels=labels, upos=["VERB"] * 2 * count)
    sentence.enhance()
    assert sum(cell.count("|") + 1 for cell in sentence.deps) < 10 * len(sentence)
