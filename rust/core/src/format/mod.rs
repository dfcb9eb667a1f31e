//! Text in and out: treebanks, plain text, CSV and JSON Lines, and columns in Arrow's layout.
//! Nothing here knows a model.

pub mod array;
mod block;
mod buffer;
mod chunk;
mod chunks;
mod conllu;
mod delimited;
mod dialects;
mod json;
mod legacy;
pub mod names;
mod rendered;
mod shape;
pub(crate) mod table;
mod text_reader;
mod treebank;
pub mod view;
mod writer;

pub use chunk::Chunk;
pub(crate) use chunk::{is_blank, lines_of};
pub use chunks::{Chunks, Cut, CutOptions};
pub use delimited::Quoting;
pub(crate) use json::{Member, push_string as push_json_string};
pub(crate) use rendered::Gap;
pub use rendered::{Numbering, Rendered};
pub use shape::Shape;
pub use table::JOB_TEXT_BYTES;
pub use text_reader::{TextReader, is_encoding};
pub use treebank::{ReadOptions, read_treebank};
pub use writer::check_writable;
pub(crate) use writer::{DocumentId, unwritable};

/// The layouts of input that the core reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// CoNLL-U, CoNLL-U Plus, CoNLL-X, CoNLL-2009, or ID and FORM alone.
    Conllu,
    /// A word per line: form, tag and optionally head and label.
    Malt,
    /// A sentence per block: lines of forms, tags, optionally labels, and heads.
    Mst,
    /// Running text.
    Text,
    /// A sentence per line.
    Lines,
    /// A sentence per line, with spaces between its tokens.
    Tokens,
    /// A JSON object per line.
    Jsonl,
    /// Rows of cells, usually between commas.
    Csv,
    /// Rows of cells, usually between tabs.
    Tsv,
}

impl Format {
    /// The format with this command-line name.
    pub fn named(name: &str) -> crate::Result<Self> {
        Ok(match name {
            "conllu" => Self::Conllu,
            "malt" => Self::Malt,
            "mst" => Self::Mst,
            "text" => Self::Text,
            "lines" => Self::Lines,
            "tokens" => Self::Tokens,
            "jsonl" => Self::Jsonl,
            "csv" => Self::Csv,
            "tsv" => Self::Tsv,
            _ => return Err(crate::Error::Argument(format!("{name:?} is not a format of text"))),
        })
    }

    /// Whether sentences are blocks of lines with blank lines between.
    pub fn is_treebank(self) -> bool {
        matches!(self, Self::Conllu | Self::Malt | Self::Mst)
    }

    /// Whether records are rows with named columns.
    pub fn is_table(self) -> bool {
        matches!(self, Self::Jsonl | Self::Csv | Self::Tsv)
    }
}
