//! Writes predictions into a batch's cells, and keeps what was given.

use std::fmt::Write;

use super::options::{Options, Report};
use super::prediction::Prediction;
use crate::document::{Batch, Column, Span};
use crate::inventory::FEATS;
use crate::lexicon::Query;
use crate::model::Model;

const HEAD_PROB: &str = "HeadProb=";

/// Tags or labels, each copied into a batch's text at most once.
struct Names<'a> {
    strings: &'a [String],
    stored: Vec<Option<Span>>,
}

impl<'a> Names<'a> {
    fn new(strings: &'a [String]) -> Self {
        Self { strings, stored: vec![None; strings.len()] }
    }

    fn set(&mut self, batch: &mut Batch, column: Column, word: usize, id: u32) {
        let span = *self.stored[id as usize].get_or_insert_with(|| batch.store(&self.strings[id as usize]));
        batch.columns[column as usize][word] = span;
    }
}

pub(super) fn fill(
    model: &Model,
    batch: &mut Batch,
    options: Options,
    predictions: &[Prediction],
    report: &mut Report,
) {
    fill_tags(model, batch, options.retag, predictions);
    if let Some(lemmatizer) = &model.text.lemmatizer {
        lemmatizer.fill(batch, options.retag);
    }
    if options.tags_only {
        return;
    }
    let mut labels = Names::new(&model.inventory.labels);
    for (word, prediction) in predictions.iter().enumerate() {
        batch.set_head(word, prediction.head);
        labels.set(batch, Column::Deprel, word, prediction.label);
    }
    replace_probabilities(batch, options.confidence, predictions);
    if options.retag {
        batch.drop_enhanced_graph();
    }
    let has_deps = |word| !batch.get(Column::Deps, word).is_empty();
    report.stale_deps =
        batch.sentences().iter().filter(|sentence| sentence.words.clone().any(has_deps)).count();
}

fn fill_tags(model: &Model, batch: &mut Batch, retag: bool, predictions: &[Prediction]) {
    let is_open = |batch: &Batch, column, word| retag || batch.get(column, word).is_empty();
    // Column by column: short loops keep their tables in the cache, and overlap their misses.
    for (index, (column, tags)) in Column::TAGS.into_iter().zip(&model.inventory.tags).enumerate() {
        let mut names = Names::new(tags.strings());
        for (word, prediction) in predictions.iter().enumerate() {
            if let Some(tag) = prediction.tags[index]
                && is_open(batch, column, word)
            {
                names.set(batch, column, word, tag);
            }
        }
    }
    if let Some(table) = &model.tagger.feats {
        let (mut bundles, mut query) = (Names::new(model.inventory.tags[FEATS].strings()), Query::default());
        for word in 0..batch.words() {
            if is_open(batch, Column::Feats, word) {
                query.set(batch, word, false);
                match table.classes(&query).next() {
                    Some(bundle) => bundles.set(batch, Column::Feats, word, bundle),
                    None => batch.set(Column::Feats, word, ""),
                }
            }
        }
    }
}

/// Removes the probabilities of the heads that were replaced and, if they are `wanted`, adds the new ones.
fn replace_probabilities(batch: &mut Batch, wanted: bool, predictions: &[Prediction]) {
    batch.head_probs.clear();
    let mut misc = String::new();
    for (word, prediction) in predictions.iter().enumerate() {
        let old = batch.get(Column::Misc, word);
        if !wanted && (old.len() < HEAD_PROB.len() || !old.contains(HEAD_PROB)) {
            continue;
        }
        misc.clear();
        for entry in old.split('|').filter(|entry| !entry.is_empty() && !entry.starts_with(HEAD_PROB)) {
            misc.extend([entry, "|"]);
        }
        if wanted {
            write!(misc, "{HEAD_PROB}{:.3}", prediction.probability).expect("a string");
            batch.head_probs.push(prediction.probability);
        }
        batch.set(Column::Misc, word, misc.trim_end_matches('|'));
    }
}
