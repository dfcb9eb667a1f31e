"""Time `large` beside UDPipe and ONNX Runtime's int8, and measure its start-up and memory.

python benches/large.py work/ UD_English-EWT --udpipe ewt.udpipe

It needs the `transformer` extra, `onnx` and `onnxruntime`. ONNX Runtime runs only the base's first layers, on
pieces that are ready and sorted by length; `deprs` also cuts the words, runs the heads and finds the trees.
"""

from __future__ import annotations

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from common import command_line, print_machine, print_table, ratios, run_deprs, split, spread, time_peer
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from transformers import AutoTokenizer, RobertaModel

import deprs

#: Sentences per call of ONNX Runtime, which pads them to the longest.
BATCH = 8


class Layers(torch.nn.Module):  # type: ignore[misc]
    """Names the arguments, since the exporter passes every default by position, which the base refuses."""

    def __init__(self, model: RobertaModel) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        return self.model(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state


def export(base: str, layers: int, work: Path) -> Path:
    """The layers with fused attention, in int8."""
    floats, rounded = work / "floats.onnx", work / "int8.onnx"
    if not rounded.exists():
        options = {"num_hidden_layers": layers, "add_pooling_layer": False, "attn_implementation": "eager"}
        model = Layers(RobertaModel.from_pretrained(base, **options)).eval()
        names, sample = ["input_ids", "attention_mask"], torch.ones(2, 8, dtype=torch.long)
        axes = {name: {0: "batch", 1: "piece"} for name in names}
        torch.onnx.export(model, (sample, sample), floats, input_names=names, dynamic_axes=axes, dynamo=False)
        optimize_model(str(floats), "bert").save_model_to_file(str(floats))
        quantize_dynamic(floats, rounded, extra_options={"DefaultTensorType": 1})
    return rounded


def onnx_runner(model: Path, base: str, sentences: list[list[str]]) -> Callable[[], object]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options)
    tokenizer = AutoTokenizer.from_pretrained(base)

    def pieces_of(forms: list[str]) -> list[int]:
        words = tokenizer([f" {form}" for form in forms], add_special_tokens=False)["input_ids"]
        return [0, *(piece for word in words for piece in word[:6]), 2]

    pieces, feeds = sorted(map(pieces_of, sentences), key=len), []
    for start in range(0, len(pieces), BATCH):
        batch = pieces[start : start + BATCH]
        ids = np.array([row + [1] * (len(batch[-1]) - len(row)) for row in batch])
        feed = {"input_ids": ids, "attention_mask": ids != 1}
        kinds = {"tensor(int64)": np.int64, "tensor(int32)": np.int32}
        feeds.append(
            {given.name: feed[given.name].astype(kinds[given.type]) for given in session.get_inputs()}
        )
    return lambda: [session.run(None, feed) for feed in feeds]


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def shared_megabytes() -> float:
    """What a second process that has parsed shares with this one, of the model's file. Linux only."""
    program = "import deprs; p = deprs.load('large'); p('It works.'); print(open('/proc/self/smaps').read())"
    maps = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    of_models = [part for part in maps.split("VmFlags") if ".deprs\n" in part]
    lines = [line for part in of_models for line in part.splitlines() if line.startswith("Shared_")]
    return sum(int(line.split()[1]) for line in lines) * 1024 / 1e6


def main() -> None:
    arguments = command_line(__doc__)
    arguments.add_argument("treebank", type=Path, help="the folder of UD English-EWT")
    arguments.add_argument("--udpipe", type=Path, required=True, help="a UDPipe 1 model trained on it")
    arguments.add_argument("--every", type=int, default=4, help="take every Nth sentence of the test set")
    arguments.add_argument("--rounds", type=int, default=3)
    given = arguments.parse_args()

    work, one, two = given.work, deprs.load("large"), deprs.load("large", threads=2)
    tokens = [sentence.forms for sentence in deprs.read(split(given.treebank, "test"))][:: given.every]
    source, output, base = work / "sample.conllu", work / "parsed.conllu", one.info["base"]["name"]
    deprs.write(map(deprs.Sentence, tokens), source)
    run_onnx = onnx_runner(export(base, one.info["settings"]["transformer_layers"], work), base, tokens)
    timers: dict[str, Callable[[], float]] = {
        "large": lambda: seconds_of(lambda: deprs.parse_files(one, source, output)),
        "large, two threads": lambda: seconds_of(lambda: deprs.parse_files(two, source, output)),
        "ONNX Runtime, layers alone": lambda: seconds_of(run_onnx),
        "UDPipe": lambda: time_peer("udpipe", given.udpipe, source, output),
    }
    speeds: dict[str, list[float]] = {name: [] for name in timers}
    for _ in range(given.rounds):
        for name, timer in timers.items():
            speeds[name].append(sum(map(len, tokens)) / timer())

    print_machine()
    print_table(
        ["Parser", "Words/s", "Times large"],
        ([name, spread(found), spread(ratios(found, speeds["large"]), 2)] for name, found in speeds.items()),
    )
    peak = run_deprs("parse", source, "-o", output, "-m", "large", "--threads", 2).peak_megabytes
    deprs.write([deprs.Sentence(tokens[0])], source)
    start = statistics.median(
        run_deprs("parse", source, "-o", output, "-m", "large").seconds for _ in range(5)
    )
    print(f"One sentence, start to exit: {start:.2f} s. Peak memory on two threads: {peak:.0f} MB.")
    print(f"Weights shared between two processes: {shared_megabytes():.0f} MB.")


if __name__ == "__main__":
    main()
