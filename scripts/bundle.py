"""Put a trained model into the package, and list it in the catalogue.

    python scripts/bundle.py NAME FILE

NAME is fast, default, large, multilingual, or the code of a small model's language.
"""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from deprs import _core, catalogue
from deprs.targets import write_whole

ENGLISH_FILES = {"fast": "english-fast.deprs", "default": "english.deprs", "large": "english-large.deprs"}


def bundle(name: str, path: Path) -> None:
    model = _core.Model.read(path)
    info = {**json.loads(model.info), "bundled": name}
    model.set_info(json.dumps(info))
    # The wheel is near PyPI's limit of 100 MB.
    model.halve_layers()
    file = ENGLISH_FILES.get(name, f"{name}.deprs")
    write_whole(catalogue.FOLDER / file, model.to_bytes())

    checksum = _core.Model.read(catalogue.FOLDER / file).checksum
    entry = catalogue.Entry(name, file, checksum, info["data"]["license"], catalogue.languages_in(info))
    entries = {**catalogue.entries(), name: entry}
    first = [*catalogue.ENGLISH_MODELS, catalogue.MULTILINGUAL]
    order = [known for known in first if known in entries] + sorted(set(entries) - set(first))
    listed = json.dumps([asdict(entries[known]) for known in order], indent=1)
    write_whole(catalogue.FOLDER / "catalogue.json", f"{listed}\n".encode())


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    arguments.add_argument("name")
    arguments.add_argument("file", type=Path)
    given = arguments.parse_args()
    bundle(given.name, given.file)
