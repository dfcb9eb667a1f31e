"""Train the model that identifies languages, which `rust/model/src/identify.rs` compiles in.

    python scripts/train_identifier.py --text TEXT_FOLDER UD_FOLDER...

It learns which language a single word is in, from the training files of the treebanks, from raw text in a
folder for each language, and from the lists of `wordfreq`. Needs `torch` and `wordfreq`, and two minutes.
"""

import argparse
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import numpy as np
import torch
import wordfreq

import deprs
from deprs import _core
from deprs.sources import open_text

MODEL = Path(__file__).parent.parent / "rust/model/src/identifier.bin"
#: These match `identify.rs`.
CLASSES, BUCKETS, UNIT = 64, 1 << 14, 8
#: Languages without a treebank here. They are learned so that they are not taken for their neighbours.
LISTS_ONLY = ("ar", "bg", "bn", "ca", "hi", "hu", "mk", "pl", "tl", "ur")
WORDFREQ_NAMES = {"no": "nb", "tl": "fil", "hr": "sh", "sr": "sh"}
MOST_TEXT_LINES, MOST_LISTED_WORDS = 8000, 40_000
STEPS, WORDS_PER_LANGUAGE_AND_STEP = 2500, 96
#: Pairs of letters come first.
SERBIAN = dict(
    zip(["lj", "nj", "dž", *"abcčćdđefghijklmnoprsštuvzž"], "љњџабцчћдђефгхијклмнопрсштувзж", strict=True)
)

#: A word's rows in the model. The first is its script's, and the next two stand for the whole word.
Features = tuple[int, ...]


def counted(texts: Counter[str]) -> Counter[Features]:
    words: Counter[Features] = Counter()
    for text, count in texts.items():
        for features in _core.language_features(text):
            words[tuple(features)] += count
    return words


def without_accents(word: str) -> str:
    plain = "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))
    return plain if plain.isascii() else word


def in_cyrillic(word: str) -> str:
    word = word.lower()
    for latin, cyrillic in SERBIAN.items():
        word = word.replace(latin, cyrillic)
    return word


def sources(folders: list[Path], text: Path) -> dict[str, list[Counter[str]]]:
    """For each language, the tokens of each of its kinds of source."""
    treebanks: dict[str, Counter[str]] = defaultdict(Counter)
    for file in (file for folder in folders for file in sorted(folder.glob("*-ud-train.conllu*"))):
        for sentence in deprs.read(file):
            treebanks[file.name.partition("_")[0]].update(sentence.text.split())
    found: dict[str, list[Counter[str]]] = {code: [tokens] for code, tokens in treebanks.items()} | {
        code: [] for code in LISTS_ONLY
    }
    for code, kinds in found.items():
        if (name := WORDFREQ_NAMES.get(code, code)) in wordfreq.available_languages():
            frequencies = islice(wordfreq.get_frequency_dict(name).items(), MOST_LISTED_WORDS)
            kinds.append(Counter({word: round(share * 1e8) for word, share in frequencies}))
        tokens: Counter[str] = Counter()
        for file in sorted((text if code == "en" else text / code).glob("*.txt*")):
            with open_text(file, "utf-8") as lines:
                tokens.update(token for line in islice(lines, MOST_TEXT_LINES) for token in line.split())
        kinds += [tokens] if tokens else []
    return found


def distribution(
    kinds: list[Counter[str]], spell: Callable[[str], str] = str
) -> tuple[list[Features], np.ndarray]:
    """A language's words and their probabilities. Each kind of source has the same share."""
    shares: dict[Features, float] = defaultdict(float)
    for tokens in kinds:
        for respell, weight in ((str, 1.0), (without_accents, 0.1)):
            respelled: Counter[str] = Counter()
            for token, count in tokens.items():
                respelled[respell(spell(token))] += count
            words = counted(respelled)
            total = words.total()
            for features, count in words.items():
                shares[features] += weight * count / total
    probabilities = np.array(list(shares.values()))
    return list(shares), np.cumsum(probabilities / probabilities.sum())


def train(languages: list[tuple[list[Features], np.ndarray]]) -> np.ndarray:
    """The weights, as (buckets, languages)."""
    random = np.random.default_rng(1)
    table = torch.nn.EmbeddingBag.from_pretrained(
        torch.zeros(BUCKETS, len(languages)), freeze=False, mode="sum"
    )
    optimizer = torch.optim.Adam(table.parameters(), betas=(0.9, 0.99))
    answers = torch.arange(len(languages)).repeat_interleave(WORDS_PER_LANGUAGE_AND_STEP)
    for step in range(STEPS):
        optimizer.param_groups[0]["lr"] = 0.05 * (1 - step / STEPS)
        drawn = [
            words[index]
            for words, sums in languages
            for index in np.searchsorted(sums, random.random(WORDS_PER_LANGUAGE_AND_STEP) * sums[-1])
        ]
        rows = np.fromiter((row for features in drawn for row in features), np.int64)
        starts = np.cumsum([0, *map(len, drawn[:-1])])
        # A word that the model has never seen lands in two rows that are not its own, so it must learn to
        # bear that.
        unseen = starts[random.random(len(starts)) < 0.15]
        rows[unseen + 1], rows[unseen + 2] = random.integers(16, BUCKETS, (2, len(unseen)))
        loss = torch.nn.functional.cross_entropy(
            table(torch.from_numpy(rows), torch.from_numpy(starts)), answers
        )
        optimizer.zero_grad()
        (loss + 2e-7 * table.weight.square().sum()).backward()
        optimizer.step()
    return np.asarray(table.weight.detach().numpy())


def main() -> None:
    arguments = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    arguments.add_argument("folders", nargs="+", type=Path)
    arguments.add_argument("--text", type=Path, required=True)
    given = arguments.parse_args()
    found = dict(sorted(sources(given.folders, given.text).items()))
    codes, languages = list(found), list(map(distribution, found.values()))
    if "sr" in found:
        # Serbian has two scripts, and each is a class of its own.
        codes.append("sr")
        languages.append(distribution(found["sr"], in_cyrillic))
    weights = np.zeros((BUCKETS, CLASSES), np.int8)
    weights[:, : len(languages)] = np.clip(np.round(train(languages) * UNIT), -127, 127)
    # The first rows are the scripts', of which every word has one. They rule out the columns without a
    # language.
    weights[:16, len(languages) :] = -127
    MODEL.write_bytes(
        "".join(code.ljust(4) for code in codes).ljust(4 * CLASSES).encode() + weights.tobytes()
    )


if __name__ == "__main__":
    main()
