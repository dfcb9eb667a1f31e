"""Training, continuing and resuming."""

import json
import re
from pathlib import Path

import pytest
from support import (
    ARCHITECTURES,
    NETWORKS,
    SMALL,
    SMALL_FLAGS,
    TINY,
    assert_tree,
    invented,
    invoke,
    model_of,
    refusal,
    save,
    succeed,
)

import deprs

TRAIN, DEV = invented(150), invented(30, seed=1)


def train(sentences=TRAIN, output=None, **options):
    return deprs.train(sentences, output, **{"dev": DEV, "epochs": 3, **SMALL, **options})


def scores_of(parser, gold):
    return deprs.evaluate(gold, parser.parse(gold, retag=True))


@pytest.mark.parametrize("arch", NETWORKS)
def test_overfit_save_reload(arch):
    gold = list(deprs.read(TINY))
    trained = deprs.train(TINY, "model.deprs", dev=TINY, arch=arch, epochs=80, jackknife=0, batch_size=2)
    reloaded = deprs.load("model.deprs")
    assert set(scores_of(reloaded, gold).values()) == {100}
    tokens = [sentence.forms for sentence in gold]
    assert [reloaded.parse([forms])[0] for forms in tokens] == trained.parse(tokens)
    assert [path.name for path in Path().iterdir()] == ["model.deprs"]


@pytest.mark.parametrize("arch", NETWORKS)
def test_a_model_generalises(arch):
    assert scores_of(train(arch=arch, epochs=10), invented(30, seed=2))["LAS"] > 95


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_the_seed_decides_the_model_and_threads_do_not(arch):
    one, many, other = (train(arch=arch, epochs=1, **o).info for o in ({}, {"threads": 3}, {"seed": 1}))
    assert one == many
    assert one["epochs"] != other["epochs"]


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_a_resumed_run_ends_as_an_unbroken_one(arch):
    def interrupt(epoch):
        if epoch.number == 2:
            raise KeyboardInterrupt

    train(output="whole", arch=arch, epochs=4)
    with pytest.raises(KeyboardInterrupt):
        train(output="broken", arch=arch, epochs=4, on_epoch=interrupt)
    assert not Path("broken").exists()
    with pytest.raises(deprs.ModelError, match="epochs was 4"):
        train(output="broken", arch=arch, epochs=5, resume=True)
    with pytest.raises(deprs.ModelError, match="other data"):
        train(TRAIN[1:], "broken", arch=arch, epochs=4, resume=True)
    seen = []
    train(output="broken", arch=arch, epochs=4, resume=True, on_epoch=seen.append)
    assert [epoch.number for epoch in seen] == [3, 4]
    assert Path("broken").read_bytes() == Path("whole").read_bytes()


def test_a_saved_run_on_few_words_is_resumed_and_not_taken_for_corrections():
    # The first release wrote such checkpoints without `epochs` too.
    def interrupt(epoch):
        if epoch.number == 2:
            raise KeyboardInterrupt

    start, few, seen = train(), TRAIN[:50], []
    assert sum(map(len, few)) < 2000
    with pytest.raises(KeyboardInterrupt):
        deprs.train(few, "model", init=start, epochs=4, on_epoch=interrupt)
    deprs.train(few, "model", init=start, resume=True, on_epoch=seen.append)
    assert [epoch.number for epoch in seen] == [3, 4]


def test_the_best_epoch_is_kept():
    # The dev set contradicts the training data, so learning makes it worse.
    contrary = [deprs.Sentence(s.forms, heads=range(len(s))) for s in DEV]
    epochs = []
    info = train(dev=contrary, epochs=12, decoder="eisner", learning_rate=0.0004, on_epoch=epochs.append).info
    best = max(epoch.scores["LAS"] for epoch in epochs)
    assert epochs[info["best_epoch"] - 1].scores["LAS"] == best > epochs[-1].scores["LAS"]
    assert info["scores"]["LAS"] == pytest.approx(best, abs=3)


def test_sentences_are_held_out_without_a_dev_set():
    assert train(invented(200), dev=None, epochs=1).info["data"]["sentences"] == 190


def test_divergence_writes_no_model():
    options = ["--arch", "1-order-atomic", "--activation", "cube", "--learning-rate", 1000, "--init-range", 1]
    assert "diverged" in refusal("train", TINY, "-o", "model", *options)
    assert not Path("model").exists()


def test_crossing_arcs_are_counted_and_choose_the_decoder():
    with pytest.warns(deprs.DataWarning, match=r"\d+ training sentences have crossing arcs"):
        parser = train(invented(150, crossing=True), dev=invented(30, 1, crossing=True), epochs=12)
    assert parser.info["decoder"] in ("crossing", "mst")
    assert scores_of(parser, invented(30, 2, crossing=True))["UAS"] > 95
    with pytest.warns(deprs.DataWarning, match="approximated"):
        assert_tree(parser.parse([["balo", "ketis"] * 50_000])[0].heads)


@pytest.mark.parametrize("arch", NETWORKS)
def test_partial_trees_and_endless_sentences_do_no_harm(arch):
    sentences = invented(150)
    for number, sentence in enumerate(sentences):
        sentence.heads[number % 4] = -1
    sentences.append(deprs.Sentence(["la"] * 100_000, heads=range(100_000)))
    with pytest.warns(deprs.DataWarning) as caught:
        parser = train(sentences, arch=arch, epochs=10)
    messages = " ".join(str(warning.message) for warning in caught)
    assert "150 training words have no HEAD" in messages
    assert "1 sentences of more than 256 words" in messages
    assert scores_of(parser, DEV)["UAS"] > 90


@pytest.mark.parametrize("arch", NETWORKS)
def test_forms_and_heads_are_enough(arch):
    bare = [deprs.Sentence(s.forms, heads=s.heads) for s in TRAIN]
    [sentence] = train(bare, dev=bare, arch=arch, epochs=10).parse([DEV[0].forms])
    assert sentence.heads.tolist() == DEV[0].heads.tolist()
    assert {*sentence.deprels, *sentence.upos, *sentence.lemmas} == {None}


@pytest.mark.parametrize("arch", NETWORKS)
def test_even_an_untrained_model_uses_the_root_label_for_the_root_alone(arch):
    renamed = [
        deprs.Sentence(s.forms, heads=s.heads, deprels=[d.replace("root", "TOP") for d in s.deprels])
        for s in DEV
    ]
    for sentence in train(renamed, arch=arch, epochs=1, learning_rate=1e-9).parse([s.forms * 3 for s in DEV]):
        assert_tree(sentence.heads)
        assert [word.deprel == "TOP" for word in sentence] == [word.head == 0 for word in sentence]


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_init_learns_new_words_and_labels_and_keeps_the_old(arch):
    new = [
        deprs.Sentence(["Zorp", "blick"], upos=["INTJ", "SYM"], heads=[0, 1], deprels=["root", "zap"])
    ] * 30
    parser = deprs.train(new, dev=new, init=model_of(arch, format=1))
    annotate = parser.tag if arch == "tagger" else parser.parse
    learned, old = annotate([["Zorp", "blick"], ["The", "cat", "chased", "a", "moth", "."]])
    assert learned.upos == ["INTJ", "SYM"]
    assert arch == "tagger" or learned.deprels == ["root", "zap"]
    assert (old.xpos[:3], old.lemmas[2]) == (["DT", "NN", "VBD"], "chase")
    with pytest.raises(deprs.ArgumentError, match="cannot change"):
        deprs.train(new, dev=new, init=model_of(arch), hidden_size=99)


def test_the_command_reports_plots_and_describes():
    pytest.importorskip("matplotlib", reason="needs the plot extra")
    result = invoke(
        "train",
        TINY,
        "-o",
        "m.deprs",
        "--epochs",
        2,
        "--plot",
        "curve.png",
        "--data-license",
        "CC0",
        *SMALL_FLAGS,
    )
    assert (result.exit_code, result.stdout) == (0, "")
    assert "epoch 2/2" in result.stderr
    assert Path("curve.png").read_bytes().startswith(b"\x89PNG")
    info = json.loads(succeed("info", "m.deprs", "--json"))
    assert (info["arch"], info["data"]["name"], info["data"]["license"]) == ("context", "tiny.conllu", "CC0")
    assert info["checksum"] in succeed("info", "-m", "m.deprs")


def test_the_papers_settings_are_the_defaults():
    settings = deprs.Settings.default("2-order-phrase", 200_000)
    assert (settings.embedding_size, settings.hidden_size, settings.l2, settings.margin) == (
        50,
        200,
        1e-4,
        0.3,
    )
    assert (settings.learning_rate, settings.batch_size, settings.dropout, settings.jackknife) == (
        0.1,
        20,
        0.5,
        10,
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((TINY, "-o", "no/folder"), "cannot write"),
        ((TINY, "-o", "m", "--dropout", 1), "dropout must be"),
        ((TINY, "-o", "m", "--lstm-size", 20), "multiple of 16"),
        ((TINY, "-o", "m", "--plot", "curve.doc"), "cannot draw"),
        (("empty.conllu", "-o", "m"), "no sentences"),
        (("bare.conllu", "-o", "m"), "no heads"),
        (("bare.conllu", "-o", "bare.conllu"), "would replace"),
    ],
)
def test_hopeless_runs_are_refused_at_once(arguments, cause):
    if "--plot" in arguments:
        pytest.importorskip("matplotlib", reason="needs the plot extra")
    save("empty.conllu", "")
    save("bare.conllu", "1\tA\n")
    assert cause in refusal("train", *arguments)


@pytest.mark.parametrize("activation", ["tanh-cube", "cube", "tanh"])
@pytest.mark.parametrize("arch", ["1-order-atomic", "1-order-phrase", "2-order-phrase"])
def test_the_papers_defaults_learn_long_sentences(arch, activation):
    def joined(sentences):
        forms, upos, heads, deprels = [], [], [], []
        for sentence in sentences:
            start = len(forms)
            heads += [head + start if head else 2 * bool(start) for head in sentence.heads]
            deprels += [label.replace("root", "conj") if start else label for label in sentence.deprels]
            forms, upos = forms + sentence.forms, upos + sentence.upos
        return deprs.Sentence(forms, upos=upos, heads=heads, deprels=deprels)

    long = [joined(invented(7, seed)) for seed in range(45)]
    options = {"arch": arch, "activation": activation, "jackknife": 0, "epochs": 25}
    assert deprs.train(long[5:], dev=long[:5], **options).info["scores"]["UAS"] > 85


def test_a_run_that_learns_nothing_says_so():
    chains = [deprs.Sentence(s.forms * 3, heads=range(3 * len(s))) for s in DEV]
    with pytest.warns(deprs.DataWarning, match="no better than attaching each word to its neighbour"):
        train(dev=chains, epochs=1)


def test_data_without_feats_leaves_those_of_the_starting_model():
    gold = list(deprs.read(TINY))
    bare = [deprs.Sentence(s.forms, upos=s.upos, heads=s.heads, deprels=s.deprels) for s in gold]
    start = deprs.load(model_of("context"))
    continued = deprs.train(bare, dev=bare, init=start, epochs=60, learning_rate=0.005)
    [before], [after] = (parser.parse([gold[0].forms]) for parser in (start, continued))
    assert any(before.feats)
    assert after.feats == before.feats


@pytest.mark.parametrize("name", ["bundled", "fast"])
def test_a_few_corrections_are_learned_and_then_training_stops(name):
    start = deprs.load(name)
    corrected = start.parse([s.forms for s in deprs.read(TINY)])
    corrected[0].deprels[4] = "obl"
    with pytest.warns(deprs.DataWarning, match="too few sentences"):
        parser = deprs.train(corrected, init=name)
    assert parser.parse([corrected[0].forms])[0].deprels == corrected[0].deprels
    assert len(parser.info["epochs"]) < parser.info["settings"]["epochs"]
    parser.save("mine.deprs")
    described = succeed("info", "mine.deprs")
    assert start.info["checksum"] in described
    assert "CC BY-SA 4.0" in described
    for kept in ("decoder", "temperature"):
        assert parser.info[kept] == start.info[kept]
    unrelated = "Her brother, who lives in Oslo, has written two books about birds."
    assert parser(unrelated).sentences[0].deprels == start(unrelated).sentences[0].deprels


def test_no_correction_is_held_out_and_new_labels_are_learned():
    corrected = deprs.load("fast").parse([s.forms for s in deprs.read(TINY)] * 4)
    for sentence in corrected:
        sentence.deprels[:] = ["article" if label == "det" else label for label in sentence.deprels]
    with pytest.warns(deprs.DataWarning, match="too few sentences"):
        parser = deprs.train(corrected, init="fast")
    assert parser.info["data"]["sentences"] == len(corrected) >= 40
    assert parser.parse([corrected[0].forms])[0].deprels == corrected[0].deprels


def test_corrections_that_cannot_be_learned_are_warned_of():
    one, other = deprs.load("fast").parse([["Dogs", "chase", "cats"]] * 2)
    other.deprels[2] = "xcomp"
    with pytest.warns(deprs.DataWarning, match="some corrections were not learned"):
        parser = deprs.train([one, other], dev=[one], init="fast")
    # Steps that teach nothing are not kept.
    assert parser.info["best_epoch"] == 1


def test_a_continued_model_gets_no_more_dropout_than_its_parent():
    parser = deprs.train(TINY, dev=TINY, init="fast", epochs=1)
    assert parser.info["settings"]["dropout"] == deprs.load("fast").info["settings"]["dropout"] < 0.1


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_no_model_keeps_an_address(arch):
    secrets = ["ann.lee@example.org", "https://example.org/ann", "555-867-5309"]
    tags = {"upos": ["NOUN"] * 3, "heads": [0, 1, 1], "deprels": ["root", "list", "list"]}
    train(TRAIN + [deprs.Sentence(secrets, lemmas=secrets, **tags)] * 30, "model", arch=arch, epochs=1)
    assert not re.search(rb"example\.org|\d{3}-\d{3}-\d{4}", Path("model").read_bytes())


def test_the_probability_of_a_head_does_not_outlive_it():
    first = succeed("parse", TINY, "--confidence")
    assert "HeadProb=" in first
    assert succeed("parse", "--from", "conllu", input=first) == succeed("parse", TINY)


def test_a_ud_folder_gives_its_splits_name_and_licence():
    Path("UD_Toy-One").mkdir()
    for split, sentences in {"train": TRAIN, "dev": DEV, "test": DEV[:3]}.items():
        deprs.write(sentences, f"UD_Toy-One/xx_one-ud-{split}.conllu")
    save("UD_Toy-One/README.md", "License: CC BY 4.0\n")
    data = train("UD_Toy-One", dev=None, epochs=1).info["data"]
    assert (data["name"], data["license"], data["sentences"]) == ("UD_Toy-One", "CC BY 4.0", len(TRAIN))


def test_going_on_keeps_the_words_that_occurred_once():
    first = deprs.train(TINY, dev=TINY, epochs=1, **SMALL)
    known = first._model.vocabulary("words")
    assert any(word.startswith("\0") for word in known)
    second = deprs.train(list(deprs.read(TINY))[:3], dev=TINY, init=first, epochs=1)
    assert second._model.vocabulary("words") == known


def test_a_word_that_occurs_once_is_not_kept_in_clear_text():
    secret = deprs.Sentence(["Zyxwvut", "left"], heads=[2, 0], deprels=["nsubj", "root"])
    for count in (1, 2):
        deprs.train([*deprs.read(TINY), *[secret] * count], "model.deprs", dev=TINY, epochs=1, **SMALL)
        assert (b"zyxwvut" in Path("model.deprs").read_bytes().lower()) == (count == 2)


def test_a_loss_that_climbs_halves_the_rate_and_is_reported_if_that_does_not_help(monkeypatch):
    rates, real = [], deprs._core.Trainer

    class Spoiled:
        """It learns in its first epoch, and then only loses."""

        def __init__(self, *arguments):
            self._real, self._untrained = real(*arguments), real(*arguments)
            self.census = self._real.census

        def step(self, gold, silver, rate):
            rates.append(rate)
            return self._real.step(gold, silver, rate) if len(rates) <= 100 else 50.0

        def model(self):
            return (self._real if len(rates) <= 100 else self._untrained).model()

    monkeypatch.setattr(deprs._core, "Trainer", Spoiled)
    with pytest.warns(deprs.DataWarning, match="climbed in epoch 2.*that of epoch 1"):
        options = {"arch": "1-order-atomic", "epochs": 3, "batch_size": 1, "warmup_steps": 1}
        deprs.train(invented(100), dev=invented(20, 1), **{**SMALL, **options})
    assert rates[250] == rates[150] / 2
