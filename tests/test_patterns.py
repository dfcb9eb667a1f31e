"""Requests: what they mean, and which are refused."""

import json
import pickle
import random
import re
from itertools import product
from pathlib import Path

import pytest
from trees import random_tree, tree

import deprs

FORMS = ["a", "ab", "B", "é"]
LABELS = ["nsubj", "nsubj:pass", "obj", "conj", "xcomp", "case", "obl"]
SAW = "She/PRON/2/nsubj saw/VERB/0/root/see/Tense=Past the/DET/4/det cats/NOUN/2/obj/cat/Number=Plur"


def ids(request, sentence):
    return [tuple(word.id for word in match.values()) for match in deprs.Pattern(request).matches(sentence)]


class Graph:
    """A sentence as Grew sees it."""

    def __init__(self, sentence):
        self.features = [{"form": "__0__"}]
        self.edges = set()
        for word in sentence:
            cells = {"form": word.form, "lemma": word.lemma, "upos": word.upos, **word.features}
            self.features.append({name: value for name, value in cells.items() if value})
            self.edges.add((word.head, word.deprel, word.id))
            for head, label in (edge.split(":", 1) for edge in word.deps.split("|")):
                self.edges.add((int(head), f"E:{label}", word.id))
        self.ancestors = [[], *([0, *(above.id for above in word.ancestors)] for word in sentence)]


#: Each has its text in a request, and its meaning.
FEATURE_TESTS = {
    "upos=NOUN": lambda f: f.get("upos") == "NOUN",
    "upos=NOUN|VERB": lambda f: f.get("upos") in ("NOUN", "VERB"),
    "Number<>Sing": lambda f: f.get("Number") == "Plur",
    'lemma<>a|"é"': lambda f: f.get("lemma") in ("ab", "B"),
    "Number": lambda f: "Number" in f,
    "lemma=*": lambda f: "lemma" in f,
    "!Number": lambda f: "Number" not in f,
    'form=re"a.*"': lambda f: f["form"] in ("a", "ab"),
    r'form=re"\(a\|B\)"': lambda f: f["form"] in ("a", "B"),
    "form=/b|É/i": lambda f: f["form"] in ("B", "é"),
}
ARROWS = {
    "->": lambda label: label[0] != "E",
    "-[nsubj]->": lambda label: label == "nsubj",
    "-[obj|conj|root]->": lambda label: label in ("obj", "conj", "root"),
    "-[^obj|conj]->": lambda label: label[0] != "E" and label not in ("obj", "conj"),
    '-[re".*subj.*"]->': lambda label: label.startswith("nsubj"),
    "-[1=nsubj]->": lambda label: label.startswith("nsubj"),
    "-[1=nsubj|obj, !2]->": lambda label: label in ("nsubj", "obj"),
    "-[E:nsubj|obj]->": lambda label: label in ("E:nsubj", "obj"),
    "-[1=nsubj, enhanced=yes]->": lambda label: label.startswith("E:nsubj"),
    "-[enhanced=yes]->": lambda label: label[0] == "E",
}
RELATIONS = {
    "{} < {}": lambda g, x, y: y == x + 1,
    "{} << {}": lambda g, x, y: x < y,
    "{} > {}": lambda g, x, y: x == y + 1,
    "{} >> {}": lambda g, x, y: x > y,
    "{} ->> {}": lambda g, x, y: x in g.ancestors[y],
    "length({},{}) <= 2": lambda g, x, y: abs(x - y) <= 2,
    "length({},{}) = 2": lambda g, x, y: abs(x - y) == 2,
    "length({},{}) > 1": lambda g, x, y: abs(x - y) > 1,
    "delta({},{}) < -1": lambda g, x, y: y - x < -1,
    "{}.lemma = {}.form": lambda g, x, y: g.features[x].get("lemma") == g.features[y]["form"],
    "{}.upos <> {}.upos": lambda g, x, y: x and y and g.features[x]["upos"] != g.features[y]["upos"],
}


def random_clause(rng, names):
    """A clause's text, and a function of a graph and of the nodes' words that says whether it holds."""
    x, y = rng.sample(names, 2) if len(names) > 1 else names * 2
    arrow, accepts = rng.choice(list(ARROWS.items()))
    kind = rng.choice(["features", "edge", "edge", "edge", "star", "relation"])
    if kind == "features":
        options = [rng.sample(list(FEATURE_TESTS), rng.randint(1, 2)) for _ in range(rng.randint(1, 2))]
        text = x + "|".join(f"[{', '.join(tests)}]" for tests in options)
        return text, lambda g, w: any(all(FEATURE_TESTS[t](g.features[w[x]]) for t in ts) for ts in options)
    if kind == "relation":
        text, holds = rng.choice(list(RELATIONS.items()))
        return text.format(x, y), lambda g, w: holds(g, w[x], w[y])
    if kind == "star":
        x, y = rng.choice([(x, "*"), ("*", y)])
    return f"{x} {arrow} {y}", lambda g, w: any(
        accepts(label) and w.get(x, head) == head and w.get(y, dependent) == dependent
        for head, label, dependent in g.edges
    )


def random_item(rng, keyword, given, new):
    clauses = [random_clause(rng, given + new) for _ in range(rng.randint(1, 3 if not given else 2))]
    text = "; ".join([*(f"{name} []" for name in new), *(text for text, _ in clauses)])

    def extensions(graph, words):
        for chosen in product(range(len(graph.features)), repeat=len(new)):
            whole = words | dict(zip(new, chosen, strict=True))
            distinct = [id for name, id in whole.items() if not name.endswith("$")]
            if len(set(distinct)) == len(distinct) and all(holds(graph, whole) for _, holds in clauses):
                yield whole

    return f"{keyword} {{ {text} }}", extensions


@pytest.mark.parametrize("seed", range(4))
def test_matches_are_those_of_brute_force(seed):
    rng = random.Random(seed)
    matched = 0
    for _ in range(150):
        names = rng.sample(["A", "B", "C", "D$"], rng.randint(1, 3))
        text, extensions = random_item(rng, "pattern", [], names)
        keywords = rng.choices(["with", "without"], k=rng.randint(0, 2))
        filters = [
            random_item(rng, word, names, rng.sample(["X", "Y$"], rng.randint(0, 2))) for word in keywords
        ]
        items = [text, *(text for text, _ in filters)]
        request = "\n".join(rng.sample(items, len(items)))
        for _ in range(4):
            sentence = random_tree(rng, FORMS, LABELS)
            derived = ids(request, sentence)
            sentence.enhance()
            graph = Graph(sentence)
            expected = [
                tuple(words.values())
                for words in extensions(graph, {})
                if all(
                    any(extend(graph, words)) == (word == "with")
                    for word, (_, extend) in zip(keywords, filters, strict=True)
                )
            ]
            assert ids(request, sentence) == derived == expected, request
            matched += bool(expected)
    assert matched > 60


def test_a_match_maps_names_to_words():
    sentence = tree(SAW)
    pattern = pickle.loads(pickle.dumps(deprs.Pattern("pattern { V -[obj]-> O } without { O [upos=PRON] }")))
    assert pattern.matches(sentence) == [{"V": sentence[1], "O": sentence[3]}]
    assert pattern.matches(deprs.Document(None, [sentence, sentence])) == 2 * pattern.matches(sentence)


def test_the_anchor_is_a_word_without_values():
    [match] = deprs.Pattern("pattern { A -[root]-> R }").matches(tree(SAW))
    anchor = match["A"]
    assert (anchor.id, anchor.form, anchor.lemma, anchor.head, anchor.start) == (0, "__0__", None, None, None)
    assert anchor.children == [match["R"]]


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ("% objects\npattern {\n  V < D % adjacent\n  V [Tense]\n  D []\n}", [(2, 3)]),
        ("pattern { V -[obj]-> O } pattern { O -> D; }", [(2, 4, 3)]),
        ('pattern { X []; X.lemma = re"c.t" }', [(4,)]),
        ('pattern { X [form=re"at"] }', []),
        ('pattern { X [form=re"[]c(]ats"] }', [(4,)]),
        ("pattern { X [deprel=det] }", [(3,)]),
        ("pattern { V -> A; V -> B; A.__id__ < B.__id__ }", [(2, 1, 4)]),
        ("pattern { e: V -> A; f: V -> B; e.label <> f.label; e.label = obj }", [(2, 4, 1)]),
        ("without { X [upos=ADJ] }", [()]),
    ],
)
def test_other_syntax(request_, expected):
    assert ids(request_, tree(SAW)) == expected


def test_misc_layered_features_and_crossing_edges():
    sentence = deprs.Sentence(
        list("abcd"),
        heads=[3, 4, 0, 3],
        feats=["Number[psor]=Plur", *[None] * 3],
        misc=[None, "Gloss=x", None, None],
    )
    assert ids("pattern { X [Number__psor=Plur]; Y [Gloss=x] } without { X [Number] }", sentence) == [(1, 2)]
    assert ids("pattern { e: A -> B; f: C -> D; e >< f; A [upos]|[form=c] }", sentence) == [(3, 1, 4, 2)]


def test_a_files_own_enhanced_edges_are_searched():
    sentence = deprs.Sentence(["a", "b"], heads=[0, 1], deps=["0:root", "1:obl:into|1.1:obj|9:obj"])
    assert ids("pattern { X -[E:obl:into|E:obj]-> Y }", sentence) == [(1, 2)]


@pytest.mark.parametrize(
    ("request_", "cause", "place"),
    [
        ("", "expected `pattern`", ""),
        ("V -[obj]-> O", "expected `pattern`", "V -"),
        ("pattern { V -[obj]-> O", "the request ends", ""),
        ("pattern { é [] Y [] }", "expected `;`", "Y []"),
        ("pattern { X [] }\nglobal { is_tree }", "`global` is not supported", "global"),
        ("pattern { X []; X < Y }", "no node is called `Y`", "Y }"),
        ("pattern { X [] } with { Y [] } without { X < Y }", "no node is called `Y`", "Y }"),
        ("pattern { X [pos=NOUN] }", "no feature `pos`", "pos="),
        ("pattern { X [form='a'] }", "double quotes", "'a'"),
        ("pattern { X [upos != NOUN] }", "`<>`", "!="),
        ('pattern { X [form="a] }', "never closed", '"a]'),
        ("pattern { X [form=/a)(b/] }", "regular expression", "/a)"),
        ("pattern { X [form=/(?=a)/] }", "look-around", "/(?"),
        ('pattern { X [form=re"a|b"] }', "write `\\|`", 're"a'),
        ("pattern { X [lemma=verbs.base] }", "lexicons", "verbs"),
        ("pattern { X -[deep=agent]-> Y }", "`deep` is not supported", "deep"),
        ("pattern { e: X -> Y; Z []; Z << e }", "order or length of edges is not supported", "e }"),
        ("pattern { X []; meta.text = a }", "`meta` is not supported", "meta"),
        ("pattern { X: X -> Y }", "is taken", "X: "),
    ],
)
def test_a_bad_request_is_refused_at_its_place(request_, cause, place):
    with pytest.raises(deprs.ArgumentError, match=re.escape(cause)) as caught:
        deprs.Pattern(request_)
    _, line, pointer = str(caught.value).split("\n")
    rest = line[pointer.index("^") :]
    assert rest.startswith(place) if place else rest == ""


def test_damaged_requests_raise_only_argument_errors():
    rng = random.Random(0)
    whole = 'pattern { e: V -[1=obj]-> O$; V [form=re"[é]\\(a\\)"|/b/i]; delta(V,O$) < 3; e.label = V.lemma }'
    sentence, refused = tree(SAW), 0
    for _ in range(3000):
        start = rng.randrange(len(whole))
        try:
            ids(whole[:start] + rng.choice(["", *whole]) + whole[start + rng.randint(0, 4) :], sentence)
        except deprs.ArgumentError:
            refused += 1
    assert 1000 < refused < 3000


@pytest.mark.parametrize("filter", ["", "with { F []; F << A; E << F; A << E }"])
def test_an_endless_search_is_cut_off(filter):
    sentence = deprs.Sentence(["a"] * 200, heads=range(200))
    with pytest.raises(deprs.InputError, match="cut off"):
        ids(f"pattern {{ A []; B []; C []; D []; E [] }} {filter}", sentence)


def test_a_long_sentence_is_searched_whole():
    sentence = deprs.Sentence(["a"] * 50_000, heads=range(50_000))
    assert len(ids("pattern { A -> B; B -[enhanced=yes]-> C; A < B }", sentence)) == 49_999


def test_an_optional_node_is_left_out_where_it_is_not_found():
    request = "pattern { V -[nsubj|obj]-> N } optional { N -[det]-> D }"
    assert ids(request, tree(SAW)) == [(2, 1), (2, 4, 3)]


def test_a_subtype_is_all_that_follows_the_first_colon():
    sentence = tree("a/X/0/root b/X/1/obl:arg:to")
    assert ids('pattern { X -[2="arg:to"]-> Y }', sentence) == [(1, 2)]
    assert ids("pattern { X -[2=arg]-> Y }", sentence) == []


def test_a_named_edge_sees_each_of_two_parallel_edges():
    sentence = tree("a/X/0/root b/X/1/obl")
    sentence.deps = ["0:root", "1:obl:in|1:obl:on"]
    deprs.write([sentence], "a.conllu")
    request = "pattern { e: X -[1=obl, enhanced=yes]-> Y }"
    assert deprs.count_matches(request, "a.conllu", ["e.label"]) == {("E:obl:in",): 1, ("E:obl:on",): 1}
    assert ids(request[:-1] + '; e.label = "E:obl:on" }', sentence) == [(1, 2)]


def test_several_requests_share_a_pass_and_their_columns():
    deprs.write([tree(SAW)], "a.conllu")
    requests = {"object": "pattern { V -[obj]-> N }", "article": "pattern { N -[det]-> D }"}
    deprs.find_in_files(requests, "a.conllu", "found.jsonl")
    rows = map(json.loads, Path("found.jsonl").read_text("utf-8").splitlines())
    assert [(row["request"], row["V_form"], row["N_phrase"], row["D_form"]) for row in rows] == [
        ("object", "saw", "the cats", None),
        ("article", None, "the cats", "the"),
    ]
