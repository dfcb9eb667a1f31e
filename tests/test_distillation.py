"""A small model from raw text and a teacher."""

import random
from pathlib import Path

from support import GERMAN, save, succeed
from trees import tree

import deprs
import deprs.training.labelling
from deprs.training.copies import copies_of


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
    monkeypatch.setattr(deprs.training.labelling, "_SHARD_WORDS", 10)
    save("text.txt", "".join(f"Der Hund sieht {number} Katzen.\n" for number in range(50)))
    for words in (20, 50):
        deprs.distil("text.txt", "de.deprs", language="de", teacher=bilingual, words=words, epochs=1)
    shards = [list(deprs.read(shard)) for shard in Path("de.deprs.silver").iterdir()]
    numbers = [{form for s in shard for form in s.forms if form.isdigit()} for shard in shards]
    assert len(shards) == 5 and len(set().union(*numbers)) == sum(map(len, numbers)) >= 5


def learned_forms():
    return {
        form for shard in Path("de.deprs.silver").iterdir() for own in deprs.read(shard) for form in own.forms
    }


def test_labels_of_other_text_or_of_another_teacher_are_never_learned(bilingual):
    def distil(animal, teacher):
        save("text.txt", "".join(f"Der Hund sieht {number} {animal}.\n" for number in range(50)))
        student = deprs.distil("text.txt", "de.deprs", language="de", teacher=teacher, epochs=1)
        return set(student._model.vocabulary("words")), set(Path("de.deprs.silver").iterdir())

    distil("Katzen", bilingual)
    words, files = distil("Pferde", bilingual)
    assert "pferde" in words and "katzen" not in words and "Katzen" not in learned_forms()
    assert distil("Pferde", "default")[1].isdisjoint(files)


def test_no_more_text_is_read_than_is_needed(bilingual):
    lines = "".join(f"Der Hund sieht {number} Katzen.\n" for number in range(100_000))
    save("text.txt", lines.encode() + b"\xff is no UTF-8\n")
    student = deprs.distil("text.txt", "de.deprs", language="de", teacher=bilingual, words=600, epochs=1)
    assert 600 <= student.info["data"]["silver_words"] < 1800


def test_copies_keep_their_trees_and_entities():
    sentence = tree("Jürgen/PROPN/2/nsubj läuft/VERB/0/root ./PUNCT/2/punct")
    sentence.misc = ["NER=B-PER", "NER=O", "NER=O"]
    chance = random.Random(0)
    copies = [copy for _ in range(500) for copy in copies_of(sentence, "de", chance)]
    assert {"Jürgen läuft", "jürgen läuft .", "Juergen laeuft .", "JÜRGEN läuft ."} <= {
        copy.text for copy in copies
    }
    assert {(copy[0].ner, copy[0].head) for copy in copies} == {("B-PER", 2)}
