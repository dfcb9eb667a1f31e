//! A model as data.

use deprs_core::kernel::Backend;
use deprs_core::{Decoding, Tuning};
use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::interpreter::{ArgumentError, detached, exception};
use crate::text_stages::TextStages;

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<Model>()
}

pub fn backend(kernel: Option<&str>) -> PyResult<Backend> {
    kernel.map_or_else(|| Ok(Backend::best()), Backend::named).map_err(exception)
}

pub fn bad_json(error: serde_json::Error) -> PyErr {
    ArgumentError::new_err(error.to_string())
}

#[pyclass(module = "deprs._core")]
pub struct Model(pub deprs_core::Model);

impl Model {
    /// The model at work, and its kernel's name.
    pub fn parser(
        &self,
        py: Python,
        kernel: Option<&str>,
        int8: bool,
    ) -> PyResult<(deprs_core::Parser, &'static str)> {
        let tuning = Tuning { backend: backend(kernel)?, int8, caches: true };
        detached(py, 1, |_| Ok((deprs_core::Parser::new(self.0.clone(), tuning), tuning.backend.name())))
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new(py: Python, bytes: &[u8]) -> PyResult<Self> {
        detached(py, 1, |_| deprs_core::Model::from_bytes(bytes)).map(Self)
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, &self.0.to_bytes())
    }

    #[getter]
    fn info(&self) -> String {
        self.0.info.to_string()
    }

    #[getter]
    fn checksum(&self) -> &str {
        &self.0.checksum
    }

    fn text_stages(&self) -> TextStages {
        TextStages(self.0.text_stages().clone())
    }

    fn set_text_stages(&mut self, stages: &TextStages) {
        self.0.set_text_stages(stages.0.clone());
    }

    fn set_info(&mut self, json: &str) -> PyResult<()> {
        self.0.info = serde_json::from_str(json).map_err(bad_json)?;
        Ok(())
    }

    fn set_decoding(&mut self, decoder: &str, temperature: f32) -> PyResult<()> {
        self.0.decoding =
            Decoding { decoder: serde_json::from_value(decoder.into()).map_err(bad_json)?, temperature };
        Ok(())
    }

    fn vocabulary(&self, name: &str) -> Vec<&String> {
        self.0.vocabulary(name).unwrap_or_default().iter().collect()
    }

    fn weights<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyArray2<f32>>> {
        let matrix = self
            .0
            .weights(name)
            .ok_or_else(|| ArgumentError::new_err(format!("this model has no {name} weights")))?;
        PyArray1::from_vec(py, matrix.to_vec()).reshape([matrix.rows(), matrix.columns()])
    }
}
