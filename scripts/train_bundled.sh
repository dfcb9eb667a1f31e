#!/usr/bin/env bash
# Makes the three bundled models. docs/models.md describes the inputs.
#   scripts/train_bundled.sh UD_English-EWT text/ lexicon.tsv vectors.bin work/ [large|silver|default|fast]...
# Install this checkout with `pip install -e`, so that each stage uses the models of the one before.
# What is finished in the work folder is kept, and training resumes from its checkpoint.
set -euo pipefail
treebank=$1 text=$2 lexicon=$3 vectors=$4 work=$5
shift 5
scripts=$(dirname "$0")
bundled=$scripts/../python/deprs/models
threads=${THREADS:-1}
mkdir -p "$work"

train() {
    local model=$work/$1
    shift
    [ -f "$model" ] || deprs train "$treebank" -o "$model" --resume --threads "$threads" \
        --data-name "UD English-EWT, commit 15d613d8" --data-license "CC BY-SA 4.0" \
        --text "$text" --lexicon "$lexicon" "$@"
}

# These networks are too small to overfit ten million words, so they get little dropout and many steps.
distil() {
    train "$@" --silver "$work/silver" --embeddings "$vectors" --shards "$threads" --word-dropout 0.02
}

for stage in ${@:-large silver default fast}; do
    case $stage in
    large)
        train english-large.deprs --arch transformer --base FacebookAI/roberta-base --adapter-only
        install -m 644 "$work/english-large.deprs" "$bundled"
        ;;
    silver)
        python "$scripts/label_text.py" "$text" "$work/silver" --words 10000000 --threads "$threads"
        ;;
    default)
        distil english.deprs --max-vectors 70000 --silver-words 13000 --hidden-size 48 --label-size 64 \
            --epochs 7 --batch-size 96 --dropout 0.04
        install -m 644 "$work/english.deprs" "$bundled"
        ;;
    fast)
        distil english-fast.deprs --max-vectors 30000 --silver-words 15000 \
            --embedding-size 64 --lstm-size 32 --hidden-size 32 --label-size 48 \
            --epochs 10 --batch-size 96 --dropout 0.01 --learning-rate 0.005
        install -m 644 "$work/english-fast.deprs" "$bundled"
        ;;
    *)
        echo "no such stage: $stage" >&2
        exit 2
        ;;
    esac
done
