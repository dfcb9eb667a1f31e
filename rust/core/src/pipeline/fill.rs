//! Writes predictions into a batch's cells, and keeps what was given.

use std::fmt::Write;

use super::predict::Prediction;
use super::{Options, Parser, Report};
use crate::document::{Batch, Column, Span};
use crate::inventory::FEATS;
use crate::lexicon::Query;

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

impl Parser {
    pub(super) fn fill(
        &self,
        batch: &mut Batch,
        options: Options,
        predictions: &[Prediction],
        report: &mut Report,
    ) {
        let mut query = Query::default();
        let is_open = |batch: &Batch, column, word| options.retag || batch.get(column, word).is_empty();
        // Column by column: short loops keep their tables in the cache, and overlap their misses.
        for (index, (column, tags)) in Column::TAGS.into_iter().zip(&self.inventory.tags).enumerate() {
            let mut names = Names::new(tags.strings());
            for (word, prediction) in predictions.iter().enumerate() {
                if let Some(tag) = prediction.tags[index].filter(|_| is_open(batch, column, word)) {
                    names.set(batch, column, word, tag);
                }
            }
        }
        if let Some(table) = &self.stages.feats {
            let mut bundles = Names::new(self.inventory.tags[FEATS].strings());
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
        if let Some(lemmatizer) = &self.stages.text.lemmatizer {
            lemmatizer.fill(batch, options.retag);
        }
        if options.tags_only {
            return;
        }
        let mut labels = Names::new(&self.inventory.labels);
        for (word, prediction) in predictions.iter().enumerate() {
            batch.set_head(word, prediction.head);
            labels.set(batch, Column::Deprel, word, prediction.label);
        }
        if options.confidence {
            record_probabilities(batch, predictions);
        }
        if options.retag {
            batch.drop_enhanced_graph();
        }
        let has_deps = |word| !batch.get(Column::Deps, word).is_empty();
        report.stale_deps =
            batch.sentences().iter().filter(|sentence| sentence.words.clone().any(has_deps)).count();
    }
}

fn record_probabilities(batch: &mut Batch, predictions: &[Prediction]) {
    batch.head_probs = predictions.iter().map(|prediction| prediction.probability).collect();
    let mut misc = String::new();
    for (word, prediction) in predictions.iter().enumerate() {
        misc.clear();
        for entry in batch
            .get(Column::Misc, word)
            .split('|')
            .filter(|entry| !(entry.is_empty() || entry.starts_with(HEAD_PROB)))
        {
            misc.extend([entry, "|"]);
        }
        write!(misc, "{HEAD_PROB}{:.3}", prediction.probability).expect("a string");
        batch.set(Column::Misc, word, &misc);
    }
}
