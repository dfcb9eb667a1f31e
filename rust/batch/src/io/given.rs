//! Sentences that a caller has in memory.

use std::collections::VecDeque;
use std::mem::take;
use std::sync::{Arc, Mutex, PoisonError};

use deprs_document::{Batch, Result};

use super::records::{Chunk, Cut, Reader, Reading, Records};

/// Batches of given words, each of which is one worker's task. A run takes them out.
#[derive(Clone)]
pub struct GivenBatches(Arc<Mutex<VecDeque<Batch>>>);

struct GivenChunk(Mutex<Batch>);

impl From<Vec<Batch>> for GivenBatches {
    fn from(batches: Vec<Batch>) -> Self {
        Self(Arc::new(Mutex::new(batches.into())))
    }
}

impl Reader for GivenBatches {
    fn cut(&mut self) -> Result<Cut> {
        let next = self.0.lock().unwrap_or_else(PoisonError::into_inner).pop_front();
        Ok(next.map_or(Cut::End, |batch| Cut::Chunk(Box::new(GivenChunk(batch.into())), 1)))
    }
}

impl Chunk for GivenChunk {
    fn decode<'a>(&'a self, _: &'a Reading) -> Result<Records<'a>> {
        let batch = take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
        Ok(Records::Treebank { batch: batch.into(), faults: Vec::new(), has_comments: true })
    }
}
