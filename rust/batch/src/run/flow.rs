//! One pass over the inputs: chunks go to the workers, and their results to the sink, in order.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use deprs_document::parallel::Next;
use deprs_document::{Check, Error, Result, Workers};

use super::delivery::{Delivery, Event, Tolerance};
use super::input::Input;
use super::report::Reporter;
use super::sink::Sink;
use super::stats::RunStats;
use super::worker::Worker;
use crate::io::{Chunk, Cut, EncodeTask, Location, Reader, Reading};
use crate::options::OnError;

/// One worker does all the work on a file of at most so many usual chunks, if its output is its own.
const SMALL_FILE_CHUNKS: u64 = 4;

/// Makes a sink for a worker that writes an input's output on its own.
pub(super) type OwnSink<'a> = &'a (dyn Fn() -> Box<dyn Sink + 'a> + Sync);

#[derive(Clone, Copy)]
pub(super) struct Flow<'a> {
    /// How inputs are read, but for what is special to each.
    pub reading: &'a Reading,
    pub worker: &'a Worker<'a>,
    pub inputs: &'a [Input],
    /// Whether a bad file, or a row with bytes that are not text, fails alone. The output then lacks it.
    pub may_lose_input: bool,
    /// Whether the first chunk of a file with a header is enough.
    pub infers_schema: bool,
    pub own_sink: Option<OwnSink<'a>>,
}

enum Task {
    /// With its input, and the bytes of that which have been read.
    Chunk(usize, u64, Arc<Reading>, Box<dyn Chunk>),
    Encode(EncodeTask),
    File(usize),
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

/// The serial side before the workers.
struct Source<'a, 'b> {
    flow: Flow<'a>,
    rest: Range<usize>,
    open: Option<OpenInput<'b>>,
    position: &'b Arc<AtomicU64>,
    has_helpers: bool,
    is_finished: bool,
}

impl Flow<'_> {
    /// Runs the inputs with these `indices`.
    pub fn run(
        self,
        indices: Range<usize>,
        sink: &mut dyn Sink,
        workers: Workers,
        report: Reporter,
    ) -> Result<RunStats> {
        let position = Arc::default();
        let mut source = Source {
            flow: self,
            rest: indices.clone(),
            open: None,
            position: &position,
            has_helpers: workers.threads > 1,
            is_finished: false,
        };
        let tolerance =
            Tolerance { rows: self.reading.options.on_error == OnError::Skip, files: self.may_lose_input };
        let delivery = RefCell::new(Delivery::new(self.inputs, indices, tolerance, sink, report));
        let deliver = |event| delivery.borrow_mut().take(event);
        workers.flow(
            |is_idle| source.next(&mut delivery.borrow_mut(), is_idle),
            |task, check| self.work(task, check),
            deliver,
        )?;
        Ok(delivery.into_inner().stats)
    }

    fn work(self, task: Task, check: Check) -> Result<Event> {
        Ok(match task {
            Task::Chunk(input, position, reading, chunk) => {
                match self.worker.finish_chunk(&self.inputs[input], &reading, &*chunk, check) {
                    Err(stopped @ Error::Stopped(_)) => return Err(stopped),
                    finished => Event::Chunk(input, position, finished),
                }
            }
            Task::Encode(task) => Event::Packed(self.worker.finish_encoding(&task)?),
            Task::File(input) => {
                let (mut sink, mut reports) = (self.own_sink.expect("it was asked for")(), Vec::new());
                let mut keep = |report| {
                    reports.push(report);
                    Ok(())
                };
                match self.run(input..input + 1, &mut *sink, Workers { threads: 1, check }, &mut keep) {
                    Err(stopped @ Error::Stopped(_)) => return Err(stopped),
                    stats => Event::File(input, reports, stats),
                }
            }
        })
    }
}

impl<'a: 'b, 'b> Source<'a, 'b> {
    /// If the run `is_idle`, all results have been delivered.
    fn next(&mut self, delivery: &mut Delivery, is_idle: bool) -> Result<Next<Task, Event>> {
        loop {
            if let Some(task) = delivery.sink.next_encode_task() {
                return Ok(Next::Job { job: Task::Encode(task), weight: 1 });
            }
            let next = if delivery.failure.is_some() {
                Some(Next::Paused)
            } else if self.open.is_some() {
                self.cut(delivery, is_idle)?
            } else if let Some(index) = self.rest.next() {
                self.start(index, delivery)?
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

    fn start(&mut self, index: usize, delivery: &mut Delivery) -> Result<Option<Next<Task, Event>>> {
        let (Flow { reading, inputs, .. }, (progress, is_finished)) =
            (self.flow, delivery.sink.progress(index));
        let input = &inputs[index];
        if is_finished {
            return Ok(Some(Next::Ready(Event::File(
                index,
                Vec::new(),
                Ok(RunStats { resumed_files: 1, ..progress.stats }),
            ))));
        }
        let most_bytes =
            reading.job_text_bytes as u64 * if input.compression.is_some() { 1 } else { SMALL_FILE_CHUNKS };
        let is_small =
            matches!(input.location, Location::File(_)) && input.size.is_some_and(|size| size <= most_bytes);
        if is_small && self.has_helpers && self.flow.own_sink.is_some() && inputs.len() > 1 {
            return Ok(Some(Next::Job { job: Task::File(index), weight: 1 }));
        }
        let reading = input.reading(reading, self.flow.may_lose_input);
        self.position.store(0, Relaxed);
        let reader = input.take_fault().map_or_else(
            || input.location.reader(input.format, input.compression, self.position, &reading),
            Err,
        );
        let end = if self.flow.infers_schema && input.format.has_header() { 1 } else { usize::MAX };
        match reader {
            Ok(reader) => {
                self.open = Some(OpenInput {
                    index,
                    reader,
                    reading: reading.into(),
                    chunks: progress.chunks..end,
                    cut: 0,
                })
            }
            Err(error) => return self.end(index, Some(error)),
        }
        Ok(None)
    }

    fn cut(&mut self, delivery: &Delivery, is_idle: bool) -> Result<Option<Next<Task, Event>>> {
        let open = self.open.as_mut().expect("it was looked at");
        let index = open.index;
        let cut = if open.cut == open.chunks.end || delivery.has_failed(index) {
            Ok(Cut::End)
        } else {
            open.reader.cut()
        };
        match cut {
            Ok(Cut::Chunk(chunk, weight)) => {
                open.cut += 1;
                let job = Task::Chunk(index, self.position.load(Relaxed), open.reading.clone(), chunk);
                // Even a chunk that is dropped is reported, so that Ctrl-C is noticed.
                Ok(Some(if open.cut > open.chunks.start { Next::Job { job, weight } } else { Next::Paused }))
            }
            Ok(Cut::Paused) => {
                if let (true, Location::Other(opener)) = (is_idle, &self.flow.inputs[index].location) {
                    opener.wait()?;
                }
                Ok(Some(Next::Paused))
            }
            Ok(Cut::End) => self.end(index, None),
            Err(error) => self.end(index, Some(error)),
        }
    }

    fn end(&mut self, index: usize, fault: Option<Error>) -> Result<Option<Next<Task, Event>>> {
        self.open = None;
        match fault {
            Some(stopped @ Error::Stopped(_)) => Err(stopped),
            fault => Ok(Some(Next::Ready(Event::End(index, fault)))),
        }
    }
}
