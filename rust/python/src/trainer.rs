//! Training steps for Python's loop.

use deprs_core::kernel::Matrix;
use deprs_core::train::{self, Vectors};
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::interpreter::{detached, exception};
use crate::model::{Model, backend, bad_json};
use crate::sentences;

#[pyclass(module = "deprs._core")]
pub struct Trainer {
    trainer: train::Trainer,
    threads: usize,
}

#[pymethods]
impl Trainer {
    #[new]
    fn new(
        py: Python,
        given: &Bound<PyAny>,
        settings: &str,
        vectors: Option<(Vec<String>, PyReadonlyArray2<f32>)>,
        start: Option<PyRef<Model>>,
        kernel: Option<&str>,
        threads: usize,
    ) -> PyResult<Self> {
        let (batch, settings) =
            (sentences::gather(given)?, serde_json::from_str(settings).map_err(bad_json)?);
        let vectors = vectors.map(|(mut words, values)| {
            let values = values.as_array();
            words.truncate(values.nrows());
            Vectors {
                words,
                values: Matrix::from_fn(values.nrows(), values.ncols(), |row, column| values[[row, column]]),
            }
        });
        let (start, backend) = (start.as_ref().map(|start| &start.0), backend(kernel)?);
        let trainer = detached(py, threads, |workers| {
            train::Trainer::new(&batch, settings, vectors.as_ref(), start, backend, workers)
        })?;
        Ok(Self { trainer, threads })
    }

    fn census(&self) -> PyResult<String> {
        serde_json::to_string(self.trainer.census()).map_err(bad_json)
    }

    fn step(&mut self, py: Python, sentences: Vec<usize>, learning_rate: f32) -> PyResult<f32> {
        detached(py, self.threads, |workers| self.trainer.step(&sentences, learning_rate, workers))
    }

    fn model(&self, py: Python) -> PyResult<Model> {
        detached(py, 1, |_| self.trainer.model()).map(Model)
    }

    fn checkpoint<'py>(&mut self, py: Python<'py>, progress: &str, best: &[u8]) -> Bound<'py, PyBytes> {
        PyBytes::new(py, &self.trainer.checkpoint(progress, best))
    }

    #[staticmethod]
    fn progress(checkpoint: &[u8]) -> PyResult<String> {
        train::Trainer::progress(checkpoint).map_err(exception)
    }

    fn restore<'py>(&mut self, py: Python<'py>, checkpoint: &[u8]) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &self.trainer.restore(checkpoint).map_err(exception)?))
    }
}
