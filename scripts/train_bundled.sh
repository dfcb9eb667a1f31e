#!/usr/bin/env bash
# Makes the three English models. docs/models.md describes the inputs.
#
#     scripts/train_bundled.sh TREEBANK ENTITIES text/ lexicon.tsv vectors.bin work/ [STAGE]...
#
# Install this checkout with `pip install -e`, so that each stage uses the models of the one before.
# What is finished in the work folder is kept, and training resumes from its checkpoint.
set -euo pipefail
treebank=$1 entities=$2 text=$3 lexicon=$4 vectors=$5 work=$6
shift 6
scripts=$(dirname "$0")
threads=${THREADS:-1}
mkdir -p "$work"

train() {
    local model=$work/$1
    shift
    [ -f "$model" ] || deprs train "$treebank" -o "$model" --resume --threads "$threads" --text "$text" \
        --data-name "UD English-EWT and Universal NER; see NOTICE.md" --data-license "CC BY-SA 4.0" "$@"
}

# These networks are too small to overfit ten million words, so they get little dropout and many steps.
distil() {
    train "$@" --lexicon "$lexicon" --silver "$work/silver" --embeddings "$vectors" --shards "$threads" \
        --word-dropout 0.02
}

bundle() {
    python "$scripts/bundle.py" "$1" "$work/$2"
}

for stage in ${@:-large silver default fast large-entities small-entities}; do
    case $stage in
    large)
        train large.deprs --arch transformer --base FacebookAI/roberta-base --adapter-only --lexicon "$lexicon"
        bundle large large.deprs
        ;;
    silver)
        python "$scripts/label_text.py" "$text" "$work/silver" --words 10000000 --threads "$threads"
        ;;
    default)
        distil default.deprs --max-vectors 70000 --silver-words 13000 --hidden-size 48 --label-size 64 \
            --epochs 7 --batch-size 96 --dropout 0.04
        bundle default default.deprs
        ;;
    fast)
        distil fast.deprs --max-vectors 30000 --silver-words 15000 \
            --embedding-size 64 --lstm-size 32 --hidden-size 32 --label-size 48 \
            --epochs 10 --batch-size 96 --dropout 0.01 --learning-rate 0.005
        bundle fast fast.deprs
        ;;
    large-entities)
        train large-entities.deprs --init large --adapter-only --entities "$entities" --entity-labels PER,ORG,LOC \
            --epochs 1 --batch-size 16 --learning-rate 0.0005 --frozen-layers 4 --shards 1 --decoder crossing
        bundle large large-entities.deprs
        ;;
    small-entities)
        python "$scripts/label_text.py" "$text" "$work/silver-entities" --words 1000000 --threads "$threads"
        for name in default fast; do
            [ -f "$work/$name-entities.deprs" ] || python "$scripts/refine_english.py" "$name" "$treebank" \
                "$entities" "$work/silver-entities" "$work/$name-entities.deprs"
            bundle "$name" "$name-entities.deprs"
        done
        ;;
    *)
        echo "no such stage: $stage" >&2
        exit 2
        ;;
    esac
done
