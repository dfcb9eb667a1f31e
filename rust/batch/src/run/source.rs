//! The serial side before the workers: it cuts the inputs into tasks.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use deprs_document::parallel::Next;
use deprs_document::{Error, Result};

use super::delivery::{Delivery, Event};
use super::flow::{Flow, unless_stopped};
use super::input::Input;
use super::stats::RunStats;
use crate::io::{Chunk, Cut, EncodeTask, Format, Location, Reader, Reading};

/// One worker does all the work on a file of at most so many usual chunks, if its output is its own.
const SMALL_FILE_CHUNKS: u64 = 4;
/// Small files are one worker's task until they fill a usual chunk, in which each counts for at least so many bytes.
const FEWEST_FILE_BYTES: u64 = 200;
/// A compressed file is taken to hold so many times its size.
const COMPRESSION_RATIO: u64 = 4;

pub(super) enum Task {
    Steps(Vec<Step>),
    Encode(EncodeTask),
    /// Inputs that a worker reads and writes on its own.
    Files(Range<usize>),
}

/// What comes of cutting an input.
pub(super) enum Step {
    Chunk(CutChunk),
    /// An input ends, early if it has a fault.
    End(usize, Option<Error>),
}

pub(super) struct CutChunk {
    pub input: usize,
    /// The bytes of the input that have been read.
    pub position: u64,
    pub reading: Arc<Reading>,
    pub chunk: Box<dyn Chunk>,
    weight: usize,
}

/// The input that is being cut.
struct OpenInput<'b> {
    index: usize,
    reader: Box<dyn Reader + 'b>,
    reading: Arc<Reading>,
    /// An earlier run has done the first chunks, so they are cut and dropped.
    chunks: Range<usize>,
    cut: usize,
}

pub(super) struct Source<'a, 'b> {
    flow: Flow<'a>,
    rest: Range<usize>,
    open: Option<OpenInput<'b>>,
    position: &'b Arc<AtomicU64>,
    has_helpers: bool,
    is_finished: bool,
}

impl<'a: 'b, 'b> Source<'a, 'b> {
    /// It counts the bytes that it reads of each input in `position`.
    pub fn new(
        flow: Flow<'a>,
        indices: Range<usize>,
        position: &'b Arc<AtomicU64>,
        has_helpers: bool,
    ) -> Self {
        Self { flow, rest: indices, open: None, position, has_helpers, is_finished: false }
    }

    /// If the run `is_idle`, all results have been delivered.
    pub fn next(&mut self, delivery: &mut Delivery, is_idle: bool) -> Result<Next<Task, Vec<Event>>> {
        loop {
            if let Some(task) = delivery.sink.next_encode_task() {
                return Ok(Next::Job { job: Task::Encode(task), weight: 1 });
            }
            let next = if delivery.failure.is_some() {
                Some(Next::Paused)
            } else if self.open.is_some() {
                Some(task_of(Vec::from_iter(self.cut(delivery, is_idle)?)))
            } else if !self.rest.is_empty() {
                self.start(delivery)?
            } else if !is_idle {
                Some(Next::Paused)
            } else if std::mem::replace(&mut self.is_finished, true) {
                Some(Next::End)
            } else {
                delivery.sink.finish().map(|()| None)?
            };
            if let Some(next) = next {
                return Ok(next);
            }
        }
    }

    /// Takes up the next input, or several if they are small.
    fn start(&mut self, delivery: &Delivery) -> Result<Option<Next<Task, Vec<Event>>>> {
        let (first, (progress, is_finished)) = (self.rest.start, delivery.sink.progress(self.rest.start));
        if is_finished {
            self.rest.next();
            let stats = RunStats { resumed_files: 1, ..progress.stats };
            return Ok(Some(Next::Ready(vec![Event::Files(first..first + 1, Vec::new(), Ok(stats))])));
        }
        if self.has_helpers && self.flow.own_sink.is_some() {
            let small =
                self.small_inputs(SMALL_FILE_CHUNKS, |_, input| matches!(input.location, Location::File(_)));
            if !small.is_empty() && self.flow.inputs.len() > 1 {
                self.rest.start = small.end;
                return Ok(Some(Next::Job { job: Task::Files(small), weight: 1 }));
            }
        } else {
            // A chunk of Parquet keeps its file open.
            let small = self.small_inputs(1, |index, input| {
                input.format != Format::Parquet && delivery.sink.progress(index) == Default::default()
            });
            if small.len() > 1 {
                return self.cut_all(small.len(), delivery).map(task_of).map(Some);
            }
        }
        Ok(self.open_next(progress.chunks)?.map(|end| task_of(vec![end])))
    }

    /// The next inputs that are `allowed`, have at most so many usual `chunks` each, and make one task.
    fn small_inputs(&self, chunks: u64, allowed: impl Fn(usize, &Input) -> bool) -> Range<usize> {
        let (chunk_bytes, mut total) = (self.flow.reading.job_text_bytes as u64, 0);
        let is_taken = |&index: &usize| {
            let input = &self.flow.inputs[index];
            let ratio = if input.compression.is_some() { COMPRESSION_RATIO } else { 1 };
            let Some(bytes) = input.size.map(|size| size.saturating_mul(ratio)) else { return false };
            let is_taken = total < chunk_bytes && bytes <= chunks * chunk_bytes && allowed(index, input);
            total += bytes.clamp(FEWEST_FILE_BYTES, chunk_bytes.max(FEWEST_FILE_BYTES));
            is_taken
        };
        self.rest.start..self.rest.start + self.rest.clone().take_while(is_taken).count()
    }

    /// The steps of the next `count` inputs. They end early at one that turns out to have several chunks.
    fn cut_all(&mut self, count: usize, delivery: &Delivery) -> Result<Vec<Step>> {
        let mut steps = Vec::new();
        for _ in 0..count {
            steps.extend(self.open_next(0)?);
            // A small input gives a chunk, and then its end.
            for _ in 0..2 {
                if self.open.is_some() {
                    steps.extend(self.cut(delivery, false)?);
                }
            }
            if self.open.is_some() {
                break;
            }
        }
        Ok(steps)
    }

    /// Opens the next input, of which an earlier run has `done` so many chunks. Returns its end if that fails.
    fn open_next(&mut self, done: usize) -> Result<Option<Step>> {
        let index = self.rest.next().expect("it was looked at");
        let input = &self.flow.inputs[index];
        let reading = input.reading(self.flow.reading, self.flow.may_lose_input);
        self.position.store(0, Relaxed);
        let reader = input.take_fault().map_or_else(
            || input.location.reader(input.format, input.compression, self.position, &reading),
            Err,
        );
        let end = if self.flow.infers_schema && input.format.has_header() { 1 } else { usize::MAX };
        Ok(match unless_stopped(reader)? {
            Ok(reader) => {
                self.open =
                    Some(OpenInput { index, reader, reading: reading.into(), chunks: done..end, cut: 0 });
                None
            }
            Err(error) => Some(Step::End(index, Some(error))),
        })
    }

    /// The open input's next step, unless it pauses.
    fn cut(&mut self, delivery: &Delivery, is_idle: bool) -> Result<Option<Step>> {
        let open = self.open.as_mut().expect("it was looked at");
        let input = open.index;
        let cut = if open.cut == open.chunks.end || delivery.has_failed(input) {
            Ok(Cut::End)
        } else {
            open.reader.cut()
        };
        match unless_stopped(cut)? {
            Ok(Cut::Chunk(chunk, weight)) => {
                open.cut += 1;
                let (position, reading) = (self.position.load(Relaxed), open.reading.clone());
                // A chunk that is dropped is a pause, so that Ctrl-C is noticed.
                Ok((open.cut > open.chunks.start).then_some(Step::Chunk(CutChunk {
                    input,
                    position,
                    reading,
                    chunk,
                    weight,
                })))
            }
            Ok(Cut::Paused) => {
                if let (true, Location::Other(opener)) = (is_idle, &self.flow.inputs[input].location) {
                    opener.wait()?;
                }
                Ok(None)
            }
            end => {
                self.open = None;
                Ok(Some(Step::End(input, end.err())))
            }
        }
    }
}

fn task_of(mut steps: Vec<Step>) -> Next<Task, Vec<Event>> {
    match &mut steps[..] {
        [] => Next::Paused,
        [Step::End(input, fault)] => Next::Ready(vec![Event::End(*input, fault.take())]),
        all => {
            let weights = all
                .iter()
                .map(|step| if let Step::Chunk(cut) = step { cut.weight.saturating_sub(1) } else { 0 });
            Next::Job { weight: 1 + weights.sum::<usize>(), job: Task::Steps(steps) }
        }
    }
}
