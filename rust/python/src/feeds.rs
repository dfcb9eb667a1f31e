//! The inputs of a run, which Python opens and reads, as one sequence of jobs.

use std::io::{Cursor, ErrorKind, Read};
use std::sync::Arc;

use deprs_core::format::array::{Array, Strings, Values};
use deprs_core::format::{Chunks, CutOptions, Format, Quoting, TextReader};
use deprs_core::parallel::Next;
use deprs_core::segment::TextOptions;
use deprs_core::stream::{Cutter, GivenColumns, Input, Job};
use deprs_core::{Error, Result};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyIterator, PyList};

use crate::arrays;
use crate::interpreter::{self, call_back, exception};
use crate::plan::Call;

/// `deprs.jobs.feed.Feed`
#[derive(FromPyObject)]
struct Feed {
    format: String,
    blocks: Py<PyIterator>,
    name: Option<String>,
    markup: Option<String>,
    constants: Vec<(String, Option<String>)>,
    marks_faults: bool,
    skipped_jobs: usize,
    most_jobs: Option<usize>,
}

/// `deprs.tables.buffers.GivenRows`
#[derive(FromPyObject)]
struct GivenRows<'py> {
    texts: Bound<'py, PyAny>,
    carried: Option<Bound<'py, PyAny>>,
    row_bytes: usize,
}

/// An iterator of bytes, in which None says that nothing more has come.
struct Blocks {
    iterator: Py<PyIterator>,
    rest: Cursor<Vec<u8>>,
}

impl Read for Blocks {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        if self.rest.position() == self.rest.get_ref().len() as u64 {
            let block = call_back(|py| match self.iterator.bind(py).clone().next().transpose()? {
                Some(block) => Ok(block.extract::<Option<&[u8]>>()?.map(<[u8]>::to_vec)),
                None => Ok(Some(Vec::new())),
            })?;
            self.rest = Cursor::new(block.ok_or(ErrorKind::WouldBlock)?);
        }
        self.rest.read(buffer)
    }
}

/// Arrow columns, or a list of texts as bytes.
fn given_columns(block: &Bound<PyAny>) -> PyResult<GivenColumns> {
    if let Ok(texts) = block.cast::<PyList>() {
        let mut strings = Strings::default();
        for text in texts {
            strings.push(text.cast::<PyBytes>()?.as_bytes());
        }
        let texts = Array { valid: vec![true; texts.len()], values: Values::Text(strings) };
        return Ok(GivenColumns { texts, carried: None, row_bytes: 0 });
    }
    let GivenRows { texts, carried, row_bytes } = block.extract()?;
    let carried = carried.as_ref().map(arrays::from_python).transpose()?;
    Ok(GivenColumns { texts: arrays::from_python(&texts)?, carried, row_bytes })
}

/// The Python object that a job or an end belongs to.
pub type Owner = Arc<Py<PyAny>>;

/// The end of an input, with the fault that ended it early.
pub struct Ended {
    pub feed: Owner,
    pub fault: Option<PyErr>,
}

struct OpenFeed {
    feed: Owner,
    cutter: Cutter<Blocks>,
    jobs_cut: usize,
    skipped_jobs: usize,
    most_jobs: usize,
    is_paused: bool,
}

pub struct Feeds {
    iterator: Py<PyIterator>,
    current: Option<OpenFeed>,
    text: TextOptions,
    encoding: String,
    column: String,
    has_header: bool,
    quoting: Quoting,
    job_text_bytes: usize,
}

impl Feeds {
    pub fn new(
        feeds: &Bound<PyAny>,
        call: &Call,
        text: &TextOptions,
        job_text_bytes: usize,
    ) -> PyResult<Self> {
        Ok(Self {
            iterator: feeds.try_iter()?.unbind(),
            current: None,
            text: text.clone(),
            encoding: call.encoding.clone(),
            column: call.column.clone(),
            has_header: call.header,
            quoting: call.quoting(),
            job_text_bytes,
        })
    }

    fn open_next(&self, py: Python) -> PyResult<Option<OpenFeed>> {
        let Some(object) = self.iterator.bind(py).clone().next().transpose()? else { return Ok(None) };
        let feed: Feed = object.extract()?;
        let (skipped_jobs, most_jobs) = (feed.skipped_jobs, feed.most_jobs.unwrap_or(usize::MAX));
        let cutter = self.cutter(feed).map_err(exception)?;
        let feed = Arc::new(object.unbind());
        Ok(Some(OpenFeed { feed, cutter, jobs_cut: 0, skipped_jobs, most_jobs, is_paused: false }))
    }

    fn cutter(&self, feed: Feed) -> Result<Cutter<Blocks>> {
        let markup = feed.markup.as_deref().map(str::parse).transpose()?.or(self.text.markup);
        let text = TextOptions { markup, ..self.text.clone() };
        let input = Input { name: feed.name, text: text.clone(), constants: feed.constants };
        if feed.format == "columns" {
            let next = move |py: Python| {
                feed.blocks.bind(py).clone().next().map(|block| given_columns(&block?)).transpose()
            };
            return Ok(Cutter::of_columns(
                input,
                Box::new(move || Ok(call_back(&next)?)),
                self.job_text_bytes,
            ));
        }
        let format = Format::named(&feed.format)?;
        let blocks = Blocks { iterator: feed.blocks, rest: Cursor::default() };
        let reader = TextReader::new(blocks, &self.encoding)?.marking_faults(feed.marks_faults);
        let options = CutOptions {
            passage_end: Box::new(move |rest, is_complete| text.passage_end(rest, is_complete)),
            column: self.column.clone(),
            has_header: self.has_header,
            quoting: self.quoting,
            skips_oversized: feed.marks_faults,
            job_text_bytes: self.job_text_bytes,
        };
        Ok(Cutter::of_text(input, Chunks::with_options(reader, format, options)))
    }

    /// The next job, or the end of an input. With `may_wait`, an input that has paused is waited for.
    pub fn next(&mut self, may_wait: bool) -> Result<Next<(Owner, Job), Ended>> {
        if self.current.is_none() {
            self.current = call_back(|py| self.open_next(py))?;
        }
        let Some(open) = &mut self.current else { return Ok(Next::End) };
        if open.is_paused && may_wait {
            call_back(|py| open.feed.call_method0(py, "wait").map(drop))?;
        }
        open.is_paused = false;
        let fault = loop {
            if open.jobs_cut == open.most_jobs {
                break None;
            }
            match open.cutter.cut::<Ended>() {
                Ok(Next::Job { job, weight }) => {
                    open.jobs_cut += 1;
                    if open.jobs_cut > open.skipped_jobs {
                        return Ok(Next::Job { job: (Arc::clone(&open.feed), job), weight });
                    }
                }
                Ok(Next::Paused) => {
                    open.is_paused = true;
                    return Ok(Next::Paused);
                }
                Ok(_) => break None,
                Err(error) => break Some(input_fault(error)?),
            }
        };
        let feed = Arc::clone(&open.feed);
        self.current = None;
        Ok(Next::Ready(Ended { feed, fault }))
    }
}

/// A fault of one input waits for its turn. Anything else, such as an interrupt, stops the run at once.
fn input_fault(error: Error) -> Result<PyErr> {
    let error = exception(error);
    Ok(call_back(|py| {
        let is_of_input = error.is_instance_of::<interpreter::InputError>(py)
            || error.is_instance_of::<interpreter::FileError>(py);
        if is_of_input { Ok(error) } else { Err(error) }
    })?)
}
