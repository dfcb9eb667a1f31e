//! One pass over the inputs: chunks go to the workers, and their results to the sink, in order.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use deprs_document::{Check, Error, Result, Workers};

use super::delivery::{Delivery, Event, Tolerance};
use super::input::Input;
use super::report::Reporter;
use super::sink::Sink;
use super::source::{CutChunk, Source, Step, Task};
use super::stats::RunStats;
use super::worker::{Work, Worker};
use crate::io::Reading;
use crate::options::OnError;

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
        let mut source = Source::new(self, indices.clone(), &position, workers.threads > 1);
        let tolerance =
            Tolerance { rows: self.reading.options.on_error == OnError::Skip, files: self.may_lose_input };
        let delivery = RefCell::new(Delivery::new(self.inputs, indices, tolerance, sink, report));
        let deliver = |events: Vec<Event>| {
            let mut delivery = delivery.borrow_mut();
            for event in events {
                delivery.take(event)?;
                // A part stays open until it is encoded, and a task's many files must not all be open at once.
                while workers.threads == 1
                    && let Some(task) = delivery.sink.next_encode_task()
                {
                    delivery.take(Event::Packed(self.worker.finish_encoding(&task)?))?;
                }
            }
            Ok(())
        };
        workers.flow(
            |is_idle| source.next(&mut delivery.borrow_mut(), is_idle),
            |task, check| self.work(task, check),
            deliver,
        )?;
        Ok(delivery.into_inner().stats)
    }

    fn work(self, task: Task, check: Check) -> Result<Vec<Event>> {
        match task {
            Task::Steps(steps) => self.take_steps(steps, check),
            Task::Encode(task) => Ok(vec![Event::Packed(self.worker.finish_encoding(&task)?)]),
            Task::Files(indices) => {
                let (mut sink, mut reports) = (self.own_sink.expect("it was asked for")(), Vec::new());
                let mut keep = |report| {
                    reports.push(report);
                    Ok(())
                };
                let stats = self.run(indices.clone(), &mut *sink, Workers { threads: 1, check }, &mut keep);
                Ok(vec![Event::Files(indices, reports, unless_stopped(stats)?)])
            }
        }
    }

    fn take_steps(self, steps: Vec<Step>, check: Check) -> Result<Vec<Event>> {
        let chunks = steps.iter().filter_map(|step| match step {
            Step::Chunk(cut) => Some(self.work_on(cut)),
            Step::End(..) => None,
        });
        let chunks: Vec<_> = chunks.collect();
        // If they fail together, each is done alone, which shows whose fault it is.
        let mut finished = Vec::new().into_iter();
        if chunks.len() > 1 && chunks.iter().all(|work| self.worker.can_share_batch(work.input)) {
            finished =
                unless_stopped(self.worker.finish_together(&chunks, check))?.unwrap_or_default().into_iter();
        }
        let event = |step| match step {
            Step::Chunk(cut) => {
                let own = finished
                    .next()
                    .map(Box::new)
                    .map_or_else(|| self.worker.finish_chunk(self.work_on(&cut), check), Ok);
                Ok(Event::Chunk(cut.input, cut.position, unless_stopped(own)?))
            }
            Step::End(input, fault) => Ok(Event::End(input, fault)),
        };
        steps.into_iter().map(event).collect()
    }

    fn work_on<'b>(&'b self, cut: &'b CutChunk) -> Work<'b> {
        Work { input: &self.inputs[cut.input], reading: &cut.reading, chunk: &*cut.chunk }
    }
}

/// An interrupt ends the run at once. Any other error waits for its turn.
pub(super) fn unless_stopped<T>(result: Result<T>) -> Result<Result<T>> {
    match result {
        Err(stopped @ Error::Stopped(_)) => Err(stopped),
        result => Ok(result),
    }
}
