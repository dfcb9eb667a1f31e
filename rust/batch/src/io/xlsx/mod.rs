//! Excel's workbooks in and out, through Arrow's columns.

mod column;
mod read;
mod write;

pub(super) use read::{reader, selection};
pub(super) use write::XlsxEncoder;
