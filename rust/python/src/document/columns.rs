//! The lists and the array that Python has been given of a sentence's columns, and may have edited.

use deprs_document::{Batch, Column, Error, Result};
use numpy::{PyArray1, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};

/// A column that has not been asked for is read from the batch.
#[derive(Default)]
pub(super) struct Columns {
    /// By [`Column`]. That of the heads stays empty.
    pub lists: [Option<Py<PyList>>; 9],
    pub heads: Option<Py<PyArray1<i32>>>,
}

/// A cell as Python has it.
pub(super) fn cell(text: &str) -> Option<&str> {
    (!text.is_empty()).then_some(text)
}

/// The cell that a list's item stands for.
fn text<'a>(column: Column, value: &'a Bound<PyAny>) -> Result<&'a str> {
    if value.is_none() && column != Column::Form {
        return Ok("");
    }
    let fault = |cause: &str| Error::input(format!("{value:?} is not {cause}"));
    let text = value.cast::<PyString>().map_err(|_| fault("a string"))?.to_str();
    let text = text.map_err(|_| fault("valid Unicode"))?;
    Ok(if text == "_" && column != Column::Form { "" } else { text })
}

/// Adds a sentence of these tokens to `target`, or nothing if one is bad.
pub fn push_tokens(tokens: &Bound<PyList>, target: &mut Batch) -> Result<()> {
    for token in tokens {
        let pushed = text(Column::Form, &token)
            .and_then(|form| target.push_word([form, "", "", "", "", "", "", "", ""]));
        pushed.inspect_err(|_| target.drop_open_sentence())?;
    }
    target.end_sentence();
    Ok(())
}

impl Columns {
    pub fn list<'py>(&self, py: Python<'py>, column: Column) -> Option<&Bound<'py, PyList>> {
        self.lists[column as usize].as_ref().map(|list| list.bind(py))
    }

    /// The head of the word at `index`, if Python has the heads.
    pub fn head(&self, py: Python, index: usize) -> Option<Option<u32>> {
        Some(self.heads.as_ref()?.bind(py).get_owned(index).and_then(|head| head.try_into().ok()))
    }

    pub fn has_other_heads(&self, py: Python, batch: &Batch, words: std::ops::Range<usize>) -> bool {
        self.heads.as_ref().is_some_and(|heads| {
            heads.bind(py).len() != words.len()
                || words.enumerate().any(|(index, word)| self.head(py, index) != Some(batch.head(word)))
        })
    }

    pub fn has_other(
        &self,
        py: Python,
        column: Column,
        batch: &Batch,
        words: std::ops::Range<usize>,
    ) -> bool {
        self.list(py, column).is_some_and(|list| {
            let is_same =
                |(value, word)| text(column, &value).is_ok_and(|cell| cell == batch.get(column, word));
            list.len() != words.len() || !list.iter().zip(words).all(is_same)
        })
    }

    /// Adds words to the open sentence of `target`. Columns that Python lacks are those of `words` in `batch`.
    pub fn push_words(
        &self,
        py: Python,
        batch: &Batch,
        words: std::ops::Range<usize>,
        target: &mut Batch,
    ) -> Result<()> {
        let count = self.list(py, Column::Form).map_or(words.len(), |forms| forms.len());
        let length = |column| match column {
            Column::Head => self.heads.as_ref().map(|heads| heads.bind(py).len()),
            _ => self.list(py, column).map(|list| list.len()),
        };
        if Column::ALL.into_iter().any(|column| length(column).unwrap_or(words.len()) != count) {
            return Err(Error::input(format!("a sentence of {count} words has a column of another length")));
        }
        for index in 0..count {
            let values = Column::ALL.map(|column| self.list(py, column)?.get_item(index).ok());
            let head = self.head(py, index).unwrap_or_else(|| batch.head(words.start + index));
            let mut cells = [""; 9];
            for ((cell, value), column) in cells.iter_mut().zip(&values).zip(Column::ALL) {
                *cell = match value {
                    _ if column == Column::Head => "",
                    Some(value) => text(column, value)?,
                    None => batch.get(column, words.start + index),
                };
            }
            target.push_word(cells)?;
            *target.heads.last_mut().expect("just pushed") = head;
        }
        Ok(())
    }
}
