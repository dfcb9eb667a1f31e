//! The parser, for lists, Arrow buffers and streams.

use deprs_core::format::{Conllu, ReadOptions};
use deprs_core::stream::{Record, Records, WordColumns};
use deprs_core::{Batch, Error, Options, Report};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple};

use crate::interpreter::{call_back, detached, exception};
use crate::model::Model;
use crate::streams::{self, ConlluWriter, Input};
use crate::{columns, sentences};

/// Words per job, when sentences come as a list.
const JOB_WORDS: usize = 4096;

/// `deprs.options.Call`
#[derive(FromPyObject)]
struct Call {
    threads: usize,
    tags_only: bool,
    retag: bool,
    exact: bool,
    confidence: bool,
    skip_errors: bool,
    json_id: Option<String>,
}

impl Call {
    fn options(&self) -> Options {
        Options {
            tags_only: self.tags_only,
            retag: self.retag,
            exact: self.exact,
            confidence: self.confidence,
        }
    }

    fn stream_options(&self) -> (ReadOptions, Options) {
        (ReadOptions { trees: false, skip_errors: self.skip_errors }, self.options())
    }
}

type Counts = (usize, usize, usize, usize, usize);
type Unpacked<'py> = Vec<Bound<'py, PyTuple>>;
/// Per input, the cause of its failure, if it failed.
type Faults = Vec<Option<String>>;

fn counts(report: Report) -> Counts {
    (report.sentences, report.words, report.long_sentences, report.foreign_tags, report.stale_deps)
}

fn exceptions(skipped: Vec<Error>) -> Vec<PyErr> {
    skipped.into_iter().map(exception).collect()
}

#[pyclass(module = "deprs._core", frozen)]
pub struct Parser {
    pub parser: deprs_core::Parser,
    #[pyo3(get)]
    kernel: &'static str,
}

#[pymethods]
impl Parser {
    #[new]
    fn new(py: Python, model: &Model, kernel: Option<&str>, int8: bool) -> PyResult<Self> {
        let (parser, kernel) = model.parser(py, kernel, int8)?;
        Ok(Self { parser, kernel })
    }

    /// The sentences that could be taken, parsed.
    fn parse_sentences<'py>(
        &self,
        py: Python<'py>,
        given: &Bound<'py, PyAny>,
        call: Call,
    ) -> PyResult<(Unpacked<'py>, Faults, Counts)> {
        let (mut batches, mut faults) = (vec![Batch::default()], Vec::new());
        for sentence in given.try_iter()? {
            if batches.last().is_some_and(|batch| batch.words() >= JOB_WORDS) {
                py.check_signals()?;
                batches.push(Batch::default());
            }
            let pushed = sentences::push(batches.last_mut().expect("never empty"), &sentence?.extract()?);
            faults.push(pushed.err().map(|fault| fault.to_string()));
        }
        let options = call.options();
        let done = detached(py, call.threads, |workers| {
            workers.map(batches, |mut batch, check| {
                Ok((self.parser.annotate(&mut batch, options, check)?, batch))
            })
        })?;
        let (mut parsed, mut total) = (Vec::new(), Report::default());
        for (report, batch) in done {
            total += &report;
            parsed.extend(sentences::unpack(py, &batch)?);
        }
        Ok((parsed, faults, counts(total)))
    }

    /// Each text's sentences.
    fn parse_texts<'py>(
        &self,
        py: Python<'py>,
        texts: Vec<Bound<'py, PyBytes>>,
        call: Call,
    ) -> PyResult<(Vec<Unpacked<'py>>, Faults, Counts)> {
        let records: Vec<_> = texts.iter().map(|text| Record::Text(text.as_bytes())).collect();
        let (runs, report) = detached(py, call.threads, |workers| {
            self.parser.parse_records(records.into_iter(), call.options(), workers, |run| run)
        })?;
        let (mut documents, mut faults) = (Vec::new(), Vec::new());
        for Records { batch, results } in runs {
            let parsed = sentences::unpack(py, &batch)?;
            for result in results {
                faults.push(result.as_ref().err().map(Error::to_string));
                documents.push(parsed[result.ok().flatten().unwrap_or_default()].to_vec());
            }
        }
        Ok((documents, faults, counts(report)))
    }

    fn parse_column<'py>(
        &self,
        py: Python<'py>,
        buffers: columns::Buffers<'py>,
        call: Call,
    ) -> PyResult<(Unpacked<'py>, Counts)> {
        let records = columns::records(&buffers)?;
        let (runs, report) = detached(py, call.threads, |workers| {
            self.parser.parse_records(records, call.options(), workers, |run| {
                WordColumns::of_records(run, call.json_id.as_deref())
            })
        })?;
        Ok((runs.into_iter().map(|run| columns::arrays(py, run)).collect::<PyResult<_>>()?, counts(report)))
    }

    /// After each chunk, `on_chunk` gets the errors of its skipped sentences.
    fn stream_conllu(
        &self,
        py: Python,
        input: Input,
        writer: &mut ConlluWriter,
        on_chunk: Py<PyAny>,
        call: Call,
    ) -> PyResult<Counts> {
        let chunks = streams::chunks(input)?;
        let sink = |conllu: Conllu, skipped| {
            writer.write_rendered(&conllu)?;
            Ok(call_back(|py| on_chunk.call1(py, (exceptions(skipped),)).map(drop))?)
        };
        detached(py, call.threads, |workers| {
            self.parser.stream(chunks, call.stream_options(), workers, Conllu::new, sink)
        })
        .map(counts)
    }

    /// After each chunk, `on_chunk` gets its columns and the errors of its skipped sentences.
    fn stream_columns(&self, py: Python, input: Input, on_chunk: Py<PyAny>, call: Call) -> PyResult<Counts> {
        let chunks = streams::chunks(input)?;
        let sink = |words, skipped| {
            Ok(call_back(|py| {
                on_chunk.call1(py, (columns::arrays(py, words)?, exceptions(skipped))).map(drop)
            })?)
        };
        detached(py, call.threads, |workers| {
            self.parser.stream(
                chunks,
                call.stream_options(),
                workers,
                |batch| WordColumns::of_sentences(batch, call.json_id.as_deref()),
                sink,
            )
        })
        .map(counts)
    }
}
