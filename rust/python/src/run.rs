//! A job, and the ways to run it: on files, on tables, on texts and on lists of tokens.

use std::ffi::OsString;
use std::sync::Arc;

use deprs_batch::io::{Format, Location, OwnedValue, RowValues, TableColumns, Target};
use deprs_batch::options::{ReadOptions, WriteOptions};
use deprs_batch::run;
use deprs_batch::run::{Folder, Input, LocalStore, Output, Place, Report, Reporter, Rows, RunStats, Store};
use deprs_document::{Batch, Workers};
use deprs_model::ParseOptions;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyList, PyString};
use pyo3_arrow::PyTable;

use crate::document::Sentence;
use crate::files::{AtomicFile, PyOpener, PyTarget};
use crate::folder::{BucketStore, Part};
use crate::interpreter::{bad_json, call_back, detached, exception, named};
use crate::parser::Models;
use crate::views::{View, python_value};
use crate::{arrow, document};

/// A word of running text takes about this many bytes, with its space.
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

/// The inputs of a job, with their schema once it has been inferred.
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

    /// Each carried column's name and type, once the schema has been inferred.
    #[getter]
    fn columns(&self) -> Vec<(String, String)> {
        self.1.describe()
    }
}

/// The keywords of `deprs.Summary`.
pub struct Stats(RunStats);

impl<'py> IntoPyObject<'py> for Stats {
    type Target = PyDict;
    type Output = Bound<'py, PyDict>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let keywords = self.0.counts().into_py_dict(py)?;
        let unparsed = self.0.unparsed.iter().map(|(language, rows)| (language.code(), rows));
        keywords.set_item("unparsed", unparsed.into_py_dict(py)?)?;
        keywords.set_item("failed_files", self.0.failed_files)?;
        keywords.set_item("resumed_files", self.0.resumed_files)?;
        Ok(keywords)
    }
}

/// Per text: its sentences, its language, whether that is a guess, and its fault.
type Documents = Vec<(Vec<Sentence>, Option<String>, bool, Option<String>)>;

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
        work: impl FnOnce(run::Job, Workers, Reporter) -> deprs_document::Result<T> + Send,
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
        .map(Stats)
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
        self.job().has_languages().map_err(exception)
    }

    fn infer_schema(&self, inputs: &mut Inputs, observer: &Bound<PyAny>) -> PyResult<()> {
        inputs.1 =
            self.observed(observer, |job, workers, report| job.infer_schema(&inputs.0, workers, report))?;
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

    /// `bucket` is None for a folder on this machine. Each of `places` has the fields of a [`Place`].
    fn write_folder(
        &self,
        inputs: &Inputs,
        bucket: Option<Py<PyAny>>,
        places: Vec<(OsString, OsString, Option<PyRef<Part>>)>,
        form: (String, String),
        observer: &Bound<PyAny>,
    ) -> PyResult<Stats> {
        let bucket = bucket.map(BucketStore);
        let store = bucket.as_ref().map_or(&LocalStore as &dyn Store, |bucket| bucket);
        let places = places.into_iter().map(|(stem, marker_stem, done)| Place {
            stem,
            marker_stem,
            done: done.map(|part| part.0.clone()),
        });
        let folder = Folder { store, ending: format!(".{}{}", form.0, form.1), places: places.collect() };
        self.write(inputs, || Output::Folder(folder), (&form.0, &form.1), observer)
    }

    /// Calls `take` with the carried columns of each row, as JSON by name, and a dict for each of its flat rows.
    fn each_row(&self, inputs: &Inputs, take: Py<PyAny>, observer: &Bound<PyAny>) -> PyResult<Stats> {
        let take = |names: &[String], all: Vec<RowValues>| {
            call_back(|py| {
                let names: Vec<_> = names.iter().map(|name| PyString::intern(py, name)).collect();
                for RowValues { carried, added } in all {
                    let dict_of = |values: &Vec<OwnedValue>| {
                        names
                            .iter()
                            .zip(values)
                            .map(|(name, value)| (name, python_value(py, value.get())))
                            .into_py_dict(py)
                    };
                    take.call1(py, (carried, added.iter().map(dict_of).collect::<PyResult<Vec<_>>>()?))?;
                }
                Ok(())
            })
        };
        self.observed(observer, |job, workers, report| job.to_values(&inputs.0, workers, report, take))
            .map(Stats)
    }

    /// Calls `take` with each sentence, or each in which the view finds anything, and with the `sent_id` that
    /// CoNLL-U would give it if it has none.
    fn each_sentence(&self, inputs: &Inputs, take: Py<PyAny>, observer: &Bound<PyAny>) -> PyResult<Stats> {
        let mut numbered = 0;
        let take = |(batch, rows): run::ParsedRows| {
            let batch: Arc<Batch> = batch.into();
            let number_of = |sentence: &deprs_document::Sentence| {
                let needs_one = sentence.from_text
                    && !sentence.words.is_empty()
                    && batch.comment(sentence, "sent_id").is_none();
                numbered += u64::from(needs_one);
                needs_one.then_some(numbered)
            };
            let numbers: Vec<_> = batch.sentences().iter().map(number_of).collect();
            let mut indices = rows
                .into_iter()
                .flat_map(|(range, ..)| range)
                .filter(|&index| !batch.sentences[index].is_unparsed);
            call_back(|py| {
                indices.try_for_each(|index| {
                    take.call1(py, (Sentence::of(batch.clone(), index, 0), numbers[index])).map(drop)
                })
            })
        };
        self.observed(observer, |job, workers, report| job.to_sentences(&inputs.0, workers, report, take))
            .map(Stats)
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
        Ok((PyTable::try_new(batches, schema)?, Stats(stats)))
    }

    fn parse_texts(&self, texts: &Bound<PyList>, observer: &Bound<PyAny>) -> PyResult<(Documents, Stats)> {
        let (input, mut documents) = (arrow::texts_input(texts)?, Vec::new());
        let take = |(batch, rows): run::ParsedRows| {
            let batch: Arc<Batch> = batch.into();
            for (range, language, fault) in rows {
                let parsed = range.filter(|&index| !batch.sentences[index].is_unparsed);
                let sentences =
                    parsed.enumerate().map(|(number, index)| Sentence::of(batch.clone(), index, number));
                let is_guess = language.is_some_and(|choice| choice.is_guess);
                documents.push((
                    sentences.collect(),
                    language.map(|choice| choice.language.into()),
                    is_guess,
                    fault,
                ));
            }
            Ok(())
        };
        let stats = self
            .observed(observer, |job, workers, report| job.to_sentences(&[input], workers, report, take))?;
        Ok((documents, Stats(stats)))
    }

    /// Each of `given` is a `Sentence` or a list of tokens. A bad one gives an empty sentence with an `error`.
    fn parse_sentences(
        &self,
        given: &Bound<PyAny>,
        observer: &Bound<PyAny>,
    ) -> PyResult<(Vec<Sentence>, Stats)> {
        let (py, mut batches, mut faults) = (given.py(), vec![Batch::default()], Vec::new());
        for sentence in given.try_iter()? {
            if batches.last().is_some_and(|batch| batch.words() >= self.task_words()) {
                py.check_signals()?;
                batches.push(Batch::default());
            }
            let (sentence, batch) = (sentence?, batches.last_mut().expect("never empty"));
            let pushed = match sentence.cast::<Sentence>() {
                Ok(sentence) => sentence.borrow_mut().push_onto(py, batch),
                Err(_) => document::push_tokens(sentence.cast()?, batch),
            };
            faults.push(pushed.err().map(|fault| fault.to_string()));
        }
        let (input, mut parsed) =
            (Input::new(Location::Sentences(batches.into()), Format::Conllu), Vec::new());
        let take = |(batch, _): run::ParsedRows| {
            parsed.extend(document::views(*batch));
            Ok(())
        };
        let stats = self
            .observed(observer, |job, workers, report| job.to_sentences(&[input], workers, report, take))?;
        let mut parsed = parsed.into_iter();
        let sentences = faults.into_iter().map(|fault| match fault {
            None => parsed.next().expect("one for each that was pushed"),
            Some(_) => Sentence::empty(fault),
        });
        Ok((sentences.collect(), Stats(stats)))
    }
}
