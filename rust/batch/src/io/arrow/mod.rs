//! Arrow columns in and out, for tables in memory and for Parquet.

mod metadata;
mod read;
mod schema;
mod select;
pub(super) mod spelling;
mod write;

pub(super) use read::{Batches, LazyBatch, reader};
pub(crate) use schema::{map_leaves, unified};
pub(crate) use select::{Carried, Selection};
pub(crate) use write::ArrowEncoder;

use deprs_document::Error;

/// Arrow's errors are all about the input's values or types.
pub(super) fn fault<E: std::fmt::Display>(error: E) -> Error {
    Error::input(error.to_string())
}
