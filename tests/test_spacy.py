"""The spaCy component."""

import importlib.metadata
import pickle
import shutil
import subprocess
import sys

import pytest
from support import model_of

import deprs

spacy = pytest.importorskip("spacy", reason="needs the spacy extra")
pytest.importorskip("deprs.spacy")

TEXT = "  The old\ncat didn't chase a moth.  It slept.\n\nAnn Lee lives in Paris.\n"
TEXTS = [TEXT, "", " \n ", "E-mail me at ann@example.org, y'all 👩‍👩‍👧\tplease", "Birds sing."]


@pytest.fixture
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("deprs")
    return nlp


def annotation(doc):
    tokens = [
        (t.text, t.pos_, t.tag_, str(t.morph), t.lemma_, t.head.i, t.dep_, t.is_sent_start) for t in doc
    ]
    return tokens, [chunk.text for chunk in doc.noun_chunks]


def test_text_and_tokens_stay(nlp):
    for text, doc in zip(TEXTS, nlp.pipe(TEXTS), strict=True):
        assert doc.text == text
        assert [token.text for token in doc] == [token.text for token in nlp.make_doc(text)]
        assert all(token.dep_ and token.pos_ for token in doc)
        assert annotation(doc) == annotation(nlp(text))


def test_annotation_is_the_parsers(nlp, parser):
    doc = nlp(TEXT)
    words = parser.parse_text([TEXT])[0].words
    assert [(t.idx, t.lemma_, t.pos_, t.tag_, str(t.morph), t.head.idx) for t in doc if not t.is_space] == [
        (w.start, w.lemma, w.upos, w.xpos, w.feats or "", (w.parent or w).start) for w in words
    ]
    assert [(sentence.root.text, sentence.root.dep_) for sentence in doc.sents] == [
        (verb, "ROOT") for verb in ("chase", "slept", "lives")
    ]
    assert annotation(doc)[1] == ["The old\ncat", "a moth", "It", "Ann Lee", "Paris"]
    assert [chunk.text for chunk in list(doc.sents)[2].noun_chunks] == ["Ann Lee", "Paris"]


def test_given_tokens_and_sentences_stay(nlp):
    words = ["New York", "sleeps", ".", "It", "is", "late"]
    for starts in ([True, False, False, False, False, True], [True, None, None, False, None, True]):
        doc = nlp(spacy.tokens.Doc(nlp.vocab, words, sent_starts=starts))
        assert [[token.text for token in sentence] for sentence in doc.sents] == [words[:5], words[5:]]


@pytest.mark.parametrize("place", ["first", "last"])
def test_it_works_beside_other_components(nlp, place):
    nlp.add_pipe("entity_ruler", **{place: True}).add_patterns([{"label": "PERSON", "pattern": "Ann Lee"}])
    nlp.add_pipe("sentencizer", **{place: True})
    doc = nlp(TEXT)
    assert [(entity.text, entity.root.dep_) for entity in doc.ents] == [("Ann Lee", "nsubj")]
    matcher = spacy.matcher.DependencyMatcher(nlp.vocab)
    verb = {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"POS": "VERB"}}
    matcher.add(
        "obj", [[verb, {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "o", "RIGHT_ATTRS": {"DEP": "obj"}}]]
    )
    assert [[doc[i].text for i in match] for _, match in matcher(doc)] == [["chase", "moth"]]
    assert ">nsubj<" in spacy.displacy.render(doc)


def test_a_trained_entity_recogniser_can_follow(nlp):
    nlp.add_pipe("ner")
    example = spacy.training.Example.from_dict(nlp.make_doc("Ann left."), {"entities": [(0, 3, "PERSON")]})
    optimizer = nlp.initialize(lambda: [example])
    for _ in range(20):
        nlp.update([example], sgd=optimizer)
    assert [(entity.label_, entity.root.dep_) for entity in nlp("Ann left.").ents] == [("PERSON", "nsubj")]


def test_a_saved_pipeline_holds_its_model(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("deprs", config={"model": shutil.copy(model_of("context"), "mine.deprs")})
    expected = annotation(nlp(TEXT))
    nlp.to_disk("saved")
    (tmp_path / "mine.deprs").unlink()
    from_bytes = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    for copy in (spacy.load("saved"), from_bytes, pickle.loads(pickle.dumps(nlp))):
        assert annotation(copy(TEXT)) == expected


def test_processes_agree(nlp):
    docs = nlp.pipe(TEXTS, n_process=2, batch_size=2)
    assert list(map(annotation, docs)) == list(map(annotation, nlp.pipe(TEXTS)))


def test_spacy_finds_the_component_by_itself():
    if not importlib.metadata.entry_points(group="spacy_factories", name="deprs"):
        pytest.skip("dep-rs is not installed, so it has no entry points")
    code = "import spacy; nlp = spacy.blank('en'); nlp.add_pipe('deprs'); assert nlp('We ran')[0].dep"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_it_works_on_another_vocabulary_and_when_sourced(nlp):
    other = spacy.blank("en")
    expected = annotation(nlp(TEXT))
    assert annotation(nlp.get_pipe("deprs")(other.make_doc(TEXT))) == expected
    other = spacy.blank("en")
    other.add_pipe("deprs", source=nlp)
    assert annotation(other(TEXT)) == expected


def test_what_earlier_components_set_stays(nlp):
    nlp.add_pipe("attribute_ruler", first=True).add(
        [[{"ORTH": "cats"}]], {"LEMMA": "feline", "POS": "X", "MORPH": "Own=Yes"}
    )
    dogs, _, cats = nlp("Dogs chase cats")
    assert (cats.lemma_, cats.pos_, str(cats.morph), cats.tag_, cats.dep_, dogs.lemma_) == (
        "feline",
        "X",
        "Own=Yes",
        "NNS",
        "obj",
        "dog",
    )


def test_entities_join_those_of_earlier_components(bilingual):
    nlp = spacy.blank("de")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "CITY", "pattern": "Bremen"}])
    nlp.add_pipe("deprs", config={"model": str(bilingual), "entities": True})
    doc = nlp("Jonas\nWeber liest ein Buch. Anna wohnt in Bremen.")
    assert [(entity.text, entity.label_) for entity in doc.ents] == [
        ("Jonas\nWeber", "PER"),
        ("Anna", "PER"),
        ("Bremen", "CITY"),
    ]
    assert nlp("ok").user_data["detected_language"] == "de"


def test_a_language_without_a_model_is_left_unparsed(nlp):
    with pytest.warns(deprs.LanguageWarning):
        doc = nlp("A vízforraló gyorsan felforralja a vizet, de a fedele egy hónap után leesett.")
    assert (doc.has_annotation("DEP"), len(list(doc.sents)), list(doc.noun_chunks)) == (False, 1, [])
