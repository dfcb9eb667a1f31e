"""Scoring."""

import json
import random

import pytest
from support import TINY, model_of, official, refusal, save, succeed

import deprs

GOLD = TINY.read_text()


def scores(system, *options):
    return json.loads(succeed("eval", TINY, save("system.conllu", system), "--json", *options))


def resegmented(seed):
    """The gold text with other sentences, tokens and multiword tokens, parsed."""
    rng, sentences = random.Random(seed), [[]]
    for token in " ".join(sentence.text for sentence in deprs.read(TINY)).replace(".", " .").split():
        cut = rng.randrange(1, len(token)) if len(token) > 2 and rng.random() < 0.15 else None
        cut = len(token) - 3 if token.endswith("n't") and rng.random() < 0.6 else cut
        sentences[-1].append((token, [token[:cut], token[cut:]] if cut else [token]))
        if rng.random() < (0.8 if token == "." else 0.04):
            sentences.append([])
    lines = []
    for tokens in filter(None, sentences):
        id = 1
        for token, words in tokens:
            if len(words) > 1 and rng.random() < 0.6:
                lines.append(f"{id}-{id + 1}\t{token}")
            lines += [f"{id + index}\t{word}" for index, word in enumerate(words)]
            id += len(words)
        lines.append("")
    return succeed("parse", "-m", model_of("context"), input="\n".join(lines) + "\n")


@pytest.mark.parametrize("seed", range(6))
def test_every_metric_equals_the_official_one(seed):
    ours = scores(resegmented(seed))
    rows = [line.split("|") for line in official("udeval", "-v", TINY, "system.conllu").splitlines()[2:]]
    theirs = {cells[0].strip(): float(cells[3]) for cells in rows}
    assert ours == pytest.approx({name: theirs[name] for name in ours}, abs=0.0051)
    assert 0 < ours["LAS"] < ours["Words"] < 100


def test_subtypes_are_ignored_and_the_conventions_printed():
    assert scores(GOLD.replace("\tobl\t", "\tobl:tmod\t"))["LAS"] == 100
    assert "punctuation counted" in succeed("eval", TINY, TINY)


def test_no_punct_goes_by_upos_or_else_by_the_papers_tags():
    wrong = GOLD.replace("\tpunct\t", "\tdep\t")
    assert scores(wrong)["LAS"] < scores(wrong, "--no-punct")["LAS"] == 100
    save("gold.tab", "Go\tVB\t0\n,\t,\t1\n(\t-LRB-\t1\n")
    save("system.tab", "Go\tVB\t0\n,\t,\t3\n(\t-LRB-\t2\n")
    assert deprs.evaluate("gold.tab", "system.tab", no_punct=True)["UAS"] == 50


def test_breakdowns_find_the_errors():
    wrong = GOLD.replace("\tamod\t", "\tcompound\t")
    result = scores(wrong, "--by", "deprel")
    assert {row["group"] for row in result["breakdown"] if row["f1"] < 100} == {"amod", "compound"}
    assert result["confusions"] == [{"gold": "amod", "system": "compound", "count": 3}]
    [row] = scores(wrong, "--by", "length")["breakdown"]
    assert (row["group"], row["gold"] - row["correct"]) == ("1-10", 3)


def test_against_shows_what_got_better_and_worse():
    save("system.conllu", GOLD.replace("\tamod\t", "\tdep\t"))
    save("other.conllu", GOLD.replace("\tcop\t", "\tdep\t"))
    rows = [
        line.split()
        for line in succeed("eval", TINY, "system.conllu", "--against", "other.conllu").splitlines()
    ]
    assert [(row[0], row[-1]) for row in rows if row[-1:] in (["better"], ["worse"])] == [
        ("cop", "better"),
        ("amod", "worse"),
    ]


def test_another_text_is_refused():
    message = refusal("eval", TINY, save("system.conllu", GOLD.replace("Dogs", "Cats")))
    assert "system.conllu: the texts differ in gold sentence 3" in message


def test_gold_sentences_must_be_trees_and_should_have_heads():
    cyclic, bare = deprs.Sentence(["a", "b"], heads=[2, 1]), deprs.Sentence(["a", "b"])
    with pytest.raises(deprs.InputError, match="index 1: the heads form a cycle"):
        deprs.evaluate([bare, cyclic], [bare, cyclic])
    with pytest.raises(deprs.InputError, match="cycle"):
        deprs.train([cyclic] * 3)
    with pytest.warns(deprs.DataWarning, match="no heads"):
        deprs.evaluate([bare], [cyclic])


@pytest.mark.parametrize("copies", [(50, 49), (49, 50)])
def test_a_side_that_ends_early_is_refused(copies):
    gold, system = (save(f"{count}.conllu", GOLD * count) for count in copies)
    number = 49 * len(list(deprs.read(TINY))) + 1
    assert f"differ in gold sentence {number}:" in refusal("eval", gold, system)
