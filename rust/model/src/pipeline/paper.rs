//! Pei, Ge and Chang's parser: a window of words and tags, and a score for every label of every part.

use std::ops::Range;
use std::sync::Arc;

use deprs_document::{Column, Result};
use deprs_kernel::Matrix;
use deprs_kernel::decode::NoTree;

use super::prediction::{Job, not_finite, record_tree};
use crate::encoder::window::WindowScratch;
use crate::encoder::{Forms, Group, RESERVED, ROOT, UNKNOWN, Window, WindowSpec};
use crate::head::{
    ArcScorer, Decoder, Hidden, LabelScorer, Labelling, Part, RepairScratch, Search, SentenceTerms,
    best_labels, list_arcs, parts_of_tree,
};
use crate::inventory::Inventory;
use crate::layer::Arithmetic;
use crate::model::Model;
use crate::pack::Pack;
use crate::store::Archive;

/// Arcs this far in log-probability below their dependent's best are pruned. It is the narrowest beam
/// with which under 0.1% of heads differ from those of an exact search, on EWT's dev split.
const PRUNING_BEAM: f32 = 8.0;

pub(super) struct PaperParser {
    window: Window,
    scorer: LabelScorer,
    /// A second-order parser has one. Its scores also give the heads' probabilities.
    pruner: Option<Pruner>,
    forms: Arc<Forms>,
    inventory: Arc<Inventory>,
}

struct Pruner {
    window: Window,
    scorer: ArcScorer,
}

#[derive(Default)]
pub(super) struct PaperScratch {
    /// Per word of the batch, the row of the tag that the parser reads.
    input_tags: Vec<u32>,
    normal: String,
    /// Per row of the group, its word and tag.
    ids: Vec<[u32; 2]>,
    window: WindowScratch,
    terms: Matrix,
    pruner_terms: Matrix,
    search: Search,
    parts: Vec<Part>,
    label_scores: Matrix,
    labels: Vec<u32>,
    repair: RepairScratch,
}

impl PaperParser {
    pub fn new(
        model: &Model,
        parser: WindowSpec,
        pruner: Option<WindowSpec>,
        arithmetic: Arithmetic,
        caches: bool,
    ) -> Result<Self> {
        let inventory = &model.inventory;
        let rows = [model.forms.word_rows(), RESERVED as usize + inventory.tags[inventory.input_tags].len()];
        let load = |spec: WindowSpec, weights: &Archive| -> Result<(Window, Hidden)> {
            let hidden = Hidden::load(
                &weights.section("arcs"),
                arithmetic,
                spec.slots(),
                spec.activation,
                spec.hidden_size,
            )?;
            Ok((
                Window::load(spec, weights, rows, arithmetic, caches)?,
                hidden.scaled(1.0 - spec.hidden_dropout),
            ))
        };
        let load_pruner = |spec| -> Result<Pruner> {
            let (window, hidden) = load(spec, &model.pruner)?;
            Ok(Pruner {
                window,
                scorer: ArcScorer::load(hidden, &model.pruner.section("arcs"), arithmetic.precision)?,
            })
        };
        let (window, hidden) = load(parser, &model.parser)?;
        Ok(Self {
            window,
            scorer: LabelScorer::load(
                hidden,
                &model.parser.section("arcs"),
                inventory.labels.len(),
                arithmetic,
            )?,
            pruner: pruner.map(load_pruner).transpose()?,
            forms: model.forms.clone(),
            inventory: inventory.clone(),
        })
    }

    /// Given tags are read where the model knows them, and else the tagger's. Where most of a sentence's
    /// are foreign to the model, none is read; returns the number of such sentences.
    pub fn choose_input_tags(&self, job: &Job, scratch: &mut PaperScratch) -> usize {
        let (column, mut foreign) = (self.inventory.input_tags, 0);
        let known = &self.inventory.tags[column];
        let given = |word| {
            let tag = job.batch.get(Column::TAGS[column], word);
            (!job.options.retag && !tag.is_empty() && !known.is_empty()).then_some(tag)
        };
        scratch.input_tags.resize(job.batch.words(), UNKNOWN);
        for words in job.sentences {
            let tags = words.clone().filter_map(given);
            let is_foreign = 2 * tags.clone().filter(|tag| known.id(tag).is_some()).count() < tags.count();
            foreign += usize::from(is_foreign);
            for word in words.clone() {
                let usable = if is_foreign { None } else { given(word).and_then(|tag| known.id(tag)) };
                let tag = usable.or(job.predictions[word].tags[column]);
                scratch.input_tags[word] = tag.map_or(UNKNOWN, |tag| tag + RESERVED);
            }
        }
        foreign
    }

    pub fn predict(&self, group: &Group, job: &mut Job, scratch: &mut PaperScratch) -> Result<()> {
        scratch.ids.clear();
        for words in &group.words {
            scratch.ids.push([ROOT, ROOT]);
            for word in words.clone() {
                let form = self.forms.word(job.batch.get(Column::Form, word), &mut scratch.normal);
                scratch.ids.push([form, scratch.input_tags[word]]);
            }
        }
        self.window.encode(group, &scratch.ids, &mut scratch.window, &mut scratch.terms);
        self.scorer.hidden.sum_infixes(&group.sentences, &mut scratch.terms);
        if let Some(Pruner { window, scorer }) = &self.pruner {
            window.encode(group, &scratch.ids, &mut scratch.window, &mut scratch.pruner_terms);
            scorer.hidden.sum_infixes(&group.sentences, &mut scratch.pruner_terms);
        }

        let temperature = job.options.confidence.then_some(job.pack.decoding.temperature);
        for (rows, words) in group.sentences.iter().zip(&group.words) {
            (job.check)()?;
            self.find_heads(rows, job, scratch).map_err(not_finite)?;
            self.find_labels(rows, job.pack, scratch);
            let predictions = job.predictions.of_mut(words);
            record_tree(
                self.scorer.hidden.backend,
                &mut scratch.search,
                &scratch.labels,
                temperature,
                predictions,
            );
        }
        Ok(())
    }

    /// Leaves the tree of the sentence in `rows` in `scratch.search`.
    fn find_heads(&self, rows: &Range<usize>, job: &Job, scratch: &mut PaperScratch) -> Result<(), NoTree> {
        let (terms, search) = (SentenceTerms::new(&scratch.terms, rows), &mut scratch.search);
        let backend = self.scorer.hidden.backend;
        let no_cost = |_: Part, _: &mut [f32]| 0.0;
        let Some(pruner) = &self.pruner else {
            search.score_labelled_arcs(&self.scorer, &terms, no_cost);
            return search.decode_arcs(backend, job.pack.decoding.decoder);
        };
        list_arcs(terms.words, |_| |_| true, &mut search.candidates);
        let pruner_terms = SentenceTerms::new(&scratch.pruner_terms, rows);
        pruner.scorer.score(&pruner_terms, &search.candidates, &mut search.scorer, &mut search.arcs);
        search.decode_arcs(backend, Decoder::Eisner)?;
        search.decode_siblings(&self.scorer, &terms, (!job.options.exact).then_some(PRUNING_BEAM), no_cost)
    }

    /// Leaves that tree's labels in `scratch.labels`. The tags are the tagger's, and stay.
    fn find_labels(&self, rows: &Range<usize>, pack: &Pack, scratch: &mut PaperScratch) {
        let PaperScratch { terms, search, parts, label_scores, labels, repair, .. } = scratch;
        parts_of_tree(&search.heads, self.pruner.is_some(), parts);
        self.scorer.score_into(&SentenceTerms::new(terms, rows), parts, &mut search.scorer, label_scores);
        best_labels(self.scorer.hidden.backend, parts, label_scores, labels);
        if let Some(constraints) = &pack.constraints {
            let upos_scores = &Matrix::default();
            Labelling {
                heads: &search.heads,
                labels,
                label_scores,
                upos: &mut [],
                upos_scores,
                first_row: 0,
            }
            .obey(constraints, repair);
        }
    }
}
