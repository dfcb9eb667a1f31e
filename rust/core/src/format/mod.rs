//! Treebank formats, and the cutting of input into chunks.

mod chunks;
mod conllu;
mod legacy;
mod text_reader;
mod treebank;
pub mod view;
mod writer;

pub use chunks::{Chunk, Chunks};
pub use text_reader::TextReader;
pub use treebank::{ReadOptions, read_treebank};
pub use writer::{Conllu, ConlluWriter};

/// The layouts of input that the core reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// CoNLL-U, CoNLL-X, or ID and FORM alone.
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
            _ => return Err(crate::Error::Argument(format!("{name:?} is not a treebank or text format"))),
        })
    }

    /// Whether sentences are blocks of lines with blank lines between.
    pub fn is_treebank(self) -> bool {
        matches!(self, Self::Conllu | Self::Malt | Self::Mst)
    }
}
