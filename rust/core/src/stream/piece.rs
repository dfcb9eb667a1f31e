//! What a worker gives the sink.

use std::ops::Range;

use crate::Fault;
use crate::document::Batch;
use crate::format::array::Array;
use crate::format::{Rendered, Shape};
use crate::pipeline::Report;

/// Arrow columns.
#[derive(Clone, Debug)]
pub struct Columns {
    /// A struct of the input's columns, with a row for each of the job's.
    pub carried: Option<Array>,
    /// A struct of the columns that the run adds, with a row for each of the output's.
    pub added: Array,
    /// Where the two differ: for each row of the output, the job's row that it comes from.
    pub origins: Option<Vec<i32>>,
}

/// A job's result, as its [`super::Target`] asks.
#[derive(Clone, Debug)]
pub enum Output {
    /// CoNLL-U or JSON Lines.
    Text(Rendered),
    /// For Arrow or Parquet.
    Columns(Box<Columns>),
    /// The sentences, and those of each row.
    Sentences(Box<Batch>, Vec<Range<usize>>),
    /// Of the input's columns.
    Shape(Shape),
}

/// What was done, and what deserves a warning.
#[derive(Clone, Debug, Default)]
pub struct Counts {
    /// Sentences with words.
    pub sentences: usize,
    /// Words.
    pub words: usize,
    /// Words that were looked up in the model's vocabulary.
    pub sampled_words: usize,
    /// Those that were found.
    pub known_words: usize,
    /// No two are the same.
    pub warnings: Vec<String>,
}

impl Counts {
    pub(super) fn warn(&mut self, message: &str) {
        if !self.warnings.iter().any(|known| known == message) {
            self.warnings.push(message.to_owned());
        }
    }

    pub(super) fn warn_of(&mut self, report: &Report) {
        if report.long_sentences > 0 {
            self.warn(&format!(
                "a sentence of more than {} words was approximated: it was parsed in pieces of up to 64 words, \
                 whose roots were attached to the first piece's root",
                crate::MAX_WORDS
            ));
        }
        if report.foreign_tags > 0 {
            self.warn(
                "most given tags in a sentence are foreign to the model, so it parsed with its own; \
                 --retag replaces them",
            );
        }
        if report.stale_deps > 0 {
            self.warn(
                "the input's DEPS column was kept beside the new trees, and may not match them; --retag drops it",
            );
        }
    }
}

/// One job, done.
#[derive(Clone, Debug)]
pub struct Piece {
    /// The result.
    pub output: Output,
    /// Sentences, words and warnings.
    pub counts: Counts,
    /// The input's rows or, if it is no table, its sentences.
    pub rows: usize,
    /// The output's rows, or its sentences if it is CoNLL-U.
    pub written: usize,
    /// Of the rows that could not be parsed. These keep their place in the output.
    pub faults: Vec<Fault>,
    /// The columns to parse or keep that none of the rows has.
    pub missing_columns: Vec<String>,
    /// If any is missing, some that the rows do have.
    pub present_columns: Vec<String>,
}
