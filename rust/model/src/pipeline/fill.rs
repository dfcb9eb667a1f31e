//! Writes predictions into a batch's cells, and keeps what was given.

use std::fmt::Write;
use std::ops::Range;

use deprs_document::language::WordClass;
use deprs_document::{Batch, Column, EntitySpan, HEAD_PROB, Language, NO_SPACE, Span, WordLists};

use super::prediction::Predictions;
use super::spacy_scheme;
use crate::ParseOptions;
use crate::head::{guidelines, relation_of};
use crate::inventory::FEATS;
use crate::lexicon::{Lemmatizer, Query};
use crate::model::Model;
use crate::pack::Pack;

/// Tags or labels, each copied into a batch's text at most once.
struct Names<'a> {
    strings: &'a [String],
    stored: Vec<Option<Span>>,
}

impl<'a> Names<'a> {
    fn new(strings: &'a [String]) -> Self {
        Self { strings, stored: vec![None; strings.len()] }
    }

    #[inline]
    fn span(&mut self, text: &mut String, id: u32) -> Span {
        *self.stored[id as usize].get_or_insert_with(|| {
            let start = text.len();
            text.push_str(&self.strings[id as usize]);
            Span::new(start..text.len())
        })
    }
}

/// Fills the words of some sentences, which are in one language.
pub(super) struct Fill<'a> {
    pub model: &'a Model,
    pub language: Language,
    pub pack: &'a Pack,
    pub options: &'a ParseOptions,
    /// The sentences' indices, and their runs of words, in order.
    pub indices: &'a [usize],
    pub runs: &'a [Range<usize>],
    pub predictions: &'a Predictions,
}

impl Fill<'_> {
    pub fn apply(&self, batch: &mut Batch) {
        self.tags(batch);
        if let Some(lemmatizer) = &self.pack.text.lemmatizer {
            self.lemmas(lemmatizer, batch);
        }
        if (self.options.entities || self.options.unlisted_entities)
            && !self.model.inventory.entities.is_empty()
        {
            self.entities(batch);
        }
        if !self.options.tags_only {
            self.trees(batch);
            self.probabilities(batch);
            if spacy_scheme::follows_guidelines(self.pack) {
                self.external_tags(batch);
            }
        }
    }

    fn words(&self) -> impl Iterator<Item = usize> {
        self.runs.iter().cloned().flatten()
    }

    fn is_open(&self, batch: &Batch, column: Column, word: usize) -> bool {
        self.options.retag || batch.lacks(column, word)
    }

    fn tags(&self, batch: &mut Batch) {
        let inventory = &self.pack.inventory;
        // Column by column: short loops keep their tables in the cache, and overlap their misses.
        for (index, (column, tags)) in Column::TAGS.into_iter().zip(&inventory.tags).enumerate() {
            let mut names = Names::new(tags.strings());
            for run in self.runs {
                let cells = &mut batch.columns[column as usize][run.clone()];
                for (cell, prediction) in cells.iter_mut().zip(self.predictions.of(run)) {
                    if let Some(tag) = prediction.tags[index]
                        && (self.options.retag || cell.range().is_empty())
                    {
                        *cell = names.span(&mut batch.text, tag);
                    }
                }
            }
        }
        for (word, bundle) in &self.predictions.new_bundles {
            if self.is_open(batch, Column::Feats, *word) {
                batch.set(Column::Feats, *word, bundle);
            }
        }
        if let Some(table) = &self.model.tagger.feats {
            let (mut bundles, mut query) = (Names::new(inventory.tags[FEATS].strings()), Query::default());
            for word in self.words() {
                if self.is_open(batch, Column::Feats, word) {
                    query.set(batch, word, false);
                    match table.classes(&query).next() {
                        Some(bundle) => {
                            batch.columns[Column::Feats as usize][word] =
                                bundles.span(&mut batch.text, bundle)
                        }
                        None => batch.set(Column::Feats, word, ""),
                    }
                }
            }
        }
    }

    fn lemmas(&self, lemmatizer: &Lemmatizer, batch: &mut Batch) {
        if spacy_scheme::has_lemmas_of(&self.pack.inventory) {
            let open: Vec<_> =
                self.words().filter(|&word| self.is_open(batch, Column::Lemma, word)).collect();
            return spacy_scheme::fill_lemmas(lemmatizer, batch, &open);
        }
        let mut perfects = Vec::new();
        for run in self.runs {
            perfects.extend(self.perfect_auxiliaries(batch, run));
        }
        lemmatizer.fill(batch, self.runs, self.options.retag);
        for (word, lemma) in perfects {
            batch.set(Column::Lemma, word, lemma);
        }
    }

    /// The words that need a lemma and whose next verb tells it: "'s" is "has" before an active participle.
    fn perfect_auxiliaries(&self, batch: &Batch, run: &Range<usize>) -> Vec<(usize, &'static str)> {
        let is_clitic = |&word: &usize| {
            batch.get(Column::Upos, word) == "AUX"
                && !batch.get(Column::Form, word).starts_with(|c: char| c.is_ascii_alphanumeric())
                && self.is_open(batch, Column::Lemma, word)
        };
        let with_lemma = |word: usize| {
            let lists = WordLists::for_rules(Some(self.language));
            let lemma = &lists.implied.perfect.as_ref()?.lemma;
            let sentences = batch.sentences();
            let end = sentences[sentences.partition_point(|sentence| sentence.words.end <= word)].words.end;
            let is_between = |&next: &usize| matches!(batch.get(Column::Upos, next), "ADV" | "PART" | "PRON");
            let feats = batch.get(Column::Feats, (word + 1..end).take(4).find(|next| !is_between(next))?);
            let is_ambiguous =
                lists.classes.of(batch.get(Column::Form, word)).contains(&WordClass::PerfectClitic);
            (is_ambiguous && feats == "Tense=Past|VerbForm=Part").then_some((word, lemma.as_str()))
        };
        run.clone().filter(is_clitic).filter_map(with_lemma).collect()
    }

    fn trees(&self, batch: &mut Batch) {
        let mut labels = Names::new(&self.pack.inventory.labels);
        for run in self.runs {
            for (word, prediction) in run.clone().zip(self.predictions.of(run)) {
                batch.set_head(word, prediction.head);
                batch.columns[Column::Deprel as usize][word] = labels.span(&mut batch.text, prediction.label);
            }
        }
    }

    /// Marks the first word of a fixed expression with the UPOS of the whole, where its own does not fit
    /// its relation: "sin embargo" is an adverb.
    fn external_tags(&self, batch: &mut Batch) {
        let inventory = &self.pack.inventory;
        let Some(fixed) = inventory.labels.iter().position(|label| label == "fixed") else { return };
        let is_fixed = |word: usize| self.predictions[word].label as usize == fixed;
        for run in self.runs {
            for word in (run.start..run.end - 1).filter(|&word| is_fixed(word + 1) && !is_fixed(word)) {
                let [upos, feats, label] =
                    [Column::Upos, Column::Feats, Column::Deprel].map(|c| batch.get(c, word));
                let feature = guidelines::external_feature(relation_of(label), upos);
                if let Some(feature) =
                    feature.filter(|_| self.predicted_feats(batch, word) && !feats.contains("ExtPos="))
                {
                    let mut entries: Vec<_> = feats.split_terminator('|').chain([feature]).collect();
                    entries.sort_by_key(|entry| entry.to_lowercase());
                    batch.set(Column::Feats, word, &entries.join("|"));
                }
            }
        }
    }

    /// Whether the word's FEATS are those of the model, and not the input's own.
    fn predicted_feats(&self, batch: &Batch, word: usize) -> bool {
        let bundle = self.predictions[word].tags[FEATS];
        bundle.is_some_and(|id| {
            self.pack.inventory.tags[FEATS].strings()[id as usize] == batch.get(Column::Feats, word)
        })
    }

    /// Given entities stay, unless all tags are predicted afresh.
    fn entities(&self, batch: &mut Batch) {
        let labels = self.model.inventory.entities.strings();
        let labels: Vec<_> = labels.iter().map(|label| batch.store(label)).collect();
        let replaces = self.options.retag && self.options.entities;
        let mut open = self.indices.to_vec();
        open.retain(|&index| replaces || batch.sentences[index].entities.is_none());
        let mut spans: Vec<EntitySpan> = Vec::new();
        for &index in &open {
            for word in batch.sentences[index].words.clone() {
                match (self.predictions[word].entity as usize, spans.last_mut()) {
                    (0, _) => {}
                    (tag, Some(last)) if tag.is_multiple_of(2) && last.words.end == word => {
                        last.words.end += 1
                    }
                    (tag, _) => {
                        spans.push(EntitySpan { words: word..word + 1, label: labels[(tag - 1) / 2] })
                    }
                }
            }
            batch.set_entities(index, spans.drain(..));
        }
        if self.options.entities {
            batch.write_entity_tags(&open);
        }
    }

    /// Removes the probabilities of the heads that were replaced and, if they are wanted, adds the new ones.
    fn probabilities(&self, batch: &mut Batch) {
        let (mut entry, mut misc) = (String::new(), String::new());
        if self.options.confidence {
            batch.head_probs.resize(batch.words(), f32::NAN);
        }
        self.words().for_each(|word| {
            let old = batch.columns[Column::Misc as usize][word].range();
            if self.options.confidence {
                batch.head_probs[word] = self.predictions[word].probability;
                entry.clear();
                write!(entry, "{HEAD_PROB}{:.3}", batch.head_probs[word]).expect("a string");
            } else if old.len() < HEAD_PROB.len()
                || &batch.text[old.clone()] == NO_SPACE
                || !batch.text[old].contains(HEAD_PROB)
            {
                return;
            }
            batch.replace_in_misc(word, HEAD_PROB, &entry, &mut misc);
        });
    }
}
