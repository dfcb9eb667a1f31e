"""Training and labelling with PyTorch. Without a GPU the same steps run on the CPU."""

from pathlib import Path

import numpy as np
import pytest
from support import SMALL, TINY, invented, require_large, save

import deprs
from deprs.training.labelling import labeller
from deprs.training.sampling import Share
from deprs.training.schedule import Schedule
from deprs.training.settings import Settings

torch = pytest.importorskip("torch", reason="needs the transformer extra")
DEV = invented(30, seed=1)


def train(output=None, **options):
    usual = {
        "dev": DEV,
        "epochs": 3,
        "batch_size": 8,
        "learning_rate": 0.02,
        "pytorch": 1,
        "sorted_batches": 4,
    }
    return deprs.train(invented(200), output, **{**SMALL, **usual, **options})


def test_the_backward_pass_through_time_agrees_with_finite_differences():
    from deprs.training.pytorch.bilstm import Recurrence

    inputs = [
        torch.randn(shape, dtype=torch.double, requires_grad=True) for shape in ((5, 2, 3, 12), (2, 4, 12))
    ]
    assert torch.autograd.gradcheck(Recurrence.apply, inputs)


def test_the_core_parses_with_what_pytorch_has_learned():
    assert train().info["scores"]["LAS"] > 95


def test_silver_data_and_vectors_are_learned_too():
    deprs.write(invented(200, seed=5), "silver.conllu")
    save("vectors.txt", "".join(f"{form} 0.1 {len(form)} -1\n" for form in [*DEV[0].forms, "unseen"]))
    parser = train(silver="silver.conllu", embeddings="vectors.txt", max_words=20, max_affixes=200)
    assert parser.info["scores"]["LAS"] > 90 and "unseen" in parser._model.vocabulary("words")
    assert len(parser._model.vocabulary("words")) <= 20 + len(DEV[0]) + 1


def test_a_sentence_beyond_the_padded_size_is_learned_as_far_as_it_fits():
    chain = deprs.Sentence(["w"] * 90, heads=[*range(2, 91), 0], deprels=["dep"] * 89 + ["root"])
    parser = deprs.train([chain] * 8, dev=[chain], epochs=40, pytorch=1, learning_rate=0.02, **SMALL)
    assert parser.info["scores"]["UAS"] > 90


@pytest.mark.skipif(torch.cuda.is_available(), reason="a GPU sums in no fixed order")
def test_a_resumed_run_ends_as_an_unbroken_one():
    def interrupt(share):
        if share > 0.6:
            raise KeyboardInterrupt

    train("whole", epochs=2, checkpoint_steps=3)
    with pytest.raises(KeyboardInterrupt):
        train("broken", epochs=2, checkpoint_steps=3, on_progress=interrupt)
    train("broken", epochs=2, checkpoint_steps=3, resume=True)
    assert Path("broken").read_bytes() == Path("whole").read_bytes()


def test_sorted_minibatches_have_each_sentence_once_and_like_lengths():
    lengths = np.random.default_rng(0).integers(1, 50, 120).astype(np.int32)
    settings = Settings(batch_size=10, gold_share=0.2, sorted_batches=4)
    schedule = Schedule(settings, [Share(range(20), 20)], range(4, 100), lengths)
    steps = list(schedule.minibatches(0))
    assert sorted(own for _, silver in steps for own in silver) == list(range(4, 100))
    assert np.mean([np.ptp(lengths[gold + [20 + own for own in silver]]) for gold, silver in steps]) < 16
    assert list(schedule.minibatches(0, 6)) == steps[6:]


@pytest.mark.parametrize("settings", [{"arch": "1-order-phrase"}, {"lstm_cell": "standard"}, {"pytorch": 0}])
def test_what_pytorch_cannot_train_is_refused(settings):
    with pytest.raises(deprs.ArgumentError, match=r"(?i)pytorch"):
        train(**settings)


@pytest.mark.parametrize("name", ["large", "multilingual"])
def test_a_teacher_labels_as_it_does_in_the_core(name):
    teacher, sentences = require_large(name), [deprs.Sentence(own.forms) for own in deprs.read(TINY)]
    ours, cores = (
        [word for own in labeller(teacher, "en", pytorch=pytorch)(sentences) for word in own]
        for pytorch in (True, False)
    )
    for column in ("form", "head", "deprel", "upos", "xpos", "feats", "ner"):
        same = [
            getattr(one, column) == getattr(other, column) for one, other in zip(ours, cores, strict=True)
        ]
        assert np.mean(same) > 0.94, column
