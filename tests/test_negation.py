"""Each bundled language's model and rules, together, tell a denied sentence from its positive twin."""

import re

import pytest
from support import FIXTURES

from deprs import registry

LINES = (FIXTURES / "negation.txt").read_text("utf-8").splitlines()


@pytest.mark.parametrize("language", registry.small_languages())
def test_denied_sentences_are_negated_and_their_twins_are_not(parser, language):
    pairs = [line[3:] for line in LINES if line.startswith(f"{language} ")]
    assert len(pairs) == 20

    def negated(choice):
        texts = [re.sub(r"\[(.*?)\|(.*?)\]", choice, pair) for pair in pairs]
        documents = parser.parse_text(texts, language=language)
        return {document.text: any(triple.negated for triple in document.triples) for document in documents}

    assert len([text for text, is_negated in negated(r"\1").items() if not is_negated]) <= 2
    assert [text for text, is_negated in negated(r"\2").items() if is_negated] == []
