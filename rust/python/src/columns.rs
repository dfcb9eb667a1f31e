//! The buffers of Arrow columns, as NumPy arrays in both directions.

use deprs_core::stream::{Record, Strings, WordColumns};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

/// A column of strings: offsets, bytes and which are null. Then, if they are the tokens of lists,
/// those lists' offsets and which are null.
pub type Buffers<'py> = (
    PyReadonlyArray1<'py, i64>,
    PyReadonlyArray1<'py, u8>,
    PyReadonlyArray1<'py, bool>,
    Option<(PyReadonlyArray1<'py, i64>, PyReadonlyArray1<'py, bool>)>,
);

fn range(offsets: &[i64], index: usize) -> Option<std::ops::Range<usize>> {
    Some(usize::try_from(*offsets.get(index)?).ok()?..usize::try_from(*offsets.get(index + 1)?).ok()?)
}

pub fn records<'a>(buffers: &'a Buffers) -> PyResult<impl Iterator<Item = Record<'a>> + Send + use<'a>> {
    let (offsets, bytes, nulls) = (buffers.0.as_slice()?, buffers.1.as_slice()?, buffers.2.as_slice()?);
    let lists = buffers
        .3
        .as_ref()
        .map(|(offsets, nulls)| PyResult::Ok((offsets.as_slice()?, nulls.as_slice()?)))
        .transpose()?;
    let string =
        move |index: usize| bytes.get(range(offsets, index)?).filter(|_| nulls.get(index) == Some(&false));
    Ok((0..lists.map_or(nulls, |(_, nulls)| nulls).len()).map(move |row| match lists {
        None => string(row).map_or(Record::Null, Record::Text),
        Some((offsets, nulls)) => match range(offsets, row).filter(|_| !nulls[row]) {
            Some(tokens) => Record::Tokens(tokens.map(string).collect()),
            None => Record::Null,
        },
    }))
}

/// Hands the buffers over without copying them.
pub fn arrays<'py>(py: Python<'py>, columns: WordColumns) -> PyResult<Bound<'py, PyTuple>> {
    let WordColumns { row_ends, row_nulls, row_notes, integers, strings, head_probs, json } = columns;
    let pair = |Strings { offsets, bytes }| (PyArray1::from_vec(py, offsets), PyArray1::from_vec(py, bytes));
    (
        PyArray1::from_vec(py, row_ends),
        PyArray1::from_vec(py, row_nulls),
        pair(row_notes),
        integers.map(|values| PyArray1::from_vec(py, values)),
        strings.map(pair),
        PyArray1::from_vec(py, head_probs),
        pair(json),
    )
        .into_pyobject(py)
}
