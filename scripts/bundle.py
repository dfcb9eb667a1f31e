"""Put trained networks, or text packs, into the package's language folders.

    python scripts/bundle.py work/ [NAME...]
    python scripts/bundle.py work/packs

The first takes each NAME.deprs that train_models.py has made, and the second each CODE.pack of
train_packs.py. All of a language's models share its pack.
"""

import argparse
import json
import shutil
from pathlib import Path

import recipes

from deprs import _core, registry
from deprs.training.language_folder import USUAL_STEP, describe, write_network

ENGLISH = (*registry.ENGLISH_MODELS, "spacy")
#: Embeddings of under 3 bits cost about 0.1 LAS, and let all languages fit into a wheel of 100 MB.
COARSE_STEP = 0.6


def bundle_packs(packs: Path) -> None:
    for pack in sorted(packs.glob("*.pack")):
        # The English pack knows words by their XPOS too, and comes with the English models.
        if pack.stem != "en":
            (registry.BUNDLED / pack.stem).mkdir(exist_ok=True)
            shutil.copyfile(pack, registry.BUNDLED / pack.stem / registry.TEXT_PACK)


def bundle_model(name: str, path: Path) -> None:
    model = _core.Model.read(path)
    model.set_info(json.dumps({**json.loads(model.info), "bundled": name}))
    if name == registry.MULTILINGUAL:
        # It gives no XPOS, so it has an English pack of its own.
        model.attach_text("en", path.parent / "packs" / "en.pack", False)
        target, borrowed = f"{name}/{name}", [code for code in model.languages if code != "en"]
    elif name in ENGLISH:
        target, borrowed = f"en/{name}", ["en"]
        if name == "default" and not model.borrowed_texts:
            (registry.BUNDLED / "en" / registry.TEXT_PACK).write_bytes(
                model.starting_text_stages("en").to_bytes()
            )
    else:
        target, borrowed = f"{name}/{registry.SMALL}", [name]
    step = USUAL_STEP if name in ENGLISH else COARSE_STEP
    write_network(registry.BUNDLED / f"{target}.deprs", model, borrowed, step)


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    arguments.add_argument("work", type=Path)
    arguments.add_argument("names", nargs="*", default=[*ENGLISH, registry.MULTILINGUAL, *recipes.LANGUAGES])
    given = arguments.parse_args()
    bundle_packs(given.work)
    for name in given.names:
        if (path := given.work / f"{name}.deprs").exists():
            bundle_model(name, path)
    for folder in filter(Path.is_dir, registry.BUNDLED.iterdir()):
        if any(folder.glob("*.deprs")):
            describe(folder, folder.name)
