//! How often each form, tag and label occurs in the training data.

use foldhash::HashMap;

use crate::document::{Batch, Column};

/// Beyond so many forms the rarest are forgotten, so that memory does not grow with the data.
const MOST_FORMS: usize = 1 << 20;

#[derive(Clone, Default)]
pub(super) struct Tally(HashMap<Box<str>, u64>);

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
pub(super) struct Counts {
    pub words: u64,
    pub forms: Tally,
    /// UPOS, XPOS and FEATS, empty cells included.
    pub tags: [Tally; 3],
    pub root_labels: Tally,
    pub other_labels: Tally,
}

impl Counts {
    pub fn of(batch: &Batch) -> Self {
        let mut counts = Self::default();
        counts.add(batch);
        counts
    }

    pub fn add(&mut self, batch: &Batch) {
        self.words += batch.words() as u64;
        for word in 0..batch.words() {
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
    }
}
