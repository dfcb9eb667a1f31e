"""Which corpora the bundled multilingual models learn from, and which treebank leads each language."""

from __future__ import annotations

from pathlib import Path

#: Of a language's treebanks, these set its tokens, lemmas, features and subtypes. An only one leads too.
LEADS = (
    *("en_ewt", "de_gsd", "es_gsd", "fr_gsd", "pt_bosque", "it_markit", "nl_alpino", "ru_gsd", "zh_gsdsimp"),
    *("ja_gsd", "cs_cac", "fa_perdt", "fi_tdt", "he_iahltwiki", "id_gsd", "is_modern", "ko_kaist", "pl_pud"),
    *("sv_talbanken", "tr_boun", "vi_vtb"),
)
LEFT_OUT_TREEBANKS = (
    # Its licence forbids commercial use.
    "la_perseus",
    # The base has not seen Wolof.
    "wo_wtb",
    # They are zh_gsdsimp's sentences in traditional characters, which the model reads as simplified ones.
    *("zh_gsd", "zh_gsd2016"),
)
#: The tweets tag @-mentions as entities, and the Norwegian entities have no training file.
LEFT_OUT_ENTITIES = ("en_btc", "no_bokmaal")


def folders(collection: Path, left_out: tuple[str, ...] = ()) -> list[Path]:
    return [path for path in sorted(collection.iterdir()) if path.is_dir() and path.name not in left_out]


def treebanks_in(collection: Path, left_out: tuple[str, ...] = LEFT_OUT_TREEBANKS) -> list[Path]:
    """The treebanks' folders, with the leads first."""
    return sorted(folders(collection, left_out), key=lambda folder: folder.name not in LEADS)


def language_of(folder: Path) -> str:
    return folder.name.partition("_")[0]
