//! Threads scoped to one call. There is no pool, so a forked child inherits nothing.

use std::collections::{BTreeMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::Result;

/// Called often during long work; an error stops the work.
pub type Check<'a> = &'a dyn Fn() -> Result<()>;

/// A [`Check`] that never stops anything.
pub const NEVER: Check<'static> = &|| Ok(());

/// The weight in flight per thread: enough to feed the others while one encodes a row group.
const WEIGHT_PER_THREAD: usize = 8;
/// However heavy they are, so many jobs per thread may be in flight, or helpers would wait for the caller.
const FEWEST_JOBS_PER_THREAD: usize = 2;
/// A job of unknown size has this weight.
const USUAL_WEIGHT: usize = 2;
const POLL: Duration = Duration::from_millis(50);

/// How many threads a call may use, the caller's included, and how to interrupt it.
#[derive(Clone, Copy)]
pub struct Workers<'a> {
    /// At least 1.
    pub threads: usize,
    /// Only ever called on the calling thread.
    pub check: Check<'a>,
}

/// What a source has next.
pub enum Next<J, R> {
    /// Work to do.
    Job {
        /// What the worker gets.
        job: J,
        /// The memory that it and its result take, where a job of some thousand words has 1.
        weight: usize,
    },
    /// A result that needs no work, and keeps its place among the others.
    Ready(R),
    /// Nothing for now.
    Paused,
    /// Nothing more.
    End,
}

struct Board<J, R> {
    waiting: VecDeque<(usize, J)>,
    finished: BTreeMap<usize, std::thread::Result<Result<R>>>,
}

struct Shared<J, R> {
    board: Mutex<Board<J, R>>,
    job_posted: Condvar,
    job_finished: Condvar,
    closed: AtomicBool,
}

impl<J, R> Shared<J, R> {
    fn board(&self) -> MutexGuard<'_, Board<J, R>> {
        self.board.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn serve(&self, work: &impl Fn(J, Check) -> Result<R>) {
        let closed = || self.closed.load(Ordering::Relaxed);
        let check = || if closed() { Err(crate::Error::Stopped("the run has ended".into())) } else { Ok(()) };
        let mut board = self.board();
        while !closed() {
            let Some((number, job)) = board.waiting.pop_front() else {
                board = self.job_posted.wait(board).unwrap_or_else(PoisonError::into_inner);
                continue;
            };
            drop(board);
            let result = catch_unwind(AssertUnwindSafe(|| work(job, &check)));
            board = self.board();
            board.finished.insert(number, result);
            self.job_finished.notify_one();
        }
    }
}

/// Releases the helpers however the caller leaves.
struct CloseOnDrop<'a, J, R>(&'a Shared<J, R>);

impl<J, R> Drop for CloseOnDrop<'_, J, R> {
    fn drop(&mut self) {
        let _board = self.0.board();
        self.0.closed.store(true, Ordering::Relaxed);
        self.0.job_posted.notify_all();
    }
}

impl Workers<'_> {
    /// The calling thread alone, never interrupted.
    pub const ALONE: Workers<'static> = Workers { threads: 1, check: NEVER };

    /// Runs `work` on each job and hands the results to `sink` in order, with a bounded number in
    /// memory. `jobs` and `sink` run on the calling thread. The earliest job's error wins.
    pub fn stream<J: Send, R: Send>(
        self,
        mut jobs: impl Iterator<Item = Result<J>>,
        work: impl Fn(J, Check) -> Result<R> + Sync,
        sink: impl FnMut(R) -> Result<()>,
    ) -> Result<()> {
        let source = |_| match jobs.next() {
            Some(job) => Ok(Next::Job { job: job?, weight: USUAL_WEIGHT }),
            None => Ok(Next::End),
        };
        self.flow(source, work, sink)
    }

    /// As [`Self::stream`], for a source that may pause. It is told whether all results have been
    /// delivered, in which case it should wait for input.
    pub fn flow<J: Send, R: Send>(
        self,
        mut source: impl FnMut(bool) -> Result<Next<J, R>>,
        work: impl Fn(J, Check) -> Result<R> + Sync,
        mut sink: impl FnMut(R) -> Result<()>,
    ) -> Result<()> {
        // Inside a job an interrupt must not queue behind the results of earlier jobs.
        let interrupted = AtomicBool::new(false);
        let check = || (self.check)().inspect_err(|_| interrupted.store(true, Ordering::Relaxed));
        let shared = Shared {
            board: Mutex::new(Board { waiting: VecDeque::new(), finished: BTreeMap::new() }),
            job_posted: Condvar::new(),
            job_finished: Condvar::new(),
            closed: AtomicBool::new(false),
        };
        std::thread::scope(|scope| {
            let _close = CloseOnDrop(&shared);
            // Of the jobs that are posted and not yet delivered, in order.
            let mut weights = VecDeque::new();
            let (mut delivered, mut jobs_posted) = (0, 0);
            let (mut is_open, mut is_paused) = (true, false);
            while is_open || !weights.is_empty() {
                check()?;
                // Posting comes first, so that the helpers have work during a slow sink.
                if is_open && !is_paused && self.has_space(&weights) {
                    let number = delivered + weights.len();
                    match source(weights.is_empty()) {
                        Ok(Next::Job { job, weight }) => {
                            shared.board().waiting.push_back((number, job));
                            shared.job_posted.notify_one();
                            weights.push_back(weight);
                            if (1..self.threads).contains(&jobs_posted) {
                                // If the system refuses a thread, the others do its share.
                                let helper = std::thread::Builder::new();
                                drop(helper.spawn_scoped(scope, || shared.serve(&work)));
                            }
                            jobs_posted += 1;
                        }
                        Ok(Next::Ready(result)) => {
                            shared.board().finished.insert(number, Ok(Ok(result)));
                            weights.push_back(1);
                        }
                        Ok(Next::Paused) => is_paused = true,
                        Ok(Next::End) => is_open = false,
                        Err(error @ crate::Error::Stopped(_)) => return Err(error),
                        Err(error) => {
                            shared.board().finished.insert(number, Ok(Err(error)));
                            weights.push_back(1);
                            is_open = false;
                        }
                    }
                    continue;
                }
                is_paused = false;
                let mut board = shared.board();
                if let Some(result) = board.finished.remove(&delivered) {
                    drop(board);
                    sink(result.unwrap_or_else(|panic| resume_unwind(panic))?)?;
                    weights.pop_front();
                    delivered += 1;
                } else if let Some((number, job)) = board.waiting.pop_front() {
                    drop(board);
                    let result = work(job, &check);
                    if interrupted.load(Ordering::Relaxed) {
                        return result.map(drop);
                    }
                    shared.board().finished.insert(number, Ok(result));
                } else if !weights.is_empty() {
                    drop(shared.job_finished.wait_timeout(board, POLL));
                }
            }
            Ok(())
        })
    }

    fn has_space(self, weights: &VecDeque<usize>) -> bool {
        if self.threads == 1 {
            return weights.is_empty();
        }
        weights.len() < self.threads * FEWEST_JOBS_PER_THREAD
            || weights.iter().sum::<usize>() < self.threads * WEIGHT_PER_THREAD
    }

    /// The results of `work` on each job, in order.
    pub fn map<J: Send, R: Send>(
        self,
        jobs: impl IntoIterator<Item = J>,
        work: impl Fn(J, Check) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let mut results = Vec::new();
        self.stream(jobs.into_iter().map(Ok), work, |result| {
            results.push(result);
            Ok(())
        })?;
        Ok(results)
    }
}
