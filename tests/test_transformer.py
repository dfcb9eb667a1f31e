"""Transformers: the forward pass, the base's weights, training, and the bundled `large`."""

import pickle
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import (
    COMMAND,
    FIXTURES,
    TINY,
    assert_tree,
    invented,
    model_of,
    refusal,
    require_large,
    save,
    succeed,
)

import deprs
from deprs.engine import Tuning
from deprs.model_file import open_model

BASE = FIXTURES / "tiny-base"
ADAPTER = model_of("transformer").with_suffix(".adapter")
WHOLE = ADAPTER.with_suffix(".deprs")
TOKENS = [sentence.forms for sentence in deprs.read(TINY)] + [
    ["Unseen", "<s>", "naïve", "words", "sing", "!"]
]


@pytest.fixture(autouse=True)
def with_an_empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("DEPRS_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("DEPRS_BASE", raising=False)


def train(output=None, sentences=TINY, **options):
    pytest.importorskip("torch", reason="needs the transformer extra")
    sizes = {"hidden_size": 16, "label_size": 16, "dot_size": 16, "adapter_rank": 2, "learning_rate": 0.01}
    return deprs.train(
        sentences, output, **{"dev": TINY, "arch": "transformer", "base": BASE, **sizes, **options}
    )


def reference_states(adapter, forms):
    """`[ROOT and words, width]`, by the `transformers` library with the adapter added to its weights."""
    import torch
    from tokenizers import Tokenizer
    from transformers import RobertaModel

    def ours(name):
        return torch.from_numpy(adapter.weights(name))

    def set_norm(norm, name):
        norm.weight.data, norm.bias.data = ours(f"{name}.gain")[0], ours(f"{name}.bias")[0]
        return norm

    model = RobertaModel.from_pretrained(BASE, add_pooling_layer=False).eval()
    set_norm(model.embeddings.LayerNorm, "input_norm")
    for number, layer in enumerate(model.encoder.layer):
        own = layer.attention.self
        linears = {
            "attend": [own.query, own.key, own.value],
            "mix": [layer.attention.output.dense],
            "expand": [layer.intermediate.dense],
            "contract": [layer.output.dense],
        }
        for name, parts in linears.items():
            down, up, bias = (ours(f"layers.{number}.{name}.{part}") for part in ("down", "up", "bias"))
            changes, biases = (down @ up).T.chunk(len(parts)), bias[0].chunk(len(parts))
            for part, change, bias in zip(parts, changes, biases, strict=True):
                part.weight.data, part.bias.data = part.weight.data + change, bias
        set_norm(layer.attention.output.LayerNorm, f"layers.{number}.attention_norm")
        set_norm(layer.output.LayerNorm, f"layers.{number}.output_norm")

    tokenizer, ids, ends = Tokenizer.from_file(str(BASE / "tokenizer.json")), [0], [(0, 0)]
    tokenizer.encode_special_tokens = True
    for form in forms:
        pieces = tokenizer.encode(f" {form}").ids
        pieces = pieces if len(pieces) <= 6 else pieces[:5] + pieces[-1:]
        ends.append((len(ids), len(ids) + len(pieces) - 1))
        ids += pieces
    states = model(torch.tensor([[*ids, 2]])).last_hidden_state[0]
    word_norm = set_norm(torch.nn.LayerNorm(32, model.config.layer_norm_eps), "word_norm")
    return word_norm(states[torch.tensor(ends)].sum(1))


def test_the_forward_pass_is_that_of_the_transformers_library():
    torch = pytest.importorskip("torch", reason="needs the transformer extra")
    pytest.importorskip("transformers", reason="needs the transformers library")
    from deprs.training.pytorch.examples import Places
    from deprs.training.pytorch.heads import ArcHead
    from deprs.training.pytorch.tensors import core_views

    adapter, arcs = open_model(ADAPTER), ArcHead(32, 16, 16).requires_grad_(False)
    for name, weights in core_views(arcs, "heads.arcs").items():
        weights[:] = torch.from_numpy(adapter.weights(name))
    # So hot that no probability is near 1, where it would hide an error.
    adapter.set_decoding("und", "mst", 10.0)
    floats, int8 = (deprs.Parser._of(adapter, Tuning(None, int8, str(BASE)), 1) for int8 in (False, True))
    for forms in TOKENS:
        places = Places.packed(torch.tensor([len(forms)]))
        expected = (arcs(reference_states(adapter, forms), places) / 10).softmax(1).detach().numpy()
        assert expected.max() < 0.99
        for parser, tolerance in ((floats, 0.01), (int8, 0.08)):
            [found] = parser.parse([forms], confidence=True, exact=True)
            assert found.head_probs == pytest.approx(
                expected[np.arange(len(forms)), found.heads], abs=tolerance
            )


def test_a_result_depends_on_neither_batch_nor_threads():
    one, many = deprs.load(WHOLE), deprs.load(WHOLE, threads=3)
    together = many.parse(TOKENS * 40, confidence=True)
    for forms, found in zip(TOKENS, together[-len(TOKENS) :], strict=True):
        [alone] = one.parse([forms], confidence=True)
        assert (alone, alone.head_probs.tolist()) == (found, found.head_probs.tolist())


@pytest.mark.parametrize("name", ["in.conllu", "in.txt", "in.jsonl"])
def test_two_thousand_words_are_work_for_several_threads(name):
    words, reports = ["These", "words", "repeat", "."], []
    deprs.write([deprs.Sentence(words)] * 500, "in.conllu")
    Path("in.txt").write_text("\n\n".join([" ".join(words)] * 500))
    Path("in.jsonl").write_text(f'{{"text": "{" ".join(words)}"}}\n' * 500)
    deprs.parse_files(deprs.load(WHOLE), name, "out.jsonl", on_progress=reports.append)
    # There is a report for each chunk, and one for the end.
    assert len(reports) > 3


def test_a_sentence_beyond_the_position_limit_gets_a_tree():
    [sentence] = deprs.load(WHOLE).parse([["antidisestablishment", "\u200b", "x" * 5000] * 60])
    assert_tree(sentence.heads)


def test_the_merge_is_cached_and_then_needs_no_base():
    shutil.copytree(BASE, "base")
    expected = deprs.load(WHOLE).parse(TOKENS)
    assert deprs.load(ADAPTER, base="base").parse(TOKENS) == expected
    shutil.rmtree("base")
    assert pickle.loads(pickle.dumps(deprs.load(ADAPTER))).parse(TOKENS) == expected

    [cached] = Path("cache").glob("*.deprs")
    damaged = cached.read_bytes()[:-100]
    cached.unlink()
    cached.write_bytes(damaged)
    assert deprs.load(ADAPTER, base=BASE).parse(TOKENS) == expected


def test_a_pickle_keeps_the_folder_of_its_base():
    pickled = pickle.dumps(deprs.load(ADAPTER, base=BASE, int8=False))
    assert pickle.loads(pickled)._tuning.base == str(BASE)


def test_a_user_without_a_home_is_told_what_to_set(monkeypatch):
    def homeless():
        raise RuntimeError("Could not determine home directory.")

    monkeypatch.delenv("DEPRS_CACHE")
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setattr(Path, "home", homeless)
    assert "$DEPRS_CACHE" in refusal("parse", TINY, "-m", ADAPTER)


def test_first_uses_may_be_concurrent(monkeypatch):
    monkeypatch.setenv("DEPRS_BASE", str(BASE))
    runs = [
        subprocess.Popen([*COMMAND, "parse", TINY, "-m", ADAPTER], stdout=subprocess.PIPE) for _ in range(4)
    ]
    assert {run.communicate()[0].decode() for run in runs} == {succeed("parse", TINY, "-m", WHOLE)}
    assert sorted(path.suffix for path in Path("cache").iterdir()) == [".deprs", ".lock"]


def test_missing_or_wrong_weights_get_one_message(monkeypatch):
    assert "name a folder with tiny-base in $DEPRS_BASE" in refusal("parse", TINY, "-m", ADAPTER)
    monkeypatch.setenv("DEPRS_BASE", "base")
    assert "no such folder" in refusal("parse", TINY, "-m", ADAPTER)
    shutil.copytree(BASE, "base")
    save("base/model.safetensors", (BASE / "model.safetensors").read_bytes()[:-1] + b"x")
    assert "SHA-256 differs" in refusal("parse", TINY, "-m", ADAPTER)
    assert "FacebookAI/roberta-base" in refusal("parse", TINY, "-m", "large")


def test_without_a_network_large_says_what_to_do(monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", "empty")
    pytest.importorskip("huggingface_hub", reason="needs the large extra")
    done = subprocess.run([*COMMAND, "parse", TINY, "-m", "large"], capture_output=True, text=True)
    [message] = done.stderr.splitlines()
    assert done.returncode == 1
    assert "DEPRS_BASE" in message


def test_overfit_save_reload_and_continue():
    gold = list(deprs.read(TINY))
    train("model", epochs=100)
    assert deprs.evaluate(gold, deprs.load("model").parse(gold, retag=True))["LAS"] > 98
    new = [deprs.Sentence(["Zorp", "blick"], upos=["INTJ", "SYM"], heads=[0, 1], deprels=["root", "zap"])]
    continued = train(sentences=gold + new * 4, dev=gold + new, init="model", epochs=30)
    assert continued.parse([new[0].forms])[0].deprels == ["root", "zap"]


def test_a_resumed_run_ends_as_an_unbroken_one():
    def interrupt(share):
        if share > 0.6:
            raise KeyboardInterrupt

    options = {"sentences": invented(40), "dev": invented(5, 1), "epochs": 2, "checkpoint_steps": 3}
    train("whole", **options)
    with pytest.raises(KeyboardInterrupt):
        train("broken", on_progress=interrupt, **options)
    train("broken", resume=True, **options)
    assert Path("broken").read_bytes() == Path("whole").read_bytes()


def test_the_bundled_large_model():
    parser = require_large()
    gold = list(deprs.read(TINY))
    assert deprs.evaluate(gold, parser.parse(gold, retag=True))["LAS"] > 97
    [sentence] = parser("The report that the minister had asked for never arrived.").sentences
    assert (sentence[1].deprel, sentence[sentence[1].head - 1].lemma) == ("nsubj", "arrive")

    parser.save("offline.deprs")
    shutil.rmtree("cache")
    assert deprs.load("offline.deprs").parse(TOKENS) == parser.parse(TOKENS)
