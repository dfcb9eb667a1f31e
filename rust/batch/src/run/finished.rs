//! What a worker hands back for a chunk.

use super::stats::RunStats;
use crate::io::Payload;

/// Why one row has no result. It keeps its place in the output.
#[derive(Clone, Debug)]
pub(super) struct Fault {
    /// Lines are counted from 1, if the input has any.
    pub line: Option<u64>,
    /// The row's index in its chunk.
    pub row: usize,
    pub cause: String,
}

/// One chunk, done.
#[derive(Clone)]
pub(super) struct Finished {
    pub payload: Payload,
    pub stats: RunStats,
    pub faults: Vec<Fault>,
    pub warnings: Vec<String>,
    /// The columns to parse or keep that none of the rows has, and then some that the rows do have.
    pub missing: Vec<String>,
    pub present: Vec<String>,
}
