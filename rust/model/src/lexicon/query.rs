//! A word and its tags, ready to be looked up.

use deprs_document::characters::{is_lowercase, is_uppercase};
use deprs_document::spelling::{hash, is_plain, key, lower, straight, visible};
use deprs_document::{Batch, Column};

/// A word as the look-up sees it.
#[derive(Default)]
pub struct Query {
    /// As it is seen, with straight quotes.
    pub(super) form: String,
    pub(super) lower: String,
    pub(super) upos: u64,
    /// UPOS and XPOS.
    pub(super) tags: u64,
    pub(super) feats: u64,
    /// Each value in FEATS.
    pub(super) features: Vec<u64>,
    casing: u64,
}

impl Query {
    pub fn set(&mut self, batch: &Batch, word: usize, with_feats: bool) {
        self.spell(batch.get(Column::Form, word), batch.get(Column::Upos, word));
        self.tags = key([self.upos, hash(batch.get(Column::Xpos, word))]);
        let feats = if with_feats { batch.get(Column::Feats, word) } else { "" };
        self.feats = hash(feats);
        self.features.extend(feats.split_terminator('|').map(hash));
    }

    /// A word of which only the UPOS is known.
    pub(super) fn spell(&mut self, form: &str, upos: &str) {
        self.form.clear();
        self.lower.clear();
        self.features.clear();
        if form.is_ascii() && is_plain(form) {
            self.form.push_str(form);
            self.lower.push_str(form);
            self.lower.make_ascii_lowercase();
        } else {
            self.form.extend(visible(form).chars().map(straight));
            self.lower.extend(self.form.chars().map(lower));
        }
        (self.upos, self.tags, self.feats) = (hash(upos), 0, 0);
        self.casing = self.find_casing();
    }

    pub(super) fn casing(&self) -> u64 {
        self.casing
    }

    fn find_casing(&self) -> u64 {
        let mut letters = self.form.chars();
        let initial = letters.next().is_some_and(is_uppercase);
        let (capitals, small) = (letters.clone().any(is_uppercase), letters.any(is_lowercase));
        if capitals { 2 + u64::from(small) } else { u64::from(initial) }
    }
}
