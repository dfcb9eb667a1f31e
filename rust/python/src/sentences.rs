//! Batches to and from the tuples that `deprs.Sentence` packs and unpacks.

use std::collections::HashMap;

use deprs_core::{Batch, Column, Error, Sentence};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString, PyTuple};

use crate::interpreter::exception;

/// The nine columns (None for a missing one; heads as integers), the extra lines, and `from_text`.
pub type Packed<'py> = ([Option<Bound<'py, PyList>>; 9], Vec<(usize, String)>, bool);

fn text<'a>(value: &'a Bound<PyAny>) -> Result<&'a str, Error> {
    let fault = |cause: &str| Error::Input { line: None, cause: format!("{value:?} is not {cause}") };
    value.cast::<PyString>().map_err(|_| fault("a string"))?.to_str().map_err(|_| fault("valid Unicode"))
}

/// Adds a sentence to `batch`, or nothing if it is bad.
pub fn push(batch: &mut Batch, sentence: &Packed) -> Result<(), Error> {
    push_open(batch, sentence).inspect_err(|_| batch.drop_open_sentence())?;
    batch.end_sentence().from_text = sentence.2;
    Ok(())
}

fn push_open(batch: &mut Batch, (columns, extra_lines, _): &Packed) -> Result<(), Error> {
    let words = columns[0].as_ref().map_or(0, |forms| forms.len());
    if columns.iter().flatten().any(|column| column.len() != words) {
        return Err(Error::Input {
            line: None,
            cause: format!("a sentence of {words} words has a column of another length"),
        });
    }
    for word in 0..words {
        let values = columns.each_ref().map(|column| column.as_ref()?.get_item(word).ok());
        let head = values[Column::Head as usize].as_ref().and_then(|head| head.extract::<i64>().ok());
        let head = head.filter(|&head| head >= 0).map(|head| head.to_string()).unwrap_or_default();
        let mut cells = [""; 9];
        for ((cell, value), column) in cells.iter_mut().zip(&values).zip(Column::ALL) {
            *cell = match value {
                _ if column == Column::Head => &head,
                Some(value) if column == Column::Form => text(value)?,
                Some(value) if !value.is_none() => {
                    Some(text(value)?).filter(|&cell| cell != "_").unwrap_or("")
                }
                _ => "",
            };
        }
        batch.push_word(cells)?;
    }
    extra_lines.iter().try_for_each(|(before, line)| batch.push_line(*before, line))
}

/// One batch of all `sentences`.
pub fn gather(sentences: &Bound<PyAny>) -> PyResult<Batch> {
    let mut batch = Batch::default();
    for sentence in sentences.try_iter()? {
        push(&mut batch, &sentence?.extract()?).map_err(exception)?;
    }
    Ok(batch)
}

/// Each sentence as the nine columns, its extra lines, its offsets and its heads' probabilities.
pub fn unpack<'py>(py: Python<'py>, batch: &Batch) -> PyResult<Vec<Bound<'py, PyTuple>>> {
    py.check_signals()?;
    // Equal tags share one object, which saves most of a treebank's memory.
    let mut known = HashMap::new();
    let shares = batch.sentences().len() > 1;
    let unpack_one = |sentence: &Sentence| {
        let words = || sentence.words.clone();
        let mut fields = Vec::with_capacity(12);
        for column in Column::ALL {
            let string = |word| match batch.get(column, word) {
                "" => None,
                cell if shares => Some(known.entry(cell).or_insert_with(|| PyString::new(py, cell)).clone()),
                cell => Some(PyString::new(py, cell)),
            };
            let head = |word| batch.head(word).and_then(|head| i32::try_from(head).ok()).unwrap_or(-1);
            fields.push(match column {
                Column::Head => PyArray1::from_iter(py, words().map(head)).into_any(),
                _ => PyList::new(py, words().map(string))?.into_any(),
            });
        }
        let offsets: Option<Vec<_>> =
            words().map(|word| batch.offsets(word).map(|[start, end]| (start, end))).collect();
        let probabilities: Option<Vec<_>> = words().map(|word| batch.head_prob(word)).collect();
        fields.push(batch.extra_lines(sentence).collect::<Vec<_>>().into_pyobject(py)?);
        fields.push(offsets.filter(|offsets| !offsets.is_empty()).into_pyobject(py)?);
        fields.push(
            probabilities
                .filter(|values| !values.is_empty())
                .map(|values| PyArray1::from_vec(py, values))
                .into_pyobject(py)?,
        );
        PyTuple::new(py, fields)
    };
    batch.sentences().iter().map(unpack_one).collect()
}
