"""Finding the splits, name and licence of a treebank's folder."""

from pathlib import Path

import pytest
from support import TINY, save

import deprs
from deprs.training.treebank_folder import read_treebank_folder

README = "# Summary\n\n=== Machine-readable metadata ===\r\nLicense: CC BY-SA 4.0\r\nGenre: news\r\n"


def folder_with(name, *files):
    for file in files:
        save(f"{name}/{file}", TINY.read_bytes())
    return name


@pytest.mark.parametrize("folder", ["UD_Toy-Tiny", "UD_Toy-Tiny-master"])
def test_a_folder_as_ud_ships_it(folder):
    splits = [
        f"xx_tiny-ud-{split}.{kind}" for split in ("train", "dev", "test") for kind in ("conllu", "txt")
    ]
    folder_with(folder, *splits, "stats.xml", "not-to-release/old-train.conllu", "._xx_tiny-ud-train.conllu")
    save(f"{folder}/README.md", README)
    found = read_treebank_folder(folder + "/")
    assert found.train == [Path(folder, "xx_tiny-ud-train.conllu")]
    assert found.dev == Path(folder, "xx_tiny-ud-dev.conllu")
    assert (found.name, found.licence) == ("UD_Toy-Tiny", "CC BY-SA 4.0")


def test_training_may_come_in_parts_and_without_dev():
    parts = ["xx_big-ud-train-a-1.conllu", "xx_big-ud-train-b.conllu"]
    folder_with("data", *parts, parts[1] + ".gz", "xx_big-ud-test.conllu")
    save("data/LICENSE.txt", "See http://creativecommons.org/licenses/by-nc-sa/2.5/legalcode")
    found = read_treebank_folder("data")
    assert [file.name for file in found.train] == parts
    assert (found.dev, found.name, found.licence) == (None, "xx_big", "CC BY-NC-SA 2.5")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (["xx_pud-ud-test.conllu"], r"no training split \(it has xx_pud-ud-test.conllu\)"),
        (["xx_a-ud-train.conllu", "xx_b-ud-train.conllu"], r"more than one treebank \(xx_a, xx_b\)"),
    ],
)
def test_an_unclear_folder_is_refused(files, cause):
    with pytest.raises(deprs.InputError, match=cause):
        read_treebank_folder(folder_with("data", *files))
