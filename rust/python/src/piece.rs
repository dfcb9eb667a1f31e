//! A job's result, as the sinks in Python see it.

use deprs_core::format::Numbering;
use deprs_core::stream::{self, Columns, Output};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{self, Buffers};
use crate::interpreter::ArgumentError;
use crate::plan::Shape;
use crate::sentences;
use crate::streams::Target;

#[derive(Clone, IntoPyObject)]
pub struct Counts {
    sentences: usize,
    words: usize,
    sampled_words: usize,
    known_words: usize,
    warnings: Vec<String>,
}

impl From<stream::Counts> for Counts {
    fn from(counts: stream::Counts) -> Self {
        let stream::Counts { sentences, words, sampled_words, known_words, warnings } = counts;
        Self { sentences, words, sampled_words, known_words, warnings }
    }
}

#[derive(Clone, IntoPyObject)]
struct Fault {
    line: Option<u64>,
    row: usize,
    cause: String,
}

#[derive(IntoPyObject)]
struct ColumnBuffers<'py> {
    carried: Option<Buffers<'py>>,
    added: Buffers<'py>,
    origins: Option<Bound<'py, PyArray1<i32>>>,
    bytes: usize,
}

#[pyclass(module = "deprs._core")]
pub struct Piece {
    /// It can be taken once.
    output: Option<Output>,
    #[pyo3(get)]
    counts: Counts,
    #[pyo3(get)]
    rows: usize,
    #[pyo3(get)]
    written: usize,
    #[pyo3(get)]
    faults: Vec<Fault>,
    #[pyo3(get)]
    missing_columns: Vec<String>,
    #[pyo3(get)]
    present_columns: Vec<String>,
}

impl From<stream::Piece> for Piece {
    fn from(piece: stream::Piece) -> Self {
        let fault = |deprs_core::Fault { line, row, cause }| Fault { line, row, cause };
        Self {
            output: Some(piece.output),
            counts: piece.counts.into(),
            rows: piece.rows,
            written: piece.written,
            faults: piece.faults.into_iter().map(fault).collect(),
            missing_columns: piece.missing_columns,
            present_columns: piece.present_columns,
        }
    }
}

fn other_output() -> PyErr {
    ArgumentError::new_err("the piece has no output of this kind")
}

#[pymethods]
impl Piece {
    /// Writes its text to an output that holds so much. Returns how many sentences it numbered.
    fn write_text(&mut self, write: &Bound<PyAny>, sentences_before: u64, rows_before: u64) -> PyResult<u64> {
        let Some(Output::Text(text)) = self.output.take() else { return Err(other_output()) };
        text.write(Numbering { sentences: sentences_before, rows: rows_before }, Target(write))?;
        Ok(text.numbered)
    }

    fn take_columns<'py>(&mut self, py: Python<'py>) -> PyResult<ColumnBuffers<'py>> {
        let Some(Output::Columns(columns)) = self.output.take() else {
            return Err(other_output());
        };
        let Columns { carried, added, origins } = *columns;
        Ok(ColumnBuffers {
            bytes: added.bytes() + carried.as_ref().map_or(0, |carried| carried.bytes()),
            carried: carried.map(|carried| arrays::to_python(py, carried)),
            added: arrays::to_python(py, added),
            origins: origins.map(|origins| PyArray1::from_vec(py, origins)),
        })
    }

    /// Each row's sentences.
    fn take_sentences<'py>(&mut self, py: Python<'py>) -> PyResult<Vec<Vec<Bound<'py, PyDict>>>> {
        let Some(Output::Sentences(batch, rows)) = self.output.take() else { return Err(other_output()) };
        let sentences = sentences::unpack(py, &batch)?;
        Ok(rows.into_iter().map(|row| sentences[row].to_vec()).collect())
    }

    fn take_shape(&mut self) -> PyResult<Shape> {
        let Some(Output::Shape(shape)) = self.output.take() else { return Err(other_output()) };
        Ok(Shape(shape))
    }
}
