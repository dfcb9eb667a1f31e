//! The segmenter and the lemmatiser, in training.

use deprs_core::text_stages::{self, Sources};
use deprs_core::{lexicon, segment};
use pyo3::prelude::*;

use crate::interpreter::detached;
use crate::sentences;

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<Lexicon>()?;
    module.add_class::<TextCounts>()?;
    module.add_class::<TextStages>()
}

#[pyclass(module = "deprs._core", frozen)]
pub struct Lexicon(lexicon::Lexicon);

#[pymethods]
impl Lexicon {
    #[new]
    fn read(py: Python, text: &str) -> PyResult<Self> {
        detached(py, 1, |_| lexicon::Lexicon::read(text)).map(Self)
    }
}

#[pyclass(module = "deprs._core")]
pub struct TextCounts(segment::TextCounts);

#[pymethods]
impl TextCounts {
    #[new]
    fn new() -> Self {
        Self(segment::TextCounts::default())
    }

    fn add(&mut self, py: Python, lines: &str) {
        py.detach(|| self.0.add(lines));
    }

    #[getter]
    fn total(&self) -> u64 {
        self.0.total()
    }
}

#[pyclass(module = "deprs._core", frozen)]
pub struct TextStages(pub text_stages::TextStages);

#[pymethods]
impl TextStages {
    #[new]
    fn learn(
        py: Python,
        given: &Bound<PyAny>,
        counts: PyRef<TextCounts>,
        lexicon: Option<PyRef<Lexicon>>,
        start: Option<PyRef<Self>>,
        seed: u64,
    ) -> PyResult<Self> {
        let (treebank, no_lexicon) = (sentences::gather(given)?, lexicon::Lexicon::default());
        let lexicon = lexicon.as_ref().map_or(&no_lexicon, |lexicon| &lexicon.0);
        let sources = Sources { treebank: &treebank, counts: &counts.0, lexicon };
        let start = start.map(|start| start.0.clone()).unwrap_or_default();
        detached(py, 1, |workers| text_stages::TextStages::learn(sources, &start, seed, workers.check))
            .map(Self)
    }
}
