"""The Python API on given tokens."""

import numpy as np
import pytest
from support import NETWORKS, TINY, assert_tree, model_of

import deprs

TOKENS = [sentence.forms for sentence in deprs.read(TINY)]


def test_a_sentence_gets_every_column(parser):
    [sentence] = parser.parse([["She", "saw", "it"]])
    assert sentence.forms == ["She", "saw", "it"]
    assert sentence.lemmas == ["she", "see", "it"]
    assert sentence.upos == ["PRON", "VERB", "PRON"]
    assert sentence.deprels == ["nsubj", "root", "obj"]
    assert "Tense=Past" in sentence.feats[1]
    assert sentence.heads.dtype == np.int32
    assert sentence.heads.tolist() == [2, 0, 2]


def test_the_bundled_model_parses_plain_english(parser):
    assert deprs.evaluate(TINY, parser.parse(deprs.read(TINY), retag=True))["LAS"] > 90
    assert parser.info["data"]["license"] == "CC BY-SA 4.0"


def test_words_lead_to_their_relatives(parser):
    [sentence] = parser.parse([["The", "old", "cat", "chased", "a", "moth"]])
    cat = sentence[2]
    assert cat.parent == sentence.root == sentence[3]
    assert sentence.root.parent is None
    assert [word.form for word in cat.children] == ["The", "old"]
    assert [word.id for word in sentence.root.subtree] == [1, 2, 3, 4, 5, 6]


def test_there_is_one_result_per_input(parser):
    assert [len(s) for s in parser.parse([[], ["Yes"], None, ("Go", "home")])] == [0, 1, 0, 2]
    assert parser.parse([]) == []


@pytest.mark.parametrize("given", ["She left", ["She", "left"], [5]])
def test_strings_are_not_sentences(parser, given):
    with pytest.raises(deprs.ArgumentError, match="token lists"):
        parser.parse(given)


@pytest.mark.parametrize(
    ("token", "cause"),
    [
        ("a\tb", r"a\\tb.*tab"),
        ("a\nb", "line break"),
        ("", "empty"),
        (7, "7 is not a string"),
        ("\ud800", "Unicode"),
    ],
)
def test_bad_tokens_are_named(parser, token, cause):
    with pytest.raises(deprs.InputError, match=f"index 1: .*{cause}"):
        parser.parse([["Fine"], ["Not", token]])
    good, bad, after = parser.parse([["Fine"], ["Not", token], ["Again"]], on_error="skip")
    assert (good.error, bad.forms, after.forms) == (None, [], ["Again"])
    assert bad.error


@pytest.mark.parametrize("model", [None, *map(model_of, NETWORKS)])
def test_batches_order_and_threads_change_nothing(model):
    one, many = deprs.load(model), deprs.load(model, threads=16)
    alone = [one.parse([tokens], confidence=True)[0] for tokens in TOKENS]
    together = many.parse(TOKENS[::-1] * 150, confidence=True)
    assert together == alone[::-1] * 150
    assert np.array_equal(together[-1].head_probs, alone[0].head_probs)


@pytest.mark.parametrize("kernel", deprs.kernels())
def test_every_kernel_gives_the_same_parses(parser, kernel):
    other = deprs.load(kernel=kernel)
    assert other.kernel == kernel
    assert other.parse(TOKENS) == parser.parse(TOKENS)


def test_floats_give_nearly_the_same_probabilities(parser):
    rounded, exact = (
        np.concatenate([s.head_probs for s in one.parse(TOKENS, confidence=True)])
        for one in (parser, deprs.load(int8=False))
    )
    assert 0 < np.abs(rounded - exact).max() < 0.1


def test_given_tags_are_kept_unless_retagged(parser):
    tags = [["NOUN", None, "X"]]
    assert parser.parse([["She", "saw", "it"]], upos=tags)[0].upos == ["NOUN", "VERB", "X"]
    assert parser.parse([["She", "saw", "it"]], upos=tags, retag=True)[0].upos == ["PRON", "VERB", "PRON"]
    with pytest.raises(deprs.InputError, match="another length"):
        parser.parse([["She"]], upos=tags)


def test_a_model_that_reads_tags_uses_the_given_ones_unless_they_are_foreign():
    parser, tokens = deprs.load(model_of("1-order-phrase")), TOKENS[0]

    def probabilities(tags):
        return parser.parse([tokens], xpos=[tags], confidence=True)[0].head_probs.tolist()

    assert probabilities(["VBD"] * len(tokens)) != probabilities(None)
    with pytest.warns(deprs.DataWarning, match="foreign"):
        assert probabilities(["Ncms"] * len(tokens)) == probabilities(None)


def test_confidence_is_lower_on_word_salad(parser):
    clear, salad = parser.parse([TOKENS[0], ["of", "blue", "and", "the", "ran", "if", "by"]], confidence=True)
    assert 0 <= salad.head_probs.min() < 0.85 < clear.head_probs.min() <= 1
    assert clear[0].misc == f"HeadProb={clear[0].head_prob:.3f}"
    assert parser.parse([clear], confidence=True)[0].misc == clear.misc


def test_a_tagger_tags_and_cannot_parse():
    tagger = deprs.load(model_of("tagger"))
    [sentence] = tagger.tag([TOKENS[0]])
    assert (sentence.xpos[:3], sentence[0].head) == (["DT", "NN", "VBD"], None)
    with pytest.raises(deprs.ModelError, match="only a tagger"):
        tagger.parse([TOKENS[0]])


def test_pruning_leaves_a_tree_for_any_words():
    parser, rng = deprs.load(model_of("2-order-phrase")), np.random.default_rng(0)
    forms = [form for tokens in TOKENS for form in tokens]
    for sentence in parser.parse([rng.choice(forms, length).tolist() for length in range(1, 60)]):
        assert_tree(sentence.heads)
    assert parser.parse(TOKENS) == parser.parse(TOKENS, exact=True)


@pytest.mark.parametrize(
    ("arguments", "cause"), [({"threads": 0}, "between 1 and 1024"), ({"kernel": "mmx"}, "portable")]
)
def test_bad_arguments_are_refused(arguments, cause):
    with pytest.raises(deprs.ArgumentError, match=cause):
        deprs.load(**arguments)


def test_a_whole_table_is_no_list_of_texts(parser):
    pd = pytest.importorskip("pandas")
    pl = pytest.importorskip("polars")
    pa = pytest.importorskip("pyarrow")

    columns = {"id": [1], "text": ["Go."]}
    for table in (
        columns,
        pd.DataFrame(columns),
        pl.DataFrame(columns),
        pl.LazyFrame(columns),
        pa.table(columns),
    ):
        for call in (parser.parse_text, parser.pipe, parser.parse, parser.parse_arrow):
            with pytest.raises(deprs.ArgumentError, match="parse_table"):
                call(table)


def test_the_missing_values_of_pandas_are_null(parser):
    pd = pytest.importorskip("pandas")

    for kind in (object, "string"):
        documents = parser.pipe(pd.Series(["Go", float("nan"), None, "nan"], dtype=kind))
        assert [(document.text, len(document.words)) for document in documents] == [
            ("Go", 1),
            (None, 0),
            (None, 0),
            ("nan", 1),
        ]


@pytest.mark.parametrize(
    "misuse",
    [
        lambda parser: deprs.load(3),
        lambda parser: deprs.load(kernel=3),
        lambda parser: deprs.load(language=3),
        lambda parser: deprs.Parser("fast"),
        lambda parser: parser.parse_text(None),
        lambda parser: parser.parse_text(["Go"], entitys=True),
        lambda parser: parser.parse_text(["Go"], explode=True),
        lambda parser: parser.parse_text(["Go"], enhanced="no"),
        lambda parser: parser.parse([[" "]]),
        lambda parser: parser.parse([["Go"]], upos=3),
        lambda parser: list(parser.pipe(["Go"], as_tuples=True)),
        lambda parser: parser.save(None),
        lambda parser: deprs.parse_files("a.txt", "b.conllu"),
        lambda parser: deprs.parse_files(parser, None),
        lambda parser: deprs.parse_files(parser, [3]),
        lambda parser: deprs.triples_in_files("a.txt", parser="fast"),
        lambda parser: deprs.tables.parse_table(parser, "a.parquet"),
        lambda parser: deprs.tables.parse_table({"text": ["Go"]}, "text"),
        lambda parser: deprs.write(3, "a.conllu"),
        lambda parser: list(deprs.read(None)),
    ],
)
def test_ordinary_misuse_is_an_error_of_ours(parser, misuse):
    with pytest.raises(deprs.Error):
        misuse(parser)
