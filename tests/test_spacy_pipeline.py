"""`deprs.spacy.load` for languages other than English, and contractions in spaCy's tokens."""

import pickle

import pytest
from support import model_of, save

import deprs

spacy = pytest.importorskip("spacy", reason="needs the spacy extra")
pytest.importorskip("deprs.spacy")


def pipelines(code):
    own = spacy.blank(code)
    own.add_pipe("deprs")
    return deprs.spacy.load(code), own


def cells(doc):
    return [(t.text, t.lemma_, t.pos_, str(t.morph), t.dep_, t.head.i, t.ent_type_) for t in doc]


@pytest.mark.parametrize(
    ("code", "text", "place", "lemma"),
    [
        ("de", "Sie geht zum Bahnhof.", 2, "zu"),
        ("fr", "Elle va au marché.", 2, "à"),
        ("pt", "Ela mora no centro.", 2, "em"),
        ("es", "Ella viene del mercado.", 2, "de"),
    ],
)
def test_a_contraction_is_its_preposition_with_the_features_of_its_article(code, text, place, lemma):
    for nlp in pipelines(code):
        doc = nlp(text)
        assert [token.text for token in doc] == [token.text for token in spacy.blank(code)(text)]
        token = doc[place]
        assert (token.lemma_, token.pos_, token.dep_, token.head.i) == (lemma, "ADP", "case", place + 1)
        assert token.morph.get("Definite") == ["Def"]
        assert (doc[place + 1].head.i, doc[1].dep_) == (1, "ROOT")


def test_a_token_of_several_words_takes_the_place_of_their_head():
    said = deprs.spacy.load("pt")("Ele disse-lhe que gosta dela.")
    assert [(t.text, t.pos_, t.head.text) for t in (said[1], said[4])] == [
        ("disse-lhe", "VERB", "disse-lhe"),
        ("dela", "PRON", "gosta"),
    ]
    assert said[1].lemma_ == "dizer"
    compound = deprs.spacy.load("de")("Wir danken dem US-Präsidenten.")[3]
    assert (compound.lemma_, compound.head.text) == ("US-Präsident", "danken")


def test_a_word_that_spacy_cuts_at_its_signs_is_parsed_whole():
    nlp = deprs.spacy.load("fr")
    words = ["Jean", "-", "Pierre", "habite", "ici", "."]
    doc = nlp(spacy.tokens.Doc(nlp.vocab, words, [False, False, True, True, False, False]))
    assert [(token.dep_, token.head.i) for token in doc[:3]] == [("nsubj", 3), ("punct", 0), ("flat", 0)]
    assert (
        [entity.text for entity in doc.ents] == [chunk.text for chunk in doc.noun_chunks] == ["Jean-Pierre"]
    )


def test_entities_have_spacys_labels():
    nlp = deprs.spacy.load("de_core_news_sm")
    doc = nlp("Angela Merkel wohnt in Berlin.")
    assert [(entity.text, entity.label_) for entity in doc.ents] == [
        ("Angela Merkel", "PERSON"),
        ("Berlin", "GPE"),
    ]
    assert {"PERSON", "GPE", "ORG"} <= set(nlp.get_pipe("ner").labels)
    assert [chunk.text for chunk in doc.noun_chunks] == ["Angela Merkel", "Berlin"]


def test_own_names_and_labels_choose_the_entities():
    text = "Angela Merkel liest in Berlin die Blaupause und schreibt an info@example.org."
    save("names.tsv", "Blaupause\tPLAN\n")
    loaded = deprs.spacy.load("de", names="names.tsv", labels=["PERSON", "PLAN", "EMAIL"])
    own = spacy.blank("de")
    own.add_pipe("deprs", config={"names": "names.tsv", "labels": "PER,PLAN,EMAIL"})
    for nlp, person in ((loaded, "PERSON"), (own, "PER")):
        assert [(entity.text, entity.label_) for entity in nlp(text).ents] == [
            ("Angela Merkel", person),
            ("Blaupause", "PLAN"),
            ("info@example.org", "EMAIL"),
        ]


@pytest.mark.parametrize(
    ("code", "text"),
    [("zh", " 我们喜欢北京。\n\n他是学生。 "), ("ja", "私は東京に行きました。\u3000猫が好きです。")],
)
def test_scripts_without_spaces_are_cut_as_the_parser_cuts_them(code, text):
    words = deprs.load(language=code)(text).words
    nlp = deprs.spacy.load(code)
    nlp.to_disk("saved")
    for own in (nlp, spacy.load("saved"), pickle.loads(pickle.dumps(nlp))):
        doc = own(text)
        assert doc.text == text
        assert [(t.idx, t.text, t.head.idx) for t in doc if not t.is_space] == [
            (w.start, w.form, (w.parent or w).start) for w in words
        ]
        for odd in ("", " ", "a\n\ufeff  b \n"):
            assert own(odd).text == odd
    assert cells(next(nlp.pipe([text], n_process=2))) == cells(doc)


def test_the_component_does_not_parse_chinese_by_characters():
    _, nlp = pipelines("zh")
    nlp.to_disk("saved")
    for own in (nlp, spacy.load("saved")):
        assert [token.text for token in own("我们喜欢北京。")] == ["我们", "喜欢", "北京", "。"]


def test_a_model_without_entities_has_no_ner():
    nlp = deprs.spacy.load("en", model=model_of("context"))
    assert "ner" not in nlp.component_names
    assert [chunk.text for chunk in nlp("The cat chased a moth.").noun_chunks] == ["The cat", "a moth"]


@pytest.mark.parametrize(
    ("name", "cause"), [("qq", "no model for the language 'qq'"), ("de,fr", "one language")]
)
def test_a_wrong_language_is_named(name, cause):
    with pytest.raises(deprs.ArgumentError, match=cause):
        deprs.spacy.load(name)
