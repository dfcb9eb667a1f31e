//! Patterns, and the views that a job may make of each sentence.

use std::sync::Arc;

use deprs_batch::views;
use deprs_document::view::Value;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::document::Sentence;
use crate::interpreter::{InputError, exception};

/// What a job makes of each sentence, in place of its words.
#[pyclass(module = "deprs._core", frozen)]
pub struct View(pub Arc<dyn deprs_document::view::View>);

/// A cell of a view, as Python has it.
pub fn python_value(py: Python, value: Value) -> Py<PyAny> {
    let converted = match value {
        Value::Null => Ok(py.None()),
        Value::Text(text) => text.into_py_any(py),
        Value::Integer(number) => number.into_py_any(py),
        Value::Float(number) => number.into_py_any(py),
        Value::Boolean(flag) => flag.into_py_any(py),
    };
    converted.expect("plain values convert")
}

#[pyclass(module = "deprs._core", frozen)]
struct Pattern(deprs_rules::Pattern);

#[pymethods]
impl Pattern {
    #[new]
    fn new(request: &str) -> PyResult<Self> {
        Ok(Self(deprs_rules::Pattern::new(request).map_err(exception)?))
    }

    #[getter]
    fn nodes(&self) -> Vec<&str> {
        self.0.nodes().collect()
    }

    /// The word ids of each match.
    fn matches(&self, sentence: &Bound<Sentence>) -> PyResult<Vec<Vec<Option<usize>>>> {
        let stored = sentence.borrow_mut().current(sentence.py()).map_err(exception)?.clone();
        let matches =
            sentence.py().detach(|| self.0.matches(&stored.batch, stored.sentence()).map(|own| own.found));
        Ok(matches.map_err(InputError::new_err)?.into_iter().map(|found| found.words).collect())
    }
}

#[pymethods]
impl View {
    /// See `deprs.views.View`.
    #[new]
    fn new(kind: &str, requests: Vec<(Option<String>, String)>, keys: Vec<String>) -> PyResult<Self> {
        let patterns =
            requests.into_iter().map(|(name, request)| Ok((name, deprs_rules::Pattern::new(&request)?)));
        let requests = views::Requests(patterns.collect::<Result<_, _>>().map_err(exception)?);
        Ok(Self(match kind {
            "matches" => Arc::new(views::MatchRows::new(requests)),
            "concordance" => Arc::new(views::ConcordanceRows(requests)),
            "keys" => Arc::new(views::KeyRows::new(requests, &keys).map_err(exception)?),
            "triples" => Arc::new(views::TripleRows),
            "entities" => Arc::new(views::EntityRows),
            "opinions" => Arc::new(views::OpinionRows),
            _ => {
                return Err(exception(deprs_document::Error::Argument(format!(
                    "there is no view called {kind}"
                ))));
            }
        }))
    }
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<Pattern>()?;
    module.add_class::<View>()
}
