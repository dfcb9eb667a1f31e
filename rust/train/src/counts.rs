//! How often each form, tag and label occurs in the training data.

use std::ops::Range;

use deprs_document::{Batch, Column};
use deprs_model::inventory::{FEATS, Inventory, UPOS};
use foldhash::HashMap;

/// Beyond so many forms the rarest are forgotten, so that memory does not grow with the data.
const MOST_FORMS: usize = 1 << 20;
const MOST_CORRECTED_WORDS: u64 = 2000;

#[derive(Clone, Default)]
pub(crate) struct Tally(HashMap<Box<str>, u64>);

impl Tally {
    pub fn add(&mut self, string: &str, count: u64) {
        match self.0.get_mut(string) {
            Some(total) => *total += count,
            None => drop(self.0.insert(string.into(), count)),
        }
    }

    pub fn get(&self, string: &str) -> u64 {
        self.0.get(string).copied().unwrap_or(0)
    }

    /// The strings with their counts, commonest first, ties in their own order.
    pub fn by_frequency(&self) -> Vec<(&str, u64)> {
        let mut counts: Vec<_> = self.0.iter().map(|(string, &count)| (&**string, count)).collect();
        counts.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(b.0)));
        counts
    }

    fn absorb(&mut self, other: &Self) {
        for (string, &count) in &other.0 {
            self.add(string, count);
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Counts {
    pub words: u64,
    pub forms: Tally,
    /// UPOS, XPOS and FEATS, empty cells included.
    pub tags: [Tally; 3],
    pub root_labels: Tally,
    pub other_labels: Tally,
    /// The labels of entities.
    pub entities: Tally,
}

impl Counts {
    pub fn of(batch: &Batch) -> Self {
        let mut counts = Self::default();
        counts.add(batch);
        counts
    }

    pub fn add(&mut self, batch: &Batch) {
        self.add_words(batch, 0..batch.words());
    }

    pub fn add_words(&mut self, batch: &Batch, words: Range<usize>) {
        self.words += words.len() as u64;
        for word in words {
            if let Some((_, label)) = batch.entity_tag(word).and_then(|tag| tag.split_once('-')) {
                self.entities.add(label, 1);
            }
            self.forms.add(batch.get(Column::Form, word), 1);
            for (tally, column) in self.tags.iter_mut().zip(Column::TAGS) {
                tally.add(batch.get(column, word), 1);
            }
            match (batch.head(word), batch.get(Column::Deprel, word)) {
                (_, "") => {}
                (Some(0), label) => self.root_labels.add(label, 1),
                (_, label) => self.other_labels.add(label, 1),
            }
        }
    }

    /// The words that have a value in a column of tags.
    pub fn filled(&self, column: usize) -> u64 {
        self.words - self.tags[column].get("")
    }

    /// Whether there are tags or labels, and not only entities.
    pub fn has_syntax(&self) -> bool {
        (0..=FEATS).any(|column| self.filled(column) > 0) || !self.other_labels.0.is_empty()
    }

    /// Whether FEATS are so rare, as in Chinese, that a sentence without any is nothing unusual.
    pub fn has_sparse_feats(&self) -> bool {
        self.filled(FEATS) > 0 && 4 * self.filled(FEATS) < self.filled(UPOS)
    }

    /// Per entity tag of `inventory`, whether an `O` in this data may stand for it. Data says nothing of
    /// the types that it never labels, unless it is a few corrections, which lack most types by chance.
    pub fn outside_tags(&self, inventory: &Inventory) -> Vec<bool> {
        let is_outside = |tag: &String| {
            tag.split_once('-')
                .is_none_or(|(_, label)| self.entities.get(label) == 0 && self.words > MOST_CORRECTED_WORDS)
        };
        inventory.entity_tags().iter().map(is_outside).collect()
    }

    /// Takes from `other` the tags in `column` that these counts lack, and the labels of missing relations.
    pub fn borrow_missing(&mut self, other: &Self, column: usize) {
        let relation = |label: &str| label.split(':').next().map(str::to_owned);
        let known: Vec<_> = self.other_labels.0.keys().map(|label| relation(label)).collect();
        for label in other.other_labels.0.keys().filter(|label| !known.contains(&relation(label))) {
            self.other_labels.add(label, 0);
        }
        for tag in other.tags[column].0.keys() {
            self.tags[column].add(tag, 0);
        }
    }

    /// Forgets the tags that `inventory` lacks.
    pub fn keep_tags_of(&mut self, inventory: &Inventory) {
        for (tally, known) in self.tags.iter_mut().zip(&inventory.tags) {
            tally.0.retain(|tag, _| tag.is_empty() || known.id(tag).is_some());
        }
    }

    pub fn forget_rare_forms(&mut self) {
        if self.forms.0.len() > MOST_FORMS {
            let floor = self.forms.by_frequency()[MOST_FORMS / 2].1;
            self.forms.0.retain(|_, count| *count > floor);
        }
    }

    pub fn absorb(&mut self, other: &Self) {
        self.words += other.words;
        self.forms.absorb(&other.forms);
        for (tally, other) in self.tags.iter_mut().zip(&other.tags) {
            tally.absorb(other);
        }
        self.root_labels.absorb(&other.root_labels);
        self.other_labels.absorb(&other.other_labels);
        self.entities.absorb(&other.entities);
    }
}
