#!/usr/bin/env bash
# Trains the multilingual model. A run that was interrupted goes on from its checkpoint.
#
#     scripts/train_multilingual.sh TREEBANKS ENTITIES TEXT LEXICONS OUTPUT
#     python scripts/bundle.py multilingual OUTPUT
#
# TREEBANKS and ENTITIES hold a folder for each corpus, named as in Universal Dependencies (de_gsd).
# TEXT holds a folder of raw text for each language that has some. make_lexicons.py writes LEXICONS.
set -euo pipefail
treebanks=$1 entities=$2 text=$3 lexicons=$4 output=$5

# Of a language's treebanks, the first sets its tokens, lemmas, features and subtypes.
leads="en_ewt de_gsd es_gsd fr_gsd pt_bosque it_markit nl_alpino ru_gsd zh_gsdsimp ja_gsd
       cs_cac fa_perdt fi_tdt he_iahltwiki id_gsd is_modern ko_kaist tr_boun"
# The Latin treebank forbids commercial use, and the base has not seen Wolof.
# The tweets tag @-mentions as entities, and the Norwegian entities have no training file.
left_out_treebanks="la_perseus wo_wtb"
left_out_entities="en_btc no_bokmaal"

among() { grep -qw -- "$1" <<<"$2"; }
arguments=()
for name in $leads; do
    if [[ -d $treebanks/$name ]]; then arguments+=("$treebanks/$name"); fi
done
for folder in "$treebanks"/*/; do
    among "$(basename "$folder")" "$leads $left_out_treebanks" || arguments+=("$folder")
done
for folder in "$entities"/*/; do
    among "$(basename "$folder")" "$left_out_entities" || arguments+=(--entities "$folder")
done
if [[ -e $output.checkpoint ]]; then arguments+=(--resume); fi

python -m deprs train "${arguments[@]}" -o "$output" \
    --arch transformer --base FacebookAI/xlm-roberta-base --adapter-only \
    --focus en,de,es,fr,pt,it,nl,ru,zh,ja --entity-labels PER,ORG,LOC \
    --text "$text" --lexicon "$lexicons" \
    --transformer-layers 10 --frozen-layers 3 --dropout 0.1 --decoder mst \
    --epochs 3 --batch-size 32 --learning-rate 0.0014 --warmup-steps 200 \
    --data-name "Universal Dependencies and Universal NER; see NOTICE.md" --data-license "CC BY-SA 4.0"
