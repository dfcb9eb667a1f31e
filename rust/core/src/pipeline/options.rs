//! How a parser runs, and what it reports.

use crate::kernel::Backend;

/// How to run a model. The answers differ only by rounding.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// The instructions to use.
    pub backend: Backend,
    /// Round the layers' weights to integers.
    pub int8: bool,
    /// Precompute the first layer for frequent words and all tags. This changes no result.
    pub caches: bool,
}

/// Counts of what was done, and of what deserves a warning.
#[derive(Debug, Default)]
pub struct Report {
    /// Sentences with words.
    pub sentences: usize,
    /// Words.
    pub words: usize,
    /// Sentences of more than [`crate::MAX_WORDS`], parsed in pieces.
    pub long_sentences: usize,
    /// Sentences whose given tags were ignored as foreign.
    pub foreign_tags: usize,
}

impl std::ops::AddAssign<&Report> for Report {
    fn add_assign(&mut self, other: &Report) {
        self.sentences += other.sentences;
        self.words += other.words;
        self.long_sentences += other.long_sentences;
        self.foreign_tags += other.foreign_tags;
    }
}
