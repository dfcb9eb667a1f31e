#!/usr/bin/env bash
# Checks the dep-rs that is installed in the active environment. It needs no extra.
set -euo pipefail
fixtures=$(cd "$(dirname "$0")/../tests/fixtures" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Standard input has no name for `# newdoc id`, and neither has the expected output.
for arch in context 2-order-phrase; do
    deprs parse --from text -m "$fixtures/format-1/$arch.deprs" <"$fixtures/sample.txt" |
        diff --strip-trailing-cr - "$fixtures/format-1/$arch.conllu"
done
echo "She saw it." | deprs parse --from text | grep nsubj
echo "Der alte Hund schläft heute den ganzen Tag im Garten." | deprs parse --from text | grep "lang = de"
deprs parse "$fixtures/reviews.csv" --column body -o parsed.parquet
deprs triples parsed.parquet --column words --to csv | grep screen
