//! Enhanced dependencies, patterns and triples.

use std::sync::Arc;

use deprs_core::graph::{self, Phrase};
use deprs_core::{Batch, Column, views};
use pyo3::prelude::*;

use crate::interpreter::{InputError, exception};
use crate::sentences;

/// What a job makes of each sentence, in place of its words.
#[pyclass(module = "deprs._core", frozen)]
pub struct View(pub Arc<dyn deprs_core::io::view::View>);

/// A batch of one packed sentence.
fn batch_of(sentence: &Bound<PyAny>) -> PyResult<Batch> {
    sentences::gather(pyo3::types::PyTuple::new(sentence.py(), [sentence])?.as_any())
}

/// The DEPS of each word of a packed sentence.
#[pyfunction]
fn enhanced_deps(sentence: &Bound<PyAny>) -> PyResult<Vec<Option<String>>> {
    let mut batch = batch_of(sentence)?;
    graph::enhance(&mut batch, |_| true);
    let cells = (0..batch.words()).map(|word| batch.get(Column::Deps, word));
    Ok(cells.map(|cell| (!cell.is_empty()).then(|| cell.to_owned())).collect())
}

#[pyclass(module = "deprs._core", frozen)]
struct Pattern(Arc<graph::Pattern>);

#[pymethods]
impl Pattern {
    #[new]
    fn new(request: &str) -> PyResult<Self> {
        Ok(Self(Arc::new(graph::Pattern::new(request).map_err(exception)?)))
    }

    #[getter]
    fn nodes(&self) -> Vec<&str> {
        self.0.nodes().collect()
    }

    /// The word ids of each match in a packed sentence.
    fn matches(&self, sentence: &Bound<PyAny>) -> PyResult<Vec<Vec<usize>>> {
        let batch = batch_of(sentence)?;
        let matches = sentence
            .py()
            .detach(|| self.0.matches(&batch, &batch.sentences()[0]).map(|matches| matches.words));
        Ok(matches.map_err(InputError::new_err)?.into_iter().collect())
    }
}

/// The ids of a phrase's words, and that of its root.
type Words = (Vec<usize>, usize);

/// Becomes a dict.
#[derive(IntoPyObject)]
struct Triple {
    subject: Words,
    predicate: Words,
    object: Option<Words>,
    negated: bool,
    passive: bool,
    qualifier: Option<usize>,
}

/// The triples of a packed sentence, and a warning or None.
#[pyfunction]
fn triples(sentence: &Bound<PyAny>) -> PyResult<(Vec<Triple>, Option<&'static str>)> {
    let batch = batch_of(sentence)?;
    let found = graph::triples(&batch, &batch.sentences()[0]);
    let words = |phrase: Phrase| (phrase.words, phrase.root);
    let triples = found.triples.into_iter().map(|triple| Triple {
        subject: words(triple.subject),
        predicate: words(triple.predicate),
        object: triple.object.map(words),
        negated: triple.negated,
        passive: triple.passive,
        qualifier: triple.qualifier,
    });
    Ok((triples.collect(), found.is_cut_off.then_some(graph::TOO_MANY)))
}

#[pymethods]
impl View {
    /// See `deprs.views.View`.
    #[new]
    fn new(kind: &str, requests: Vec<(Option<String>, String)>, keys: Vec<String>) -> PyResult<Self> {
        let pattern = || graph::Pattern::new(&requests[0].1).map(Arc::new).map_err(exception);
        Ok(Self(match kind {
            "matches" => Arc::new(views::MatchRows(pattern()?)),
            "concordance" => Arc::new(views::ConcordanceRows(pattern()?)),
            "keys" => Arc::new(views::KeyRows::new(pattern()?, &keys).map_err(exception)?),
            "triples" => Arc::new(views::TripleRows),
            _ => Arc::new(views::EntityRows),
        }))
    }
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<Pattern>()?;
    module.add_class::<View>()?;
    module.add_function(wrap_pyfunction!(enhanced_deps, module)?)?;
    module.add_function(wrap_pyfunction!(triples, module)?)
}
