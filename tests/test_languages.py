"""Each row goes to the model of its own language, and what no model covers is left unparsed."""

import json
import pickle
import random

import pytest
from support import GERMAN, TINY, blanked, invoke, model_of, records_of, refusal, save, succeed, word_rows

import deprs

REVIEWS = {
    "en": "The kettle boils quickly, but its lid came off within a month.",
    "de": "Der Wasserkocher ist schnell, aber der Deckel ist nach einem Monat abgefallen.",
    "es": "La tetera hierve rápido, pero la tapa se soltó al cabo de un mes.",
    "fr": "La bouilloire chauffe vite, mais son couvercle s'est détaché au bout d'un mois.",
    "pt": "A chaleira ferve depressa, mas a tampa soltou-se ao fim de um mês.",
    "it": "Il bollitore scalda in fretta, ma il coperchio si è staccato dopo un mese.",
    "nl": "De waterkoker is snel, maar het deksel viel er na een maand af.",
    "ru": "Чайник закипает быстро, но крышка отвалилась через месяц.",
    "zh": "这个水壶烧水很快，但是盖子一个月就掉了。",
    "ja": "このケトルはすぐに沸きますが、ふたが一か月で外れました。",
    "tr": "Su ısıtıcısı çok hızlı ama kapağı bir ay sonra yerinden çıktı.",
    "pl": "Czajnik szybko gotuje wodę, ale pokrywka odpadła po miesiącu.",
    "hu": "A vízforraló gyorsan felforr, de a fedele egy hónap után letört.",
    "uk": "Чайник закипає швидко, але кришка відпала вже через місяць.",
    "hi": "केतली में पानी जल्दी उबलता है, लेकिन ढक्कन एक महीने में निकल गया।",
    "ta": "இந்த கெட்டில் தண்ணீரை வேகமாக கொதிக்க வைக்கிறது.",
}

pytestmark = pytest.mark.filterwarnings("ignore::deprs.LanguageWarning")


def table_of(*texts):
    return save("a.jsonl", "".join(json.dumps({"text": text}) + "\n" for text in texts))


def languages_of(*arguments):
    return [row["detected_language"] for row in records_of(succeed("parse", *arguments, "--to", "jsonl"))]


@pytest.mark.parametrize("code", REVIEWS)
def test_a_text_gets_its_language_however_it_is_typed(parser, code):
    text = REVIEWS[code]
    variants = [
        text,
        text.lower(),
        f"<p>{text}</p>",
        f"https://example.org/the/best/of/all {text} #great",
        text * 200,
    ]
    assert {document.language for document in parser.parse_text(variants)} == {code}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "ok",
        "12:30",
        "María García",
        "We had pasta al forno at Da Luigi.",
        "I met Иван there.",
        "\N{GREEK CAPITAL LETTER UPSILON}es.",
        "👍",
    ],
)
def test_what_is_too_short_or_only_borrows_words_is_english(parser, text):
    assert parser(text).language == "en"


def test_rows_go_to_their_languages_and_the_rest_is_counted(bilingual):
    texts = ["Birds sing.", "Die Suppe ist nicht heiß.", REVIEWS["hu"], None, REVIEWS["hu"], REVIEWS["ta"]]
    result = invoke("parse", table_of(*texts), "-m", bilingual)
    rows = records_of(result.stdout)
    assert [(row["text"], row["detected_language"], bool(row["words"])) for row in rows] == list(
        zip(
            texts, ["en", "de", "hu", None, "hu", "ta"], [True, True, False, False, False, False], strict=True
        )
    )
    assert [word["lemma"] for word in rows[1]["words"]] == ["der", "Suppe", "sein", "nicht", "heiß", "."]
    assert (result.exit_code, rows[2]["words"]) == (0, None)
    assert "left unparsed: 2 hu, 1 ta (" in result.stderr


def test_a_run_that_parses_nothing_fails_but_carries_its_input():
    result = invoke("parse", save("a.txt", REVIEWS["hu"]), "-o", "a.conllu")
    assert (result.exit_code, result.stderr.startswith("error: nothing was parsed")) == (1, True)
    [sentence] = deprs.read("a.conllu")
    assert (sentence.text, sentence.language, set(sentence.heads)) == (REVIEWS["hu"], "hu", {-1})


def test_python_warns_of_what_it_leaves_unparsed(parser):
    with pytest.warns(deprs.LanguageWarning, match="'hu' was left unparsed"):
        document = parser(REVIEWS["hu"])
    assert (document.sentences, document.error) == ([], None)
    with pytest.warns(deprs.LanguageWarning):
        [sentence] = parser.parse([deprs.Sentence(REVIEWS["hu"].split(), heads=range(11))])
    assert (sentence.language, set(sentence.heads)) == ("hu", {-1})
    assert deprs.parse_files(parser, table_of(REVIEWS["hu"], "Go."), "b.jsonl").unparsed == {"hu": 1}


def test_named_languages_are_the_only_choice(bilingual):
    table = table_of("4711", REVIEWS["en"], REVIEWS["de"])
    assert languages_of(table, "-m", bilingual, "--language", "de,en") == [None, "en", "de"]
    assert languages_of(table_of(REVIEWS["ru"]), "-m", bilingual, "--language", "de,en") == [None]
    assert deprs.load(bilingual)("4711", language="EN, de-AT").language == "en"
    table = table_of("Ja", REVIEWS["en"], REVIEWS["nl"])
    rows = records_of(succeed("parse", table, "-m", bilingual, "--language", "de"))
    assert [list(row) for row in rows] == [["text", "words"]] * 3
    assert "The languages here are de, en" in refusal("parse", table, "-m", bilingual, "--language", "xx")


def test_a_call_overrides_the_language_of_its_parser_which_pickles(bilingual):
    parser = pickle.loads(pickle.dumps(deprs.load(bilingual, language="de")))
    assert [parser(REVIEWS["en"], language=given).language for given in (None, "auto", ["en"])] == [
        "de",
        "en",
        "en",
    ]


def test_a_short_paragraph_or_sentence_is_in_its_documents_language(bilingual):
    assert languages_of(
        save("a.txt", f"Inhalt\n\n{REVIEWS['de']}\n\n{REVIEWS['de']}\n\nok\n\n{REVIEWS['en']}"),
        "-m",
        bilingual,
    ) == [*["de"] * 4, "en"]
    short = "1\tok" + "\t_" * 8 + "\n\n"
    save("a.conllu", f"{blanked(GERMAN.read_text('utf-8'))}{short}# newdoc\n{short}")
    assert languages_of("a.conllu", "-m", bilingual) == ["de"] * 8
    assert [sentence.language for sentence in deprs.load(bilingual).parse(deprs.read("a.conllu"))] == [
        "de"
    ] * 8


def test_conllu_names_each_language_but_english_once(bilingual):
    once = succeed("parse", TINY, GERMAN, "-m", bilingual)
    assert (once.count("# lang"), once.count("# lang = de\n")) == (6, 6)
    assert succeed("parse", "-m", bilingual, input=once) == once
    assert "# lang" not in succeed("parse", "-m", bilingual, "--language", "en", input=once)


def test_no_row_depends_on_its_neighbours_or_the_threads(bilingual):
    texts = [*REVIEWS.values(), "ok", "Ja"] * 150
    alone = dict(
        zip(
            texts,
            succeed("parse", table_of(*texts), "-m", bilingual, "--threads", 1).splitlines(),
            strict=True,
        )
    )
    random.Random(0).shuffle(texts)
    assert succeed("parse", table_of(*texts), "-m", bilingual, "--threads", 5).splitlines() == list(
        map(alone.get, texts)
    )


def test_a_model_of_one_language_parses_whatever_it_is_given():
    [row] = records_of(succeed("parse", table_of(REVIEWS["hu"]), "-m", model_of("context")))
    assert list(row) == ["text", "words"] and row["words"]


def test_a_language_without_a_bundled_model_gives_no_triples_or_matches():
    table = table_of(REVIEWS["hu"], "Dogs chase cats.")
    assert [row["subject"] for row in records_of(succeed("triples", table))] == ["Dogs"]
    assert len(records_of(succeed("find", "pattern { V -[nsubj]-> S }", table, "--to", "jsonl"))) == 1


def test_trees_in_any_language_can_be_searched_but_give_no_triples_without_rules():
    save(
        "a.conllu",
        "# lang = hu\n1\tKutya\t_\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\tugat\t_\tVERB\t_\t_\t0\troot\t_\t_\n\n",
    )
    assert len(word_rows(succeed("find", "pattern { V -[nsubj]-> S }", "a.conllu", "--to", "conllu"))) == 2
    assert "cannot tell negation in hu" in refusal("triples", "a.conllu")


def test_each_language_is_listed_with_its_scores(bilingual):
    rows = json.loads(succeed("info", bilingual, "--languages", "--json"))
    assert [(row["language"], row["words"], row["LAS"] > 80) for row in rows] == [
        ("de", 30, True),
        ("en", 78, True),
    ]
    assert "en  " in succeed("info", "--languages")
