"""A small model from raw text and a teacher."""

import random
from pathlib import Path

from support import GERMAN, save, succeed
from trees import tree

import deprs
import deprs.training.distillation
from deprs.training.copies import reshaped


def test_a_student_learns_its_teachers_trees_but_nothing_that_is_held_out(bilingual):
    first, *others = deprs.read(GERMAN)
    save("text.txt", "\n".join(sentence.text for sentence in [first, *others]).encode())
    deprs.write([first], "held.conllu")
    options = {"language": "de", "teacher": bilingual, "held_out": ["held.conllu"], "batch_size": 4}
    student = deprs.distil("text.txt", "de.deprs", epochs=150, **options)
    labelled = list(deprs.read(next(Path("de.deprs.silver").iterdir())))
    assert first.forms not in [sentence.forms for sentence in labelled]
    assert student.languages == ["de"] and student.entity_labels
    parsed = student.parse([sentence.forms for sentence in labelled])
    right = sum(int((own.heads == given.heads).sum()) for own, given in zip(parsed, labelled, strict=True))
    assert right >= 0.9 * sum(map(len, labelled))


def test_a_second_run_labels_nothing_again(bilingual):
    save("text.txt", "\n".join(sentence.text for sentence in deprs.read(GERMAN)).encode())
    command = [
        "distil",
        "text.txt",
        "--language",
        "de",
        "--teacher",
        bilingual,
        "--epochs",
        "1",
        "-o",
        "de.deprs",
    ]
    succeed(*command)
    [shard] = Path("de.deprs.silver").iterdir()
    written = shard.stat().st_mtime_ns
    succeed(*command)
    assert shard.stat().st_mtime_ns == written


def test_a_run_for_more_words_goes_on_with_new_text(bilingual, monkeypatch):
    monkeypatch.setattr(deprs.training.distillation, "_SHARD_WORDS", 10)
    save("text.txt", "".join(f"Der Hund sieht {number} Katzen.\n" for number in range(50)))
    for words in (20, 50):
        deprs.distil("text.txt", "de.deprs", language="de", teacher=bilingual, words=words, epochs=1)
    shards = [list(deprs.read(shard)) for shard in Path("de.deprs.silver").iterdir()]
    numbers = [{form for s in shard for form in s.forms if form.isdigit()} for shard in shards]
    assert len(shards) == 5 and len(set().union(*numbers)) == sum(map(len, numbers)) >= 5


def test_copies_keep_their_trees_and_entities():
    sentence = tree("Jürgen/PROPN/2/nsubj läuft/VERB/0/root ./PUNCT/2/punct")
    sentence.misc = ["NER=B-PER", "NER=O", "NER=O"]
    chance = random.Random(0)
    copies = [copy for _ in range(500) if (copy := reshaped(sentence, "de", chance))]
    assert {"Jürgen läuft", "jürgen läuft .", "Juergen laeuft ."} <= {copy.text for copy in copies}
    assert {(copy[0].ner, copy[0].head) for copy in copies} == {("B-PER", 2)}
