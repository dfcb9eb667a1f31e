//! CSV and TSV in and out. They are read as spreadsheets and scripts save them, and every cell stays text.

mod guard;
mod header;
mod quoting;
mod read;
mod split;
mod write;

pub(super) use read::reader;
pub use split::Quoting;
pub(super) use write::CsvEncoder;
