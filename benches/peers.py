"""Parse a CoNLL-U file with spaCy or UDPipe on one thread, and print the seconds without model loading.

python benches/peers.py spacy|spacy-text|udpipe MODEL INPUT OUTPUT

`spacy-text` takes a paragraph on each line, and runs the whole pipeline.
"""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Convert = Callable[[str], str]


def spacy_pipeline(model: str) -> Any:
    # spaCy at its best: NumPy's own BLAS kernel, since BLIS falls back to a generic one on some CPUs.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    import spacy
    from thinc.api import NumpyOps, set_current_ops

    set_current_ops(NumpyOps(use_blis=False))
    return spacy.load(model)


def load_spacy_for_text(model: str) -> Convert:
    pipeline = spacy_pipeline(model)

    def convert(text: str) -> str:
        docs = pipeline.pipe(filter(None, text.split("\n")), batch_size=64)
        return "".join(f"{t}\t{t.lemma_}\t{t.pos_}\t{t.head.i}\t{t.ent_type_}\n" for doc in docs for t in doc)

    return convert


def load_spacy(model: str) -> Convert:
    pipeline = spacy_pipeline(model)
    from spacy.tokens import Doc

    def convert(text: str) -> str:
        blocks = [[line.split("\t") for line in block.split("\n")] for block in text.strip().split("\n\n")]
        sentences = [[cells for cells in block if cells[0].isdigit()] for block in blocks]
        docs = (
            Doc(
                pipeline.vocab,
                [cells[1] for cells in words],
                sent_starts=[cells[0] == "1" for cells in words],
            )
            for words in sentences
        )
        for words, doc in zip(sentences, pipeline.pipe(docs, batch_size=64), strict=True):
            for cells, token in zip(words, doc, strict=True):
                head = 0 if token.head.i == token.i else token.head.i + 1
                cells[3:8] = token.pos_, token.tag_, str(token.morph) or "_", str(head), token.dep_.lower()
        return "".join("".join("\t".join(cells) + "\n" for cells in block) + "\n" for block in blocks)

    return convert


def load_udpipe(path: str) -> Convert:
    from ufal.udpipe import Model, Pipeline

    model = Model.load(path)
    return lambda text: Pipeline(model, "conllu", Pipeline.DEFAULT, Pipeline.DEFAULT, "conllu").process(text)


def main() -> None:
    peer, model, source, target = sys.argv[1:]
    convert = {"spacy": load_spacy, "spacy-text": load_spacy_for_text, "udpipe": load_udpipe}[peer.lower()](
        model
    )
    convert("1\tWarm\t_\t_\t_\t_\t_\t_\t_\t_\n2\tup\t_\t_\t_\t_\t_\t_\t_\t_\n\n")
    start = time.perf_counter()
    Path(target).write_text(convert(Path(source).read_text("utf-8")), "utf-8")
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
