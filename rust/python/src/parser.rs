//! Models that are ready to run.

use std::sync::Arc;

use deprs_batch::run;
use deprs_document::Language;
use pyo3::prelude::*;

use crate::interpreter::call_back;
use crate::model::{Model, language_of};

#[pyclass(module = "deprs._core", frozen)]
pub struct Parser {
    pub parser: Arc<deprs_model::Parser>,
    #[pyo3(get)]
    kernel: &'static str,
}

#[pymethods]
impl Parser {
    #[new]
    fn new(py: Python, model: &Model, kernel: Option<&str>, int8: bool) -> PyResult<Self> {
        let (parser, kernel) = model.parser(py, kernel, int8)?;
        Ok(Self { parser: parser.into(), kernel })
    }
}

/// The parsers that a run may use, by language.
#[pyclass(module = "deprs._core", frozen)]
pub struct Models(pub run::Models);

#[pymethods]
impl Models {
    #[new]
    fn new(parser: &Parser) -> Self {
        Self(run::Models::of(parser.parser.clone()))
    }

    /// `load` gets a language's code when that first comes, on any thread, and returns its `Parser`.
    #[staticmethod]
    fn lazy(
        languages: Vec<String>,
        loaded: Option<(String, PyRef<Parser>)>,
        load: Py<PyAny>,
    ) -> PyResult<Self> {
        let languages: Vec<_> = languages.iter().map(|code| language_of(code)).collect::<PyResult<_>>()?;
        let loader = move |language: Language| {
            call_back(|py| {
                Ok(load.bind(py).call1((language.code(),))?.cast_into::<Parser>()?.get().parser.clone())
            })
        };
        let loaded =
            loaded.map(|(code, loaded)| language_of(&code).map(|language| (language, loaded.parser.clone())));
        Ok(Self(run::Models::lazy(&languages, loaded.transpose()?, Box::new(loader))))
    }

    #[getter]
    fn languages(&self) -> Vec<String> {
        self.0.languages().map(String::from).collect()
    }
}
