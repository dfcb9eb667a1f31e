//! The segmenter and the lemmatiser, in training.

use deprs_document::Batch;
use deprs_model::text_stages::Sources;
use deprs_model::{lexicon, segment, text_stages};
use pyo3::prelude::*;

use crate::document;
use crate::gold::Gold;
use crate::interpreter::{ArgumentError, detached};
use crate::model::language_of;

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<Lexicon>()?;
    module.add_class::<TextCounts>()?;
    module.add_class::<TextStages>()
}

#[pyclass(module = "deprs._core")]
pub struct Lexicon(lexicon::Lexicon);

#[pymethods]
impl Lexicon {
    #[new]
    fn new() -> Self {
        Self(lexicon::Lexicon::default())
    }

    fn add(&mut self, py: Python, text: &str) -> PyResult<()> {
        detached(py, 1, |_| self.0.add(text))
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

    fn contradicted_spaces(&self, treebank: &Gold) -> usize {
        self.0.contradicted_spaces(treebank.0.batch())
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
        language: &str,
        corpora: Vec<PyRef<Gold>>,
        counts: PyRef<TextCounts>,
        lexicon: PyRef<Lexicon>,
        start: Option<PyRef<Self>>,
        seed: u64,
    ) -> PyResult<Self> {
        let corpora = Vec::from_iter(corpora.iter().map(|gold| Batch::clone(gold.0.batch())));
        let (treebank, others) = corpora.split_first().ok_or_else(|| ArgumentError::new_err("no corpus"))?;
        let sources = Sources {
            language: language_of(language)?,
            treebank,
            others,
            counts: &counts.0,
            lexicon: &lexicon.0,
        };
        let start = start.map(|start| start.0.clone()).unwrap_or_default();
        detached(py, 1, |workers| text_stages::TextStages::learn(sources, &start, seed, workers.check))
            .map(Self)
    }

    /// The sentences of `paragraphs` without any parse, in the spelling that a network gets.
    fn segment(&self, py: Python, paragraphs: Vec<String>) -> PyResult<Vec<document::Sentence>> {
        let cannot = || ArgumentError::new_err("this model cannot read raw text");
        let segmenter = self.0.segmenter.as_ref().ok_or_else(cannot)?;
        let batch = detached(py, 1, |workers| {
            let (mut batch, options) = (Batch::default(), segment::TextOptions::default());
            for paragraph in &paragraphs {
                segmenter.segment_text(paragraph, &options, &mut batch, workers.check)?;
            }
            Ok(self.0.variants().map(|variants| variants.standard_batch(&batch)).unwrap_or(batch))
        })?;
        Ok(document::views(batch))
    }

    fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }
}
