//! How a parser runs, and what it reports.

use deprs_document::Language;
use deprs_kernel::Backend;
use serde::Deserialize;

/// The usual text in a chunk: some thousands of words.
pub const JOB_TEXT_BYTES: usize = 48 << 10;

/// The options that choose which columns are predicted.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct ParseOptions {
    /// The languages to choose from; empty for all. The first takes what is too short to tell.
    pub language: Vec<Language>,
    /// Leave heads and labels as they are.
    pub tags_only: bool,
    /// Replace given lemmas, tags and features, and drop DEPS and empty nodes.
    pub retag: bool,
    /// Score every arc and part.
    pub exact: bool,
    /// Add each head's probability.
    pub confidence: bool,
    /// Fill DEPS.
    pub enhanced: bool,
    /// Add named entities.
    pub entities: bool,
    /// Find entities, if the model can, even where they are not to be added to MISC.
    pub unlisted_entities: bool,
    /// Parse sentences that have trees, too. Without it, a job that enhances parses no given words at all.
    pub reparse: bool,
}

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
