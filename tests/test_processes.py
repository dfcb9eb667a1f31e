"""Signals, pipes, full disks, pickles, threads and forks."""

import gc
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import COMMAND, SMALL_FLAGS, TEXTS, TINY, model_of, save, succeed

import deprs

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc or /dev/full")


def start(*arguments, **options):
    def hear_interrupts():
        # A test run in the background, or under nohup, hands these down as ignored.
        for number in (signal.SIGINT, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)

    return subprocess.Popen(
        [*COMMAND, *map(str, arguments)], stderr=subprocess.PIPE, preexec_fn=hear_interrupts, **options
    )


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_a_signal_leaves_the_old_output(name):
    save("out.conllu", "precious")
    process = start("parse", "-o", "out.conllu", "--threads", 2, stdin=subprocess.PIPE)
    process.stdin.write(TINY.read_bytes() * 400)
    wait_for(lambda: any(path.stat().st_size for path in Path().glob(".*.tmp")))
    process.send_signal(getattr(signal, name))
    errors = process.communicate()[1]
    assert process.returncode in (128 + getattr(signal, name), -signal.SIGKILL)
    assert b"Traceback" not in errors
    assert Path("out.conllu").read_text() == "precious"
    assert name == "SIGKILL" or len(list(Path().iterdir())) == 1


@posix
def test_training_resumes_after_a_kill():
    arguments = ["train", TINY, "--dev", TINY, "--epochs", 150, *SMALL_FLAGS]
    process = start(*arguments, "-o", "killed")
    wait_for(Path("killed.checkpoint").exists)
    process.kill()
    process.communicate()
    assert not Path("killed").exists()
    succeed(*arguments, "-o", "killed", "--resume")
    succeed(*arguments, "-o", "whole")
    assert Path("killed").read_bytes() == Path("whole").read_bytes()


@posix
@pytest.mark.parametrize(
    "arguments", [("parse",), ("parse", "--to", "jsonl"), ("parse", "--to", "parquet"), ("show",)]
)
def test_a_closed_pipe_ends_the_run_quietly(arguments):
    process = start(*arguments, save("a.conllu", TINY.read_bytes() * 300), stdout=subprocess.PIPE)
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 141)


@linux
@pytest.mark.parametrize(
    "arguments", [("parse", TINY), ("parse", TINY, "--to", "parquet"), ("eval", TINY, TINY)]
)
def test_a_full_standard_output_is_one_message(arguments):
    with Path("/dev/full").open("wb") as full:
        process = start(*arguments, stdout=full)
    assert (process.stderr.read(), process.wait()) == (
        b"error: standard output: No space left on device\n",
        1,
    )


@posix
@pytest.mark.parametrize(
    ("command", "output"),
    [("parse", "o.conllu"), ("parse", "o.jsonl.gz"), ("parse", "o.parquet"), ("train", "o.deprs")],
)
def test_a_full_disk_leaves_nothing_behind(command, output):
    shell = ["bash", "-c", 'ulimit -f 1; "$@"', "bash", *COMMAND, command, TINY, "-o", output]
    done = subprocess.run(shell, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith(f"error: {output}")
    assert "Traceback" not in done.stderr
    assert not list(Path().iterdir())


@posix
@pytest.mark.parametrize("threads", [1, 2])
def test_a_signal_stops_a_long_call(threads, request):
    parser, handled = deprs.load(threads=threads), []
    # Hypothesis adds a callback to the collector, and Python drops whatever is raised inside one.
    gc.disable()
    request.addfinalizer(gc.enable)

    def interrupt(*_):
        handled.append(sys._getframe(1).f_code.co_name)
        raise KeyboardInterrupt

    # Unstopped, this would take minutes.
    texts = ["The cat chased a moth. " * 1000] * 5000
    previous = signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, 1.5)
    with pytest.raises(KeyboardInterrupt):
        parser.parse_text(texts)
    signal.signal(signal.SIGALRM, previous)
    assert len(handled) == 1
    assert parser.parse([["Fine"]])[0].deprels == ["root"]


@linux
@pytest.mark.parametrize("threads", [1, 3])
def test_threads_are_a_hard_cap(threads):
    parser, tasks = deprs.load(threads=threads), Path("/proc/self/task")
    before = set(tasks.iterdir())
    caller = threading.Thread(target=parser.parse_text, args=([TEXTS[0] * 200] * 100,))
    caller.start()
    most = 0
    while caller.is_alive():
        most = max(most, len(set(tasks.iterdir()) - before))
    assert most == threads


def test_the_bundled_model_pickles_small_and_loads_once(parser):
    pickled = pickle.dumps(parser)
    assert len(pickled) < 500
    assert pickle.loads(pickled)._parser is pickle.loads(pickled)._parser
    with pytest.raises(deprs.ModelError, match="same version"):
        pickle.loads(pickled.replace(parser.info["checksum"].encode(), b"0" * 16))


def test_results_and_errors_pickle(parser):
    documents = parser.parse_text(TEXTS, confidence=True)
    assert pickle.loads(pickle.dumps(documents)) == documents
    for kind in (deprs.InputError, deprs.FileError, deprs.MissingExtraError):
        error = pickle.loads(pickle.dumps(kind("bad", "a.conllu", 3)))
        assert (type(error), str(error), error.line) == (kind, "a.conllu, line 3: bad", 3)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_workers_need_no_model_file(method):
    parser = deprs.load(save("own.deprs", model_of("context").read_bytes()), threads=2)
    Path("own.deprs").unlink()
    texts = TEXTS * 600
    expected = parser.parse_text(texts)
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.map_async(parser.parse_text, [texts, texts]).get(120) == [expected, expected]


def test_threads_can_share_a_parser(parser):
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(parser.parse_text, [TEXTS * 5] * 40)) == [parser.parse_text(TEXTS * 5)] * 40


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_parsing_a_file_imports_no_heavy_package():
    imported = imported_by("parse", TINY)
    assert "deprs._core" in imported
    assert not imported & {"numpy", "pyarrow", "matplotlib", "rich.console"}


@pytest.mark.parametrize("output", [["out.parquet"], ["out.parquet", "--explode"], ["out.jsonl"]])
def test_parquet_files_need_no_other_package(output):
    pq.write_table(pa.table({"id": [1], "text": ["She left."]}), "in.parquet")
    imported = imported_by("parse", "in.parquet", "-o", *output)
    assert "deprs._core" in imported
    assert not imported & {"pyarrow", "pandas", "numpy"}


def test_a_missing_extra_is_named():
    program = "import sys; sys.modules['s3fs'] = None; from deprs.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", program, "parse", "s3://bucket/a.txt"],
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (
        1,
        "error: this needs s3fs: install dep-rs with its 'buckets' extra\n",
    )
