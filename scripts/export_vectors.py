"""Write the most frequent vectors of a spaCy pipeline as a word2vec binary file.

python scripts/export_vectors.py en_core_web_lg vectors.bin
"""

import argparse
from pathlib import Path

import spacy


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("pipeline", help="the name or folder of a spaCy pipeline with vectors")
    arguments.add_argument("output", type=Path)
    given = arguments.parse_args()

    vocab = spacy.load(given.pipeline, enable=["tok2vec"]).vocab
    # Rows are in order of frequency, and a row's first key is the word that it was trained for.
    words: dict[int, str] = {}
    for key, row in vocab.vectors.key2row.items():
        words.setdefault(row, vocab.strings[key])
    rows = sorted(row for row, word in words.items() if word.split() == [word])
    with given.output.open("wb") as output:
        output.write(f"{len(rows)} {vocab.vectors.shape[1]}\n".encode())
        for row in rows:
            output.write(f"{words[row]} ".encode() + vocab.vectors.data[row].astype("<f4").tobytes())


if __name__ == "__main__":
    main()
