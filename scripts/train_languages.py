"""Distil the small models of the languages other than English.

    python scripts/train_languages.py TREEBANKS ENTITIES TEXT work/ [CODE...]
    python scripts/bundle.py de work/de.deprs

The first three are folders, as train_multilingual.py takes them. A run that was interrupted goes on.
"""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

import deprs

#: All of a language's text, and more passes over it, for the models that are furthest behind their teacher.
LONG = {"words": 2_000_000, "epochs": 12}
#: Each language's leading treebank, its entities if it has any, and how its run differs from the usual.
LANGUAGES: dict[str, tuple[str, str | None, dict[str, Any]]] = {
    "de": ("de_gsd", "de_germeval", {"silver_words": 34_000, **LONG}),
    "es": ("es_gsd", None, {"silver_words": 16_000, **LONG}),
    "fr": ("fr_gsd", None, {"silver_words": 16_000, **LONG}),
    "pt": ("pt_bosque", "pt_bosque", {"silver_words": 7000, "words": 600_000}),
    "it": ("it_markit", None, LONG),
    "nl": ("nl_alpino", None, {"silver_words": 24_000, **LONG}),
    "ru": ("ru_gsd", "ru_factrueval", {"silver_words": 28_000, **LONG}),
    "zh": ("zh_gsdsimp", "zh_gsdsimp", {"silver_words": 10_000}),
    "ja": ("ja_gsd", "ja_gsd", {"silver_words": 6000, "words": 600_000}),
}
#: More words give a better model, at about fifteen minutes of one core for each million.
USUAL: dict[str, Any] = {"words": 800_000, "epochs": 8, "silver_words": 18_000}
#: A short last stage gives the treebank and its entities a larger share.
WITH_LAST_STAGE = ("de", "zh", "ja")
LAST_STAGE: dict[str, Any] = {
    "words": 200_000,
    "epochs": 3,
    "silver_words": 0,
    "learning_rate": 0.001,
    "gold_share": 0.6,
}


def scored_files(code: str, *collections: Path) -> list[Path]:
    """The dev and test files of all the language's corpora."""
    files = (file for folder in collections for file in sorted(folder.glob(f"{code}_*/*")))
    return [file for file in files if "-dev." in file.name or "-test." in file.name]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("treebanks", "entities", "text", "work"):
        arguments.add_argument(name, type=Path)
    arguments.add_argument("codes", nargs="*", default=list(LANGUAGES))
    arguments.add_argument("--teacher", default="multilingual")
    arguments.add_argument("--threads", type=int, default=1)
    given = arguments.parse_args()

    def stage(code: str, name: str, **options: Any) -> Path:
        treebank, entities, _ = LANGUAGES[code]
        output: Path = given.work / f"{name}.deprs"
        if not output.exists():
            student = deprs.distil(
                given.text / code,
                output,
                language=code,
                teacher=given.teacher,
                treebanks=[given.treebanks / treebank],
                entities=[given.entities / entities] if entities else [],
                entity_labels=["PER", "ORG", "LOC"],
                held_out=scored_files(code, given.treebanks, given.entities),
                resume=True,
                threads=given.threads,
                data_name=f"{treebank} and model-labelled text; see NOTICE.md",
                data_license="CC BY-SA 4.0",
                **options,
            )
            print(name, student.info["scores"], flush=True)
        return output

    given.work.mkdir(parents=True, exist_ok=True)
    for code in given.codes:
        settings = USUAL | LANGUAGES[code][2]
        if code in WITH_LAST_STAGE:
            stage(code, code, init=stage(code, f"{code}-first", **settings), **LAST_STAGE)
        else:
            stage(code, code, **settings)


if __name__ == "__main__":
    main()
