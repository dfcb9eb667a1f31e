"""Learning from model-labelled data."""

from pathlib import Path

import pytest
from support import SMALL, TINY, invented, refusal, save, succeed

import deprs

DEV = invented(30, seed=1)


@pytest.fixture(autouse=True)
def silver_folder(in_a_folder_of_its_own):
    Path("silver/more").mkdir(parents=True)
    deprs.write(invented(150, seed=5), "silver/a.conllu")
    deprs.write(invented(150, seed=6), "silver/more/b.conllu.gz")


def train(gold=(), output=None, **options):
    return deprs.train(gold, output, **{"silver": "silver", "dev": DEV, "epochs": 4, **SMALL, **options})


def test_silver_data_alone_is_enough():
    parser = train(dev=None)
    assert deprs.evaluate(DEV, parser.parse(DEV, retag=True))["LAS"] > 95
    words = sum(map(len, invented(150, seed=5) + invented(150, seed=6)))
    assert (parser.info["data"]["words"], parser.info["data"]["silver_words"]) == (0, words)
    assert parser(" ".join(DEV[0].forms)).sentences[0].forms == DEV[0].forms


def test_gold_and_silver_are_both_learned():
    gold = [
        deprs.Sentence(["Zorp", "blick"], upos=["INTJ", "SYM"], heads=[0, 1], deprels=["root", "zap"])
    ] * 9
    parser = train(gold, gold_share=0.25)
    assert parser.parse([["Zorp", "blick"]])[0].deprels == ["root", "zap"]
    assert parser.info["scores"]["LAS"] > 95


def test_each_silver_sentence_comes_once_an_epoch_beside_the_gold_share():
    from deprs.training.sampling import Share
    from deprs.training.schedule import Schedule

    schedule = Schedule(deprs.Settings(batch_size=10, gold_share=0.25), [Share(range(7), 7)], range(3, 803))
    first, second = (list(schedule.minibatches(epoch)) for epoch in (0, 1))
    assert sorted(number for _, silver in first for number in silver) == list(range(3, 803))
    assert sum(len(gold) for gold, _ in first) == 250
    assert first[0][1] != second[0][1]


def test_the_vocabulary_goes_by_counts():
    common = deprs.Sentence(["often"] * 200 + ["once"], heads=range(201))
    deprs.write([common], "silver/c.conllu")
    words = train(TINY, epochs=1, silver_words=1)._model.vocabulary("words")
    assert "often" in words
    assert len(words) == 1 + len(train(TINY, epochs=1, silver_words=0)._model.vocabulary("words"))


def test_a_run_resumes_within_an_epoch_on_any_threads():
    def interrupt(share):
        if share > 0.7:
            raise KeyboardInterrupt

    options = {"epochs": 1, "checkpoint_steps": 10}
    train(TINY, "whole", **options)
    with pytest.raises(KeyboardInterrupt):
        train(TINY, "broken", on_progress=interrupt, **options)
    shares = []
    train(TINY, "broken", resume=True, threads=3, on_progress=shares.append, **options)
    assert shares[0] > 0.5
    assert Path("broken").read_bytes() == Path("whole").read_bytes()


def test_a_model_adapts_to_raw_text_in_two_commands():
    text = "Stir in the flour. Bake until golden. Leave the loaf to cool on a rack, and slice it thinly.\n\n"
    succeed("parse", save("mine.txt", text * 20), "-o", "mine.conllu")
    succeed("train", "--silver", "mine.conllu", "--init", "fast", "-o", "mine.deprs", "--epochs", 3)
    assert succeed("parse", "mine.txt", "-m", "mine.deprs").count("\troot\t") == 60
    assert (
        deprs.load("mine.deprs").info["data"]["continues"]["checksum"] == deprs.load("fast").info["checksum"]
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--silver", "nowhere"), "nowhere"),
        (("--silver", "empty"), "no CoNLL-U files"),
        (("--silver", "bare.conllu"), "has no heads"),
        (("--silver", "broken.conllu"), "broken.conllu"),
        (("--silver", "silver", "--arch", "1-order-atomic"), "only the context architecture"),
    ],
)
def test_useless_silver_data_is_refused(arguments, cause):
    Path("empty").mkdir()
    save("bare.conllu", "1\tA\n")
    save("broken.conllu", "1\tA\t_\t_\t_\t_\tnine\t_\t_\t_\n")
    assert cause in refusal("train", "-o", "model", *arguments)
