"""Trees obey what their treebank always does."""

import random
from collections import Counter

import pytest
from support import SMALL, invented

import deprs

TRAIN = invented(300)


def word_salads(forms):
    rng = random.Random(0)
    return [rng.choices(forms, k=rng.randint(3, 25)) for _ in range(200)]


def most_per_head(sentences, labels):
    counts = (Counter(word.head for word in sentence if word.deprel in labels) for sentence in sentences)
    return max(max(count.values(), default=0) for count in counts)


def parses_by_a_model_of(treebank, arch="context"):
    parser = deprs.train(treebank, dev=treebank[:20], arch=arch, epochs=3, **SMALL)
    return parser.parse(word_salads([form for sentence in TRAIN for form in sentence.forms]))


def with_a_free_relation(sentence):
    """So that a word always has a label left to take."""
    extra = [
        ("ho", "NOUN", 2, "dep"),
        ("hey", "ADJ", 2, "dep"),
        ("his", "VERB", 2, "dep"),
        ("!", "PUNCT", 2, "dep"),
    ]
    words = [(word.form, word.upos, word.head, word.deprel) for word in sentence] + extra
    words += [("ha", "NOUN", len(words), "dep")]
    forms, upos, heads, deprels = zip(*words, strict=True)
    return deprs.Sentence(forms, upos=upos, heads=heads, deprels=deprels)


@pytest.mark.parametrize("arch", ["context", "1-order-atomic"])
def test_a_relation_is_single_only_where_the_treebank_has_it_so(arch):
    treebank = [with_a_free_relation(sentence) for sentence in TRAIN]
    assert most_per_head(parses_by_a_model_of(treebank, arch), {"nsubj"}) == 1
    for sentence in treebank[::2]:
        sentence.deprels[2] = "nsubj"
    assert most_per_head(parses_by_a_model_of(treebank, arch), {"nsubj"}) > 1


def test_upos_fits_the_relation():
    treebank = [with_a_free_relation(sentence) for sentence in TRAIN]
    allowed = {(word.deprel, word.upos) for sentence in treebank for word in sentence}
    assert {(word.deprel, word.upos) for s in parses_by_a_model_of(treebank) for word in s} <= allowed


@pytest.mark.parametrize("name", ["default", "fast"])
def test_english_has_no_double_subject_or_object_and_no_tense_on_a_noun(name):
    forms = ["she", "he", "gave", "saw", "him", "it", "dogs", "books", "the", "runs", "walks", "left", "that"]
    sentences = deprs.load(name).parse(word_salads(forms))
    assert (
        most_per_head(sentences, {"nsubj", "nsubj:pass", "csubj"}) == most_per_head(sentences, {"obj"}) == 1
    )
    nouns = [word for sentence in sentences for word in sentence if word.upos == "NOUN"]
    assert nouns
    assert not any("Tense" in (word.feats or "") for word in nouns)
