//! The neural parser: an encoder, and heads for tags, entities, arcs and labels over its states.

use std::ops::Range;

use deprs_document::{Column, Language, Result};
use deprs_kernel::decode::uncross_punctuation;
use deprs_kernel::{Int8Rows, Matrix};

use super::auxiliaries::{AuxiliaryCheck, Choices};
use super::prediction::{Job, not_finite, record_tree};
use super::spacy_scheme::follows_guidelines;
use crate::encoder::{Encoder, EncoderScratch, EncoderSpec, Group, States};
use crate::head::{
    ArcHead, BoundedReach, Bundle, EntityHead, EntityScratch, HeadsSpec, LabelScorer, Labelling, Part,
    RepairScratch, Search, SentenceTerms, TagHead, TagScratch, best_labels, list_arcs, narrowed,
    parts_of_tree,
};
use crate::inventory::{FEATS, UPOS, XPOS};
use crate::layer::{Arithmetic, Linear};
use crate::model::Model;
use crate::pack::Pack;

/// The layers that all of a model's languages share.
pub(super) struct NeuralParser {
    pub encoder: Encoder,
    arcs: ArcHead,
    label_projection: Linear,
    entities: Option<EntityHead>,
    spec: HeadsSpec,
    width: usize,
    /// The heads compute in this arithmetic.
    arithmetic: Arithmetic,
}

/// The output layers of one language, and the vector of its leading treebank.
pub(super) struct LanguageHeads {
    treebank: Option<Vec<f32>>,
    tags: TagHead,
    labels: LabelScorer,
    reach: Option<BoundedReach>,
    /// These two are for a language that follows the guidelines of Universal Dependencies.
    auxiliaries: Option<AuxiliaryCheck>,
    punct_label: Option<u32>,
}

#[derive(Default)]
pub(super) struct NeuralScratch {
    pub encoder: EncoderScratch,
    tags: TagScratch,
    entities: EntityScratch,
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
        let (weights, width) = (&model.parser, encoder.width());
        let encoder = Encoder::load(encoder, weights, &model.forms, arithmetic, caches)?;
        let arithmetic = encoder.arithmetic_of_heads(arithmetic);
        let label_shape = [width, heads.label_columns()];
        Ok(Self {
            encoder,
            arcs: ArcHead::load(heads, &weights.section("arcs"), width, arithmetic)?,
            label_projection: Linear::projection(weights, "labels.projection", label_shape, arithmetic)?,
            entities: EntityHead::load(weights, width, &model.inventory, arithmetic)?,
            spec: *heads,
            width,
            arithmetic,
        })
    }

    pub fn heads_for(&self, model: &Model, language: Language, pack: &Pack) -> Result<LanguageHeads> {
        let weights = narrowed(&model.parser, &model.inventory, &pack.inventory)?;
        let labels = pack.inventory.labels.len();
        let treebanks = &model.inventory.treebanks;
        let vector = |row: u32| {
            let vectors = weights.matrix("treebanks", treebanks.len(), self.width);
            vectors.map(|vectors| vectors.row(row as usize).to_vec())
        };
        let follows_guidelines = follows_guidelines(pack);
        Ok(LanguageHeads {
            treebank: treebanks.id(&language.to_string()).map(vector).transpose()?,
            auxiliaries: AuxiliaryCheck::new(&pack.inventory)
                .filter(|_| follows_guidelines && pack.text.knows_auxiliaries()),
            punct_label: (0..)
                .zip(&pack.inventory.labels)
                .find_map(|(id, label)| (label == "punct" && follows_guidelines).then_some(id)),
            reach: pack.constraints.as_ref().map(|constraints| BoundedReach::new(&constraints.reach)),
            tags: TagHead::load(&weights, self.width, pack, self.arithmetic)?,
            labels: self.spec.label_scorer(&weights.section("labels"), labels, self.arithmetic)?,
        })
    }

    pub fn predict(
        &self,
        heads: &LanguageHeads,
        group: &Group,
        job: &mut Job,
        scratch: &mut NeuralScratch,
    ) -> Result<()> {
        let NeuralScratch { encoder, tags, entities, rounded, row_words, trees } = scratch;
        let states = self.encoder.encode(job.batch, group, heads.treebank.as_deref(), encoder)?;
        heads.tags.choose_upos(states.for_tags, tags, &mut trees.upos_scores, &mut trees.upos);

        if !job.options.tags_only {
            self.arcs.project(states.for_arcs, &group.sentences, rounded, &mut trees.arc_terms);
            self.label_projection.forward(states.for_arcs, rounded, &mut trees.label_terms);
            let temperature = job.options.confidence.then_some(job.pack.decoding.temperature);
            for (rows, words) in group.sentences.iter().zip(&group.words) {
                (job.check)()?;
                // A question's first words may be far from all that they go with, so no arc of it is pruned.
                let is_question =
                    words.clone().next_back().is_some_and(|last| job.batch.get(Column::Form, last) == "?");
                let reach = heads.reach.as_ref().filter(|_| !job.options.exact && !is_question);
                self.find_heads(rows, job, reach, trees)?;
                self.find_labels(heads, rows, words.start, job, trees);
                let predictions = job.predictions.of_mut(words);
                record_tree(
                    self.arithmetic.backend,
                    &mut trees.search,
                    &trees.labels,
                    temperature,
                    predictions,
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
                if !job.batch.lacks(Column::Upos, word) {
                    *upos =
                        job.pack.inventory.tags[UPOS].id(job.batch.get(Column::Upos, word)).unwrap_or(*upos);
                }
            }
        }
        heads.tags.choose_details(
            states.for_tags,
            &group.sentences,
            &trees.upos,
            tags,
            |row, xpos, feats| {
                let word = row_words[row];
                let tags = &mut job.predictions[word].tags;
                (tags[UPOS], tags[XPOS]) = (trees.upos.get(row).copied(), xpos);
                match feats {
                    Some(Bundle::Known(bundle)) => tags[FEATS] = Some(bundle),
                    Some(Bundle::New(bundle)) => job.predictions.new_bundles.push((word, bundle)),
                    None => {}
                }
            },
        );
        if job.options.entities || job.options.unlisted_entities {
            self.find_entities(states, group, job, entities);
        }
        Ok(())
    }

    fn find_entities(&self, states: States, group: &Group, job: &mut Job, scratch: &mut EntityScratch) {
        let Some(head) = &self.entities else { return };
        head.choose(states.for_tags, &group.sentences, &job.pack.decoding, scratch, |sentence, tags| {
            for (word, &tag) in job.predictions.of_mut(&group.words[sentence]).iter_mut().zip(tags) {
                word.entity = tag;
            }
        });
    }

    /// Leaves the tree of the sentence in `rows` in `scratch.search`.
    fn find_heads(
        &self,
        rows: &Range<usize>,
        job: &Job,
        reach: Option<&BoundedReach>,
        scratch: &mut TreeScratch,
    ) -> Result<()> {
        let (terms, search) = (SentenceTerms::new(&scratch.arc_terms, rows), &mut scratch.search);
        match reach {
            Some(reach) if !scratch.upos.is_empty() => {
                search.candidates.list_within(reach, &scratch.upos[rows.clone()]);
            }
            _ => list_arcs(terms.words, |_| |_| true, &mut search.candidates),
        }
        self.arcs.score(&terms, search);
        search.decode_arcs(self.arithmetic.backend, job.pack.decoding.decoder).map_err(not_finite)
    }

    /// Leaves that tree's labels in `scratch.labels`. To fit them, its UPOS and the heads of its
    /// punctuation may change.
    fn find_labels(
        &self,
        heads: &LanguageHeads,
        rows: &Range<usize>,
        first_word: usize,
        job: &Job,
        scratch: &mut TreeScratch,
    ) {
        let TreeScratch {
            upos_scores, upos, label_terms, search, parts, label_scores, labels, repair, ..
        } = scratch;
        parts_of_tree(&search.heads, false, parts);
        heads.labels.score_into(
            &SentenceTerms::new(label_terms, rows),
            parts,
            &mut search.scorer,
            label_scores,
        );
        best_labels(self.arithmetic.backend, parts, label_scores, labels);
        let (upos, first_row) = (upos.get_mut(rows.start + 1..rows.end).unwrap_or_default(), rows.start + 1);
        if let (Some(check), Some(lemmatizer)) = (&heads.auxiliaries, &job.pack.text.lemmatizer) {
            let choices = Choices { labels, label_scores, upos, upos_scores, first_row };
            check.apply(choices, lemmatizer, |word| job.batch.get(Column::Form, first_word + word));
        }
        if let Some(constraints) = &job.pack.constraints {
            Labelling { heads: &search.heads, labels, label_scores, upos, upos_scores, first_row }
                .obey(constraints, repair);
        }
        if let Some(punct) = heads.punct_label.filter(|_| !search.is_projective) {
            uncross_punctuation(&search.arcs, &mut search.heads, |word| labels[word - 1] == punct);
        }
    }
}
