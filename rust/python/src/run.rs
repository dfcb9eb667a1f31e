//! The one stream: Python's feeds, through the workers, to Python's sink.

use std::sync::Arc;

use deprs_core::format::JOB_TEXT_BYTES;
use deprs_core::parallel::Next;
use deprs_core::stream::{self, Job, Target};
use pyo3::prelude::*;

use crate::feeds::{Ended, Feeds, Owner};
use crate::interpreter::{ArgumentError, call_back, detached, exception};
use crate::parser::Parser;
use crate::piece::Piece;
use crate::plan::{Call, Shape};
use crate::rehearsal::Rehearsal;

enum Event {
    Piece(Owner, Box<stream::Piece>),
    Ended(Ended),
}

/// `deprs.jobs.feed.Stream`
#[derive(FromPyObject)]
pub struct Stream<'py> {
    parser: Option<Bound<'py, Parser>>,
    call: Call,
    target: String,
    shape: Option<Bound<'py, Shape>>,
}

fn target(name: &str, shape: Option<&Bound<Shape>>) -> PyResult<Target> {
    Ok(match name {
        "conllu" => Target::Conllu,
        "jsonl" => Target::Jsonl,
        "columns" => Target::Arrow(shape.map(|shape| Arc::new(shape.borrow().0.clone()))),
        "sentences" => Target::Sentences,
        "survey" => Target::Survey,
        _ => return Err(ArgumentError::new_err(format!("{name} is no kind of output"))),
    })
}

/// Calls `on_piece(feed, piece)` for each job and `on_end(feed, fault)` for each feed, in order.
#[pyfunction]
#[pyo3(signature = (stream, feeds, on_piece, on_end, rehearsal=None))]
pub fn run(
    py: Python,
    stream: Stream,
    feeds: &Bound<PyAny>,
    on_piece: Py<PyAny>,
    on_end: Py<PyAny>,
    rehearsal: Option<&Rehearsal>,
) -> PyResult<()> {
    let plan = stream.call.plan(py, target(&stream.target, stream.shape.as_ref())?)?;
    let parser = stream.parser.as_ref().map(|parser| &parser.get().parser);
    if let Some(parser) = parser {
        parser.check(plan.options).map_err(exception)?;
    }
    let job_text_bytes = parser.map_or(JOB_TEXT_BYTES, deprs_core::Parser::job_text_bytes);
    let mut feeds = Feeds::new(feeds, &stream.call, &plan.text, job_text_bytes)?;
    let mut jobs_cut = 0;
    let source = |may_wait| {
        Ok(match feeds.next(may_wait)? {
            Next::Job { job: (feed, job), weight } => {
                jobs_cut += 1;
                Next::Job { job: (feed, job, jobs_cut - 1), weight }
            }
            Next::Ready(ended) => Next::Ready(Event::Ended(ended)),
            Next::Paused => Next::Paused,
            Next::End => Next::End,
        })
    };
    let is_replay = rehearsal.is_some_and(|rehearsal| rehearsal.recorded_jobs() > 0);
    let sink = |event| {
        Ok(call_back(|py| match event {
            Event::Piece(feed, piece) => on_piece.call1(py, (&*feed, Piece::from(*piece))).map(drop),
            Event::Ended(Ended { feed, fault }) => on_end.call1(py, (&*feed, fault)).map(drop),
        })?)
    };
    detached(py, stream.call.threads, |workers| {
        let work = |(feed, job, number): (Owner, Job, usize), check: deprs_core::Check| {
            let piece = match rehearsal {
                None => plan.work(parser, &job, check)?,
                Some(rehearsal) if is_replay => rehearsal.replay(number),
                Some(rehearsal) => rehearsal.record(|| plan.work(parser, &job, check))?,
            };
            Ok(Event::Piece(feed, Box::new(piece)))
        };
        workers.flow(source, work, sink)
    })
}
