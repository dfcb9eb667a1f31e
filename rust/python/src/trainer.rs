//! Training steps for Python's loop.

use std::collections::BTreeMap;
use std::path::PathBuf;

use deprs_batch::io::{Format, TreebankReader};
use deprs_document::Column;
use deprs_kernel::Matrix;
use deprs_model::encoder::transformer;
use deprs_train::{Corpora, Corpus, Numbers, Outputs, Sources, Vectors};
use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2, PyReadwriteArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::document;
use crate::files::decompressed;
use crate::gold::Gold;
use crate::interpreter::{ArgumentError, bad_json, detached, exception};
use crate::model::{Model, array_of, backend, matrix_of};

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<AdapterData>()?;
    module.add_class::<Checkpoint>()?;
    module.add_class::<FrozenLinear>()?;
    module.add_class::<Gold>()?;
    module.add_class::<Silver>()?;
    module.add_class::<Splitter>()?;
    module.add_class::<Trainer>()
}

#[pyclass(module = "deprs._core", frozen)]
pub struct Checkpoint(deprs_train::Checkpoint);

#[pymethods]
impl Checkpoint {
    #[new]
    fn new(bytes: &[u8]) -> PyResult<Self> {
        deprs_train::Checkpoint::from_bytes(bytes).map(Self).map_err(exception)
    }

    #[staticmethod]
    fn file(steps: u64, fingerprint: u64, state: GivenArrays, progress: &str, best: &[u8]) -> Vec<u8> {
        deprs_train::Checkpoint::file(steps, fingerprint, &matrices(state), progress, best)
    }

    fn state<'py>(&self, py: Python<'py>, fingerprint: u64) -> PyResult<(u64, Arrays<'py>)> {
        let (steps, state) = self.0.state(fingerprint).map_err(exception)?;
        Ok((steps, arrays(py, state)?))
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
pub struct Silver(Option<deprs_train::Silver>);

impl Silver {
    fn store(&mut self) -> PyResult<&mut deprs_train::Silver> {
        self.0.as_mut().ok_or_else(|| ArgumentError::new_err("a trainer has taken this silver data"))
    }
}

#[pymethods]
impl Silver {
    #[new]
    fn new(path: PathBuf) -> PyResult<Self> {
        Ok(Self(Some(deprs_train::Silver::new(&path).map_err(exception)?)))
    }

    /// Adds the CoNLL-U that `read` gives.
    fn add(&mut self, py: Python, source: Py<PyAny>, compression: &str, encoding: &str) -> PyResult<()> {
        let (store, bytes) = (self.store()?, decompressed(source, compression)?);
        detached(py, 1, |workers| {
            let mut reader = TreebankReader::new(bytes, Format::Conllu, encoding, true)?;
            while let Some(batch) = reader.read()? {
                (workers.check)()?;
                store.add(&batch)?;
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
    gold: PyRef<'py, Gold>,
    /// The corpora's descriptions are JSON.
    corpora: String,
    silver: Option<PyRefMut<'py, Silver>>,
    vectors: Option<(Vec<String>, PyReadonlyArray2<'py, f32>)>,
    start: Option<PyRef<'py, Model>>,
}

#[pyclass(module = "deprs._core")]
pub struct Trainer {
    run: deprs_train::Run,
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
        let corpora: Vec<Corpus> = serde_json::from_str(&given.corpora).map_err(bad_json)?;
        let sources = Sources {
            gold: Corpora { batch: given.gold.0.batch(), corpora: &corpora },
            silver: given.silver.and_then(|mut silver| silver.0.take()),
            vectors: vectors.as_ref(),
            start: given.start.as_ref().map(|start| &start.model),
        };
        let run =
            detached(py, threads, |workers| deprs_train::Run::new(sources, settings, backend, workers))?;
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

    #[getter]
    fn fingerprint(&self) -> u64 {
        self.run.fingerprint
    }

    fn numbers<'py>(&mut self, py: Python<'py>) -> PyResult<Table<'py>> {
        let (numbers, outputs) = detached(py, 1, |_| self.run.numbers())?;
        table(py, &numbers, &outputs)
    }

    fn matrices<'py>(&self, py: Python<'py>) -> PyResult<Arrays<'py>> {
        arrays(py, self.run.matrices().map_err(exception)?)
    }

    fn model_with(&self, weights: GivenArrays) -> PyResult<Model> {
        self.run.model_with(&matrices(weights)).map(Model::from).map_err(exception)
    }
}

type GivenArrays<'py> = BTreeMap<String, PyReadonlyArray2<'py, f32>>;
type Arrays<'py> = BTreeMap<String, Bound<'py, PyArray2<f32>>>;

fn matrices(arrays: GivenArrays) -> Vec<(String, Matrix)> {
    arrays.into_iter().map(|(name, array)| (name, matrix_of(&array))).collect()
}

fn arrays(py: Python<'_>, matrices: Vec<(String, Matrix)>) -> PyResult<Arrays<'_>> {
    matrices.into_iter().map(|(name, matrix)| Ok((name, array_of(py, &matrix)?))).collect()
}

/// The fields of [`Numbers`], and the [`Outputs`] as JSON.
type Table<'py> = (Bound<'py, PyArray1<i32>>, Bound<'py, PyArray1<i32>>, Bound<'py, PyArray2<i32>>, String);

fn table<'py>(py: Python<'py>, numbers: &Numbers, outputs: &Outputs) -> PyResult<Table<'py>> {
    let [lengths, corpora, cells] =
        [&numbers.lengths, &numbers.corpora, &numbers.cells].map(|values| PyArray1::from_slice(py, values));
    let cells = cells.reshape([numbers.cells.len() / Numbers::COLUMNS, Numbers::COLUMNS])?;
    Ok((lengths, corpora, cells, serde_json::to_string(outputs).map_err(bad_json)?))
}

#[pyclass(module = "deprs._core", frozen)]
pub struct Splitter(transformer::Splitter);

#[pymethods]
impl Splitter {
    #[new]
    fn new(tokenizer: &[u8], spec: &str) -> PyResult<Self> {
        let spec = serde_json::from_str(spec).map_err(bad_json)?;
        transformer::Splitter::new(tokenizer, spec).map(Self).map_err(exception)
    }

    /// The pieces of `sentences`, as JSON.
    fn pieces(&self, py: Python, sentences: Bound<PyAny>) -> PyResult<String> {
        let (batch, mut pieces) = (document::gather(&sentences)?, transformer::Pieces::default());
        detached(py, 1, |_| {
            batch.sentences().iter().try_for_each(|sentence| {
                self.0.push_sentence(
                    sentence.words.clone().map(|word| batch.get(Column::Form, word)),
                    &mut pieces,
                )
            })
        })?;
        serde_json::to_string(&pieces).map_err(bad_json)
    }
}

#[pyclass(module = "deprs._core", frozen)]
pub struct AdapterData(deprs_train::AdapterData);

#[pymethods]
impl AdapterData {
    #[new]
    fn new(given: GivenSources, spec: &str, base_hash: &str) -> PyResult<Self> {
        let spec = serde_json::from_str(spec).map_err(bad_json)?;
        let corpora: Vec<Corpus> = serde_json::from_str(&given.corpora).map_err(bad_json)?;
        let data = Corpora { batch: given.gold.0.batch(), corpora: &corpora };
        let start = given.start.as_ref().map(|start| &start.model);
        deprs_train::AdapterData::new(data, &spec, base_hash, start).map(Self).map_err(exception)
    }

    #[getter]
    fn fingerprint(&self) -> u64 {
        self.0.fingerprint
    }

    fn census(&self) -> PyResult<String> {
        serde_json::to_string(&self.0.census).map_err(bad_json)
    }

    fn numbers<'py>(&self, py: Python<'py>) -> PyResult<Table<'py>> {
        table(py, &self.0.numbers, &self.0.outputs)
    }

    fn model(&self, weights: GivenArrays) -> Model {
        self.0.model(&matrices(weights)).into()
    }
}

#[pyclass(module = "deprs._core", frozen)]
pub struct FrozenLinear(deprs_train::FrozenLinear);

#[pymethods]
impl FrozenLinear {
    #[new]
    fn new(
        py: Python,
        weights: PyReadonlyArray2<f32>,
        centres: PyReadonlyArray2<f32>,
        peaks: PyReadonlyArray2<f32>,
    ) -> PyResult<Self> {
        if [centres.shape(), peaks.shape()] != [[1, weights.shape()[0]]; 2] {
            return Err(ArgumentError::new_err("expected a centre and a peak for each row of the weights"));
        }
        let [weights, centres, peaks] = [weights, centres, peaks].map(|array| matrix_of(&array));
        Ok(Self(py.detach(|| deprs_train::FrozenLinear::new(weights, &centres, &peaks))))
    }

    /// Writes the product of `input` and the weights to `output`.
    fn multiply(
        &self,
        py: Python,
        input: PyReadonlyArray2<f32>,
        mut output: PyReadwriteArray2<f32>,
    ) -> PyResult<()> {
        let rows = input.shape()[0];
        let fits = [input.shape(), output.shape()] == self.0.shape().map(|columns| [rows, columns]);
        if !(fits && input.is_c_contiguous() && output.is_c_contiguous()) {
            return Err(ArgumentError::new_err("the arrays do not fit the weights"));
        }
        let (input, output) = (input.as_slice()?, output.as_slice_mut()?);
        py.detach(|| self.0.multiply(input, output));
        Ok(())
    }
}
