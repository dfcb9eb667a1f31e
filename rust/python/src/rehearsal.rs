//! Lets a benchmark see how many threads the serial part of a run could feed, on a machine with few cores.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use deprs_core::Result;
use deprs_core::stream::Piece;
use pyo3::prelude::*;

/// Records the results and times of a run on one thread. In later runs, on any number of copies of the
/// same input, each job is a wait of the same length with the same result.
#[pyclass(module = "deprs._core", frozen)]
#[derive(Default)]
pub struct Rehearsal {
    jobs: Mutex<Vec<Arc<(Duration, Piece)>>>,
}

#[pymethods]
impl Rehearsal {
    #[new]
    fn new() -> Self {
        Self::default()
    }
}

impl Rehearsal {
    pub fn recorded_jobs(&self) -> usize {
        self.jobs.lock().unwrap_or_else(PoisonError::into_inner).len()
    }

    pub fn record(&self, work: impl FnOnce() -> Result<Piece>) -> Result<Piece> {
        let start = Instant::now();
        let piece = work()?;
        let job = (start.elapsed(), piece.clone());
        self.jobs.lock().unwrap_or_else(PoisonError::into_inner).push(job.into());
        Ok(piece)
    }

    pub fn replay(&self, number: usize) -> Piece {
        let start = Instant::now();
        let jobs = self.jobs.lock().unwrap_or_else(PoisonError::into_inner);
        let job = jobs[number % jobs.len()].clone();
        drop(jobs);
        let piece = job.1.clone();
        std::thread::sleep(job.0.saturating_sub(start.elapsed()));
        piece
    }
}
