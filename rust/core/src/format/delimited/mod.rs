//! CSV and TSV, as spreadsheets and scripts save them. Every cell stays text.

mod header;
mod quoting;
mod split;

pub(crate) use header::Header;
pub(super) use header::{find_header, head};
pub(super) use quoting::{SAMPLE_BYTES, judge_quoting};
pub(crate) use split::Dialect;
pub use split::Quoting;
pub(super) use split::{fit_width, line_end};
