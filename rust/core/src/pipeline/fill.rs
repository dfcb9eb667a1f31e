//! Writes predictions into a batch's cells, and keeps what was given.

use std::fmt::Write;

use super::predict::Prediction;
use super::{Options, Parser, Report};
use crate::batch::{Batch, Column};
use crate::inventory::FEATS;
use crate::lexicon::Query;

const HEAD_PROB: &str = "HeadProb=";

impl Parser {
    pub(super) fn fill(
        &self,
        batch: &mut Batch,
        options: Options,
        predictions: &[Prediction],
        report: &mut Report,
    ) {
        let (mut query, mut cell) = (Query::default(), String::new());
        let is_open = |batch: &Batch, column, word| options.retag || batch.get(column, word).is_empty();
        for (word, prediction) in predictions.iter().enumerate() {
            for ((column, tags), tag) in
                Column::TAGS.into_iter().zip(&self.inventory.tags).zip(prediction.tags)
            {
                if let Some(tag) = tag.filter(|_| is_open(batch, column, word)) {
                    batch.set(column, word, &tags.strings()[tag as usize]);
                }
            }
            if let Some(table) = self.stages.feats.as_ref().filter(|_| is_open(batch, Column::Feats, word)) {
                query.set(batch, word, false);
                let bundle = table.classes(&query).next();
                batch.set(
                    Column::Feats,
                    word,
                    bundle.map_or("", |bundle| &self.inventory.tags[FEATS].strings()[bundle as usize]),
                );
            }
            if let Some(lemmatizer) =
                self.stages.lemmatizer.as_ref().filter(|_| is_open(batch, Column::Lemma, word))
            {
                query.set(batch, word, true);
                lemmatizer.lemma(&query, &mut cell);
                batch.set(Column::Lemma, word, &cell);
            }
            if !options.tags_only {
                batch.set(Column::Head, word, itoa::Buffer::new().format(prediction.head));
                batch.set(Column::Deprel, word, &self.inventory.labels[prediction.label as usize]);
            }
        }
        if options.tags_only {
            return;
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
