//! Gold training data, which Python divides and combines without an object per sentence.

use std::collections::BTreeSet;

use deprs_document::{Column, Result};
use pyo3::prelude::*;
use pyo3::types::{PyIterator, PyList};

use crate::document::Sentence;
use crate::interpreter::{detached, exception};
use crate::treebank::next_batch;

#[pyclass(module = "deprs._core", frozen)]
pub struct Gold(pub deprs_train::Gold);

fn wrapped(gold: Result<deprs_train::Gold>) -> PyResult<Gold> {
    gold.map(Gold).map_err(exception)
}

#[pymethods]
impl Gold {
    /// `batches` is an iterator of `Sentences`, which are emptied.
    #[new]
    fn new(py: Python, batches: Py<PyIterator>, is_file: bool) -> PyResult<Self> {
        let batches = std::iter::from_fn(|| next_batch(&batches).transpose());
        detached(py, 1, |_| deprs_train::Gold::new(batches, is_file)).map(Self)
    }

    #[staticmethod]
    fn joined(parts: Vec<PyRef<Self>>) -> PyResult<Self> {
        wrapped(deprs_train::Gold::joined(&Vec::from_iter(parts.iter().map(|part| part.0.clone()))))
    }

    fn __len__(&self) -> usize {
        self.0.batch().sentences().len()
    }

    /// New views of its sentences. Editing one does not change this data.
    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        PyList::new(py, (0..self.__len__()).map(|index| Sentence::of(self.0.batch().clone(), index, 0)))?
            .try_iter()
    }

    #[getter]
    fn words(&self) -> usize {
        self.0.batch().words()
    }

    /// The number of sentences that are short enough to train on.
    #[getter]
    fn trainable(&self) -> usize {
        self.0.batch().sentences().iter().filter(|own| own.words.len() <= deprs_model::MAX_WORDS).count()
    }

    fn distinct_forms(&self) -> BTreeSet<&str> {
        let batch = self.0.batch();
        (0..batch.words()).map(|word| batch.get(Column::Form, word)).collect()
    }

    fn entity_labels(&self) -> BTreeSet<&str> {
        self.0.entity_labels()
    }

    /// The sentences that are not at `indices`, and those that are.
    fn split(&self, indices: BTreeSet<usize>) -> PyResult<(Self, Self)> {
        let part = |is_listed| wrapped(self.0.select(|index| indices.contains(&index) == is_listed));
        Ok((part(false)?, part(true)?))
    }

    fn without_xpos(&self) -> PyResult<Self> {
        wrapped(self.0.without_xpos())
    }

    fn entities_alone(&self) -> PyResult<Self> {
        wrapped(self.0.entities_alone())
    }

    fn with_complete_tags(&self, labels: BTreeSet<String>) -> PyResult<Self> {
        wrapped(self.0.with_complete_tags(&labels))
    }

    fn distinct(&self) -> PyResult<Self> {
        wrapped(self.0.distinct())
    }

    fn without(&self, other: &Self) -> PyResult<Self> {
        wrapped(self.0.without(&other.0))
    }

    fn with_tags_of(&self, other: &Self) -> PyResult<Self> {
        wrapped(self.0.with_tags_of(&other.0))
    }
}
