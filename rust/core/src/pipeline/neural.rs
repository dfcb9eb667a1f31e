//! The neural parser: an encoder, and heads for tags, arcs and labels over its states.

use std::ops::Range;
use std::sync::Arc;

use super::prediction::{Job, not_finite, record_tree};
use crate::Result;
use crate::document::Column;
use crate::encoder::{Encoder, EncoderScratch, EncoderSpec, Group};
use crate::head::{
    ArcHead, Constraints, HeadsSpec, LabelHead, Labelling, Part, RepairScratch, Search, SentenceTerms,
    TagHead, TagScratch, best_labels, list_arcs, parts_of_tree,
};
use crate::inventory::{FEATS, Inventory, UPOS, XPOS};
use crate::kernel::{Backend, Int8Rows, Matrix};
use crate::layer::Arithmetic;
use crate::model::{Decoding, Model};

pub(super) struct NeuralParser {
    pub encoder: Encoder,
    tags: TagHead,
    arcs: ArcHead,
    labels: LabelHead,
    backend: Backend,
    decoding: Decoding,
    inventory: Arc<Inventory>,
    constraints: Option<Arc<Constraints>>,
}

#[derive(Default)]
pub(super) struct NeuralScratch {
    encoder: EncoderScratch,
    tags: TagScratch,
    rounded: Int8Rows,
    /// Per row, its word in the batch; any for ROOT.
    row_words: Vec<usize>,
    trees: TreeScratch,
}

#[derive(Default)]
struct TreeScratch {
    /// These have a row for each of the group's.
    upos_scores: Matrix,
    upos: Vec<u32>,
    arc_terms: Matrix,
    label_terms: Matrix,
    /// These are of one sentence.
    search: Search,
    parts: Vec<Part>,
    label_scores: Matrix,
    labels: Vec<u32>,
    repair: RepairScratch,
}

impl NeuralParser {
    pub fn new(
        model: &Model,
        encoder: &EncoderSpec,
        heads: &HeadsSpec,
        arithmetic: Arithmetic,
        caches: bool,
    ) -> Result<Self> {
        let (weights, width, inventory) = (&model.parser, encoder.width(), &model.inventory);
        let encoder = Encoder::load(encoder, weights, &model.forms, arithmetic, caches)?;
        let arithmetic = encoder.arithmetic_of_heads(arithmetic);
        Ok(Self {
            encoder,
            tags: TagHead::load(weights, width, inventory, model.constraints.as_deref(), arithmetic)?,
            arcs: ArcHead::load(heads, &weights.section("arcs"), width, arithmetic)?,
            labels: LabelHead::load(
                heads,
                &weights.section("labels"),
                [width, inventory.labels.len()],
                arithmetic,
            )?,
            backend: arithmetic.backend,
            decoding: model.decoding,
            inventory: inventory.clone(),
            constraints: model.constraints.clone(),
        })
    }

    pub fn predict(&self, group: &Group, job: &mut Job, scratch: &mut NeuralScratch) -> Result<()> {
        let NeuralScratch { encoder, tags, rounded, row_words, trees } = scratch;
        let states = self.encoder.encode(job.batch, group, encoder)?;
        self.tags.choose_upos(states.for_tags, tags, &mut trees.upos_scores, &mut trees.upos);

        if !job.options.tags_only {
            self.arcs.project(states.for_arcs, &group.sentences, rounded, &mut trees.arc_terms);
            self.labels.projection.forward(states.for_arcs, rounded, &mut trees.label_terms);
            let temperature = job.options.confidence.then_some(self.decoding.temperature);
            for (rows, words) in group.sentences.iter().zip(&group.words) {
                (job.check)()?;
                self.find_heads(rows, job.options.exact, trees)?;
                self.find_labels(rows, trees);
                record_tree(
                    self.backend,
                    &mut trees.search,
                    &trees.labels,
                    temperature,
                    &mut job.predictions[words.clone()],
                );
            }
        }

        row_words.clear();
        for words in &group.words {
            row_words.push(words.start);
            row_words.extend(words.clone());
        }
        if !job.options.retag {
            // XPOS and FEATS must fit the UPOS that will stand beside them.
            for (upos, &word) in trees.upos.iter_mut().zip(row_words.iter()) {
                let given = job.batch.get(Column::Upos, word);
                if !given.is_empty() {
                    *upos = self.inventory.tags[UPOS].id(given).unwrap_or(*upos);
                }
            }
        }
        self.tags.choose_details(
            states.for_tags,
            &group.sentences,
            &trees.upos,
            tags,
            |row, [xpos, feats]| {
                let tags = &mut job.predictions[row_words[row]].tags;
                (tags[UPOS], tags[XPOS], tags[FEATS]) = (trees.upos.get(row).copied(), xpos, feats);
            },
        );
        Ok(())
    }

    /// Leaves the tree of the sentence in `rows` in `scratch.search`.
    fn find_heads(&self, rows: &Range<usize>, exact: bool, scratch: &mut TreeScratch) -> Result<()> {
        let (terms, search) = (SentenceTerms::new(&scratch.arc_terms, rows), &mut scratch.search);
        match &self.constraints {
            Some(constraints) if !exact && !scratch.upos.is_empty() => {
                let tags = &scratch.upos[rows.clone()];
                let is_in_reach = |dependent| constraints.reach.heads_of(tags, dependent);
                list_arcs(terms.words, is_in_reach, &mut search.candidates);
            }
            _ => list_arcs(terms.words, |_| |_| true, &mut search.candidates),
        }
        self.arcs.score(&terms, search);
        search.decode_arcs(self.decoding.decoder).map_err(not_finite)
    }

    /// Leaves that tree's labels in `scratch.labels`. To fit them, its UPOS may change.
    fn find_labels(&self, rows: &Range<usize>, scratch: &mut TreeScratch) {
        let TreeScratch {
            upos_scores, upos, label_terms, search, parts, label_scores, labels, repair, ..
        } = scratch;
        parts_of_tree(&search.heads, false, parts);
        self.labels.scorer.score_into(
            &SentenceTerms::new(label_terms, rows),
            parts,
            &mut search.scorer,
            label_scores,
        );
        best_labels(self.backend, parts, label_scores, labels);
        if let Some(constraints) = &self.constraints {
            let upos = upos.get_mut(rows.start + 1..rows.end).unwrap_or_default();
            Labelling {
                heads: &search.heads,
                labels,
                label_scores,
                upos,
                upos_scores,
                first_row: rows.start + 1,
            }
            .obey(constraints, repair);
        }
    }
}
