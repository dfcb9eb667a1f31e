//! Treebanks: CoNLL-U in and out, and its relatives in. A sentence is a block of lines.

mod block;
mod dialects;
mod iob2;
mod legacy;
mod read;
mod sentence;
mod write;

pub(super) use read::reader;
pub use read::{TreebankReader, read_treebank};
pub(super) use write::ConlluEncoder;
pub(crate) use write::unwritable;
pub use write::write_conllu;
