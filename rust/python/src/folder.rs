//! An output folder. `deprs.jobs.journal` owns its journal, and the core only reports the parts that it finishes.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use deprs_batch::io::Target;
use deprs_batch::run::{self, Part, Place, Progress, RunStats, Store};
use pyo3::prelude::*;

use crate::files::PyTarget;
use crate::interpreter::call_back;
use crate::model::language_of;

/// The fields of a `deprs.jobs.journal.Part`, but for its key.
#[derive(FromPyObject, IntoPyObject)]
pub struct PartFields {
    number: usize,
    is_last: bool,
    size: u64,
    chunks: usize,
    sentences: u64,
    rows: usize,
    words: usize,
    written: usize,
    failures: usize,
    guessed: usize,
    guarded: usize,
    unparsed: BTreeMap<String, usize>,
}

impl From<&Part> for PartFields {
    fn from(part: &Part) -> Self {
        let Part { number, is_last, size, progress: Progress { chunks, sentences, ref stats } } = *part;
        let RunStats { rows, words, written, failures, guessed, guarded, .. } = *stats;
        let unparsed = stats.unparsed.iter().map(|(&language, &rows)| (language.into(), rows)).collect();
        Self {
            number,
            is_last,
            size,
            chunks,
            sentences,
            rows,
            words,
            written,
            failures,
            guessed,
            guarded,
            unparsed,
        }
    }
}

impl PartFields {
    fn into_part(self) -> PyResult<Part> {
        let Self {
            number,
            is_last,
            size,
            chunks,
            sentences,
            rows,
            words,
            written,
            failures,
            guessed,
            guarded,
            unparsed,
        } = self;
        let mut stats = RunStats { rows, words, written, failures, guessed, guarded, ..RunStats::default() };
        for (code, rows) in unparsed {
            stats.unparsed.insert(language_of(&code)?, rows);
        }
        Ok(Part { number, is_last, size, progress: Progress { chunks, sentences, stats } })
    }
}

/// Each input's path without the ending, and the last part of it that an earlier run has finished.
pub fn places(given: Vec<(OsString, Option<PartFields>)>) -> PyResult<Vec<Place>> {
    let place = |(stem, done): (_, Option<PartFields>)| {
        Ok(Place { stem, done: done.map(PartFields::into_part).transpose()? })
    };
    given.into_iter().map(place).collect()
}

pub struct PyStore {
    /// A `deprs.jobs.store.BucketStore`. The core writes a local folder without Python.
    pub bucket: Option<Py<PyAny>>,
    /// It is called with an input's index and a dict of [`PartFields`].
    pub on_part: Py<PyAny>,
}

impl Store for PyStore {
    fn create(&self, path: &Path) -> std::io::Result<Box<dyn Target>> {
        let Some(bucket) = &self.bucket else { return run::create_local(path) };
        Ok(Box::new(PyTarget(call_back(|py| bucket.call_method1(py, "create", (path.as_os_str(),)))?)))
    }

    fn record(&self, input: usize, part: &Part) -> std::io::Result<()> {
        Ok(call_back(|py| self.on_part.call1(py, (input, PartFields::from(part))).map(drop))?)
    }
}

#[pyfunction]
pub fn part_path(stem: OsString, number: usize, is_last: bool, ending: &str) -> OsString {
    run::part_path(&stem, number, is_last, ending)
}
