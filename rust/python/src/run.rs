//! A job, and the ways to run it: on files, on tables, on texts and on lists of tokens.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use deprs_core::io::{Location, TableColumns, Target};
use deprs_core::options::{ParseOptions, ReadOptions, WriteOptions};
use deprs_core::run::{
    self, Folder, Input, LocalStore, Output, Part, Place, Report, Reporter, Rows, RunStats, Store,
};
use deprs_core::{Batch, Workers};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};
use pyo3_arrow::PyTable;

use crate::files::{AtomicFile, PyOpener, PyStore, PyTarget};
use crate::graph::View;
use crate::interpreter::{ArgumentError, bad_json, call_back, detached, exception, named};
use crate::parser::Models;
use crate::{arrow, sentences};

/// In running text, with its space.
const BYTES_PER_WORD: usize = 6;

/// `deprs.jobs.inputs.Input`
#[derive(FromPyObject)]
struct GivenInput {
    shown_path: OsString,
    shown_name: Option<String>,
    /// None for a regular file, which is at `shown_path`.
    source: Option<Py<PyAny>>,
    format: String,
    compression: String,
    markup: Option<String>,
    constants: Vec<(String, Option<String>)>,
    size: Option<u64>,
    is_replaced: bool,
}

/// The inputs of a job, with what a survey has found out about them.
#[pyclass(module = "deprs._core")]
pub struct Inputs(Vec<Input>, TableColumns);

#[pymethods]
impl Inputs {
    #[new]
    fn new(given: Vec<GivenInput>) -> PyResult<Self> {
        let converted = given.into_iter().map(|given| {
            let location = given.source.map_or_else(
                || Location::File(given.shown_path.clone().into()),
                |source| Location::Other(Arc::new(PyOpener(source))),
            );
            let mut input = Input::new(location, named(&given.format)?);
            input.compression =
                (!given.compression.is_empty()).then(|| named(&given.compression)).transpose()?;
            input.markup = given.markup.as_deref().map(named).transpose()?;
            (input.path, input.name, input.constants) = (given.shown_path, given.shown_name, given.constants);
            (input.size, input.is_replaced) = (given.size, given.is_replaced);
            Ok(input)
        });
        Ok(Self(converted.collect::<PyResult<_>>()?, TableColumns::default()))
    }

    /// One table of counts.
    #[staticmethod]
    fn of_counts(keys: Vec<(String, Vec<Option<String>>)>, counts: Vec<i64>) -> PyResult<Self> {
        Ok(Self(vec![arrow::counts_input(keys, counts)?], TableColumns::default()))
    }

    /// After a survey, each carried column's name and type.
    #[getter]
    fn columns(&self) -> Vec<(String, String)> {
        self.1.describe()
    }
}

/// The keywords of `deprs.Summary`.
#[derive(IntoPyObject)]
pub struct Stats {
    rows: usize,
    words: usize,
    written: usize,
    failures: usize,
    unparsed: BTreeMap<String, usize>,
    failed_files: Vec<OsString>,
    resumed_files: usize,
}

impl From<RunStats> for Stats {
    fn from(stats: RunStats) -> Self {
        let RunStats { rows, words, written, failures, unparsed, failed_files, resumed_files } = stats;
        let unparsed = unparsed.into_iter().map(|(language, rows)| (language.into(), rows)).collect();
        Self { rows, words, written, failures, unparsed, failed_files, resumed_files }
    }
}

/// Per text: its sentences, its language and its fault.
type Documents = Vec<(Vec<Py<PyDict>>, Option<String>, Option<String>)>;
/// The sentences that could be taken; per input, why it could not; and the counts.
type Parsed<'py> = (Vec<Bound<'py, PyDict>>, Vec<Option<String>>, Stats);

/// Each method tells its `observer`, a `deprs.reports.Observer`, what happens along the way.
#[pyclass(module = "deprs._core", frozen)]
pub struct Job {
    models: Py<Models>,
    pub threads: usize,
    read: ReadOptions,
    parse: ParseOptions,
    write: WriteOptions,
    rows: Rows,
}

impl Job {
    pub fn job(&self) -> run::Job<'_> {
        run::Job::new(
            &self.models.get().0,
            self.read.clone(),
            self.parse.clone(),
            self.write.clone(),
            self.rows.clone(),
        )
    }

    /// The size of a worker's task, where the words are given.
    pub fn task_words(&self) -> usize {
        self.models.get().0.job_text_bytes() / BYTES_PER_WORD
    }

    fn observed<T: Send>(
        &self,
        observer: &Bound<PyAny>,
        work: impl FnOnce(run::Job, Workers, Reporter) -> deprs_core::Result<T> + Send,
    ) -> PyResult<T> {
        let (py, wants_progress, observer) =
            (observer.py(), !observer.getattr("on_progress")?.is_none(), observer.as_unbound());
        let mut report = |report| match report {
            Report::Warning(warning) => {
                call_back(|py| observer.call_method1(py, "warn", (warning,)).map(drop))
            }
            Report::SkippedRow(error) | Report::SkippedFile(error) => call_back(|py| {
                observer.call_method1(py, "skip", (exception(error).into_value(py),)).map(drop)
            }),
            Report::Progress(share) if wants_progress => {
                call_back(|py| observer.call_method1(py, "on_progress", (share,)).map(drop))
            }
            Report::Progress(_) => Ok(()),
        };
        detached(py, self.threads, |workers| work(self.job(), workers, &mut report))
    }

    fn write<'a>(
        &self,
        inputs: &Inputs,
        output: impl FnOnce() -> Output<'a> + Send,
        (format, compression): (&str, &str),
        observer: &Bound<PyAny>,
    ) -> PyResult<Stats> {
        let form = (named(format)?, (!compression.is_empty()).then(|| named(compression)).transpose()?);
        self.observed(observer, |job, workers, report| {
            job.write(&inputs.0, output(), form, &inputs.1, workers, report)
        })
        .map(Stats::from)
    }
}

#[pymethods]
impl Job {
    /// The options come as JSON. A job that `copies` parses nothing; the value says whether rows end in their language.
    #[new]
    #[pyo3(signature = (models, threads, read, parse, write, view=None, copies=None))]
    fn new(
        models: Py<Models>,
        threads: usize,
        read: &str,
        parse: &str,
        write: &str,
        view: Option<&View>,
        copies: Option<bool>,
    ) -> PyResult<Self> {
        let rows = view
            .map(|view| Rows::Found(view.0.clone()))
            .or(copies.map(|has_languages| Rows::Copied { has_languages }));
        let job = Self {
            models,
            threads,
            read: serde_json::from_str(read).map_err(bad_json)?,
            parse: serde_json::from_str(parse).map_err(bad_json)?,
            write: serde_json::from_str(write).map_err(bad_json)?,
            rows: rows.unwrap_or(Rows::Words),
        };
        job.job().annotator().map_err(exception)?;
        Ok(job)
    }

    /// Whether there is more than one language to choose from.
    #[getter]
    fn identifies(&self) -> PyResult<bool> {
        Ok(self.job().annotator().map_err(exception)?.identifies())
    }

    fn survey(&self, inputs: &mut Inputs, observer: &Bound<PyAny>) -> PyResult<()> {
        inputs.1 = self.observed(observer, |job, workers, report| job.survey(&inputs.0, workers, report))?;
        Ok(())
    }

    /// `target` is an `AtomicFile` or a `deprs.targets.Target`, and `form` a format and a compression.
    fn write_file(
        &self,
        inputs: &Inputs,
        target: &Bound<PyAny>,
        name: OsString,
        form: (String, String),
        observer: &Bound<PyAny>,
    ) -> PyResult<Stats> {
        let atomic = target.cast::<AtomicFile>().ok().and_then(|file| file.borrow_mut().0.take());
        let target: Box<dyn Target> = atomic
            .map_or_else(|| Box::new(PyTarget(target.clone().unbind())) as _, |file| Box::new(file) as _);
        self.write(inputs, || Output::File(target, name), (&form.0, &form.1), observer)
    }

    /// `store` is the path of a local journal, or a bucket's store. Each input's place is its path without
    /// the ending, its key, and the marker of its last finished part.
    fn write_folder(
        &self,
        inputs: &Inputs,
        store: &Bound<PyAny>,
        places: Vec<(OsString, String, Option<String>)>,
        form: (String, String),
        observer: &Bound<PyAny>,
    ) -> PyResult<Stats> {
        let store: Box<dyn Store> = store.extract::<PathBuf>().map_or_else(
            |_| Box::new(PyStore(store.clone().unbind())) as _,
            |path| Box::new(LocalStore(path)) as _,
        );
        let places = places
            .into_iter()
            .map(|(stem, key, done)| Place { stem, key, done: done.as_deref().and_then(Part::named) })
            .collect();
        let folder = Folder { store: &*store, ending: format!(".{}{}", form.0, form.1), places };
        self.write(inputs, || Output::Folder(folder), (&form.0, &form.1), observer)
    }

    /// Messages count the table's rows from `first_row`.
    fn parse_table(
        &self,
        table: PyTable,
        first_row: usize,
        observer: &Bound<PyAny>,
    ) -> PyResult<(PyTable, Stats)> {
        let input = arrow::table_input(table, first_row);
        let (schema, batches, stats) =
            self.observed(observer, |job, workers, report| job.to_columns(input, workers, report))?;
        Ok((PyTable::try_new(batches, schema)?, stats.into()))
    }

    fn parse_texts(&self, texts: &Bound<PyList>, observer: &Bound<PyAny>) -> PyResult<(Documents, Stats)> {
        let (input, mut documents) = (arrow::texts_input(texts)?, Vec::new());
        let take = |(batch, rows): run::ParsedRows| {
            call_back(|py| {
                let all = sentences::unpack(py, &batch)?;
                let own = |range: std::ops::Range<usize>| {
                    all[range].iter().map(|fields| fields.clone().unbind()).collect()
                };
                documents.extend(
                    rows.into_iter()
                        .map(|(range, language, fault)| (own(range), language.map(String::from), fault)),
                );
                Ok(())
            })
        };
        let stats =
            self.observed(observer, |job, workers, report| job.to_sentences(input, workers, report, take))?;
        Ok((documents, stats.into()))
    }

    fn parse_sentences<'py>(
        &self,
        given: &Bound<'py, PyAny>,
        observer: &Bound<PyAny>,
    ) -> PyResult<Parsed<'py>> {
        let (py, mut batches, mut faults) = (given.py(), vec![Batch::default()], Vec::new());
        for sentence in given.try_iter()? {
            if batches.last().is_some_and(|batch| batch.words() >= self.task_words()) {
                py.check_signals()?;
                batches.push(Batch::default());
            }
            let pushed = sentences::push(batches.last_mut().expect("never empty"), &sentence?.extract()?);
            faults.push(pushed.err().map(|fault| fault.to_string()));
        }
        let stats = self
            .observed(observer, |job, workers, report| job.annotate_batches(&mut batches, workers, report))?;
        let mut parsed = Vec::new();
        for batch in batches {
            parsed.extend(sentences::unpack(py, &batch)?);
        }
        Ok((parsed, faults, stats.into()))
    }
}

/// What the name of a file in a journal says: the input's key, the part's number, whether it is the last, and its size.
#[pyfunction]
pub fn read_marker(name: &str) -> Option<(String, usize, bool, u64)> {
    Part::named(name).map(|part| (part.key, part.number, part.is_last, part.size))
}

/// The name of a marker, with another key and size.
#[pyfunction]
pub fn changed_marker(name: &str, key: String, size: u64) -> PyResult<String> {
    let mut part = Part::named(name).ok_or_else(|| ArgumentError::new_err("this is no marker"))?;
    (part.key, part.size) = (key, size);
    Ok(part.to_string())
}

#[pyfunction]
pub fn part_path(stem: OsString, number: usize, is_last: bool, ending: &str) -> OsString {
    run::part_path(&stem, number, is_last, ending)
}
