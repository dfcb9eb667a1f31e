"""Time what a Python program does with documents. `release.py` runs this under each release.

    python benches/documents.py TEXT

TEXT has a paragraph on each line. It prints the seconds of each task as JSON, parsing included.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import deprs

TASKS: dict[str, Callable[[deprs.Document], object]] = {
    "Reading columns": lambda document: [(own.forms, own.upos, own.heads, own.deprels) for own in document],
    "A loop over words": lambda document: [
        (own.form, own.lemma, own.upos, own.deprel) for own in document.words
    ],
    "Walking `parent` and `children`": lambda document: [
        (own.parent, own.children) for own in document.words
    ],
    "`triples`": lambda document: [(own.subject.text, own.predicate.text) for own in document.triples],
}
SHORT_CALLS = 10_000


def main() -> None:
    paragraphs = list(filter(None, Path(sys.argv[1]).read_text("utf-8").split("\n")))
    parser, seconds = deprs.load("fast"), {}
    # A first pass loads the models, and imports what the tasks need.
    for document in parser.pipe(paragraphs):
        for task in TASKS.values():
            task(document)
    for name, task in TASKS.items():
        start = time.perf_counter()
        for document in parser.pipe(paragraphs):
            task(document)
        seconds[name] = time.perf_counter() - start
    start = time.perf_counter()
    for _ in range(SHORT_CALLS):
        parser("She saw the old house.")
    seconds["One short sentence a call"] = time.perf_counter() - start
    print(json.dumps(seconds))


if __name__ == "__main__":
    main()
