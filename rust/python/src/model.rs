//! A model as data.

use std::fs::File;
use std::path::{Path, PathBuf};

use deprs_document::Language;
use deprs_kernel::{Backend, Matrix, Shared};
use deprs_model::{Decoding, Precision, Tuning};
use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::interpreter::{ArgumentError, bad_json, detached, exception};
use crate::text_stages::TextStages;

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<Model>()
}

pub fn backend(kernel: Option<&str>) -> PyResult<Backend> {
    kernel.map_or_else(|| Ok(Backend::best()), Backend::named).map_err(ArgumentError::new_err)
}

pub fn language_of(code: &str) -> PyResult<Language> {
    code.parse().map_err(exception)
}

pub fn matrix_of(array: &PyReadonlyArray2<f32>) -> Matrix {
    let values = array.as_array();
    if let Some(in_order) = values.as_slice() {
        return Matrix::from_slice(values.nrows(), values.ncols(), in_order);
    }
    Matrix::from_fn(values.nrows(), values.ncols(), |row, column| values[[row, column]])
}

pub fn array_of<'py>(py: Python<'py>, matrix: &Matrix) -> PyResult<Bound<'py, PyArray2<f32>>> {
    PyArray1::from_vec(py, matrix.to_vec()).reshape([matrix.rows(), matrix.columns()])
}

fn mapped(path: &Path) -> std::io::Result<Shared<u8>> {
    Shared::map(&File::open(path)?)
}

#[pyclass(module = "deprs._core")]
pub struct Model {
    pub model: deprs_model::Model,
    /// What it was read from, as long as it is unchanged.
    file: Option<Shared<u8>>,
}

impl From<deprs_model::Model> for Model {
    fn from(model: deprs_model::Model) -> Self {
        Self { model, file: None }
    }
}

impl Model {
    fn open(file: Shared<u8>) -> deprs_document::Result<Self> {
        Ok(Self { model: deprs_model::Model::open(&file)?, file: Some(file) })
    }

    fn changed(&mut self) -> &mut deprs_model::Model {
        self.file = None;
        &mut self.model
    }

    /// The model at work, and its kernel's name.
    pub fn parser(
        &self,
        py: Python,
        kernel: Option<&str>,
        int8: bool,
    ) -> PyResult<(deprs_model::Parser, &'static str)> {
        let tuning = Tuning { backend: backend(kernel)?, int8, caches: true };
        detached(py, 1, |_| {
            Ok((deprs_model::Parser::new(self.model.clone(), tuning)?, tuning.backend.name()))
        })
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new(py: Python, bytes: &[u8]) -> PyResult<Self> {
        detached(py, 1, |_| Self::open(Shared::copy_of(bytes)))
    }

    /// The file's bytes are copied, so that it may change while a job runs.
    #[staticmethod]
    fn read(py: Python, path: PathBuf) -> PyResult<Self> {
        detached(py, 1, |_| Self::open(Shared::read(&File::open(path)?)?))
    }

    /// Processes share a mapped file, which must then never be written to.
    #[staticmethod]
    fn map(py: Python, path: PathBuf) -> PyResult<Self> {
        detached(py, 1, |_| Self::open(mapped(&path)?))
    }

    /// The file that it was read from or, if it is new or changed, one in the present format.
    fn to_bytes<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        match &self.file {
            Some(file) => PyBytes::new(py, file),
            None => PyBytes::new(py, &self.model.to_bytes()),
        }
    }

    #[getter]
    fn info(&self) -> String {
        self.model.info.to_string()
    }

    #[getter]
    fn checksum(&self) -> &str {
        &self.model.checksum
    }

    #[getter]
    fn size(&self) -> usize {
        self.file.as_ref().map_or_else(|| self.model.to_bytes().len(), |file| file.len())
    }

    #[getter]
    fn is_adapter(&self) -> bool {
        self.model.is_adapter()
    }

    fn merged(&self, py: Python, weights: PathBuf, tokenizer: &[u8], int8: bool) -> PyResult<Self> {
        let precision = if int8 { Precision::Int8 } else { Precision::Floats };
        detached(py, 1, |workers| self.model.merged(&mapped(&weights)?, tokenizer, precision, workers.check))
            .map(Self::from)
    }

    #[getter]
    fn languages(&self) -> Vec<String> {
        self.model.languages().map(String::from).collect()
    }

    fn starting_text_stages(&self, language: &str) -> PyResult<TextStages> {
        self.model.starting_text_stages(language_of(language)?).map(TextStages).map_err(exception)
    }

    fn set_text_stages(&mut self, language: &str, stages: &TextStages) -> PyResult<()> {
        self.changed().set_text_stages(language_of(language)?, &stages.0).map_err(exception)
    }

    fn set_info(&mut self, json: &str) -> PyResult<()> {
        self.changed().info = serde_json::from_str(json).map_err(bad_json)?;
        Ok(())
    }

    fn set_decoding(&mut self, language: &str, decoder: &str, temperature: f32) -> PyResult<()> {
        let decoder = serde_json::from_value(decoder.into()).map_err(bad_json)?;
        let change = |own: &mut Decoding| (own.decoder, own.temperature) = (decoder, temperature);
        self.changed().change_decoding(language_of(language)?, change).map_err(exception)
    }

    fn set_entity_thresholds(&mut self, language: &str, handicap: f32, probability: f32) -> PyResult<()> {
        let change =
            |own: &mut Decoding| (own.outside_handicap, own.entity_probability) = (handicap, probability);
        self.changed().change_decoding(language_of(language)?, change).map_err(exception)
    }

    #[getter]
    fn borrowed_texts(&self) -> Vec<String> {
        self.model.borrowed_texts.iter().copied().map(String::from).collect()
    }

    /// A file that `is_fixed` is mapped, and any other read.
    fn attach_text(&mut self, py: Python, language: &str, path: PathBuf, is_fixed: bool) -> PyResult<()> {
        let (language, model) = (language_of(language)?, self.changed());
        detached(py, 1, |_| {
            model.attach_text(
                language,
                &if is_fixed { mapped(&path) } else { Shared::read(&File::open(path)?) }?,
            )
        })
    }

    fn compacted(&self, borrowed: Vec<String>, step: f32) -> PyResult<Self> {
        let borrowed = borrowed.iter().map(|code| language_of(code)).collect::<PyResult<Vec<_>>>()?;
        self.model.compacted(&borrowed, step).map(Self::from).map_err(exception)
    }

    fn vocabulary(&self, name: &str) -> Vec<&String> {
        self.model.vocabulary(name).unwrap_or_default().iter().collect()
    }

    /// How the network's outputs relate to the labels and features of `language`, as JSON.
    fn outputs(&self, language: &str) -> PyResult<String> {
        let all = &self.model.inventory;
        let pack = self.model.starting_pack(language_of(language)?).map_err(exception)?;
        let own = pack.as_ref().map_or(all, |pack| &pack.inventory);
        serde_json::to_string(&deprs_train::Outputs::of_language(all, own, language)).map_err(bad_json)
    }

    fn weights<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyArray2<f32>>> {
        let missing = || ArgumentError::new_err(format!("this model has no {name} weights"));
        array_of(py, &self.model.weights(name).ok_or_else(missing)?)
    }
}
