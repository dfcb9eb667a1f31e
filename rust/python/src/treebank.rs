//! Treebanks outside a run.

use std::sync::{Mutex, PoisonError};

use deprs_batch::io;
use deprs_document::Batch;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyIterator};

use crate::document;
use crate::files::decompressed;
use crate::interpreter::{InputError, call_back, detached, exception, named};

/// A batch, which Python can pass on without an object per word.
#[pyclass(module = "deprs._core")]
pub struct Sentences(pub Batch);

#[pymethods]
impl Sentences {
    #[new]
    fn new(sentences: &Bound<PyAny>) -> PyResult<Self> {
        document::gather(sentences).map(Self)
    }

    /// Refuses heads that make no tree. Messages count from `first_index`.
    fn check_trees(&self, first_index: usize) -> PyResult<()> {
        for (sentence, index) in self.0.sentences().iter().zip(first_index..) {
            let fault = |(_, cause)| InputError::new_err(format!("the sentence at index {index}: {cause}"));
            self.0.check_tree(sentence.words.clone()).map_err(fault)?;
        }
        Ok(())
    }

    /// Writes each word's offsets, where it has any, to MISC.
    fn record_offsets(&mut self) {
        self.0.write_token_ranges(0);
    }

    /// A view of each sentence. This batch is left empty.
    fn take(&mut self) -> Vec<document::Sentence> {
        document::views(std::mem::take(&mut self.0))
    }

    /// CoNLL-U for an output with so many numbered sentences, and how many it has numbered itself.
    fn to_conllu<'py>(&self, py: Python<'py>, sentences_before: u64) -> PyResult<(Bound<'py, PyBytes>, u64)> {
        let mut conllu = Vec::new();
        let numbered = io::write_conllu(&self.0, sentences_before, &mut conllu).map_err(exception)?;
        Ok((PyBytes::new(py, &conllu), numbered))
    }
}

/// Empties the next of some `Sentences`.
pub fn next_batch(batches: &Py<PyIterator>) -> deprs_document::Result<Option<Batch>> {
    call_back(|py| {
        py.check_signals()?;
        let Some(sentences) = batches.bind(py).clone().next().transpose()? else { return Ok(None) };
        Ok(Some(std::mem::take(&mut sentences.cast::<Sentences>()?.borrow_mut().0)))
    })
}

#[pyclass(module = "deprs._core", frozen)]
pub struct TreebankReader(Mutex<io::TreebankReader>);

#[pymethods]
impl TreebankReader {
    #[new]
    fn new(
        source: Py<PyAny>,
        compression: &str,
        format: &str,
        encoding: &str,
        trees: bool,
    ) -> PyResult<Self> {
        let reader =
            io::TreebankReader::new(decompressed(source, compression)?, named(format)?, encoding, trees);
        Ok(Self(reader.map_err(exception)?.into()))
    }

    /// The next chunk's sentences; None at the end.
    fn read(&self, py: Python) -> PyResult<Option<Sentences>> {
        Ok(detached(py, 1, |_| self.0.lock().unwrap_or_else(PoisonError::into_inner).read())?.map(Sentences))
    }
}
