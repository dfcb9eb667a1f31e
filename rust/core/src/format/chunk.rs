//! Whole records of one input, as a worker gets them.

use std::sync::Arc;

use super::delimited::{Dialect, Header};

/// Whole records of one input, and what a worker must know of those before them.
#[derive(Debug, Default)]
pub struct Chunk {
    /// With LF for all line ends, except in running text, CSV and TSV.
    pub text: String,
    /// The number of its first line.
    pub line: u64,
    /// Whether no record with any content comes before it.
    pub first: bool,
    /// In running text, the code points before it.
    pub(crate) offset: u64,
    /// Whether the line before it is blank.
    pub(crate) after_blank: bool,
    /// The last `# global.columns` line before it.
    pub(crate) declaration: Option<String>,
    /// How to read CSV or TSV.
    pub(crate) layout: Option<(Arc<Header>, Dialect)>,
    /// Whether the file reads as well with its quotes taken the other way.
    pub(crate) is_quoting_doubtful: bool,
    /// Whether it stands for one row that was too large to hold.
    pub(crate) is_oversized: bool,
}

/// Whether a line holds nothing.
pub(crate) fn is_blank(line: &str) -> bool {
    line.chars().all(|c| c.is_whitespace() || c == '\u{feff}')
}

/// As `split_terminator('\n')`, whose search is slow on short lines.
pub(crate) fn lines_of(text: &str) -> impl Iterator<Item = &str> {
    let unterminated = (!text.is_empty() && !text.ends_with('\n')).then_some(text.len());
    let mut start = 0;
    memchr::memchr_iter(b'\n', text.as_bytes()).chain(unterminated).map(move |end| {
        let line = &text[start..end];
        start = end + 1;
        line
    })
}
