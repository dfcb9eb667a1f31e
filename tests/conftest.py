import re
from importlib.util import find_spec
from pathlib import Path

import pytest
from support import GERMAN, SMALL, TINY, require_ray, require_spark, save

import deprs

#: Without the extras, the files that import one at their top are left out.
_MISSING = [name for name in ("duckdb", "pandas", "polars", "pyarrow") if not find_spec(name)]
collect_ignore = [
    file.name
    for file in Path(__file__).parent.glob("test_*.py")
    if set(re.findall(r"^import (\w+)", file.read_text("utf-8"), re.M)) & set(_MISSING)
]


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def parser():
    return deprs.load()


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    """Two executor processes."""
    with pytest.MonkeyPatch.context() as patch:
        pyspark = require_spark(patch)
        patch.chdir(tmp_path_factory.mktemp("spark"))
        patch.setenv("SPARK_HOME", pyspark.__path__[0])
        patch.setenv("SPARK_SCALA_VERSION", "2.13")
        builder = pyspark.sql.SparkSession.builder.master("local-cluster[2,1,1024]")
        settings = {"spark.ui.enabled": "false", "spark.sql.execution.arrow.maxRecordsPerBatch": "13"}
        session = builder.config(map=settings).getOrCreate()
    yield session
    session.stop()


@pytest.fixture(scope="session")
def ray(tmp_path_factory):
    """Two workers."""
    with pytest.MonkeyPatch.context() as patch:
        ray = require_ray(patch, tmp_path_factory.mktemp("home"))
        ray.init("local", num_cpus=2, include_dashboard=False, log_to_driver=False)
    yield ray
    ray.shutdown()


@pytest.fixture(scope="session")
def bilingual(tmp_path_factory):
    """The path of a model that knows a few English and German sentences by heart, with their entities."""
    root = tmp_path_factory.mktemp("bilingual")
    for code, treebank in (("en", TINY), ("de", GERMAN)):
        for split in ("train", "dev"):
            save(root / code / f"{code}_tiny-ud-{split}.conllu", treebank.read_bytes())
    deprs.train(
        [root / "en", root / "de"], root / "model.deprs", epochs=120, learning_rate=0.02, dropout=0.0, **SMALL
    )
    return root / "model.deprs"
