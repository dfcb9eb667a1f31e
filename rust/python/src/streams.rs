//! Readers and the writer, over Python's binary files.

use std::io::{Read, Write};

use deprs_core::format::{self, Chunks, Conllu, Format, ReadOptions, read_treebank};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple};

use crate::interpreter::{call_back, detached, exception};
use crate::sentences;

/// A Python function that returns at most so many bytes.
pub struct Source(Py<PyAny>);

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        call_back(|py| Ok(self.0.bind(py).call1((buffer.len(),))?.extract::<&[u8]>()?.read(buffer)?))
    }
}

/// A Python function that writes all the bytes that it is given.
pub struct Target(Py<PyAny>);

impl Write for Target {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        call_back(|py| self.0.call1(py, (PyBytes::new(py, bytes),)).map(|_| bytes.len()))
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// A `read` function, a format's name and an encoding's.
pub type Input = (Py<PyAny>, String, String);

pub fn chunks((read, format, encoding): Input) -> PyResult<Chunks<Source>> {
    let reader = format::TextReader::new(Source(read), &encoding).map_err(exception)?;
    Ok(Chunks::new(reader, Format::named(&format).map_err(exception)?))
}

#[pyclass(module = "deprs._core")]
pub struct TextReader(format::TextReader<Source>);

#[pymethods]
impl TextReader {
    #[new]
    fn new(read: Py<PyAny>, encoding: &str, marks_faults: bool) -> PyResult<Self> {
        let reader = format::TextReader::new(Source(read), encoding).map_err(exception)?;
        Ok(Self(reader.marking_faults(marks_faults)))
    }

    /// The next block as UTF-8; empty at the end.
    fn read<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let mut text = String::new();
        while self.0.read_into(&mut text).map_err(exception)? && text.is_empty() {}
        Ok(PyBytes::new(py, text.as_bytes()))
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
    fn new(input: Input, trees: bool) -> PyResult<Self> {
        Ok(Self { chunks: chunks(input)?, trees })
    }

    /// The next chunk's sentences; None at the end.
    fn read<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Vec<Bound<'py, PyTuple>>>> {
        let (format, options) = (self.chunks.format(), ReadOptions { trees: self.trees, skip_errors: false });
        let read = detached(py, 1, |_| {
            self.chunks.next().map(|chunk| read_treebank(&chunk?, format, options)).transpose()
        })?;
        read.map(|(batch, _)| sentences::unpack(py, &batch)).transpose()
    }
}

#[pyclass(module = "deprs._core")]
pub struct ConlluWriter {
    writer: format::ConlluWriter,
    target: Target,
}

impl ConlluWriter {
    pub fn write_rendered(&mut self, conllu: &Conllu) -> deprs_core::Result<()> {
        self.writer.write(conllu, &mut self.target)
    }
}

#[pymethods]
impl ConlluWriter {
    #[new]
    fn new(write: Py<PyAny>) -> Self {
        Self { writer: Default::default(), target: Target(write) }
    }

    fn write(&mut self, sentences: &Bound<PyAny>) -> PyResult<()> {
        self.write_rendered(&Conllu::new(&sentences::gather(sentences)?)).map_err(exception)
    }
}
