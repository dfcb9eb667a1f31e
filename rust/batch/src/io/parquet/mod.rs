//! Parquet in and out, through Arrow's columns.

mod annotations;
mod categories;
mod read;
mod stored;
mod write;

pub(super) use read::{reader, selection};
pub(super) use write::ParquetEncoder;

use arrow_schema::DataType;

/// The layout in which a Parquet leaf is held. A view of a string or of bytes costs no copy, however
/// often a page or a flat output repeats a large value.
fn held_as(leaf: &DataType) -> DataType {
    match leaf {
        DataType::Utf8 | DataType::LargeUtf8 => DataType::Utf8View,
        DataType::Binary | DataType::LargeBinary => DataType::BinaryView,
        // Categories keep their dictionary, which has their order.
        DataType::Dictionary(_, values) if held_as(values) == DataType::Utf8View => {
            DataType::Dictionary(DataType::Int32.into(), DataType::Utf8.into())
        }
        DataType::Dictionary(_, values) if held_as(values) == DataType::BinaryView => {
            DataType::Dictionary(DataType::Int32.into(), DataType::Binary.into())
        }
        DataType::Dictionary(_, values) => held_as(values),
        other => other.clone(),
    }
}
