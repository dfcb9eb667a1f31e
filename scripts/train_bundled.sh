#!/usr/bin/env bash
# Trains the bundled model. See docs/models.md for the two inputs.
#   scripts/train_bundled.sh UD_English-EWT vectors.bin [OUTPUT] [more options of deprs train]
set -euo pipefail
treebank=$1 vectors=$2 output=${3:-$(dirname "$0")/../python/deprs/models/english.deprs}

# The scorers are narrower than the default, which trades a tenth of a point for speed.
deprs train "$treebank/en_ewt-ud-train.conllu" --dev "$treebank/en_ewt-ud-dev.conllu" -o "$output" \
    --embeddings "$vectors" --max-vectors 70000 \
    --hidden-size 48 --label-size 64 \
    --epochs 100 --rare-word-dropout 2 --affix-dropout 0.15 --embedding-rate 0.4 --shards 2 \
    --data-name "UD English-EWT, commit 15d613d8" --data-license "CC BY-SA 4.0" "${@:4}"
