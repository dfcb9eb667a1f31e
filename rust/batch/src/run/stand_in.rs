//! The way in for the benchmark of threads, which replaces a worker's tasks by waiting.

use bytes::Bytes;
use deprs_document::Result;

use super::finished::Finished;
use crate::io::EncodeTask;

/// What a worker has made of a chunk, or of an `EncodeTask`.
#[derive(Clone)]
pub struct Outcome(Made);

#[derive(Clone)]
enum Made {
    Chunk(Box<Finished>),
    Packed(Bytes),
}

/// Is called around each worker's task, with whether it only encodes. A benchmark replays tasks through it.
pub type StandIn<'a> = &'a (dyn Fn(bool, &dyn Fn() -> Result<Outcome>) -> Result<Outcome> + Sync);

pub(super) fn around_chunk(
    stand_in: StandIn,
    work: &dyn Fn() -> Result<Box<Finished>>,
) -> Result<Box<Finished>> {
    match stand_in(false, &|| work().map(Made::Chunk).map(Outcome))?.0 {
        Made::Chunk(finished) => Ok(finished),
        Made::Packed(_) => unreachable!("a stand-in gives a chunk for a chunk"),
    }
}

pub(super) fn around_encoding(stand_in: StandIn, task: &EncodeTask) -> Result<Bytes> {
    match stand_in(true, &|| task().map(Made::Packed).map(Outcome))?.0 {
        Made::Packed(bytes) => Ok(bytes),
        Made::Chunk(_) => unreachable!("a stand-in gives bytes for an encode task"),
    }
}
