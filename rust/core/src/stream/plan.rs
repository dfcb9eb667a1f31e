//! What a run does with each job.

use std::sync::Arc;

use super::words::Words;
use crate::format::Shape;
use crate::format::view::View;
use crate::pipeline::Options;
use crate::segment::TextOptions;

/// What a job becomes.
#[derive(Clone, Debug, Default)]
pub enum Target {
    /// Text.
    #[default]
    Conllu,
    /// Text.
    Jsonl,
    /// Arrow columns. With a shape, those of the input come too.
    Arrow(Option<Arc<Shape>>),
    /// The batch itself.
    Sentences,
    /// Only the shape of the input's columns: nothing is parsed.
    Survey,
}

/// What a blank line is, where each line is a sentence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BlankLines {
    /// The end of a paragraph, with a warning.
    #[default]
    Warn,
    /// The end of a paragraph.
    Drop,
    /// A row without words.
    Keep,
}

/// The options of a run.
#[derive(Clone, Default)]
pub struct Plan {
    /// What to predict.
    pub options: Options,
    /// How to read raw text. An input may have markup of its own.
    pub text: TextOptions,
    /// Fill DEPS.
    pub enhanced: bool,
    /// Record offsets into the whole input: in MISC, or in a table of a text file's sentences.
    pub offsets: bool,
    /// Leave treebanks as they are, with no need of a model.
    pub keeps_trees: bool,
    /// Tables get an `error` column.
    pub skip_errors: bool,
    /// For `Format::Lines` and `Format::Tokens`.
    pub blank_lines: BlankLines,
    /// A table's column of texts.
    pub column: String,
    /// The columns to carry, if not all.
    pub keep: Option<Vec<String>>,
    /// The name of a column for the input's name.
    pub file_column: Option<String>,
    /// A row per word.
    pub explode: bool,
    /// Rows in place of words.
    pub view: Option<Arc<dyn View>>,
    /// The kind of output.
    pub target: Target,
}

/// The column of a row's words, and that of its fault.
pub(super) const WORDS: &str = "words";
pub(super) const ERROR: &str = "error";

impl Plan {
    /// Whether a view's rows are the output's, or else a list in each.
    pub(super) fn is_flat(&self) -> bool {
        self.explode || self.view.is_some()
    }

    pub(super) fn view_or_words(&self) -> Arc<dyn View> {
        let words =
            Words { is_exploded: self.explode, confidence: self.options.confidence, enhanced: self.enhanced };
        self.view.clone().unwrap_or_else(|| Arc::new(words))
    }

    /// Whether a source row for which the view has no rows still gets one, of nulls.
    pub(super) fn keeps_empty_row(&self, has_failed: bool) -> bool {
        self.view.is_none() || has_failed
    }
}
