"""The types that editors show for keywords agree with the options' one declaration."""

import subprocess
import sys
from dataclasses import fields
from typing import get_args, get_type_hints

import pytest
from support import save

import deprs
from deprs import keywords
from deprs.options import Route, options_of
from deprs.training.keywords import SettingKeywords
from deprs.training.settings import Settings


@pytest.mark.parametrize(
    ("typed", "route", "apart"),
    [
        (keywords.TokenKeywords, Route.TOKENS, set()),
        (keywords.TextKeywords, Route.TEXTS, set()),
        (keywords.TableKeywords, Route.TABLES, {"column"}),
        (keywords.FileKeywords, Route.FILES, {"threads", "on_skip", "on_progress"}),
    ],
)
def test_each_route_has_the_keywords_and_choices_of_its_options(typed, route, apart):
    hints, declared = get_type_hints(typed), {option.name: about for option, about in options_of(route)}
    assert hints.keys() ^ declared.keys() == apart
    for name, about in declared.items():
        if about.choices and name not in ("format", "to"):
            assert get_args(get_args(hints[name])[0]) == about.choices


def test_train_has_a_keyword_for_each_setting():
    settings = get_type_hints(Settings)
    assert get_type_hints(SettingKeywords) == {
        field.name: settings[field.name] | None for field in fields(Settings) if field.name != "arch"
    }


def test_a_type_checker_finds_a_misspelled_keyword():
    pytest.importorskip("mypy", reason="needs the lint extra")
    program = "import deprs\nparser = deprs.load()\nparser('Hi', entities=True)\nparser('Hi', entites=True)\n"
    command = [sys.executable, "-m", "mypy", "--follow-imports", "silent", save("typo.py", program)]
    errors = [
        line
        for line in subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
        if "error:" in line
    ]
    assert len(errors) == 1 and errors[0].startswith("typo.py:4") and "entites" in errors[0]
    with pytest.raises(deprs.ArgumentError, match="entites"):
        deprs.load()("Hi", entites=True)
