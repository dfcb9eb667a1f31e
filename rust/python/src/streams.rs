//! Treebanks and text outside a run: readers and the writer, over Python's binary files.

use std::io::{Read, Write};

use deprs_core::Batch;
use deprs_core::format::{
    self, Chunks, Format, Numbering, ReadOptions, Rendered, check_writable, read_treebank,
};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};

use crate::interpreter::{InputError, call_back, detached, exception};
use crate::sentences;

/// Python gets no more than this at once.
const MOST_WRITTEN_BYTES: usize = 4 << 20;

/// A Python function that returns at most so many bytes.
pub struct Source(pub Py<PyAny>);

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        call_back(|py| Ok(self.0.bind(py).call1((buffer.len(),))?.extract::<&[u8]>()?.read(buffer)?))
    }
}

/// A Python function that writes all the bytes that it is given.
pub struct Target<'a, 'py>(pub &'a Bound<'py, PyAny>);

impl Write for Target<'_, '_> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        let (py, block) = (self.0.py(), &bytes[..bytes.len().min(MOST_WRITTEN_BYTES)]);
        let written = py.check_signals().and_then(|()| self.0.call1((PyBytes::new(py, block),)));
        written.map(|_| block.len()).map_err(std::io::Error::other)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[pyclass(module = "deprs._core")]
pub struct TextReader(format::TextReader<Source>);

#[pymethods]
impl TextReader {
    #[new]
    fn new(read: Py<PyAny>, encoding: &str) -> PyResult<Self> {
        format::TextReader::new(Source(read), encoding).map(Self).map_err(exception)
    }

    /// The next block as UTF-8; empty at the end.
    fn read<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let mut text = String::new();
        while self.0.read_into(&mut text).map_err(exception)? && text.is_empty() {}
        Ok(PyBytes::new(py, text.as_bytes()))
    }
}

/// A batch, which Python can pass on without an object per word.
#[pyclass(module = "deprs._core")]
pub struct Sentences(pub Batch);

#[pymethods]
impl Sentences {
    #[new]
    fn new(packed: &Bound<PyAny>) -> PyResult<Self> {
        sentences::gather(packed).map(Self)
    }

    /// Refuses heads that make no tree. Messages count from `first_index`.
    fn check_trees(&self, first_index: usize) -> PyResult<()> {
        for (sentence, index) in self.0.sentences().iter().zip(first_index..) {
            let fault = |(_, cause)| InputError::new_err(format!("the sentence at index {index}: {cause}"));
            self.0.check_tree(sentence.words.clone()).map_err(fault)?;
        }
        Ok(())
    }

    /// Writes each sentence's offsets, where it has any, to MISC.
    fn record_offsets(&mut self, offsets: Vec<Option<Vec<[u32; 2]>>>) {
        self.0.set_offsets(&offsets);
        self.0.write_token_ranges(0);
    }

    fn unpack<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyDict>>> {
        sentences::unpack(py, &self.0)
    }

    /// Writes CoNLL-U to an output with so many numbered sentences. Returns how many it numbered.
    fn write_conllu(&self, write: &Bound<PyAny>, sentences_before: u64) -> PyResult<u64> {
        check_writable(&self.0).map_err(exception)?;
        let conllu = Rendered::conllu(&self.0);
        conllu.write(Numbering { sentences: sentences_before, rows: 0 }, Target(write))?;
        Ok(conllu.numbered)
    }
}

#[pyclass(module = "deprs._core")]
pub struct TreebankReader {
    chunks: Chunks<Source>,
    trees: bool,
}

#[pymethods]
impl TreebankReader {
    #[new]
    fn new(read: Py<PyAny>, format: &str, encoding: &str, trees: bool) -> PyResult<Self> {
        let reader = format::TextReader::new(Source(read), encoding).map_err(exception)?;
        Ok(Self { chunks: Chunks::new(reader, Format::named(format).map_err(exception)?), trees })
    }

    /// The next chunk's sentences; None at the end.
    fn read(&mut self, py: Python) -> PyResult<Option<Sentences>> {
        let (format, options) = (self.chunks.format(), ReadOptions { trees: self.trees, skip_errors: false });
        let read = detached(py, 1, |_| {
            self.chunks.next().map(|chunk| read_treebank(&chunk?, format, options)).transpose()
        })?;
        Ok(read.map(|(batch, _)| Sentences(batch)))
    }
}
