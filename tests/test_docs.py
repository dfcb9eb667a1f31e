"""The manual's examples.

Each section's `console` and `python` blocks run in a folder with a few sample files. A command must
print the lines under it, if there are any, and a program the `text` block that follows it.
"""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pyarrow.csv
import pyarrow.parquet
import pytest
from support import FIXTURES, ROOT, TINY, require_large, require_ray, require_spark, succeed

from deprs.cli.commands import COMMANDS

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```(console|python)\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.M | re.S)
SECTIONS = {
    f"{page.stem}: {section.partition(chr(10))[0]}": examples
    for page in PAGES
    for section in re.split(r"^## ", page.read_text("utf-8"), flags=re.M)
    if (examples := EXAMPLE.findall(section))
}


def output_of(command):
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    done = subprocess.run(command, env={**os.environ, "PATH": path}, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("section", SECTIONS)
def test_examples_run_and_print_what_they_show(section, monkeypatch):
    for name in ("train", "dev", "test"):
        shutil.copy(TINY, f"{name}.conllu")
    nulls = pyarrow.csv.ConvertOptions(strings_can_be_null=True)
    pyarrow.parquet.write_table(
        pyarrow.csv.read_csv(FIXTURES / "reviews.csv", convert_options=nulls), "reviews.parquet"
    )
    for kind, code, shown in SECTIONS[section]:
        if re.search(r'-m large|load\("large"', code):
            require_large()
        if "deprs distil" in code:
            require_large("multilingual")
        if kind == "console":
            for command, lines in re.findall(r"^\$ (.*)\n((?:[^$\n].*\n|\n)*)", code, re.M):
                printed = output_of(["bash", "-o", "pipefail", "-c", command])
                assert not lines or printed.strip() == lines.strip()
            continue
        if "pyspark" in code:
            require_spark(monkeypatch)
        if "import ray" in code:
            require_ray(monkeypatch, Path.cwd())
        for module in set(re.findall(r"^import (?:deprs\.)?(spacy|datasets)", code, re.M)):
            pytest.importorskip(module)
        Path("example.py").write_text(code, "utf-8")
        printed = output_of([sys.executable, "example.py"])
        assert not shown or printed == shown


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https:)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists()


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_in_the_manual(command):
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    options = set(re.findall(r"--[a-z][a-z0-9-]*[a-z0-9]", succeed(command, "--help"))) - {"--help"}
    assert options
    assert {option for option in options if option not in manual} == set()
