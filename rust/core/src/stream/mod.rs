//! Files and records through a parser, on many threads.

mod columns;
mod files;
mod records;

pub use columns::{Strings, WordColumns};
pub use records::{Record, Records};
