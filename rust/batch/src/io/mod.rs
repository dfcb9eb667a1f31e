//! The way in and out: files, compression, and a folder for each format. Nothing here knows a model.
//!
//! A [`Reader`] cuts an input into [`Chunk`]s on one thread. A worker decodes a chunk into [`Records`], and
//! later an [`Encoder`] turns its [`Page`] of results into bytes or columns, which a [`Writer`] puts in order.

pub(crate) mod arrow;
mod atomic;
mod buffer;
mod compression;
pub(crate) mod conllu;
mod csv;
mod cutter;
mod formats;
mod given;
pub(crate) mod jsonl;
mod lazy_text;
pub mod names;
mod page;
pub(crate) mod parquet;
mod payload;
mod records;
mod rendered;
mod source;
mod text;
mod text_reader;
pub(crate) mod values;
mod writer;
mod xlsx;

pub use atomic::AtomicFile;
pub use compression::Compression;
pub use conllu::{TreebankReader, read_treebank, write_conllu};
pub use csv::Quoting;
pub(crate) use cutter::{is_blank, lines_of};
pub use formats::{Format, Layout};
pub use given::GivenBatches;
pub(crate) use lazy_text::{LazyText, Outline, TakeSentences};
pub(crate) use page::{Encoded, Encoder, Notes, Origin, Page, Row, RowPlan};
pub(crate) use payload::Payload;
pub use payload::{OwnedValue, ParsedRow, RowValues};
pub use records::TableColumns;
pub(crate) use records::{
    Cell, Chunk, Content, Cut, Member, Reader, Reading, Record, Records, StoredWord, Table, TextChunk,
};
pub(crate) use rendered::Numbering;
pub use source::{Location, Opener, ReadAt};
pub use text_reader::{TextReader, is_encoding};
pub use writer::Target;
pub(crate) use writer::{EncodeTask, Writer};
