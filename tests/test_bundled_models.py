"""Each bundled model has a floor, on everyday sentences that were written for these tests."""

import pytest
from support import require_large

import deprs
from deprs import registry

#: A text, and for each of its sentences the subject, the lemma of the root, and the object.
CLAUSES = {
    "en": ("My sister bought a bicycle. We don't like the colour.", "sister buy bicycle; We like colour"),
    "de": (
        "Meine Schwester kaufte ein Fahrrad. Ich mag die Farbe.",
        "Schwester kaufen Fahrrad; Ich mögen Farbe",
    ),
    "es": (
        "Mi hermana compró una bicicleta. Yo prefiero el tren.",
        "hermana comprar bicicleta; Yo preferir tren",
    ),
    "fr": ("Ma sœur a acheté un vélo. J'aime la couleur.", "sœur acheter vélo; J' aimer couleur"),
    "pt": (
        "A minha irmã comprou uma bicicleta. Eu prefiro o trem.",
        "irmã comprar bicicleta; Eu preferir trem",
    ),
    "it": (
        "Il vicino ha comprato l'automobile. Io preferisco il treno.",
        "vicino comprare automobile; Io preferire treno",
    ),
    "nl": ("Mijn zus kocht een fiets. Ik neem de trein.", "zus kopen fiets; Ik nemen trein"),
    "ru": ("Моя сестра купила велосипед. Я люблю музыку.", "сестра купить велосипед; Я любить музыку"),
    "zh": ("我的姐姐喜欢音乐。他们购买了汽车。", "姐姐 喜欢 音乐; 他们 购买 汽车"),
    "ja": ("姉が本を買いました。弟が魚を食べた。", "姉 買う 本; 弟 食べる 魚"),
    "pl": ("Moja siostra kupiła rower. Ja wolę pociąg.", "siostra kupić rower; Ja woleć pociąg"),
    "ar": ("يكتب الرئيس رسالة. زار الوزير المدينة.", "الرئيس كتب رسالة; الوزير زار المدينة"),
    "cs": ("Moje sestra má nové kolo. Student řeší problém.", "sestra mít kolo; Student řešit problém"),
    "da": ("Min søster købte en cykel. Jeg tager toget.", "søster købe cykel; Jeg tage toget"),
    "el": (
        "Η αδελφή μου έχει ένα ποδήλατο. Ο δάσκαλος γράφει ένα βιβλίο.",
        "αδελφή έχω ποδήλατο; δάσκαλος γράφω βιβλίο",
    ),
    "fa": ("معلم کتاب را خواند.", "معلم خواند کتاب"),
    "fi": ("Opettaja osti uuden auton. Minä ostan kirjan.", "Opettaja ostaa auton; Minä ostaa kirjan"),
    "he": ("הילד כתב את המכתב. הממשלה קיבלה את ההצעה.", "ילד כתב מכתב; ממשלה קיבל הצעה"),
    "hi": ("लड़के ने किताब देखी। सरकार ने कानून बनाया।", "लड़के देखना किताब; सरकार बनाना कानून"),
    "id": ("Ibu membeli sepeda baru. Saya menulis surat.", "Ibu beli sepeda; Saya tulis surat"),
    "ko": ("학생이 책을 읽었다. 아이가 밥을 먹는다.", "학생이 읽+었+다 책을; 아이가 먹+는다 밥을"),
    "no": ("Søsteren min kjøpte en sykkel. Jeg tar toget.", "Søsteren kjøpe sykkel; Jeg ta toget"),
    "ro": (
        "Sora mea a cumpărat o bicicletă. Fratele meu citește ziarul.",
        "Sora cumpăra bicicletă; Fratele citi ziarul",
    ),
    "th": ("ฉันซื้อหนังสือ", "ฉัน ซื้อ หนังสือ"),
    "tr": ("Öğretmen kitabı okudu. Ben mektubu yazdım.", "Öğretmen oku kitabı; Ben yaz mektubu"),
    "uk": ("Моя сестра купила велосипед. Я люблю музику.", "сестра купити велосипед; Я любити музику"),
    "vi": ("Tôi mua một chiếc xe. Mẹ nấu cơm.", "Tôi mua xe; Mẹ nấu cơm"),
    "sv": ("Min syster köpte en cykel. Jag tar tåget.", "syster köpa cykel; Jag ta tåget"),
}
CASES = [
    (name, code) for name, entry in registry.entries().items() for code in CLAUSES if code in entry.languages
]


def model(name):
    return (
        require_large(name)
        if name in ("large", "multilingual")
        else deprs.load(name if name in ("fast", "default", "spacy") else None)
    )


def clause(sentence):
    parts = {word.deprel: word.form for word in sentence.root.children}
    return f"{parts.get('nsubj')} {sentence.root.lemma} {parts.get('obj') or parts.get('dobj')}"


def test_no_model_is_without_a_floor():
    assert {name for name, _ in CASES} == set(registry.entries())


@pytest.mark.parametrize(("name", "code"), CASES)
def test_plain_clauses_are_right_from_raw_text(name, code):
    text, expected = CLAUSES[code]
    assert "; ".join(map(clause, model(name)(text, language=code))) == expected


@pytest.mark.parametrize(
    ("code", "variant", "standard"),
    [
        ("zh", "這家飯店的服務員對我們很熱情。", "这家饭店的服务员对我们很热情。"),
        ("ja", "ｶﾒﾗとＰＣを買いました。", "カメラとPCを買いました。"),
        ("ru", "Моя́ сестра́ купи́ла велосипе́д.", "Моя сестра купила велосипед."),
    ],
)
def test_a_variant_of_a_script_gets_the_same_tree_and_stays_as_typed(parser, code, variant, standard):
    [own], [usual] = (parser(text, language=code) for text in (variant, standard))
    assert (own.heads.tolist(), own.deprels, own.upos) == (usual.heads.tolist(), usual.deprels, usual.upos)
    assert [variant[word.start : word.end] for word in own] == own.forms


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("en", "On 4 May 2021 the rent rose by 12% to 900 euros."),
        ("de", "Am 4. Mai 2021 stieg die Miete um 12 Prozent auf 900 Euro."),
        ("es", "El 4 de mayo de 2021 el alquiler subió un 12% hasta 900 euros."),
        ("ru", "4 мая 2021 года аренда выросла на 12% до 900 евро."),
    ],
)
def test_dates_percentages_and_money_are_found_in_other_languages_too(parser, code, text):
    # A small model may miss one of the two amounts.
    date, *amounts = (entity.label for entity in parser(text, language=code).entities)
    assert date == "DATE" and amounts and set(amounts) <= {"PERCENT", "MONEY"}
    entities = require_large("multilingual")(text, language=code).entities
    assert [entity.label for entity in entities] == ["DATE", "PERCENT", "MONEY"]


@pytest.mark.parametrize(
    ("code", "text", "number"),
    [
        ("fa", "او در سال ۲۰۱۸ به تهران رفت.", "۲۰۱۸"),
        ("hi", "वह २०१८ में आया।", "२०१८"),
        ("th", "เขาเกิดปี ๒๕๓๐ ที่กรุงเทพ", "๒๕๓๐"),
    ],
)
def test_a_number_in_any_script_is_one_word(parser, code, text, number):
    assert number in [word.form for word in parser(text, language=code).words]
