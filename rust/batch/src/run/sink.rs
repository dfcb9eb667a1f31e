//! Where the results of a run go.

use bytes::Bytes;
use deprs_document::Result;

use super::stats::RunStats;
use crate::io::{EncodeTask, Payload};

/// How much of an input an earlier run has written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    pub chunks: usize,
    /// The sentences that got a `sent_id`.
    pub sentences: u64,
    pub stats: RunStats,
}

/// Takes the results of all inputs, in order, on the calling thread. An input goes by its index.
pub(super) trait Sink {
    /// Where to take `input` up, and whether it is finished.
    fn progress(&self, _input: usize) -> (Progress, bool) {
        (Progress::default(), false)
    }

    /// Takes the result of a chunk, which `stats` counts.
    fn write(&mut self, input: usize, payload: Payload, stats: &RunStats) -> Result<()>;

    /// No more of `input` comes. Unless it `is_whole`, it has failed.
    fn end(&mut self, _input: usize, _is_whole: bool) -> Result<()> {
        Ok(())
    }

    /// No more inputs come.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }

    /// The next work that the sink has for a worker.
    fn next_encode_task(&mut self) -> Option<EncodeTask> {
        None
    }

    /// Whether such work would give it something to keep, even if the run has failed.
    fn awaits_encoding(&self) -> bool {
        false
    }

    /// Takes the result of the oldest such work.
    fn append(&mut self, _packed: Bytes) -> Result<()> {
        Ok(())
    }
}
