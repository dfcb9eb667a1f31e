//! Arrow columns in and out, for tables in memory and for Parquet.

mod metadata;
mod read;
mod schema;
mod select;
mod spelling;
mod write;

pub(super) use read::{Batches, LazyBatch, reader};
pub(crate) use schema::{map_leaves, unified};
pub(crate) use select::{Carried, Selection};
pub(crate) use write::ArrowEncoder;

use deprs_document::Error;

/// Arrow's errors are all about the input's values or types.
pub(super) fn fault(error: impl std::fmt::Display) -> Error {
    Error::input(error.to_string())
}
