"""A user's own language: a folder in DEPRS_LANGUAGES, which is read when a process starts."""

import os
import subprocess
from pathlib import Path

import pytest
from support import COMMAND, SMALL, save
from trees import tree

import deprs

SWEDISH = [
    "Flickan/NOUN/2/nsubj köper/VERB/0/root inte/PART/2/advmod brödet/NOUN/2/obj och/CCONJ/6/cc "
    "mjölken/NOUN/4/conj i/ADP/8/case affären/NOUN/2/obl ./PUNCT/2/punct",
    "Pojken/NOUN/2/nsubj läser/VERB/0/root tidningen/NOUN/2/obj och/CCONJ/5/cc böckerna/NOUN/3/conj "
    "på/ADP/7/case kvällen/NOUN/2/obl ./PUNCT/2/punct",
]
TEXT = "Flickan köper inte brödet och mjölken i affären."
RULES = '[classes]\nnegation = "inte"\n'


def run(*arguments, folder):
    environment = {**os.environ, "DEPRS_LANGUAGES": str(folder), "PYTHONIOENCODING": "utf-8"}
    return subprocess.run([*COMMAND, *arguments], env=environment, capture_output=True, encoding="utf-8")


@pytest.fixture(scope="module")
def distilled(tmp_path_factory):
    root, sentences = tmp_path_factory.mktemp("languages"), [tree(words) for words in SWEDISH]
    options = {"language": "sv", "dropout": 0.0, "learning_rate": 0.02, **SMALL}
    teacher = deprs.train(sentences * 4, dev=sentences, epochs=80, **options)
    deprs.write(sentences * 4, treebank := root / "sv.conllu")
    text = save(root / "text.txt", "\n".join(sentence.text for sentence in sentences))
    deprs.distil(
        text, f"{root}/sv/", teacher=teacher, treebanks=[treebank], dev=treebank, epochs=150, **options
    )
    return root / "sv"


def test_a_distilled_folder_is_routed_to_and_gives_triples_once_it_has_rules(distilled):
    rows = save("rows.csv", f"text\n{TEXT}\nThe hotel has a lovely garden.\n")
    assert {"language.toml", "small.deprs", "text.pack"} <= {path.name for path in distilled.iterdir()}
    # The folder's rules win over the bundled ones, and these name no negation.
    save(distilled / "rules.toml", "")
    assert "Flickan" not in run("triples", rows, "--to", "text", folder=distilled).stdout
    save(distilled / "rules.toml", RULES)
    # The variable may name a language's folder, or one that holds several.
    for folder in (distilled, distilled.parent):
        *swedish, english = run("triples", rows, "--to", "text", folder=folder).stdout.splitlines()
        assert swedish[0].startswith("Flickan | NOT köper | brödet")
        assert english == "The hotel | has | a lovely garden"


def test_a_folder_is_a_model_and_saves_as_one_file(distilled):
    deprs.load(distilled).save("whole.deprs")
    assert deprs.load("whole.deprs")(TEXT).sentences == deprs.load(distilled)(TEXT).sentences


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("sv/rules.toml", '[classes]\nnegaton = "inte"\n', "negaton"),
        ("sv/rules.toml", "[classes\n", "rules.toml"),
        ("swedish/rules.toml", RULES, "does not say its language"),
    ],
)
def test_a_fault_in_a_folder_is_named(file, content, cause):
    save(Path("own") / file, content)
    done = run("parse", save("a.txt", "Birds sing."), folder="own")
    assert (done.returncode, done.stderr[:7]) == (1, "error: ") and cause in done.stderr
