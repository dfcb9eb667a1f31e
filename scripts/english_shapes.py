"""Rebuilds labelled English statements as sentences that edited text lacks and users bring.

They are questions with a stranded preposition, orders, headlines, fronted phrases without a comma, "'s" for
"has", and relative clauses that are bare or far from their noun. Each new tree follows by rule.
"""

from __future__ import annotations

import random
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from deprs import Sentence

#: The relations that a clause keeps when it is cut down to its core.
CORE = {"nsubj", "nsubj:pass", "aux", "aux:pass", "obj", "iobj", "compound:prt", "xcomp", "obl"}
#: A cut-down clause has no such words, which belong to a longer sentence.
NOT_IN_CORE = {"acl", "acl:relcl", "advcl", "advcl:relcl", "appos", "parataxis", "ccomp"}
LONGEST_CORE = 16
STRANDED = {"to", "for", "with", "about", "from", "on", "in", "into", "at", "of", "under", "through", "by"}
FRONTED = {"after", "before", "during", "in", "on", "at", "since", "despite", "under", "without", "by", "for"}
RELATIVE_PRONOUNS = {"that", "which", "who", "whom"}
#: For a verb's XPOS, the "do" of its question, and the features of that.
DO = {
    "VBD": ("did", "Mood=Ind|Number=Sing|Person=3|Tense=Past|VerbForm=Fin"),
    "VBZ": ("does", "Mood=Ind|Number=Sing|Person=3|Tense=Pres|VerbForm=Fin"),
    "VBP": ("do", "Mood=Ind|Number=Plur|Person=3|Tense=Pres|VerbForm=Fin"),
}


@dataclass(eq=False)
class Node:
    form: str
    lemma: str
    upos: str
    xpos: str
    feats: str | None
    head: Node | None
    deprel: str
    ner: str = "O"


#: Words in their order. A shape may change them, and gives None for a sentence that it does not fit.
Nodes = list[Node]
Shape = Callable[[Nodes, random.Random], "Nodes | None"]


def nodes_of(sentence: Sentence) -> Nodes:
    """The first word loses the capital that it has only for being first."""
    nodes = [
        Node(
            w.form, w.lemma or w.form, w.upos or "", w.xpos or "", w.feats, None, w.deprel or "", w.ner or "O"
        )
        for w in sentence
    ]
    for node, head in zip(nodes, sentence.heads.tolist(), strict=True):
        node.head = nodes[head - 1] if head else None
    if nodes[0].lemma.islower():
        nodes[0].form = nodes[0].form.lower()
    return nodes


def sentence_of(nodes: Nodes) -> Sentence:
    places = {node: place for place, node in enumerate(nodes, 1)}
    forms = [node.form for node in nodes]
    return Sentence(
        [forms[0][0].upper() + forms[0][1:], *forms[1:]],
        upos=[node.upos for node in nodes],
        xpos=[node.xpos for node in nodes],
        feats=[node.feats for node in nodes],
        heads=[places[node.head] if node.head else 0 for node in nodes],
        deprels=[node.deprel for node in nodes],
        misc=[f"NER={node.ner}" for node in nodes],
    )


def dependents(nodes: Nodes, head: Node, *deprels: str) -> Nodes:
    return [node for node in nodes if node.head is head and (not deprels or node.deprel in deprels)]


def subtree(nodes: Nodes, top: Node) -> Nodes:
    def is_below(node: Node | None) -> bool:
        return node is top or (node is not None and is_below(node.head))

    return list(filter(is_below, nodes))


def but(nodes: Nodes, dropped: Iterable[Node]) -> Nodes:
    gone = set(dropped)
    return [node for node in nodes if node not in gone]


def root_of(nodes: Nodes) -> Node:
    return next(node for node in nodes if node.head is None)


def stop(form: str, root: Node) -> Node:
    return Node(form, form, "PUNCT", ".", None, root, "punct")


def core_clause(nodes: Nodes, chance: random.Random) -> Nodes | None:
    """One clause that starts with its subject, without its punctuation and the clauses inside it."""
    verbs = [node for node in nodes if node.upos == "VERB" and dependents(nodes, node, "nsubj", "nsubj:pass")]
    verbs = [verb for verb in verbs if verb.deprel in ("root", "ccomp", "conj", "advcl", "parataxis")]
    if not verbs:
        return None
    verb = chance.choice(verbs)
    subject, clause = dependents(nodes, verb, "nsubj", "nsubj:pass")[0], subtree(nodes, verb)
    if dependents(nodes, verb, "ccomp", "expl") or any(
        node.lemma == "not" for node in dependents(nodes, verb)
    ):
        return None
    for node in clause[:]:
        is_fronted = node.head is verb and nodes.index(node) < nodes.index(subject)
        if node is not verb and (
            is_fronted or node.deprel in NOT_IN_CORE or (node.head is verb and node.deprel not in CORE)
        ):
            clause = but(clause, subtree(nodes, node))
    is_clean = all(node.upos != "PUNCT" or node.form == "-" for node in clause) and not any(
        node.xpos.startswith("W") or (node.upos in ("AUX", "PRON") and not node.form[0].isalpha())
        for node in clause
    )
    if not is_clean or not 3 <= len(clause) <= LONGEST_CORE or clause.index(subject) > clause.index(verb):
        return None
    verb.head, verb.deprel = None, "root"
    return clause


def question(nodes: Nodes, chance: random.Random) -> Nodes | None:
    """Turns "She paid for the car" into "What did she pay for?" or "Which car did she pay for?"."""
    if not (clause := core_clause(nodes, chance)):
        return None
    verb = root_of(clause)

    def can_be_asked(noun: Node) -> bool:
        cases = [case.form for case in dependents(clause, noun, "case")]
        has_one_case = len(cases) == 1 and cases[0] in STRANDED
        is_plain = noun.upos in ("NOUN", "PROPN", "PRON") and clause.index(noun) > clause.index(verb)
        return is_plain and (has_one_case if noun.deprel == "obl" else chance.random() < 0.15)

    if not (nouns := list(filter(can_be_asked, dependents(clause, verb, "obl", "obj")))):
        return None
    noun = nouns[0]
    cases = dependents(clause, noun, "case") if noun.deprel == "obl" else []
    rest = but(clause, but(subtree(clause, noun), cases))
    if noun.upos == "NOUN" and noun.ner == "O" and chance.random() < 0.6:
        word = chance.choice(["which", "what"])
        asked = [Node(word, word, "DET", "WDT", "PronType=Int", noun, "det"), noun]
    else:
        noun.form = "who" if noun.ner.endswith("PER") or chance.random() < 0.25 else "what"
        noun.upos, noun.xpos, noun.feats, noun.ner = "PRON", "WP", "PronType=Int", "O"
        asked = [noun]
    if auxiliaries := dependents(rest, verb, "aux", "aux:pass"):
        auxiliary = auxiliaries[0]
    elif verb.xpos in DO:
        auxiliary = Node(DO[verb.xpos][0], "do", "AUX", verb.xpos, DO[verb.xpos][1], verb, "aux")
        verb.form, verb.xpos, verb.feats = verb.lemma, "VB", "VerbForm=Inf"
    else:
        return None
    return [*asked, auxiliary, *but(rest, [auxiliary]), stop("?", verb)]


def order(nodes: Nodes, chance: random.Random) -> Nodes | None:
    """Turns "She watered the plants" into "Water the plants."."""
    if not (clause := core_clause(nodes, chance)):
        return None
    verb = root_of(clause)
    if not dependents(clause, verb, "obj") or verb.lemma in ("have", "include", "contain", "mean"):
        return None
    rest = clause[clause.index(verb) :]
    if any(node.head not in rest for node in rest[1:]):
        return None
    if chance.random() < 0.4:
        rest = but(rest, articles(rest))
    verb.form, verb.xpos, verb.feats = verb.lemma, "VB", "Mood=Imp|VerbForm=Fin"
    return rest + [stop(".", verb)] * (chance.random() < 0.7)


def articles(nodes: Nodes) -> Nodes:
    found = (node for node in nodes if node.deprel == "det" and node.lemma in ("a", "the"))
    return [node for node in found if node.ner == "O" and not dependents(nodes, node)]


def third_person(lemma: str) -> str:
    if lemma == "have":
        return "has"
    if re.search(r"[^aeiou]y$", lemma):
        return lemma[:-1] + "ies"
    return lemma + ("es" if re.search(r"(s|x|z|ch|sh|o)$", lemma) else "s")


def headline(nodes: Nodes, chance: random.Random) -> Nodes | None:
    """Turns "The mayor has opened a school" into "Mayor opens school"."""
    if not (clause := core_clause(nodes, chance)):
        return None
    verb = root_of(clause)
    subject = dependents(clause, verb, "nsubj", "nsubj:pass")[0]
    auxiliaries = dependents(clause, verb, "aux", "aux:pass")
    if subject.upos not in ("NOUN", "PROPN") or any(dependents(clause, node) for node in auxiliaries):
        return None
    clause = but(clause, articles(clause) + auxiliaries)
    if subject.deprel == "nsubj":
        is_plural = subject.xpos.endswith("S") or bool(dependents(clause, subject, "conj"))
        verb.form, verb.xpos = (verb.lemma, "VBP") if is_plural else (third_person(verb.lemma), "VBZ")
        verb.feats = DO[verb.xpos][1]
    if chance.random() < 0.3:
        for node in clause:
            if node.upos not in ("ADP", "DET", "CCONJ", "PART"):
                node.form = node.form[0].upper() + node.form[1:]
    return clause if len(clause) >= 3 else None


def fronted(nodes: Nodes, chance: random.Random) -> Nodes | None:
    """Turns "Prices rose in the spring" into "In the spring prices rose."."""
    if not (clause := core_clause(nodes, chance)):
        return None
    verb = root_of(clause)
    subject = dependents(clause, verb, "nsubj", "nsubj:pass")[0]
    for noun in reversed(dependents(clause, verb, "obl")):
        phrase = subtree(clause, noun)
        rest = but(clause, phrase)
        # Only a subject without a determiner is hard to tell from the noun before it.
        if subject.xpos == "NNS":
            rest = but(rest, dependents(articles(rest), subject))
        is_hard = rest[0].upos in ("NOUN", "PROPN", "ADJ")
        if phrase[0].form in FRONTED and len(phrase) <= 5 and (is_hard or chance.random() < 0.1):
            return [*phrase, *rest, stop(".", verb)]
    return None


def bare_relative(nodes: Nodes, _: random.Random) -> Nodes | None:
    """Turns "The man that she hired left" into "The man she hired left"."""
    for before, node in pairwise(nodes):
        is_object = node.deprel == "obj" and node.head is not None and node.head.deprel == "acl:relcl"
        if (
            is_object
            and node.form in RELATIVE_PRONOUNS
            and before.form != ","
            and not dependents(nodes, node)
        ):
            return but(nodes, [node])
    return None


def related_object(nodes: Nodes, chance: random.Random) -> Nodes | None:
    """Turns "We sent the parcel" into "The parcel we sent arrived.", with a verb of its own."""
    if not (clause := core_clause(nodes, chance)):
        return None
    verb = root_of(clause)
    objects = [node for node in dependents(clause, verb, "obj") if node.upos == "NOUN"]
    if not objects or len(clause) > 9 or (phrase := subtree(clause, objects[0]))[0].lemma != "the":
        return None
    if phrase[-1] is not objects[0]:
        return None
    form = chance.choice(
        ["failed", "left", "changed", "arrived", "disappeared", "worked", "won", "ended", "fell"]
    )
    main = Node(form, form, "VERB", "VBD", DO["VBD"][1], None, "root")
    verb.head, verb.deprel, objects[0].head, objects[0].deprel = objects[0], "acl:relcl", main, "nsubj"
    return [*phrase, *but(clause, phrase), main, stop(".", main)]


def extraposed(nodes: Nodes, _: random.Random) -> Nodes | None:
    """Turns "A law that bans it was passed" into "A law was passed that bans it"."""
    verb = root_of(nodes)
    subjects = dependents(nodes, verb, "nsubj", "nsubj:pass")
    clauses = dependents(nodes, subjects[0], "acl:relcl") if subjects else []
    if verb.upos != "VERB" or not clauses or nodes[-1].form != "." or nodes[-1].head is not verb:
        return None
    clause = subtree(nodes, clauses[0])
    rest = but(nodes[:-1], clause)
    # After a noun, the clause would be taken for that noun's.
    is_clear = all(node.upos in ("ADV", "ADP") for node in rest[rest.index(verb) + 1 :])
    return [*rest, *clause, nodes[-1]] if is_clear and clause[0].form in RELATIVE_PRONOUNS else None


def contracted_perfect(nodes: Nodes, chance: random.Random) -> Nodes | None:
    """Turns "The firm has sold it" into "It's sold it.", which looks like a passive."""
    if not (clause := core_clause(nodes, chance)):
        return None
    verb = root_of(clause)
    subject, auxiliaries = dependents(clause, verb, "nsubj"), dependents(clause, verb, "aux", "aux:pass")
    if not subject or [node.lemma for node in auxiliaries] != ["have"] or verb.xpos != "VBN":
        return None
    form, gender = chance.choice([("it", "Neut"), ("it", "Neut"), ("he", "Masc"), ("she", "Fem")])
    feats = f"Case=Nom|Gender={gender}|Number=Sing|Person=3|PronType=Prs"
    has = auxiliaries[0]
    has.form, has.xpos, has.feats = "'s", "VBZ", DO["VBZ"][1]
    rest = but(clause, subtree(clause, subject[0]))
    return [Node(form, form, "PRON", "PRP", feats, verb, "nsubj"), *rest, stop(".", verb)]


#: Each shape, and the share of the sentences on which it is tried.
SHAPES: dict[Shape, float] = {
    question: 0.25,
    order: 0.15,
    headline: 0.35,
    fronted: 0.8,
    bare_relative: 0.5,
    related_object: 0.3,
    extraposed: 1.0,
    contracted_perfect: 1.0,
}


def in_other_shapes(sentences: Iterable[Sentence], chance: random.Random) -> Iterator[Sentence]:
    """New sentences, made of those that have lemmas."""
    for sentence in sentences:
        for shape, share in SHAPES.items():
            if (
                sentence.lemmas[0]
                and chance.random() < share
                and (nodes := shape(nodes_of(sentence), chance))
            ):
                yield sentence_of(nodes)
