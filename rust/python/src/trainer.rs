//! Training steps for Python's loop.

use std::collections::BTreeMap;
use std::path::PathBuf;

use deprs_core::format::{Chunks, Format, ReadOptions, TextReader, read_treebank};
use deprs_core::kernel::Matrix;
use deprs_core::train::{self, Sources, Vectors};
use numpy::{PyArray2, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::interpreter::{ArgumentError, detached, exception};
use crate::model::{Model, array_of, backend, bad_json, matrix_of};
use crate::sentences;
use crate::streams::Source;

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<AdapterData>()?;
    module.add_class::<Checkpoint>()?;
    module.add_class::<Silver>()?;
    module.add_class::<Trainer>()
}

#[pyclass(module = "deprs._core", frozen)]
pub struct Checkpoint(train::Checkpoint);

#[pymethods]
impl Checkpoint {
    #[new]
    fn new(bytes: &[u8]) -> PyResult<Self> {
        train::Checkpoint::from_bytes(bytes).map(Self).map_err(exception)
    }

    fn progress(&self) -> &str {
        self.0.progress()
    }

    fn best<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &self.0.best().map_err(exception)?))
    }
}

/// It is empty once a trainer has taken it.
#[pyclass(module = "deprs._core")]
pub struct Silver(Option<train::Silver>);

impl Silver {
    fn store(&mut self) -> PyResult<&mut train::Silver> {
        self.0.as_mut().ok_or_else(|| ArgumentError::new_err("a trainer has taken this silver data"))
    }
}

#[pymethods]
impl Silver {
    #[new]
    fn new(path: PathBuf) -> PyResult<Self> {
        Ok(Self(Some(train::Silver::new(&path).map_err(exception)?)))
    }

    /// Adds the CoNLL-U that `read` gives.
    fn add(&mut self, py: Python, read: Py<PyAny>, encoding: &str) -> PyResult<()> {
        let store = self.store()?;
        detached(py, 1, |workers| {
            let options = ReadOptions { trees: true, skip_errors: false };
            for chunk in Chunks::new(TextReader::new(Source(read), encoding)?, Format::Conllu) {
                (workers.check)()?;
                store.add(&read_treebank(&chunk?, Format::Conllu, options)?.0)?;
            }
            Ok(())
        })
    }

    fn census(&mut self) -> PyResult<String> {
        serde_json::to_string(self.store()?.census()).map_err(bad_json)
    }
}

/// `deprs.training.trainer.Sources`
#[derive(FromPyObject)]
struct GivenSources<'py> {
    gold: Bound<'py, PyAny>,
    silver: Option<PyRefMut<'py, Silver>>,
    vectors: Option<(Vec<String>, PyReadonlyArray2<'py, f32>)>,
    start: Option<PyRef<'py, Model>>,
}

#[pyclass(module = "deprs._core")]
pub struct Trainer {
    run: train::Run,
    threads: usize,
}

#[pymethods]
impl Trainer {
    #[new]
    fn new(
        py: Python,
        given: GivenSources,
        settings: &str,
        kernel: Option<&str>,
        threads: usize,
    ) -> PyResult<Self> {
        let (settings, backend) = (serde_json::from_str(settings).map_err(bad_json)?, backend(kernel)?);
        let vectors = given.vectors.map(|(mut words, values)| {
            let values = matrix_of(&values);
            words.truncate(values.rows());
            Vectors { words, values }
        });
        let sources = Sources {
            gold: &sentences::gather(&given.gold)?,
            silver: given.silver.and_then(|mut silver| silver.0.take()),
            vectors: vectors.as_ref(),
            start: given.start.as_ref().map(|start| &start.model),
        };
        let run = detached(py, threads, |workers| train::Run::new(sources, settings, backend, workers))?;
        Ok(Self { run, threads })
    }

    fn census(&self) -> PyResult<String> {
        serde_json::to_string(self.run.census()).map_err(bad_json)
    }

    fn step(
        &mut self,
        py: Python,
        gold: Vec<usize>,
        silver: Vec<usize>,
        learning_rate: f32,
    ) -> PyResult<f32> {
        detached(py, self.threads, |workers| self.run.step(&gold, &silver, learning_rate, workers))
    }

    fn model(&self, py: Python) -> PyResult<Model> {
        detached(py, 1, |_| self.run.model()).map(Model::from)
    }

    fn checkpoint<'py>(&mut self, py: Python<'py>, progress: &str, best: &[u8]) -> Bound<'py, PyBytes> {
        PyBytes::new(py, &self.run.checkpoint(progress, best))
    }

    fn restore(&mut self, checkpoint: &Checkpoint) -> PyResult<()> {
        self.run.restore(&checkpoint.0).map_err(exception)
    }
}

type GivenArrays<'py> = BTreeMap<String, PyReadonlyArray2<'py, f32>>;
type Arrays<'py> = BTreeMap<String, Bound<'py, PyArray2<f32>>>;

fn matrices(arrays: GivenArrays) -> Vec<(String, Matrix)> {
    arrays.into_iter().map(|(name, array)| (name, matrix_of(&array))).collect()
}

#[pyclass(module = "deprs._core", frozen)]
pub struct AdapterData(train::AdapterData);

#[pymethods]
impl AdapterData {
    #[new]
    fn new(
        gold: &Bound<PyAny>,
        spec: &str,
        tokenizer: &[u8],
        base_hash: &str,
        start: Option<&Model>,
    ) -> PyResult<Self> {
        let (spec, start) = (serde_json::from_str(spec).map_err(bad_json)?, start.map(|start| &start.model));
        train::AdapterData::new(sentences::gather(gold)?, &spec, tokenizer, base_hash, start)
            .map(Self)
            .map_err(exception)
    }

    fn census(&self) -> PyResult<String> {
        serde_json::to_string(self.0.census()).map_err(bad_json)
    }

    fn minibatch(&self, sentences: Vec<usize>) -> PyResult<String> {
        serde_json::to_string(&self.0.minibatch(&sentences).map_err(exception)?).map_err(bad_json)
    }

    fn model(&self, weights: GivenArrays) -> Model {
        self.0.model(&matrices(weights)).into()
    }

    fn checkpoint<'py>(
        &self,
        py: Python<'py>,
        steps: u64,
        state: GivenArrays,
        progress: &str,
        best: &[u8],
    ) -> Bound<'py, PyBytes> {
        PyBytes::new(py, &self.0.checkpoint(steps, &matrices(state), progress, best))
    }

    fn restore<'py>(&self, py: Python<'py>, checkpoint: &Checkpoint) -> PyResult<(u64, Arrays<'py>)> {
        let (steps, state) = self.0.restore(&checkpoint.0).map_err(exception)?;
        let arrays: PyResult<_> =
            state.into_iter().map(|(name, matrix)| Ok((name, array_of(py, &matrix)?))).collect();
        Ok((steps, arrays?))
    }
}
