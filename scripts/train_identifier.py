"""Train the model that identifies languages, which `rust/model/src/identify` compiles in.

    python scripts/train_identifier.py --short SHORT_FOLDER --text TEXT_FOLDER UD_FOLDER...

It learns which language a single word is in: from short texts in a file for each language, from raw text in
a folder for each language, from the training files of the treebanks, and from the lists of `wordfreq`. A
tenth of the short texts is held out for `benches/identifier.py`. Give it only treebanks whose licence allows
commercial use. Needs `torch`, `wordfreq`, `anyascii`, `opencc-python-reimplemented` and two minutes.
"""

import argparse
import random
import unicodedata
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import torch
import wordfreq
from opencc import OpenCC
from romanise import romanised

import deprs
from deprs import _core
from deprs.sources import open_text

MODEL = Path(__file__).parent.parent / "rust/model/src/identifier.bin"
#: These match `identify/tables.rs`. Scores are logarithms, of which so many make 1.
UNIT, LANES, HEADER_BYTES = 8, 16, 2048
#: The rows of each script's table and its steps of training. A script with one language needs neither.
SIZES = {
    "Latn": (46_000, 7000),
    "Cyrl": (14_000, 1200),
    "Arab": (8000, 300),
    "Hani": (12_000, 300),
    "Deva": (2000, 100),
    "Hebr": (2000, 100),
}
#: The share of each kind of source in a language's words.
SHARES = {"short": 0.27, "list": 0.38, "text": 0.23, "treebank": 0.12}
#: The classes of text that is typed in Latin letters, though its language has another script.
ROMANISED = [("hi", "hi", "hi", "bn", "ta", "mr"), ("ru", "uk", "el"), ("ja", "ko", "zh")]
#: The class of names in Latin letters, which may stand in any language. Its column comes last.
NAMES = "mul"
WORDFREQ_NAMES = {"no": "nb", "tl": "fil", "hr": "sh", "sr": "sh"}
MOST_TEXT_CHARACTERS, MOST_LISTED_WORDS, MOST_ROMANISED_WORDS = 3_000_000, 60_000, 15_000
WORDS_PER_STEP = 6144
#: Words are drawn by this power of their frequency, so that training also meets the rare ones.
SAMPLING_POWER = 0.65
#: Any word in ASCII may stray into an English row, as slang or a typo, with this share.
ENGLISH_STRAY_SHARE = 7e-8
#: Pairs of letters come first.
SERBIAN = dict(
    zip(["lj", "nj", "dž", *"abcčćdđefghijklmnoprsštuvzž"], "љњџабцчћдђефгхијклмнопрсштувзж", strict=True)
)

#: Tokens, each with its share of a language's text.
Tokens = dict[str, float]
#: A word's hashes. The first two stand for the whole word.
Features = tuple[int, ...]


@dataclass
class Class:
    """A language in one script."""

    code: str
    script: str
    words: dict[Features, float]
    ascii_words: set[Features]


def is_held_out(line: str) -> bool:
    return zlib.crc32(line.strip().encode()) % 10 == 0


def lines_of(file: Path) -> list[str]:
    with open_text(file, "utf-8") as text:
        return text.read(MOST_TEXT_CHARACTERS).splitlines()


def sources(folders: list[Path], short: Path, text: Path) -> dict[str, dict[str, Counter[str]]]:
    """For each language, the tokens of each of its kinds of source."""
    found: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    held_out: set[str] = set()
    for file in sorted(short.glob("*.txt*")):
        lines = lines_of(file)
        held_out.update(filter(is_held_out, lines))
        found[file.name.partition(".")[0]]["short"].update(
            token for line in lines if line not in held_out for token in line.split()
        )
    for file in (file for folder in folders for file in sorted(folder.glob("*-ud-train.conllu*"))):
        for sentence in (own for own in deprs.read(file) if own.text not in held_out):
            found[file.name.partition("_")[0]]["treebank"].update(sentence.text.split())
            names = (
                form for form, upos in zip(sentence.forms, sentence.upos, strict=True) if upos == "PROPN"
            )
            found[NAMES]["treebank"].update(name for name in names if name.istitle() and name < "\u0250")
    # Rare names matter nearly as much as common ones.
    found[NAMES]["treebank"] = Counter(
        {name: round(count**0.5) for name, count in found[NAMES]["treebank"].items()}
    )
    for code, kinds in found.items():
        if (name := WORDFREQ_NAMES.get(code, code)) in wordfreq.available_languages():
            frequencies = islice(wordfreq.get_frequency_dict(name).items(), MOST_LISTED_WORDS)
            kinds["list"].update({word: round(share * 1e9) for word, share in frequencies})
        files = sorted((text if code == "en" else text / code).glob("*.txt*"))
        for file in files:
            lines = lines_of(file)
            step = max(1, sum(map(len, lines)) * len(files) // MOST_TEXT_CHARACTERS)
            kinds["text"].update(
                token for line in lines[::step] if line not in held_out for token in line.split()
            )
    # English prose names people and things from everywhere, and only names always have a capital.
    english = Counter(
        token.strip(".,;:")
        for file in sorted(text.glob("*.txt*"))
        for line in lines_of(file)
        for token in line.split()
    )
    found[NAMES]["text"] = Counter(
        {
            name: round(count**0.5)
            for name, count in english.items()
            if name.istitle() and name.isalpha() and name.lower() not in english
        }
    )
    return found


def mixed(parts: list[tuple[float, Tokens]]) -> Tokens:
    """The tokens of all `parts`, each of which has its weight."""
    tokens: Tokens = defaultdict(float)
    for weight, part in parts:
        total = sum(part.values())
        for token, count in part.items():
            tokens[token] += weight * count / total
    return tokens


def respelled(tokens: Tokens, spell: Callable[[str], str]) -> Tokens:
    result: Tokens = defaultdict(float)
    for token, share in tokens.items():
        result[spell(token)] += share
    return result


def translated(tokens: Tokens, spellings: dict[str, str]) -> Tokens:
    table = str.maketrans(spellings)
    return respelled(tokens, lambda token: token.translate(table))


def without_accents(word: str) -> str:
    if word.isascii():
        return word
    plain = "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))
    plain = plain.translate(str.maketrans("łđıŁĐ", "ldiLD"))
    return plain if plain.isascii() else word


def in_cyrillic(word: str) -> str:
    word = word.lower()
    for latin, cyrillic in SERBIAN.items():
        word = word.replace(latin, cyrillic)
    return word


def class_of(code: str, tokens: Tokens, script: str | None = None) -> Class:
    """Only the words in `script`, or in the commonest one, count."""
    by_script: dict[str, dict[Features, float]] = defaultdict(lambda: defaultdict(float))
    ascii_words = set()
    for token, share in tokens.items():
        for own, features in _core.language_features(token):
            by_script[own][tuple(features)] += share
            if token.isascii():
                ascii_words.add(tuple(features))
    script = script or max(by_script, key=lambda own: sum(by_script[own].values()))
    total = sum(by_script[script].values())
    return Class(
        code, script, {word: share / total for word, share in by_script[script].items()}, ascii_words
    )


def classes_of(found: dict[str, dict[str, Counter[str]]]) -> list[Class]:
    languages = {
        code: mixed([(SHARES[kind], dict(tokens)) for kind, tokens in kinds.items()])
        for code, kinds in sorted(found.items())
    }
    classes = []
    for code, tokens in languages.items():
        if code == "sr":
            classes += [class_of(code, tokens, "Latn"), class_of(code, respelled(tokens, in_cyrillic))]
        elif code == "zh":
            characters = set("".join(tokens))
            for convert in (OpenCC("t2s").convert, OpenCC("s2tw").convert):
                classes.append(class_of(code, translated(tokens, {own: convert(own) for own in characters})))
        elif code == "ja":
            # Signs and headings have no kana, and must still be told from Chinese.
            kanji = translated(tokens, dict.fromkeys(map(chr, range(0x3040, 0x3100)), " "))
            classes.append(class_of(code, mixed([(0.3, tokens), (0.7, kanji)])))
        else:
            classes.append(class_of(code, mixed([(1.0, tokens), (0.1, respelled(tokens, without_accents))])))
    choose = random.Random(1)
    for codes in ROMANISED:
        commonest = [
            dict((found[code].get("list") or found[code]["short"]).most_common(MOST_ROMANISED_WORDS))
            for code in codes
        ]
        spellings = [respelled(dict(own), lambda word: romanised(word, choose)) for own in commonest * 4]
        classes.append(class_of("und", mixed([(1.0, own) for own in spellings]), "Latn"))
    return sorted(classes, key=lambda own: own.code == NAMES)


def train(classes: list[Class], rows: int, steps: int) -> np.ndarray:
    """The weights, as (rows, classes). Each word's target is the share of each class in its uses."""
    numbers: dict[Features, int] = {}
    places = [[numbers.setdefault(word, len(numbers)) for word in own.words] for own in classes]
    shares = np.zeros((len(numbers), len(classes)), np.float32)
    for column, own in enumerate(classes):
        shares[places[column], column] = list(own.words.values())
    chances = shares.sum(1, dtype=np.float64) ** SAMPLING_POWER
    for column, own in enumerate(classes):
        if own.code == "en":
            strays = {numbers[word] for other in classes for word in other.ascii_words}
            shares[list(strays), column] += ENGLISH_STRAY_SHARE
    lengths = np.fromiter(map(len, numbers), np.int64)
    firsts = np.cumsum(lengths) - lengths
    hashes = np.fromiter((feature for word in numbers for feature in word), np.int64)
    all_rows, sums = hashes * rows >> 32, np.cumsum(chances)

    generator = np.random.default_rng(1)
    table = torch.zeros(rows, len(classes), requires_grad=True)
    optimizer = torch.optim.AdamW([table], betas=(0.9, 0.99), weight_decay=0.02, fused=True)
    for step in range(steps):
        optimizer.param_groups[0]["lr"] = 0.06 * (1 - step / steps)
        drawn = np.searchsorted(sums, np.sort(generator.random(WORDS_PER_STEP)) * sums[-1])
        starts = np.cumsum(lengths[drawn]) - lengths[drawn]
        owners = np.repeat(np.arange(WORDS_PER_STEP), lengths[drawn])
        used = all_rows[(firsts[drawn] - starts)[owners] + np.arange(len(owners))]
        # A word that the model has never seen lands in two rows that are not its own, so it must learn to
        # bear that.
        unseen = starts[generator.random(WORDS_PER_STEP) < 0.1]
        used[unseen], used[unseen + 1] = generator.integers(0, rows, (2, len(unseen)))
        targets = torch.from_numpy(shares[drawn] / shares[drawn].sum(1, keepdims=True))
        logits = torch.nn.functional.embedding_bag(
            torch.from_numpy(used), table.detach(), torch.from_numpy(starts), mode="sum"
        )
        # The gradient of the cross-entropy, which is several times faster by hand.
        errors = (logits.softmax(1) - targets) / WORDS_PER_STEP
        order = np.argsort(used.astype(np.uint16), kind="stable")
        row_starts = np.concatenate([[0], np.cumsum(np.bincount(used, minlength=rows))[:-1]])
        table.grad = torch.nn.functional.embedding_bag(
            torch.from_numpy(owners[order]), errors, torch.from_numpy(row_starts), mode="sum"
        )
        optimizer.step()
    return np.asarray(table.detach().numpy())


def model_of(classes: list[Class]) -> bytes:
    """A line for each script, with its name, its number of rows and its classes; and then the tables."""
    header, tables = "", b""
    for script in sorted({own.script for own in classes}, key=lambda script: (script != "Latn", script)):
        members = [own for own in classes if own.script == script]
        rows, steps = SIZES[script] if len(members) > 1 else (0, 0)
        weights = np.zeros((rows, -(-len(members) // LANES) * LANES), np.int8)
        if rows:
            weights[:, : len(members)] = np.clip(np.round(train(members, rows, steps) * UNIT), -127, 127)
        header += " ".join([script, str(rows), *(own.code for own in members)]) + "\n"
        tables += weights.tobytes()
    return header.encode().ljust(HEADER_BYTES) + tables


def main() -> None:
    arguments = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    arguments.add_argument("folders", nargs="+", type=Path)
    arguments.add_argument("--short", type=Path, required=True)
    arguments.add_argument("--text", type=Path, required=True)
    given = arguments.parse_args()
    torch.set_num_threads(1)
    MODEL.write_bytes(model_of(classes_of(sources(given.folders, given.short, given.text))))


if __name__ == "__main__":
    main()
