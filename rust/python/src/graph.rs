//! Enhanced dependencies, patterns and triples.

use std::sync::Arc;

use deprs_core::graph::{self, Phrase};
use deprs_core::{Batch, Column};
use pyo3::prelude::*;

use crate::interpreter::exception;
use crate::sentences;
use crate::view::View;

/// A batch of one packed sentence.
fn batch_of(sentence: &Bound<PyAny>) -> PyResult<Batch> {
    sentences::gather(pyo3::types::PyTuple::new(sentence.py(), [sentence])?.as_any())
}

/// The DEPS of each word of a packed sentence.
#[pyfunction]
fn enhanced_deps(sentence: &Bound<PyAny>) -> PyResult<Vec<Option<String>>> {
    let mut batch = batch_of(sentence)?;
    graph::enhance(&mut batch);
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

    /// The word ids of each match in a packed sentence, and a warning or None.
    fn matches(&self, sentence: &Bound<PyAny>) -> PyResult<(Vec<Vec<usize>>, Option<&'static str>)> {
        let batch = batch_of(sentence)?;
        let matches = self.0.matches(&batch, &batch.sentences()[0]);
        Ok((matches.words.into_iter().collect(), matches.is_cut_off.then_some(graph::CUT_OFF)))
    }

    fn match_view(&self) -> View {
        View(Arc::new(graph::MatchRows(self.0.clone())))
    }

    fn concordance_view(&self) -> View {
        View(Arc::new(graph::ConcordanceRows(self.0.clone())))
    }

    fn key_view(&self, keys: Vec<String>) -> PyResult<View> {
        Ok(View(Arc::new(graph::KeyRows::new(self.0.clone(), &keys).map_err(exception)?)))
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

#[pyfunction]
fn triple_view() -> View {
    View(Arc::new(graph::TripleRows))
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<Pattern>()?;
    module.add_function(wrap_pyfunction!(crate::spacy::annotate_docs, module)?)?;
    module.add_function(wrap_pyfunction!(enhanced_deps, module)?)?;
    module.add_function(wrap_pyfunction!(triples, module)?)?;
    module.add_function(wrap_pyfunction!(triple_view, module)?)
}
