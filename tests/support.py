"""What the tests share."""

import json
import os
import random
import shutil
import socket
import subprocess
import sys
import sysconfig
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import pytest
from typer.testing import CliRunner

import deprs
from deprs.cli.commands import COMMANDS, app_with

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "tests" / "fixtures"
TINY = FIXTURES / "tiny.conllu"
GERMAN = FIXTURES / "tiny-de.conllu"
NETWORKS = ["1-order-atomic", "1-order-phrase", "2-order-phrase", "context"]
ARCHITECTURES = [*NETWORKS, "tagger"]
APP = app_with(COMMANDS)
COMMAND = [sys.executable, "-m", "deprs"]
#: Settings at which training takes a moment.
SMALL = {
    "embedding_size": 16,
    "hidden_size": 16,
    "lstm_size": 16,
    "label_size": 16,
    "jackknife": 2,
    "batch_size": 4,
}
SMALL_FLAGS = [word for name, value in SMALL.items() for word in (f"--{name.replace('_', '-')}", value)]
KEY, SECRET = "made-up-key", "made-up-secret"
TEXTS = [
    "She didn't go. He did.",
    "The soup was very hot!\n\nBirds sing, and frogs jump.",
    "Mail ann@example.org 👩‍👩‍👧 about “naïve” café prices",
]


def model_of(arch, format=deprs._core.FORMAT_VERSION):
    return FIXTURES / f"format-{format}" / f"{arch}.deprs"


def invoke(*arguments, input=None):
    return CliRunner().invoke(APP, list(map(str, arguments)), input=input, catch_exceptions=False)


def succeed(*arguments, input=None):
    """The standard output of a command that must succeed."""
    result = invoke(*arguments, input=input)
    assert result.exit_code == 0, result.stderr
    return result.stdout_bytes.decode()


def refusal(*arguments, input=None):
    """The one error of a command that must fail."""
    result = invoke(*arguments, input=input)
    [message] = [line for line in result.stderr.splitlines() if not line.startswith(("warning: ", "epoch "))]
    assert result.exit_code == 1
    assert message.startswith("error: ")
    return message


def save(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def official(program, *arguments):
    """Run a program of udtools, which must succeed."""
    command = [Path(sysconfig.get_path("scripts")) / program, *arguments]
    if not command[0].exists():
        pytest.skip("needs udtools, of the test extra")
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def require_large(name="large"):
    """A bundled adapter, whose base comes from the hub."""
    pytest.importorskip("huggingface_hub", reason="needs the large extra")
    try:
        return deprs.load(name)
    except deprs.ModelError as error:
        if "cannot get" not in str(error):
            raise
        pytest.skip(f"needs the hub: {error}")


def require_spark(patch):
    """PySpark, held to loopback."""
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        pytest.skip("Spark needs Java")
    patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    patch.setenv("SPARK_LOCAL_HOSTNAME", "localhost")
    patch.setenv("PYSPARK_PYTHON", sys.executable)
    return pytest.importorskip("pyspark", reason="needs the spark extra")


def require_ray(patch, home):
    """Ray, held to loopback."""
    patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    # Despite its name, this keeps Ray on 127.0.0.1 on Linux too.
    patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    # Without this file Ray asks the clouds' metadata servers where it runs, even with reporting off.
    save(home / "ray_bootstrap_config.yaml", "provider: {type: local}")
    patch.setenv("HOME", str(home))
    return pytest.importorskip("ray", reason="needs the ray extra")


@contextmanager
def minio_server(root):
    """The port of a server on loopback, whose files are in `root`."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address = f"127.0.0.1:{port}"
    settings = {
        "MINIO_ROOT_USER": KEY,
        "MINIO_ROOT_PASSWORD": SECRET,
        "MINIO_BROWSER": "off",
        "MINIO_UPDATE": "off",
    }
    command = ["minio", "server", "--quiet", "--address", address, root / "data"]
    with subprocess.Popen(
        command, env={"PATH": os.environ["PATH"], "HOME": str(root), **settings}, stdout=subprocess.DEVNULL
    ) as server:
        try:
            wait_until_ready(server, f"http://{address}/minio/health/cluster")
            yield port
        finally:
            server.kill()


def wait_until_ready(server, url):
    deadline, opener = time.monotonic() + 60, urllib.request.build_opener(urllib.request.ProxyHandler({}))
    while True:
        assert server.poll() is None and time.monotonic() < deadline
        try:
            return opener.open(url).close()
        except OSError:
            time.sleep(0.1)


def empty_bucket(patch, port, folder):
    """An empty bucket, `s3://test`, which the usual variables lead to. Returns its file system."""
    s3fs = pytest.importorskip("s3fs", reason="needs the buckets extra")
    for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
        patch.delenv(name)
    variables = {
        "ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "ACCESS_KEY_ID": KEY,
        "SECRET_ACCESS_KEY": SECRET,
        "EC2_METADATA_DISABLED": "true",
    }
    for name, value in (
        variables | dict.fromkeys(["CONFIG_FILE", "SHARED_CREDENTIALS_FILE"], str(folder / "none"))
    ).items():
        patch.setenv(f"AWS_{name}", value)
    patch.setenv("no_proxy", "127.0.0.1")
    s3fs.S3FileSystem.clear_instance_cache()
    filesystem = s3fs.S3FileSystem(use_listings_cache=False, skip_instance_cache=True)
    filesystem.mkdir("test")
    return filesystem


def records_of(jsonl):
    return [json.loads(line) for line in jsonl.split("\n")[:-1]]


def word_rows(conllu):
    rows = (line.split("\t") for line in conllu.split("\n"))
    return [cells for cells in rows if cells[0].isdigit()]


def blanked(conllu):
    rows = (line.split("\t") for line in conllu.split("\n"))
    return "\n".join("\t".join([*row[:2], *"_" * 7, row[9]] if len(row) == 10 else row) for row in rows)


def assert_tree(heads):
    children = [[] for _ in range(len(heads) + 1)]
    for word, head in enumerate(heads, 1):
        children[head].append(word)
    assert len(children[0]) == 1
    reached = [0]
    for word in reached:
        reached += children[word]
    assert len(reached) == len(heads) + 1


def invented(count, seed=0, crossing=False):
    """Sentences of a toy language. With `crossing`, the subject's adjective comes last."""
    rng = random.Random(seed)

    def word(ending):
        return (
            "".join(rng.choices("bdklm", k=1) + rng.choices("aeiou", k=1) + rng.choices("prst", k=1)) + ending
        )

    def sentence():
        words = [
            (word("o"), "NOUN", 2, "nsubj"),
            (word("is"), "VERB", 0, "root"),
            (word("on"), "NOUN", 2, "obj"),
        ]
        if rng.random() < 0.7:
            words.append((word("a"), "ADJ", 1, "amod") if crossing else (word("an"), "ADJ", 3, "amod"))
        forms, upos, heads, deprels = zip(*words, (".", "PUNCT", 2, "punct"), strict=True)
        return deprs.Sentence(
            forms, lemmas=[form[:3] for form in forms], upos=upos, heads=heads, deprels=deprels
        )

    return [sentence() for _ in range(count)]


def as_rows(document):
    """A Document as the Arrow and JSON routes give it."""
    names = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "start", "end")

    def misc(sentence, word):
        return (
            f"Lang={sentence.language or 'und'}" + "|LangGuess=Yes" * document.language_is_guess
            if word.id == 1
            else None
        )

    return [
        {"sentence": number, **{name: getattr(word, name) for name in names}, "misc": misc(sentence, word)}
        for number, sentence in enumerate(document.sentences)
        for word in sentence
    ]
