//! An output folder. `deprs.jobs.journal` reads its journal, and the core adds the parts that it finishes.

use std::ffi::OsString;
use std::path::Path;

use deprs_batch::io::Target;
use deprs_batch::run::{self, Store};
use pyo3::prelude::*;

use crate::files::PyTarget;
use crate::interpreter::call_back;

/// One finished file of an input's output.
#[pyclass(module = "deprs._core", frozen)]
pub struct Part(pub run::Part);

#[pymethods]
impl Part {
    /// The part whose marker ends so, if any.
    #[staticmethod]
    fn of_marker(marker: &str) -> Option<Self> {
        run::Part::of_marker(marker).map(Self)
    }

    #[getter]
    fn marker(&self) -> String {
        self.0.marker()
    }

    #[getter]
    fn number(&self) -> usize {
        self.0.number
    }

    #[getter]
    fn size(&self) -> u64 {
        self.0.size
    }

    fn with_size(&self, size: u64) -> Self {
        Self(run::Part { size, ..self.0.clone() })
    }

    /// Its file's path.
    fn path(&self, stem: OsString, ending: &str) -> OsString {
        run::part_path(&stem, self.0.number, self.0.is_last, ending)
    }
}

/// A `deprs.jobs.store.BucketStore`.
pub struct BucketStore(pub Py<PyAny>);

impl Store for BucketStore {
    fn create(&self, path: &Path) -> std::io::Result<Box<dyn Target>> {
        Ok(Box::new(PyTarget(call_back(|py| self.0.call_method1(py, "create", (path.as_os_str(),)))?)))
    }

    fn mark(&self, path: &Path) -> std::io::Result<()> {
        Ok(call_back(|py| self.0.call_method1(py, "mark", (path.as_os_str(),)).map(drop))?)
    }
}
