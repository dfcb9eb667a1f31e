"""The model `spacy` outside spaCy: its trees are not Universal Dependencies, and so our rules refuse them."""

from pathlib import Path

import pytest
from support import refusal

import deprs

TEXT = "Mary wants to buy a house."


def test_it_parses_without_spacy():
    words = deprs.load("spacy")(TEXT).words
    assert [word.deprel for word in words] == ["nsubj", "root", "aux", "xcomp", "det", "dobj", "punct"]


@pytest.mark.parametrize("command", [["triples"], ["opinions"], ["parse", "--enhanced"]])
def test_commands_refuse_it(command):
    Path("in.txt").write_text(TEXT)
    assert "spaCy's labels" in refusal(*command, "in.txt", "-m", "spacy")


def test_python_refuses_it():
    parser = deprs.load("spacy")
    for call in (
        lambda: parser(TEXT, enhanced=True),
        lambda: parser(TEXT).triples,
        lambda: parser(TEXT).opinions,
    ):
        with pytest.raises(deprs.Error, match="spaCy's labels"):
            call()
