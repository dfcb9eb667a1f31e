//! Enhanced dependencies, patterns, triples and opinions.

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
struct Pattern(graph::Pattern);

#[pymethods]
impl Pattern {
    #[new]
    fn new(request: &str) -> PyResult<Self> {
        Ok(Self(graph::Pattern::new(request).map_err(exception)?))
    }

    #[getter]
    fn nodes(&self) -> Vec<&str> {
        self.0.nodes().collect()
    }

    /// The word ids of each match in a packed sentence.
    fn matches(&self, sentence: &Bound<PyAny>) -> PyResult<Vec<Vec<Option<usize>>>> {
        let batch = batch_of(sentence)?;
        let matches = sentence
            .py()
            .detach(|| self.0.matches(&batch, &batch.sentences()[0]).map(|matches| matches.found));
        Ok(matches.map_err(InputError::new_err)?.into_iter().map(|found| found.words).collect())
    }
}

/// The ids of a phrase's words; that of its root, unless that is unsaid; and an unsaid word's form and lemma.
type Words = (Vec<usize>, Option<usize>, Option<(&'static str, &'static str)>);

fn words(phrase: Phrase) -> Words {
    let root = (!phrase.has_implied_root()).then_some(phrase.root);
    (phrase.words, root, phrase.implied.map(|word| (word.form.as_str(), word.lemma.as_str())))
}

/// It becomes a dict.
#[derive(IntoPyObject)]
struct Triple {
    subject: Words,
    predicate: Words,
    object: Option<Words>,
    negated: bool,
    passive: bool,
    qualifier: Option<usize>,
}

/// The triples of a packed sentence.
#[pyfunction]
fn triples(sentence: &Bound<PyAny>) -> PyResult<Vec<Triple>> {
    let batch = batch_of(sentence)?;
    let found = graph::triples(&batch, &batch.sentences()[0]).map_err(InputError::new_err)?;
    let triples = found.into_iter().map(|triple| Triple {
        subject: words(triple.subject),
        predicate: words(triple.predicate),
        object: triple.object.map(words),
        negated: triple.negated,
        passive: triple.passive,
        qualifier: triple.qualifier,
    });
    Ok(triples.collect())
}

/// It becomes a dict.
#[derive(IntoPyObject)]
struct Opinion {
    aspect: Words,
    opinion: Words,
    negated: bool,
    qualifier: Option<usize>,
}

/// The opinions of a packed sentence.
#[pyfunction]
fn opinions(sentence: &Bound<PyAny>) -> PyResult<Vec<Opinion>> {
    let batch = batch_of(sentence)?;
    let opinions = graph::opinions(&batch, &batch.sentences()[0]).into_iter().map(|found| Opinion {
        aspect: words(found.aspect),
        opinion: words(found.opinion),
        negated: found.negated,
        qualifier: found.qualifier,
    });
    Ok(opinions.collect())
}

#[pymethods]
impl View {
    /// See `deprs.views.View`.
    #[new]
    fn new(kind: &str, requests: Vec<(Option<String>, String)>, keys: Vec<String>) -> PyResult<Self> {
        let patterns = requests.into_iter().map(|(name, request)| Ok((name, graph::Pattern::new(&request)?)));
        let requests = views::Requests(patterns.collect::<Result<_, _>>().map_err(exception)?);
        Ok(Self(match kind {
            "matches" => Arc::new(views::MatchRows::new(requests)),
            "concordance" => Arc::new(views::ConcordanceRows(requests)),
            "keys" => Arc::new(views::KeyRows::new(requests, &keys).map_err(exception)?),
            "triples" => Arc::new(views::TripleRows),
            "entities" => Arc::new(views::EntityRows),
            "opinions" => Arc::new(views::OpinionRows),
            _ => {
                return Err(exception(deprs_core::Error::Argument(format!(
                    "there is no view called {kind}"
                ))));
            }
        }))
    }
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<Pattern>()?;
    module.add_class::<View>()?;
    module.add_function(wrap_pyfunction!(enhanced_deps, module)?)?;
    module.add_function(wrap_pyfunction!(opinions, module)?)?;
    module.add_function(wrap_pyfunction!(triples, module)?)
}
