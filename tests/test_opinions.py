"""Opinions, from trees that are given, so that no model's mistake is tested."""
# ruff: noqa: E501

import json

import pytest
from support import succeed
from trees import tree

import deprs

NOT_GOOD = "It/PRON/6/nsubj is/AUX/6/cop not/PART/6/advmod a/DET/6/det good/ADJ/6/amod hotel/NOUN/0/root"
CASES = {
    NOT_GOOD: ["'hotel', 'good', negated=True"],
    "Tea/NOUN/5/nsubj is/AUX/5/cop not/PART/5/advmod only/ADV/5/advmod cheap/ADJ/0/root but/CCONJ/7/cc good/ADJ/5/conj": [
        "'Tea', 'cheap'",
        "'Tea', 'good'",
    ],
    "battery/NOUN/2/compound life/NOUN/7/nsubj and/CCONJ/4/cc range/NOUN/2/conj are/AUX/7/cop too/ADV/7/advmod short/ADJ/0/root": [
        "'battery life', 'too short'",
        "'range', 'too short'",
    ],
    "I/PRON/3/nsubj never/ADV/3/advmod liked/VERB/0/root/like the/DET/6/det//Definite=Def noisy/ADJ/6/amod room/NOUN/3/obj": [
        "'room', 'liked', negated=True",
        "'room', 'noisy'",
    ],
    "It/PRON/2/nsubj has/VERB/0/root no/DET/5/det good/ADJ/5/amod view/NOUN/2/obj": [
        "'view', 'good', negated=True"
    ],
    "cracked/VERB/2/amod//Tense=Past|VerbForm=Part screen/NOUN/0/root": ["'screen', 'cracked'"],
    "running/VERB/2/amod//VerbForm=Ger water/NOUN/0/root": [],
    "Soup/NOUN/2/nsubj tastes/VERB/0/root/taste great/ADJ/2/xcomp": ["'Soup', 'great'"],
    "Tea/NOUN/4/nsubj would/AUX/4/aux be/AUX/4/cop nice/ADJ/0/root": ["'Tea', 'nice', qualifier='would'"],
    "other/ADJ/2/amod guests/NOUN/0/root": [],
    "mobile/ADJ/2/amod app/NOUN/0/root": [],
    "postal/ADJ/2/amod code/NOUN/0/root": [],
    "professional/ADJ/2/amod staff/NOUN/0/root": ["'staff', 'professional'"],
    "very/ADV/2/advmod mobile/ADJ/3/amod crane/NOUN/0/root": ["'crane', 'very mobile'"],
    "Great/PROPN/2/compound App/PROPN/0/root": ["'App', 'Great'"],
    "Good/ADJ/2/amod morning/NOUN/0/root": [],
    "Not/PART/2/advmod good/ADJ/0/root": ["'it', 'good', negated=True"],
    "Keeps/VERB/0/root/keep crashing/VERB/1/xcomp/crash": ["'it', 'crashing'"],
    "App/NOUN/2/compound crashes/NOUN/0/root/crash": ["'App', 'crashes'"],
    "Fan/NOUN/2/nsubj stopped/VERB/0/root/stop working/VERB/2/xcomp/work": ["'Fan', 'working', negated=True"],
    "Lid/NOUN/2/nsubj fell/VERB/0/root/fall apart/ADV/2/advmod": ["'Lid', 'fell apart'"],
    "The/DET/2/det fire/NOUN/3/nsubj broke/VERB/0/root/break out/ADP/3/compound:prt": [],
    "Al/PROPN/2/nsubj broke/VERB/0/root/break the/DET/4/det lid/NOUN/2/obj": [],
    "She/PRON/4/nsubj does/AUX/4/aux not/PART/4/advmod work/VERB/0/root": [],
    "Map/NOUN/4/nsubj wo/AUX/4/aux/will n't/PART/4/advmod load/VERB/0/root": ["'Map', 'load', negated=True"],
    "Map/NOUN/2/nsubj loads/VERB/0/root/load": [],
    "I/PRON/5/nsubj was/AUX/5/cop never/ADV/5/advmod more/ADV/5/advmod pleased/ADJ/0/root with/ADP/7/case tea/NOUN/5/obl": [
        "'tea', 'more pleased'"
    ],
    "Tea/NOUN/5/nsubj could/AUX/5/aux not/PART/5/advmod be/AUX/5/cop worse/ADJ/0/root": ["'Tea', 'worse'"],
    "Tea/NOUN/3/nsubj never/ADV/3/advmod got/VERB/0/root/get better/ADJ/3/xcomp": [
        "'Tea', 'better', negated=True"
    ],
    "Tea/NOUN/5/nsubj was/AUX/5/cop never/ADV/5/advmod so/ADV/5/advmod hot/ADJ/0/root as/ADP/7/case soup/NOUN/5/obl": [],
    "I/PRON/3/nsubj cannot/AUX/3/aux recommend/VERB/0/root it/PRON/3/obj enough/ADV/3/advmod": [
        "'it', 'recommend'"
    ],
    "I/PRON/3/nsubj dont/AUX/3/aux think/VERB/0/root tea/NOUN/6/nsubj is/AUX/6/cop good/ADJ/3/ccomp": [
        "'tea', 'good', negated=True, qualifier='think'"
    ],
    "I/PRON/3/nsubj didnt/AUX/3/aux say/VERB/0/root tea/NOUN/6/nsubj is/AUX/6/cop good/ADJ/3/ccomp": [],
    "I/PRON/3/nsubj didnt/AUX/3/aux think/VERB/0/root tea/NOUN/7/nsubj was/AUX/7/cop so/ADV/7/advmod good/ADJ/3/ccomp": [
        "'tea', 'so good', qualifier='think'"
    ],
    "We/PRON/2/nsubj hoped/VERB/0/root/hope for/ADP/5/case quiet/ADJ/5/amod rooms/NOUN/2/obl": [
        "'rooms', 'quiet', qualifier='hoped'"
    ],
    "It/PRON/2/nsubj lacks/VERB/0/root/lack decent/ADJ/4/amod beds/NOUN/2/obj": [
        "'beds', 'decent', negated=True"
    ],
    "Good/ADJ/2/amod inns/NOUN/4/nsubj dont/AUX/4/aux have/VERB/0/root bugs/NOUN/4/obj": ["'inns', 'Good'"],
    "No/DET/2/det fees/NOUN/0/root or/CCONJ/5/cc nasty/ADJ/5/amod costs/NOUN/2/conj": [
        "'costs', 'nasty', negated=True"
    ],
    "Rude/ADJ/2/amod staff/NOUN/4/nsubj didnt/AUX/4/aux help/VERB/0/root": ["'staff', 'Rude'"],
    "Tea/NOUN/3/nsubj was/AUX/3/cop far/ADV/0/root from/ADP/5/case hot/ADJ/3/obl": [
        "'Tea', 'hot', negated=True"
    ],
    "Tea/NOUN/4/nsubj was/AUX/4/cop hardly/ADV/4/advmod hot/ADJ/0/root": ["'Tea', 'hot', negated=True"],
    "Tea/NOUN/4/nsubj was/AUX/4/cop not/PART/4/advmod hot/ADJ/0/root and/CCONJ/7/cc too/ADV/7/advmod weak/ADJ/4/conj": [
        "'Tea', 'hot', negated=True",
        "'Tea', 'too weak'",
    ],
    "Is/AUX/4/cop n't/PART/4/advmod it/PRON/4/nsubj lovely/ADJ/0/root ?/PUNCT/4/punct": [],
    "It/PRON/5/nsubj is/AUX/5/cop a/DET/5/det total/ADJ/5/amod waste/NOUN/0/root of/ADP/7/case money/NOUN/5/nmod": [
        "'It', 'waste of money'"
    ],
    "It/PRON/4/nsubj is/AUX/4/cop no/DET/4/det bargain/NOUN/0/root": ["'It', 'bargain', negated=True"],
    "It/PRON/5/nsubj is/AUX/5/cop in/ADP/5/case the/DET/5/det trash/NOUN/0/root": [],
    "I/PRON/2/nsubj had/VERB/0/root/have better/ADJ/4/amod tea/NOUN/2/obj": [],
    "the/DET/4/det least/ADV/3/advmod helpful/ADJ/4/amod staff/NOUN/0/root": [
        "'staff', 'helpful', negated=True"
    ],
    "I/PRON/3/nsubj didnt/AUX/3/aux get/VERB/0/root the/DET/6/det//Definite=Def best/ADJ/6/amod//Degree=Sup room/NOUN/3/obj": [
        "'room', 'best', negated=True"
    ],
}
#: Each row's `aspect_phrase_lemma`, `opinion_lemma` and `negated`.
ROWS = {
    "en Wine/NOUN/2/compound lists/NOUN/4/nsubj/list are/AUX/4/cop short/ADJ/0/root": ("wine list", "short", False),
    "es carta/NOUN/4/nsubj de/ADP/3/case vinos/NOUN/1/nmod/vino corta/ADJ/0/root/corto": ("carta de vinos", "corto", False),
    "es No/ADV/3/advmod me/PRON/3/obl:arg gusta/VERB/0/root/gustar el/DET/5/det color/NOUN/3/nsubj": ("color", "gustar", True),
    "es Sala/NOUN/5/nsubj no/ADV/5/advmod está/AUX/5/cop nada/ADV/5/advmod limpia/ADJ/0/root/limpio": ("sala", "limpio", True),
    "fr Prix/NOUN/4/nsubj un/DET/3/det peu/ADV/4/advmod élevé/ADJ/0/root": ("prix", "élevé", False),
    "fr Accueil/NOUN/3/nsubj peu/ADV/3/advmod aimable/ADJ/0/root": ("accueil", "aimable", True),
    "de App/NOUN/2/nsubj/App stürzt/VERB/0/root/stürzen ab/ADP/2/compound:prt": ("App", "abstürzen", False),
    "sv Jag/PRON/2/nsubj tycker/VERB/0/root/tycka om/ADP/4/case maten/NOUN/2/obl/mat": ("mat", "tycka", False),
    "zh 服务/NOUN/2/nmod 态度/NOUN/3/nsubj 不好/ADJ/0/root": ("服务态度", "不好", False),
    "ja 問題/NOUN/3/nsubj が/ADP/1/case ない/ADJ/0/root": ("問題", "ない", False),
    "ja 接客/NOUN/2/compound 態度/NOUN/5/nsubj が/ADP/2/case 良く/ADJ/5/advcl/良い ない/ADJ/0/root": ("接客態度", "良い", True),
    "ja 使い/VERB/3/acl/使う にくい/AUX/1/aux アプリ/NOUN/0/root": ("アプリ", "使いにくい", False),
    "cs Obsluha/NOUN/3/nsubj byla/AUX/3/cop nepříjemná/ADJ/0/root/příjemný/Polarity=Neg": ("obsluha", "nepříjemný", False),
    "cs Pokoj/NOUN/3/nsubj byl/AUX/3/cop nejlepší/ADJ/0/root/dobrý": ("pokoj", "dobrý", False),
    "cs Výtah/NOUN/2/nsubj nefunguje/VERB/0/root/nefungovat": ("výtah", "fungovat", True),
    "ko 방은/NOUN/2/dislocated/방+은 깨끗하지/VERB/0/root/깨끗+하+지 않다/AUX/2/aux/않": ("방", "깨끗하", True),
    "ko 좋은/ADJ/2/amod/좋+ㄴ 영화는/NOUN/3/dislocated/영화+는 아니다/ADJ/0/root/아니+다": ("영화", "좋", True),
    "ko 스토리/NOUN/2/nsubj 싫진/ADJ/0/root/싫+지 않다/VERB/2/dep/않": ("스토리", "싫", True),
    "id Rasa/NOUN/2/nsubj kurang/VERB/0/root enak/ADJ/2/xcomp": ("rasa", "enak", True),
    "id Rasa/NOUN/3/nsubj kurang/ADV/3/advmod//Polarity=Neg enak/ADJ/0/root": ("rasa", "enak", True),
    "es Sala/NOUN/4/nsubj al/ADP/3/case menos/ADV/4/advmod limpia/ADJ/0/root/limpio": ("sala", "limpio", False),
    "fi Akkukesto/NOUN/3/nsubj/akku#kesto on/AUX/3/cop hyvä/ADJ/0/root": ("akkukesto", "hyvä", False),
    "fa برنامه/NOUN/3/nsubj کار/NOUN/3/compound:lvc نکرد/VERB/0/root/کرد": ("برنامه", "کار کرد", True),
    "id Rasa/NOUN/4/nsubj kurang/ADV/4/advmod begitu/ADV/4/advmod enak/ADJ/0/root": ("rasa", "enak", True),
    "ko 재미가/NOUN/2/nsubj/재미+가 없다/ADJ/0/root/없+다": ("재미", "없", False),
    "ko 영화가/NOUN/2/nsubj/영화+가 최고/ADJ/0/root 아닌가요/ADJ/2/cop/아니+ㄴ가요": ("영화", "최고", False),
}  # fmt: skip
#: Each would give an empty aspect, or an opinion that may be the reverse of its text.
SILENT = [
    "fr Pas/ADV/2/advmod terrible/ADJ/0/root",
    "id Kesal/ADJ/0/root bukan/PART/1/advmod karena/ADP/4/case mu/PRON/1/obl",
    "ja 甘い/ADJ/2/acl もの/NOUN/0/root",
    "ja あまり/ADV/2/advmod 得意/ADJ/0/root だ/AUX/2/aux",
    "ja 特別/ADJ/2/acl 砂/NOUN/4/obl に/ADP/2/case 見え/VERB/0/root/見える ない/AUX/4/aux",
    "ko 말이/NOUN/2/nsubj/말+이 없다/ADJ/0/root/없+다",
    "ko 영화가/NOUN/2/nsubj/영화+가 재밌을까/ADJ/0/root",
    "th น้ำ/NOUN/0/root หนัก/ADJ/1/amod",
    "th ความ/NOUN/0/root สะอาด/ADJ/1/amod",
    "zh 他/PRON/3/nsubj 不/ADV/3/advmod 小/ADJ/0/root 吧/PART/3/discourse ？/PUNCT/4/punct",
]


@pytest.mark.parametrize("words", CASES, ids=lambda words: "_".join(w.split("/")[0] for w in words.split()))
def test_rules(words):
    assert list(map(repr, tree(words).opinions)) == [f"Opinion({opinion})" for opinion in CASES[words]]


@pytest.mark.parametrize("words", ROWS, ids=range(len(ROWS)))
def test_rows_group_by_lemmas_that_mean_what_the_text_does(words):
    [opinion] = tree(words[3:], words[:2]).opinions
    row = opinion.to_dict()
    assert (row["aspect_phrase_lemma"], row["opinion_lemma"], row["negated"]) == ROWS[words]
    assert opinion.aspect_phrase_lemma == row["aspect_phrase_lemma"]


@pytest.mark.parametrize("words", SILENT, ids=range(len(SILENT)))
def test_a_doubtful_sentence_gives_no_opinion(words):
    assert tree(words[3:], words[:2]).opinions == []


def test_a_question_that_names_both_answers_denies_nothing():
    [opinion] = tree("菜/NOUN/4/nsubj 贵/ADJ/4/dep 不/ADV/4/advmod 贵/ADJ/0/root", "zh").opinions
    assert not opinion.negated
    assert opinion.qualifier is not None


def test_a_verb_is_shown_without_the_negation_that_is_written_onto_it():
    [opinion] = tree("Uygulama/NOUN/2/nsubj çalışmıyor/VERB/0/root/çalış", "tr").opinions
    assert (opinion.opinion.text, opinion.negated) == ("çalış", True)


@pytest.mark.parametrize("kind", ["triples", "opinions"])
def test_a_tree_with_spacys_labels_is_refused(kind):
    with pytest.raises(deprs.InputError, match="spaCy's labels"):
        getattr(tree("I/PRON/2/nsubj love/VERB/0/root tea/NOUN/2/dobj"), kind)


def test_the_command_gives_what_python_does():
    deprs.write([tree(NOT_GOOD)], "a.conllu")
    row, [opinion] = json.loads(succeed("opinions", "a.conllu")), tree(NOT_GOOD).opinions
    assert (row["aspect"], row["opinion"], row["negated"]) == ("hotel", "good", True)
    assert {name: row[name] for name in opinion.to_dict()} == opinion.to_dict()
