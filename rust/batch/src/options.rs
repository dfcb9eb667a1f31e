//! What a caller may ask for, beside a model's `ParseOptions`. The Python package has the same three
//! groups, with their help texts.

use deprs_model::segment::{Markup, Newline};
use serde::Deserialize;

use crate::entities::EntityRules;
use crate::io::Quoting;

/// How inputs are read.
#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
pub struct ReadOptions {
    /// A table's column to parse, if it is not `text`.
    pub column: Option<String>,
    /// A table's column that has each row's language.
    pub language_column: Option<String>,
    /// The user's own names, and the labels to keep.
    #[serde(flatten)]
    pub entity_rules: EntityRules,
    /// A label of the WHATWG standard, if the encoding is not UTF-8.
    pub encoding: Option<String>,
    /// Whether the first row of CSV or TSV names its columns.
    pub header: bool,
    /// Whether CSV or TSV quotes its cells.
    pub quoting: Quoting,
    /// What to strip from raw text. Without it, a file's ending or a cell's content tells.
    pub markup: Option<Markup>,
    /// What a single line break means.
    pub newline: Newline,
    /// The lines of a list of words whose full stop ends no sentence.
    pub abbreviations: Vec<String>,
    /// What becomes of blank lines, where each line is a sentence. Without it, tables keep them.
    pub blank_lines: Option<BlankLines>,
    /// What a bad row or file does.
    pub on_error: OnError,
}

/// The options for writing the output.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct WriteOptions {
    /// The input's columns to carry, if not the usual ones.
    pub keep: Option<Vec<String>>,
    /// A row for each word.
    pub explode: bool,
    /// Record offsets into the whole input: in MISC, or in a table of a text file's sentences.
    pub offsets: bool,
    /// The name of a column for the input's name.
    pub file_column: Option<String>,
    /// Whether the cells of CSV and TSV that a spreadsheet would run get an apostrophe, as they do by default.
    pub formula_guard: Option<bool>,
    /// In a folder, the words in an input's first part, if not a million.
    pub part_words: Option<usize>,
}

/// What a blank line becomes, where each line is a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BlankLines {
    /// A row without words.
    Keep,
    /// Only the end of a paragraph.
    Drop,
}

/// What a bad row or file does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OnError {
    /// It stops the run.
    #[default]
    Fail,
    /// It is reported, and a row keeps its place with its cause.
    Skip,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self {
            column: None,
            language_column: None,
            entity_rules: EntityRules::default(),
            encoding: None,
            header: true,
            quoting: Quoting::default(),
            markup: None,
            newline: Newline::default(),
            abbreviations: Vec::new(),
            blank_lines: None,
            on_error: OnError::default(),
        }
    }
}
