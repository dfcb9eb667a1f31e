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

/// Jobs in flight per thread: enough to feed the others while the caller runs a job itself.
const JOBS_PER_THREAD: usize = 3;
const POLL: Duration = Duration::from_millis(50);

/// How many threads a call may use, the caller's included, and how to interrupt it.
#[derive(Clone, Copy)]
pub struct Workers<'a> {
    /// At least 1.
    pub threads: usize,
    /// Only ever called on the calling thread.
    pub check: Check<'a>,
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
        let check = || match closed() {
            true => Err(std::io::Error::other("stopped").into()),
            false => Ok(()),
        };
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
        jobs: impl Iterator<Item = Result<J>>,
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
            let mut jobs = Some(jobs);
            let (mut posted, mut delivered) = (0, 0);
            while jobs.is_some() || delivered < posted {
                check()?;
                let ready = shared.board().finished.remove(&delivered);
                if let Some(result) = ready {
                    sink(result.unwrap_or_else(|panic| resume_unwind(panic))?)?;
                    delivered += 1;
                } else if let Some(source) = &mut jobs
                    && posted - delivered < self.threads * JOBS_PER_THREAD
                {
                    match source.next() {
                        Some(Ok(job)) => shared.board().waiting.push_back((posted, job)),
                        Some(Err(error @ crate::Error::Io(_))) => return Err(error),
                        Some(Err(error)) => {
                            shared.board().finished.insert(posted, Ok(Err(error)));
                            jobs = None;
                        }
                        None => {
                            jobs = None;
                            continue;
                        }
                    }
                    if (1..self.threads).contains(&posted) {
                        // If the system refuses a thread, the others do its share.
                        let helper = std::thread::Builder::new();
                        drop(helper.spawn_scoped(scope, || shared.serve(&work)));
                    }
                    posted += 1;
                    shared.job_posted.notify_one();
                } else {
                    let mut board = shared.board();
                    if let Some((number, job)) = board.waiting.pop_front() {
                        drop(board);
                        let result = work(job, &check);
                        if interrupted.load(Ordering::Relaxed) {
                            return result.map(drop);
                        }
                        shared.board().finished.insert(number, Ok(result));
                    } else if !board.finished.contains_key(&delivered) {
                        drop(shared.job_finished.wait_timeout(board, POLL));
                    }
                }
            }
            Ok(())
        })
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
