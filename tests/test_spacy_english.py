"""`deprs.spacy.load("en")`, with the habits of those who load `en_core_web_sm`."""

import gc
import pickle

import pytest

import deprs

spacy = pytest.importorskip("spacy", reason="needs the spacy extra")
pytest.importorskip("deprs.spacy")

TEXT = "Mary Smith bought an old house in Chicago on Monday.  She didn't pay them.\n"
TEXTS = [TEXT, "", " \n ", "E-mail me at ann@example.org, y'all 👩‍👩‍👧\tplease", "Birds sing."]
COLUMNS = {"tagger": "TAG", "parser": "DEP", "lemmatizer": "LEMMA", "ner": "ENT_IOB"}


@pytest.fixture
def nlp():
    return deprs.spacy.load("en")


def annotation(doc):
    tokens = [(t.text, t.pos_, t.tag_, str(t.morph), t.lemma_, t.head.i, t.dep_, t.ent_iob_) for t in doc]
    return tokens, entities(doc), [chunk.text for chunk in doc.noun_chunks]


def entities(doc):
    return [(entity.text, entity.label_) for entity in doc.ents]


def annotated(doc):
    return {name for name, column in COLUMNS.items() if doc.has_annotation(column)}


def test_it_gives_spacys_scheme(nlp):
    doc = nlp(TEXT)
    assert " ".join(token.dep_ for token in doc) == (
        "compound nsubj ROOT det amod dobj prep pobj prep pobj punct dep nsubj aux neg ROOT dobj punct dep"
    )
    assert " ".join(token.lemma_ for token in doc if not token.is_space) == (
        "Mary Smith buy an old house in Chicago on Monday . she do not pay they ."
    )
    assert entities(doc) == [("Mary Smith", "PERSON"), ("Chicago", "GPE"), ("Monday", "DATE")]
    assert annotation(doc)[2] == ["Mary Smith", "an old house", "Chicago", "Monday", "She", "them"]
    assert [sentence.root.text for sentence in doc.sents] == ["bought", "pay"]
    assert nlp.pipe_names == ["tok2vec", "tagger", "parser", "attribute_ruler", "lemmatizer", "ner"]
    assert {"ROOT", "pobj"} <= set(nlp.pipe_labels["parser"]) and len(nlp.get_pipe("ner").labels) == 18


def test_lemmas_keep_names_and_lower_the_rest(nlp):
    doc = nlp("These American children can't see the United States with me.")
    assert (
        " ".join(token.lemma_ for token in doc)
        == "these american child can not see the United States with I ."
    )


def test_tokens_are_spacys(nlp):
    blank = spacy.blank("en")
    pieces = [
        "US$5",
        "C$",
        "5km",
        "10°C.",
        "U.S.",
        "a.m",
        "(a)",
        "it's",
        "x-ray",
        "1-2",
        "+3",
        "a/b",
        "so...",
        "No",
    ]
    pieces += ["example.org/a-b", "end.Next", "“Hi”", "3$", "é", "7", ":)", "—", "😀", "e.g.,", "won't"]
    for text in (*TEXTS, *(f"{a}{b} {a} {b}" for a in pieces for b in pieces)):
        assert [(t.text_with_ws, t.norm_) for t in nlp.make_doc(text)] == [
            (t.text_with_ws, t.norm_) for t in blank(text)
        ]


def test_the_tokenizers_rules_can_be_changed(nlp):
    nlp.tokenizer.add_special_case("gimme", [{"ORTH": "gim"}, {"ORTH": "me"}])
    nlp.tokenizer.infix_finditer = spacy.util.compile_infix_regex(["zz"]).finditer
    assert [token.text for token in nlp("gimme x-ray puzzle")] == ["gim", "me", "x-ray", "pu", "zz", "le"]


def test_batches_and_processes_agree_with_single_calls(nlp):
    expected = [annotation(nlp(text)) for text in TEXTS]
    for keywords in ({}, {"n_process": 2, "batch_size": 2}):
        assert [annotation(doc) for doc in nlp.pipe(TEXTS, **keywords)] == expected


@pytest.mark.parametrize("name", COLUMNS)
def test_a_stage_can_be_left_out_in_every_way(nlp, name):
    with nlp.select_pipes(disable=name):
        selected = nlp(TEXT)
    loaded = [deprs.spacy.load("en", **{way: [name, "tok2vec"]})(TEXT) for way in ("disable", "exclude")]
    for doc in (selected, *loaded, nlp(TEXT, disable=[name]), *nlp.pipe([TEXT], disable=[name])):
        assert annotated(doc) == set(COLUMNS) - {name}
    assert annotated(deprs.spacy.load("en", enable=name)(TEXT)) == {name}


def test_senter_gives_sentences_without_the_parser():
    nlp = deprs.spacy.load("en", exclude="parser")
    nlp.enable_pipe("senter")
    doc = nlp(TEXT)
    assert (len(list(doc.sents)), doc.has_annotation("DEP")) == (2, False)


@spacy.language.Language.component("cut_at_semicolons")
def cut_at_semicolons(doc):
    for token in doc[1:]:
        token.is_sent_start = doc[token.i - 1].text == ";"
    return doc


def test_the_parser_keeps_the_sentences_of_a_component_before_it(nlp):
    nlp.add_pipe("cut_at_semicolons", before="parser")
    assert [own.text for own in nlp("We left; they stayed. It rained.").sents] == [
        "We left;",
        "they stayed. It rained.",
    ]


def test_tokens_may_be_merged_between_stages(nlp):
    nlp.add_pipe("merge_noun_chunks", before="ner")
    doc = nlp("The old man lives in Chicago.")
    assert (doc[0].text, doc[0].dep_, entities(doc)) == ("The old man", "nsubj", [("Chicago", "GPE")])


@pytest.mark.parametrize(("place", "label"), [("before", "TOWN"), ("after", "GPE")])
def test_an_entity_ruler_wins_before_ner_and_fills_in_after(nlp, place, label):
    patterns = [{"label": "TOWN", "pattern": "Chicago"}, {"label": "HOME", "pattern": [{"LEMMA": "house"}]}]
    nlp.add_pipe("entity_ruler", **{place: "ner"}).add_patterns(patterns)
    assert entities(nlp(TEXT)) == [
        ("Mary Smith", "PERSON"),
        ("house", "HOME"),
        ("Chicago", label),
        ("Monday", "DATE"),
    ]


def test_the_attribute_ruler_takes_patterns(nlp):
    nlp.get_pipe("attribute_ruler").add([[{"TAG": "NN"}]], {"LEMMA": "thing"})
    assert nlp(TEXT)[5].lemma_ == "thing"


def test_matchers_and_displacy_work(nlp):
    doc = nlp(TEXT)
    matcher = spacy.matcher.Matcher(nlp.vocab)
    matcher.add("phrase", [[{"POS": "ADP"}, {"ENT_TYPE": "GPE"}]])
    assert [span.text for span in matcher(doc, as_spans=True)] == ["in Chicago"]
    matcher = spacy.matcher.DependencyMatcher(nlp.vocab)
    verb = {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"LEMMA": "buy"}}
    matcher.add(
        "o", [[verb, {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "o", "RIGHT_ATTRS": {"DEP": "dobj"}}]]
    )
    assert [[doc[i].text for i in match] for _, match in matcher(doc)] == [["bought", "house"]]
    assert ">pobj<" in spacy.displacy.render(doc) and "PERSON" in spacy.displacy.render(doc, style="ent")


def test_textacy_finds_triples(nlp):
    extract = pytest.importorskip("textacy.extract")
    triples = extract.subject_verb_object_triples(nlp("Mary bought a house."))
    assert [[part[0].text for part in triple] for triple in triples] == [["Mary", "bought", "house"]]


def test_a_saved_pipeline_gives_the_same(nlp):
    nlp.add_pipe("entity_ruler", before="ner").add_patterns(
        [{"label": "HOME", "pattern": [{"ORTH": "house"}]}]
    )
    expected = annotation(nlp(TEXT))
    nlp.to_disk("saved")
    from_bytes = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    for copy in (spacy.load("saved"), from_bytes, pickle.loads(pickle.dumps(nlp))):
        assert (annotation(copy(TEXT)), copy.pipe_names) == (expected, nlp.pipe_names)
    stored = spacy.tokens.DocBin().from_bytes(spacy.tokens.DocBin(docs=[nlp(TEXT)]).to_bytes())
    assert [annotation(doc) for doc in stored.get_docs(nlp.vocab)] == [expected]


def test_no_analysis_outlives_its_doc(nlp):
    list(nlp.pipe(TEXTS, disable=["ner"]))
    gc.collect()
    assert len(deprs.spacy.stages._analyses) == 0


def test_the_component_gives_spacys_chunks_with_spacys_labels(nlp):
    own = spacy.blank("en")
    own.add_pipe("deprs", config={"model": "spacy", "entities": True})
    assert annotation(own(TEXT)) == annotation(nlp(TEXT))
