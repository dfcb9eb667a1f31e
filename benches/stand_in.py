"""`deprs.spacy.load` beside spaCy's own pipelines: speed, agreement, three recipes, and other languages.

python benches/stand_in.py work/ dev.conllu.xz texts.txt --spacy en_core_web_sm --treebank UD_German-GSD

`dev.conllu.xz` holds sentences that `en_core_web_trf` has labelled, with their entities. `texts.txt` has a
paragraph on each line, and should not repeat itself. Set `OPENBLAS_NUM_THREADS=1` for spaCy's sake.
"""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from common import command_line, print_machine, print_table, ratios, split, spread
from peers import spacy_pipeline
from spacy.tokens import Doc

import deprs
import deprs.spacy

Results = Iterator[tuple[object, ...]]


def children(token: Any, *labels: str) -> list[Any]:
    return [child for child in token.children if child.dep_ in labels]


def subject_verb_object(doc: Any) -> Results:
    for verb in doc:
        for subject in children(verb, "nsubj"):
            yield from ((subject.idx, verb.idx, own.idx) for own in children(verb, "dobj"))


def prepositional_phrases(doc: Any) -> Results:
    for head in doc:
        for preposition in children(head, "prep"):
            yield from ((head.idx, preposition.idx, own.idx) for own in children(preposition, "pobj"))


def people_and_places(doc: Any) -> Results:
    return ((own.start_char, own.end_char, own.label_) for own in doc.ents if own.label_ in ("PERSON", "GPE"))


def entities(doc: Any) -> Results:
    return ((own.start_char, own.end_char, own.label_) for own in doc.ents)


def reference_docs(path: Path, vocab: Any) -> Iterator[Any]:
    for sentence in deprs.read(path):
        words = list(sentence)
        misc = [dict(entry.partition("=")[::2] for entry in (word.misc or "").split("|")) for word in words]
        yield Doc(
            vocab,
            [word.form for word in words],
            ["SpaceAfter" not in own for own in misc[:-1]] + [False],
            heads=[(word.head or word.id) - 1 for word in words],
            deps=[word.deprel if word.head else "ROOT" for word in words],
            ents=[own.get("NER", "O") for own in misc],
        )


def recipes(reference: Path, pipelines: dict[str, Any]) -> None:
    wanted = list(reference_docs(reference, pipelines["deprs"].vocab))
    parsed = {name: list(nlp.pipe(doc.text for doc in wanted)) for name, nlp in pipelines.items()}

    def results(recipe: Callable[[Any], Results], docs: Iterable[Any]) -> set[object]:
        return {(number, result) for number, doc in enumerate(docs) for result in recipe(doc)}

    rows = []
    for recipe in (subject_verb_object, prepositional_phrases, people_and_places, entities):
        right = results(recipe, wanted)
        for name, docs in parsed.items():
            found = results(recipe, docs)
            both = 100 * len(found & right)
            shares = [both / len(right), both / len(found), 2 * both / (len(right) + len(found))]
            rows.append([recipe.__name__, name, len(right), len(found), *shares])
    print_table(["Recipe", "Pipeline", "The reference's", "Found", "Recall", "Precision", "F1"], rows)


def speed(texts: list[str], peer: str, rounds: int) -> None:
    """Each round loads both afresh, so that neither has seen the words. spaCy takes the first tenth."""

    def rate(nlp: Any, own: list[str], batch_size: int | None) -> float:
        nlp("Warm up.")
        start = time.process_time()
        return sum(map(len, nlp.pipe(own, batch_size=batch_size))) / (time.process_time() - start)

    ours, theirs = [], []
    for _ in range(rounds):
        theirs.append(rate(spacy_pipeline(peer), texts[: len(texts) // 10], 64))
        ours.append(rate(deprs.spacy.load("en"), texts, None))
    row = [spread(ours), spread(theirs), spread(ratios(ours, theirs), 1)]
    print_table(["Tokens/s", "spaCy's", "Times spaCy"], [row])


def plain_arcs(sentence: deprs.Sentence) -> Iterator[tuple[int, int, int, str]]:
    """For each word outside contractions: its start and end, its head's start, and its relation."""
    spans: dict[int, tuple[int, int]] = {}
    contracted = {
        id: (first, form) for first, last, form in sentence.multiword_tokens for id in range(first, last + 1)
    }
    end = 0
    for word in sentence:
        first, form = contracted.get(word.id, (word.id, word.form))
        if first == word.id:
            start = sentence.text.index(form, end)
            end = start + len(form)
        spans[word.id] = start, end
    for word in sentence:
        if word.id not in contracted:
            yield *spans[word.id], spans[word.head or word.id][0], (word.deprel or "").split(":")[0]


def language(treebank: Path) -> list[object]:
    """LAS from raw text, on the words that are no contractions and that spaCy's tokenizer gives too."""
    gold = split(treebank, "dev")
    code, sentences = gold.name.split("_")[0], list(deprs.read(gold))
    texts, counts = [sentence.text for sentence in sentences], Counter[str]()
    native, docs = deprs.load(language=code).parse_text(texts), deprs.spacy.load(code).pipe(texts)
    for sentence, document, doc in zip(sentences, native, docs, strict=True):
        parses = {
            "native": {(w.start, w.end): (w.parent or w, w.deprel or "") for w in document.words},
            "spacy": {(t.idx, t.idx + len(t)): (t.head, t.dep_.lower()) for t in doc},
        }
        for start, end, head, relation in plain_arcs(sentence):
            counts["words"] += 1
            if (start, end) not in parses["spacy"]:
                continue
            counts["scored"] += 1
            for name, arcs in parses.items():
                if (start, end) in arcs:
                    own, label = arcs[start, end]
                    first, last = (own.idx, own.idx + len(own)) if name == "spacy" else (own.start, own.end)
                    counts[name] += first <= head < last and label.split(":")[0] == relation
    scores = [100 * counts[name] / counts["scored"] for name in ("native", "spacy")]
    return [gold.name, 100 * counts["scored"] / counts["words"], *scores]


def main() -> None:
    arguments = command_line(__doc__)
    arguments.add_argument("reference", type=Path)
    arguments.add_argument("texts", type=Path)
    arguments.add_argument("--spacy", default="en_core_web_sm", help="the pipeline to compare with")
    arguments.add_argument("--treebank", type=Path, action="append", default=[])
    arguments.add_argument("--rounds", type=int, default=5)
    given = arguments.parse_args()

    print_machine()
    peer = spacy_pipeline(given.spacy)
    recipes(given.reference, {"deprs": deprs.spacy.load("en"), "spaCy": peer})
    speed(list(filter(None, given.texts.read_text("utf-8").split("\n"))), given.spacy, given.rounds)
    header = ["Treebank", "Words that are spaCy's tokens, %", "Native LAS", "In spaCy"]
    print_table(header, map(language, given.treebank))


if __name__ == "__main__":
    main()
