"""Pretrained vectors."""

import gzip

import numpy as np
import pytest
from support import SMALL, TINY, save

import deprs
from deprs.training.vectors import read_vectors

KEYS = [b"the", "no\u00a0break".encode(), b"caf\xc3", b"7", b"The", b"lynx"]
VALUES = np.arange(18, dtype="<f4").reshape(6, 3) / 4
GLOVE = b"".join(
    key + b" " + " ".join(map(str, row)).encode() + b"\n" for key, row in zip(KEYS, VALUES, strict=True)
)
RECORDS = [key + b" " + row.tobytes() for key, row in zip(KEYS, VALUES, strict=True)]
FILES = {
    "glove.txt": GLOVE,
    "glove.txt.gz": gzip.compress(GLOVE),
    "windows.txt": b"\xef\xbb\xbf" + GLOVE.replace(b"\n", b" \r\n") + b"\r\n",
    "word2vec.vec": b"6 3\n" + GLOVE,
    "tight.bin": b"6 3\n" + b"".join(RECORDS),
    "lines.bin": b"6 3\n" + b"\n".join(RECORDS) + b"\n",
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_vectors(name):
    words, vectors = read_vectors(save(name, FILES[name]), 100, set())
    assert words == ["the", "no\u00a0break", "0", "lynx"]
    assert np.array_equal(vectors, VALUES[[0, 1, 3, 5]])


def test_the_treebanks_words_are_taken_past_the_limit():
    assert read_vectors(save("v", GLOVE), 1, {"lynx"})[0] == ["the", "lynx"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (FILES["tight.bin"][:-3], "truncated"),
        (b"7 3\n" + GLOVE, "truncated"),
        (GLOVE + b"short 1\n", "line 7: expected a word and 3 numbers"),
        (GLOVE + b"bad 1 nan 2\n", "not finite"),
        (b"Just some words\n", "line 1"),
        (b"", "line 1"),
    ],
)
def test_faults_are_named(content, cause):
    with pytest.raises(deprs.InputError, match=f"^vectors.*{cause}"):
        read_vectors(save("vectors", content), 100, set())


@pytest.mark.parametrize("arch", ["context", "2-order-phrase"])
def test_wide_vectors_help_words_that_the_treebank_lacks(arch):
    words = sorted({form.lower() for sentence in deprs.read(TINY) for form in sentence.forms})
    vectors = dict(zip(words, np.random.default_rng(0).normal(size=(len(words), 400)), strict=True))
    vectors["lynx"] = vectors["cat"] + 0.01
    save("v.txt", "".join(f"{word} {' '.join(map(str, row))}\n" for word, row in vectors.items()))
    parser = deprs.train(TINY, dev=TINY, arch=arch, embeddings="v.txt", epochs=5, **SMALL)
    assert deprs.inspection.nearest_words(parser, "lynx")[0][0] == "cat"
