"""Short rows, cells and documents get their languages. A guess is marked, and a close call gives no fact."""

import json
import pickle

import pytest
from support import invoke, records_of, refusal, save, succeed, word_rows

pytestmark = pytest.mark.filterwarnings("ignore::deprs.LanguageWarning")

HUNGARIAN = "A vízforraló gyorsan felforr, de a fedele egy hónap után letört."


def table_of(*texts, **columns):
    rows = [
        {"text": text, **{name: cells[index] for name, cells in columns.items()}}
        for index, text in enumerate(texts)
    ]
    return save("a.jsonl", "".join(json.dumps(row) + "\n" for row in rows))


def languages_of(*arguments):
    return [row["detected_language"] for row in records_of(succeed("parse", *arguments, "--to", "jsonl"))]


def treebank_of(*sentences):
    lines = (
        "".join(f"{id}\t{form}" + "\t_" * 8 + "\n" for id, form in enumerate(own.split(), 1))
        for own in sentences
    )
    return save("a.conllu", "\n".join(lines) + "\n")


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("de", "Danke"),
        ("de", "Viel zu teuer"),
        ("de", "Kein Top Service"),
        ("es", "Esta mesa no está limpia."),
        ("es", "MUY BUENA CALIDAD"),
        ("fr", "Très déçu"),
        ("nl", "Niet goed"),
        ("pt", "Muito ruim"),
        ("ja", "営業時間変更"),
        ("zh", "我在用Microsoft Office Word写作业。"),
        ("ru", "Купил новый Samsung Galaxy Note"),
        ("en", 'We saw "La vita è bella" twice.'),
        ("en", "Send it to José de la Cruz Martínez."),
        ("en", "Her dog is called ポチ."),
        ("und", "yeh kitaab bahut acchi hai lekin mujhe pasand nahi aayi"),
        ("und", "spasibo bolshoe, vse bylo ochen horosho"),
    ],
)
def test_a_short_row_gets_its_language(parser, code, text):
    document = parser(text)
    assert (document.language, document.language_is_guess) == (code, False)


def test_a_row_that_tells_nothing_is_parsed_and_marked(parser):
    result = invoke("parse", table_of("4711", "OK", "Dogs chase the cats."))
    rows = records_of(result.stdout)
    assert [(row["detected_language"], bool(row["words"])) for row in rows] == [
        (None, True),
        (None, True),
        ("en", True),
    ]
    assert "too short to tell their language: 2" in result.stderr
    document = parser("4711", language="de,fr")
    assert (document.language, document.language_is_guess) == ("de", True)


def test_no_short_denial_gives_a_plain_answer():
    denials = [
        "Esta piscina no está climatizada.",
        "Esta cama no está dura.",
        "Internet no funciona.",
        "Kein Top Hotel",
        "Service nicht optimal",
        "Design nicht modern",
        "Geen top hotel",
        "Pas super design",
    ]
    for command in ("opinions", "triples"):
        assert [row for row in records_of(succeed(command, table_of(*denials))) if not row["negated"]] == []
    assert len(records_of(succeed("opinions", table_of(denials[1])))) == 1


def test_a_close_call_that_may_be_a_denial_gives_no_answer(parser):
    text = "Hotel perfeito no centro"
    document = parser(text, language="pt,es")
    assert document.language == "pt" and parser(text, language="pt").opinions
    assert document.opinions == pickle.loads(pickle.dumps(document)).opinions == []
    succeed("parse", table_of(text), "--language", "pt,es", "-o", "stored.jsonl")
    assert succeed("opinions", "stored.jsonl", "--column", "words") == ""


def test_a_cell_changes_its_language_between_paragraphs_and_plain_sentences():
    table = table_of(
        "The hotel is lovely and the staff were kind to us. Das Zimmer war nicht sauber.",
        "Please answer this customer today.\n\nLe chargeur ne fonctionne pas. La batterie n'est pas bonne.",
    )
    rows = records_of(succeed("triples", table))
    assert {row["detected_language"] for row in rows if not row["negated"]} == {"en"}
    assert [(row["subject"], row["detected_language"]) for row in rows if row["negated"]] == [
        ("Das Zimmer", "de"),
        ("Le chargeur", "fr"),
        ("La batterie", "fr"),
    ]


def test_a_paragraph_without_a_model_costs_its_cell_no_other_words():
    result = invoke("parse", table_of(f"Dogs chase the cats.\n\n{HUNGARIAN}"))
    [row] = records_of(result.stdout)
    assert len(row["words"]) == 5 and "left unparsed: 1 hu" in result.stderr and result.exit_code == 0


def test_a_treebank_keeps_its_language_through_names_and_formulas():
    strays = ["Rhymes : -ɔːl", "Väinö Linna , Tuntematon sotilas", "c' est la vie", "Ħal Tarxien"]
    parsed = succeed("parse", treebank_of("The book gives three senses for this word .", *strays))
    assert "# lang" not in parsed and all(cells[6] != "_" for cells in word_rows(parsed))


def test_a_treebank_of_joined_documents_is_routed():
    english = ["The kettle boils quickly , but its lid came off within a month ."] * 3
    german = ["Der Wasserkocher ist schnell , aber der Deckel ist nach einem Monat leider abgefallen ."] * 3
    assert languages_of(treebank_of(*english, "Fine .", *german, "Super .")) == ["en"] * 4 + ["de"] * 4


@pytest.mark.parametrize("period", [2, 4, 7])
def test_short_sentences_of_another_language_are_found_all_through_a_long_treebank(period):
    english, german = (
        "The kettle boils quickly , but it is loud .",
        "Der Deckel ist leider schon wieder abgefallen .",
    )
    expected = ["de" if number % period == 1 and number > 40 else "en" for number in range(420)]
    sentences = [german if code == "de" else english for code in expected]
    assert languages_of(treebank_of(*sentences)) == expected


def test_a_short_english_sentence_stays_english_when_our_conllu_is_read_back():
    succeed("parse", table_of("Wir haben leider keinen Aufzug.", "Al never came."), "-o", "a.conllu")
    rows = records_of(succeed("triples", "a.conllu"))
    assert [(row["detected_language"], row["negated"]) for row in rows] == [("de", True), ("en", True)]


@pytest.mark.parametrize(("format", "gap"), [("text", "\n\n"), ("lines", "\n"), ("tokens", "\n")])
def test_a_text_file_keeps_its_language(format, gap):
    lines = [*["The kettle boils quickly, but its lid came off."] * 20, "Tuntematon sotilas", "Carpe diem"]
    assert set(languages_of(save("a.txt", gap.join(lines)), "--from", format)) == {"en"}


def test_lines_in_many_languages_stand_alone():
    lines = save("a.txt", "Sehr laut\nMuy bueno\nNot great\nNão gostei\n")
    assert languages_of(lines, "--from", "lines") == ["de", "es", "en", "pt"]


@pytest.mark.parametrize("ending", ["jsonl", "parquet"])
def test_a_column_names_each_rows_language(ending):
    texts = ["Hotel", "Hotel", "Hotel", "Das Zimmer war nicht sauber.", "Hotel", "Hotel"]
    table = table_of(*texts, lang=["de", "pt-BR", "Spanish", None, "hu_HU", "nb"])
    if ending == "parquet":
        succeed(
            "parse",
            table,
            "--keep",
            "text",
            "--keep",
            "lang",
            "--language",
            "en",
            "-o",
            (table := "a.parquet"),
        )
    assert languages_of(table, "--language-column", "LANG", "--keep", "text") == [
        "de",
        "pt",
        "es",
        "de",
        "hu",
        "no",
    ]
    assert "there is no column 'locale'" in refusal("parse", table, "--language-column", "locale")


def test_a_language_column_refuses_what_is_no_language():
    assert "line 1" in refusal("parse", table_of("Hotel", lang=["five stars"]), "--language-column", "lang")


def test_the_closing_line_names_only_the_commonest_unparsed_languages():
    codes = ["hu", "hu", "et", "lv", "lt", "sq", "eu", "en", "en"]
    result = invoke("parse", table_of(*["Hotel"] * 9, lang=codes), "--language-column", "lang")
    assert "left unparsed: 2 hu, 1 et, 1 eu, 1 lt, 2 in other languages" in result.stderr


def test_a_few_stray_rows_are_no_result():
    result = invoke("triples", table_of(*[HUNGARIAN] * 30, "Dogs chase the cats."))
    assert result.exit_code == 1 and "cannot tell negation in hu" in result.stderr


STORED = {
    "it": ["Vai in vacanza a Taiwan?", "Parlo in klingon con te."],
    "auto": [
        "Roberto del Campo compró la casa del pueblo.",
        "I lived in Southern Germany for five years.",
        "<p>Ann <b>bought</b> the <i>new</i>est car. Wir fahren heute leider nicht zum Bahnhof.</p>",
    ],
}


@pytest.mark.parametrize("ending", ["jsonl", "parquet"])
@pytest.mark.parametrize("language", STORED)
def test_stored_words_give_the_answers_of_their_text(language, ending):
    table = table_of(*STORED[language], id=range(3))
    succeed("parse", table, "--language", language, "--keep", "id", "-o", f"stored.{ending}")
    for command in ("triples", "entities", "opinions"):
        direct = records_of(succeed(command, table, "--language", language))
        again = records_of(succeed(command, f"stored.{ending}", "--column", "words"))
        assert again == [{"detected_language": language} | row for row in direct]


def test_words_that_went_through_csv_are_not_parsed_as_prose():
    [row] = records_of(succeed("parse", table_of("Dogs chase cats.")))

    def through_csv(cell):
        return save("a.csv", 'words\n"' + cell.replace('"', '""') + '"\n')

    [triple] = records_of(succeed("triples", through_csv(json.dumps(row["words"])), "--column", "words"))
    assert (triple["subject"], triple["object"]) == ("Dogs", "cats")
    assert "turned into text" in refusal("triples", through_csv(repr(row["words"])), "--column", "words")
