//! What a run counts.

use std::collections::BTreeMap;
use std::ffi::OsString;

use deprs_document::Language;

/// What a run has done. Rows are a table's, and otherwise sentences.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RunStats {
    /// The input's rows.
    pub rows: usize,
    /// The words of the rows that were parsed, or that came with trees.
    pub words: usize,
    /// The output's rows, or its sentences if it is CoNLL-U.
    pub written: usize,
    /// Rows and whole files that were skipped.
    pub failures: usize,
    /// The rows that told nothing of their language.
    pub guessed: usize,
    /// The cells of CSV or TSV that got an apostrophe, so that no spreadsheet runs them.
    pub guarded: usize,
    /// By language, the rows that no model or no rule covers.
    pub unparsed: BTreeMap<Language, usize>,
    /// The files that were skipped.
    pub failed_files: Vec<OsString>,
    /// Inputs that an earlier run had finished.
    pub resumed_files: usize,
}

impl RunStats {
    /// Its counts of rows, words and cells, each with its name. Markers hold them in this order.
    pub fn counts_mut(&mut self) -> [(&'static str, &mut usize); 6] {
        [
            ("rows", &mut self.rows),
            ("words", &mut self.words),
            ("written", &mut self.written),
            ("failures", &mut self.failures),
            ("guessed", &mut self.guessed),
            ("guarded", &mut self.guarded),
        ]
    }

    /// The values of [`Self::counts_mut`].
    pub fn counts(&self) -> [(&'static str, usize); 6] {
        let mut counts = Self { unparsed: BTreeMap::new(), failed_files: Vec::new(), ..*self };
        counts.counts_mut().map(|(name, count)| (name, *count))
    }
}

impl std::ops::AddAssign<&Self> for RunStats {
    fn add_assign(&mut self, other: &Self) {
        for ((_, own), (_, count)) in self.counts_mut().into_iter().zip(other.counts()) {
            *own += count;
        }
        for (&language, rows) in &other.unparsed {
            *self.unparsed.entry(language).or_default() += rows;
        }
        self.failed_files.extend_from_slice(&other.failed_files);
        self.resumed_files += other.resumed_files;
    }
}
