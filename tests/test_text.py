"""From raw text to sentences, words and offsets."""

import itertools
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SMALL, TEXTS, TINY, assert_tree, official, save, succeed, word_rows

import deprs


def forms(parser, text):
    return [sentence.forms for sentence in parser.parse_text([text])[0]]


def test_text_gives_complete_conllu():
    parsed = succeed("parse", "--from", "text", input="She didn't go. He did.\n")
    assert [line for line in parsed.split("\n") if line.startswith(("#", "2-3"))] == [
        "# newdoc",
        "# newpar",
        "# sent_id = 1",
        "# text = She didn't go.",
        "2-3\tdidn't\t_\t_\t_\t_\t_\t_\t_\t_",
        "# sent_id = 2",
        "# text = He did.",
    ]
    rows = word_rows(parsed)
    assert [row[2] for row in rows] == ["she", "do", "not", "go", ".", "he", "do", "."]
    assert [row[1] for row in rows if row[9] == "SpaceAfter=No"] == ["go", "did"]


@pytest.mark.parametrize("format", ["text", "lines", "tokens"])
def test_several_files_are_valid_together(format):
    save("a.txt", "\n\n".join(TEXTS) + "\r\n\r\nA tab\there,\u00a0and\u2028more\x0c.\n")
    succeed("parse", "a.txt", save("b.txt", Path("a.txt").read_bytes()), "--from", format, "-o", "out.conllu")
    official("udvalidate", "--lang", "ud", "--level", "2", "out.conllu")
    assert Path("out.conllu").read_text("utf-8").count("# newdoc") == 2


def test_lines_and_tokens_keep_the_given_boundaries():
    text = "It rained. We didn't go\n\nFine\n"
    lines, tokens = (succeed("parse", "--from", format, input=text) for format in ("lines", "tokens"))
    assert [row[1] for row in word_rows(lines)] == ["It", "rained", ".", "We", "did", "n't", "go", "Fine"]
    assert [row[1] for row in word_rows(tokens)] == text.split()
    assert lines.count("# text") == tokens.count("# text") == 2


@pytest.mark.parametrize(
    "token",
    [
        "https://example.org/a_(b)?q=1&r=2",
        "www.example.org/x-y",
        "ann.lee+x@example.org",
        "1,234.50",
        "10:30",
        "👩‍👩‍👧",
        "🇸🇳",
        "👍🏽",
    ],
)
def test_some_tokens_stay_whole(parser, token):
    assert token in forms(parser, f"We noted {token}, and left.")[0]


def test_curly_and_straight_quotes_parse_alike(parser):
    straight, curly = parser.parse_text(["\"I can't,\" said Ann's son.", "“I can’t,” said Ann’s son."])
    for a, b in zip(straight.words, curly.words, strict=True):
        assert (a.start, a.lemma, a.upos, a.head, a.deprel) == (b.start, b.lemma, b.upos, b.head, b.deprel)


def test_decomposed_accents_parse_as_composed_ones(parser):
    text = "Renée's fiancé opened a naïve café."
    apart = unicodedata.normalize("NFD", text)
    first, second = parser.parse_text([text, apart], confidence=True)
    for a, b in zip(first.words, second.words, strict=True):
        assert (a.lemma, a.upos, a.head, a.head_prob) == (b.lemma, b.upos, b.head, b.head_prob)
        assert b.form == apart[b.start : b.end]


@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
def test_a_blank_line_ends_a_sentence_and_a_line_break_does_not(parser, line_break):
    assert len(forms(parser, f"The cat sat on{line_break}the mat.")) == 1
    assert len(forms(parser, f"The cat sat on{line_break} {line_break}the mat.")) == 2


def test_unseen_words_get_lemmas(parser):
    [document] = parser.parse_text(["The children glorbified three snarfles."])
    assert [word.lemma for word in document.words[1:5]] == ["child", "glorbify", "three", "snarfle"]


def test_noun_phrases_have_offsets(parser):
    text = "We smiled 😀. My sister's very old car hit a wall in New York."
    phrases = parser(text).sentences[-1].noun_phrases
    assert [text[phrase.start : phrase.end] for phrase in phrases] == [
        "My sister's very old car",
        "a wall",
        "New York",
    ]
    assert (phrases[0].text, phrases[0].root.form) == ("My sister's very old car", "car")


PIECES = [
    "didn't",
    "CAN’T",
    "İ's",
    "U.S.",
    "a@b.co",
    "http://x.y/",
    "ǅ",
    "e\u0301",
    "👍🏽",
    "字",
    " ",
    "\n",
    "\r\n",
    ". ",
]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=20).map("".join))
def test_words_cover_all_but_white_space(parser, text):
    [document] = parser.parse_text([text], language="en,de,zh,ru")
    spans = [span for span, _ in itertools.groupby((word.start, word.end) for word in document.words)]
    assert all(end <= start for (_, end), (start, _) in itertools.pairwise(spans))
    assert "".join(text[start:end] for start, end in spans).split() == ["".join(text.split())] * bool(spans)
    for word in document.words:
        shares_its_token = sum(other.start == word.start for other in document.words) > 1
        assert shares_its_token or text[word.start : word.end] == word.form
    for sentence in document:
        assert_tree(sentence.heads)


def test_long_paragraphs_are_cut_alike_on_every_route(parser):
    text = "The caravan of wagons crossed the mountains. Dr. Lee didn't follow them.\n" * 1500
    [document] = parser.parse_text([text])
    assert all(text[word.start : word.end] == word.form for word in document.words)
    deprs.write([document], "out.conllu")
    assert succeed("parse", "--from", "text", input=text) == Path("out.conllu").read_text()


def test_pipe_is_lazy_and_carries_ids(parser):
    endless = ((TEXTS[number % 3], number) for number in itertools.count())
    results = list(itertools.islice(parser.pipe(endless, as_tuples=True, batch_size=2), 5))
    assert [number for _, number in results] == [0, 1, 2, 3, 4]
    assert [document for document, _ in results[:3]] == parser.parse_text(TEXTS) == list(parser.pipe(TEXTS))


def test_empty_null_and_bad_texts_keep_their_place(parser):
    texts = ["", None, " \n", b"a", 5, "Fine."]
    documents = parser.parse_text(texts, on_error="skip")
    assert [(len(d.sentences), bool(d.error)) for d in documents] == [(0, False)] * 3 + [(0, True)] * 2 + [
        (1, False)
    ]
    with pytest.raises(deprs.InputError, match="index 3"):
        list(parser.pipe(texts, batch_size=2))
    with pytest.raises(deprs.ArgumentError, match="in a list"):
        parser.parse_text("One text")


def learned(tokens_of_sentences, **columns):
    sentences = []
    for tokens in tokens_of_sentences:
        cells = {name: [value] * len(tokens) for name, value in columns.items()}
        sentences.append(deprs.Sentence(tokens, heads=range(len(tokens)), **cells))
    return deprs.train(sentences * 3, dev=sentences, epochs=1)


def test_a_script_without_spaces_is_learned():
    words = itertools.product(["小猫", "老师", "我"], ["喜欢", "看"], ["月亮", "书", "朋友"], ["。"])
    parser = learned(
        [tokens for tokens in words if tokens[:3] != ("老师", "看", "月亮")], misc="SpaceAfter=No"
    )
    assert forms(parser, "老师看月亮。我喜欢书。") == [
        ["老师", "看", "月亮", "。"],
        ["我", "喜欢", "书", "。"],
    ]


def test_words_with_spaces_are_learned():
    parser = learned(
        list(itertools.product(["Học sinh", "Tôi"], ["đọc", "yêu thích"], ["sách", "âm nhạc"], ["."]))
    )
    [document] = parser.parse_text(["Học  sinh đọc âm\nnhạc ."])
    assert [(w.form, w.start, w.end) for w in document.words[:3]] == [
        ("Học sinh", 0, 9),
        ("đọc", 10, 13),
        ("âm nhạc", 14, 21),
    ]


def test_words_that_do_not_spell_their_token_share_its_span():
    sentence = deprs.Sentence(["Va", "à", "le", "marché"], heads=[0, 4, 4, 1])
    sentence.extra_lines = [(1, "2-3\tau" + "\t_" * 8)]
    [document] = deprs.train([sentence] * 5, dev=[sentence], epochs=1).parse_text(["Va au marché"])
    assert [(word.form, word.start, word.end) for word in document.words[1:3]] == [("à", 3, 5), ("le", 3, 5)]


def test_a_token_with_its_accent_apart_expands_too():
    sentence = deprs.Sentence(["Vou", "a", "a", "praia"], heads=[0, 4, 4, 1])
    sentence.extra_lines = [(1, "2-3\tà" + "\t_" * 8)]
    document = deprs.train([sentence] * 5, dev=[sentence], epochs=1, **SMALL)("Vou a\u0300 praia")
    assert [(word.form, word.start, word.end) for word in document.words[1:3]] == [("a", 4, 6)] * 2


#: It shows abbreviations, a verb of speech, a unit and elisions, none of which the treebank has.
RAW_TEXT = """\
The nurse met Mrs. Lund there. She saw Mrs. Okoro and Mrs. Bell on the way. They waved.
It takes approx. ten days or approx. 200 hours, and weighs 4 kg or 5 kg at most.
We bought pens, ink, etc. The rest came later, with cups, pans, etc. and a kettle.
"Is it near?" he asked. "Why?" she asked, and he was goin' home, just goin' home.
He left 'cause it rained.
"""


@pytest.fixture(scope="module")
def learned_from_text(tmp_path_factory):
    text = save(tmp_path_factory.mktemp("text") / "raw.txt", RAW_TEXT * 10)
    return deprs.train(TINY, dev=TINY, text=text, epochs=1, **SMALL)


@pytest.fixture(params=["learned_from_text", "parser"])
def reader(request):
    """Conventions hold for a model of twelve sentences as for the bundled one."""
    return request.getfixturevalue(request.param)


@pytest.mark.filterwarnings("ignore::deprs.DataWarning")
@pytest.mark.parametrize(
    "marked",
    [
        "We met Mrs. Hale. |She sang.",
        "It took approx. 40 days.",
        "We baked bread, cakes, etc. |The soup was hot.",
        "We met J. R. Hale there.",
        "The cat went to the U.S. |She did not.",
        '"Is it far?" Maria asked. |"It is!" she asked.',
        "1. Open the door. |2. Close the barn.",
        "• Open the door |• Close the barn",
        "We sing Bravo! at the door.",
        "He sang (very loudly!) at the door.",
        "We baked n = 3 cakes.",
        "See https://example.org/cakes",
        "The soup was cold.|The tea was hot.",
        "We left。|They stayed！|Did you？",
        "雨です。|“傘”を買った。",
        "The barn burned.[3][4] |Nobody saw it.[citation needed]",
        "We like the tea. 😍 |The soup was hot.",
        "She said, ''Go home. ''",
    ],
)
def test_sentences_end_where_a_reader_ends_them(reader, marked):
    [document] = reader.parse_text([marked.replace("|", "")], language="en")
    assert [sentence.text for sentence in document] == [text.strip() for text in marked.split("|")]


@pytest.mark.filterwarnings("ignore::deprs.DataWarning")
@pytest.mark.parametrize(
    "marked",
    [
        *[
            "mp3",
            "o'",
            "'round",
            "H2O",
            "2021-07-04",
            "U.S.A.",
            "Mrs.",
            "notes.md",
            "#travel",
            "n/a",
            "goin'",
            "'cause",
        ],
        *[
            "5|kg",
            "n|=|12",
            "p|<|.05",
            "x|>=|2",
            "tea|/|milk",
            "you|—",
            "~|20",
            "120|°",
            "hot|😍",
            "must|n't",
        ],
    ],
)
def test_tokens_are_cut_where_a_reader_cuts_them(reader, marked):
    [document] = reader.parse_text([f"We saw {marked.replace('|', '')} there."])
    assert [word.form for word in document.words[2:-2]] == marked.split("|")


@pytest.mark.filterwarnings("ignore::deprs.DataWarning")
@pytest.mark.parametrize("mark", ["\u00ad", "\u200b", "\u200e", "\u2060", "\ufeff"])
def test_invisible_characters_change_nothing_but_forms(reader, mark):
    marked = "The sai|lors did|n't see Mrs.| Hale|. |She paint|ed boats.|"
    plain, text = marked.replace("|", ""), marked.replace("|", mark)
    for a, b in zip(reader(plain).words, reader(text).words, strict=True):
        assert (a.id, a.lemma, a.upos, a.head, a.deprel) == (b.id, b.lemma, b.upos, b.head, b.deprel)
        assert (b.form, b.form.replace(mark, "")) == (text[b.start : b.end], a.form)


def test_a_line_break_ends_a_sentence_when_asked(parser):
    document = parser("The cat sat on\r\nthe mat. It slept.", newline="sentence")
    assert [sentence.text for sentence in document] == ["The cat sat on", "the mat.", "It slept."]


@pytest.mark.parametrize(
    "content",
    ["keeper.\n", "\ufeff# ours\r\n\r\n keeper \r\n", "keeper, warden", '"keeper.";x\n', "keeper.\tkey\n"],
)
def test_listed_abbreviations_end_no_sentence(parser, content):
    text = "Ask the keeper. He has the key. It is old."
    assert len(forms(parser, text)) == 3
    first, _ = parser(text, abbreviations=save("ours.txt", content))
    assert first.forms == ["Ask", "the", "keeper.", "He", "has", "the", "key", "."]


def test_an_abbreviation_with_a_capital_matches_only_capitals(parser):
    document = parser("See Art. Nine on art. It is long.", abbreviations=["Art."])
    assert [sentence.text for sentence in document] == ["See Art. Nine on art.", "It is long."]
