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

#: Each language's leading treebank, its entities if it has any, and how its run differs from the usual.
LANGUAGES: dict[str, tuple[str, str | None, dict[str, Any]]] = {
    "de": ("de_gsd", "de_germeval", {"silver_words": 22_000}),
    "es": ("es_gsd", None, {"silver_words": 16_000}),
    "fr": ("fr_gsd", None, {"silver_words": 16_000}),
    "pt": ("pt_bosque", "pt_bosque", {"silver_words": 7000, "words": 600_000}),
    "it": ("it_markit", None, {}),
    "nl": ("nl_alpino", None, {}),
    "ru": ("ru_gsd", "ru_factrueval", {"silver_words": 22_000}),
    "zh": ("zh_gsdsimp", "zh_gsdsimp", {"silver_words": 10_000}),
    "ja": ("ja_gsd", "ja_gsd", {"silver_words": 6000, "words": 600_000}),
}
#: More words give a better model, at about fifteen minutes of one core for each million.
USUAL: dict[str, Any] = {"words": 800_000, "epochs": 8, "silver_words": 18_000}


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

    given.work.mkdir(parents=True, exist_ok=True)
    for code in given.codes:
        treebank, entities, network = LANGUAGES[code]
        if not (output := given.work / f"{code}.deprs").exists():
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
                **(USUAL | network),
            )
            print(code, student.info["scores"], flush=True)


if __name__ == "__main__":
    main()
