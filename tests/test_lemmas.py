"""Lemmas, and what a lexicon and raw text add to a treebank."""

import gzip
from pathlib import Path

import pytest
from support import SMALL, save

import deprs

pytestmark = pytest.mark.filterwarnings("ignore::deprs.DataWarning")

#: By UPOS and XPOS, forms and their lemmas.
TREEBANK = {
    ("VERB", "VBD"): "walked walk jumped jump helped help played play hummed hum slammed slam baked bake "
    "moved move potted pot patted pat noted note voted vote",
    ("NOUN", "NNS"): "cats cat dogs dog boats boat boxes box foxes fox cities city ladies lady",
    ("NOUN", "NN"): "cat cat tree tree",
    ("PROPN", "NNP"): "PARIS Paris LONDON London ROME Rome NATO NATO UNESCO UNESCO Ann Ann Tom Tom",
    ("PROPN", "NNPS"): "Romans Roman Greeks Greek",
    ("DET", "DT"): "the the",
}
LEXICON = (
    "wipe\twipe\tV\nswim\tswam\tV;PST\nmouse\tmice\tN;PL\npotato\tpotato\tN;SG\ntheme\ttheme\tV\n"
    "star\tstarred\tV;PST\nstare\tstare\tV\ndo\tdo\tV\ndote\tdote\tV\ntravel\ttravelled\tV;PST\n"
)
TEXT = "We do smile at the star in Athens, as the ESPN crew do in Berlin.\n" * 300
PERSONAL = ["ann.lee@example.org", "http://example.org/annlee", "713-555-0147", "Lee@EXAMPLE"]


def one_word(form, upos, xpos, lemma=None, **cells):
    return deprs.Sentence([form], lemmas=[lemma], upos=[upos], xpos=[xpos], heads=[0], **cells)


def treebank():
    sentences = []
    for tags, pairs in TREEBANK.items():
        words = pairs.split()
        sentences += [
            one_word(form, *tags, lemma) for form, lemma in zip(words[::2], words[1::2], strict=True)
        ]
    return sentences


def trained(sentences=(), **options):
    sentences = [*treebank(), *sentences]
    return deprs.train(sentences, dev=sentences, arch="tagger", epochs=1, **SMALL, **options)


def lemma(parser, form, upos, xpos):
    return parser.tag([one_word(form, upos, xpos)])[0][0].lemma


@pytest.fixture(scope="module")
def informed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    return trained(text=save(folder / "text.txt", TEXT), lexicon=save(folder / "lexicon.tsv", LEXICON))


@pytest.mark.parametrize(
    ("form", "upos", "xpos", "expected"),
    [
        ("wiped", "VERB", "VBD", "wipe"),
        ("smiled", "VERB", "VBD", "smile"),
        ("Swam", "VERB", "VBD", "swim"),
        ("themed", "VERB", "VBD", "theme"),
        ("stared", "VERB", "VBD", "stare"),
        ("starred", "VERB", "VBD", "star"),
        ("doted", "VERB", "VBD", "dote"),
        ("traveled", "VERB", "VBD", "travel"),
        ("glorped", "VERB", "VBD", "glorp"),
        ("mice", "NOUN", "NNS", "mouse"),
        ("potatoes", "NOUN", "NNS", "potato"),
        ("po\u00adta\u00adtoes\u200b", "NOUN", "NNS", "potato"),
        ("ESPN", "PROPN", "NNP", "ESPN"),
        ("XQZT", "PROPN", "NNP", "XQZT"),
        ("BERLIN", "PROPN", "NNP", "Berlin"),
        ("Athens", "PROPN", "NNPS", "Athens"),
        ("Spartans", "PROPN", "NNPS", "Spartan"),
        ("kim@example.org/cats", "NOUN", "NNS", "kim@example.org/cats"),
    ],
)
def test_unseen_forms_get_lemmas_that_are_words(informed, form, upos, xpos, expected):
    # The second answer comes from the cache.
    assert [lemma(informed, form, upos, xpos) for _ in range(2)] == [expected] * 2


def test_nothing_is_learned_from_typos_and_pieces():
    typo = one_word("leaned", "VERB", "VBD", "learn", feats=["Typo=Yes"])
    pieces = deprs.Sentence(
        ["Sam", "uel"],
        lemmas=["Samuel", None],
        upos=["PROPN", "X"],
        xpos=["NNP", "GW"],
        heads=[0, 1],
        deprels=["root", "goeswith"],
    )
    parser = trained([typo, pieces] * 3, lexicon=save("lexicon.tsv", "lean\tlean\tV\n"))
    assert (lemma(parser, "leaned", "VERB", "VBD"), lemma(parser, "Sam", "PROPN", "NNP")) == ("lean", "Sam")


def test_a_model_keeps_no_address_or_phone_number():
    sentences = [one_word(form, "PROPN", "NNP", form) for form in PERSONAL]
    sentences += [one_word("Kim", "PROPN", "NNP", address) for address in PERSONAL]
    for address in PERSONAL:
        owner = deprs.Sentence([address, "'s"], heads=[0, 1])
        owner.extra_lines = [(0, f"1-2\t{address}'s" + "\t_" * 8)]
        sentences.append(owner)
    lexicon = save("lexicon.tsv", LEXICON + "".join(f"{address}\tbob\tN\n" for address in PERSONAL))
    parser = trained(sentences * 3, text=save("text.txt", " ".join(PERSONAL * 30)), lexicon=lexicon)
    parser.save("model.deprs")
    saved = Path("model.deprs").read_bytes().lower()
    assert [piece for piece in (b"example", b"annlee", b"555-0147") if piece in saved] == []
    assert (lemma(parser, "Kim", "PROPN", "NNP"), lemma(parser, "bob", "NOUN", "NN")) == ("Kim", "bob")


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffmouse\tmice\tN;PL\r\n\r\n".encode(),
        b'# nouns\rlemma\tform\tfeatures\r"mouse"\t"mice"\t"N;PL"\t12',
        b"mouse   mice   N;PL\n",
        "mouse\tmice\tN;PL\n".encode("utf-16"),
    ],
)
def test_a_lexicon_is_read_however_it_is_saved(content):
    assert lemma(trained(lexicon=save("lexicon.tsv", content)), "mice", "NOUN", "NNS") == "mouse"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (
            "mouse\tmice\tN;PL\r\nswim,swam,V\r\n",
            r"lexicon.tsv, line 2: expected a lemma, a form and features",
        ),
        ("mouse\tmice\tplural\n", "no line of the lexicon has N, V"),
    ],
)
def test_a_bad_lexicon_is_refused(content, cause):
    with pytest.raises(deprs.InputError, match=cause):
        trained(lexicon=save("lexicon.tsv", content))


def test_text_is_read_from_folders_and_compressed_files():
    assert lemma(trained(), "crewed", "VERB", "VBD") == "crewe"
    save("corpus/README.md", b"\xff")
    with pytest.raises(deprs.InputError, match=r"no \.txt files"):
        trained(text="corpus")
    save("corpus/news/a.txt.gz", gzip.compress(TEXT.encode()))
    assert lemma(trained(text="corpus"), "crewed", "VERB", "VBD") == "crew"


@pytest.mark.parametrize(
    ("text", "lemma"),
    [("He's already paid the rent.", "have"), ("He's paying the rent.", "be"), ("It's made of oak.", "be")],
)
def test_the_next_verb_tells_has_from_is(parser, text, lemma):
    assert parser(text).words[1].lemma == lemma
