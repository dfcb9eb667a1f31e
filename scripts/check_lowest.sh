#!/usr/bin/env bash
# Tests each extra at the lowest versions that pyproject.toml allows, in an environment of its own.
# Name extras to test only those. The package is taken from the active environment, so nothing is built.
set -euo pipefail
cd "$(dirname "$0")/.."

declare -A tests=(
    [arrow]="tests/test_arrow.py"
    [buckets]="tests/test_buckets.py"
    [large]="tests/test_transformer.py -k large"
    [plot]="tests/test_training.py -k plot"
    [ray]="tests/test_engines.py -k test_ray_skips"
    [spacy]="tests/test_spacy.py tests/test_spacy_english.py tests/test_spacy_pipeline.py"
    [spark]="tests/test_engines.py -k test_spark_skips"
    [transformer]="tests/test_transformer.py -k overfit"
)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
python3 -m venv "$scratch/tools"
"$scratch/tools/bin/pip" install --quiet uv
mkdir "$scratch/package"
ln -s "$(python3 -c 'import deprs; print(deprs.__path__[0])')" "$scratch/package/deprs"

for extra in ${*:-${!tests[@]}}; do
    echo "The lowest versions of $extra"
    export VIRTUAL_ENV="$scratch/$extra"
    # A cache would keep eight gigabytes of old versions.
    uv=("$scratch/tools/bin/uv" --quiet --no-cache)
    "${uv[@]}" venv --python "$(command -v python3)" "$VIRTUAL_ENV"
    "${uv[@]}" pip install --resolution lowest-direct -r pyproject.toml --extra "$extra"
    "${uv[@]}" pip install pytest hypothesis polars
    read -ra arguments <<<"${tests[$extra]}"
    PYTHONPATH="$scratch/package" "$VIRTUAL_ENV/bin/python" -m pytest -q "${arguments[@]}"
    rm -rf "$VIRTUAL_ENV"
done
