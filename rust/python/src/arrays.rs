//! Arrow's buffers, as NumPy arrays in both directions. `deprs.tables.buffers` is the other side.

use deprs_core::format::array::{Array, Strings, Values};
use numpy::{Element, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::interpreter::{ArgumentError, InputError};

/// `deprs.tables.buffers.Given`
#[derive(FromPyObject)]
struct Given<'py> {
    kind: String,
    valid: PyReadonlyArray1<'py, bool>,
    offsets: Option<PyReadonlyArray1<'py, i64>>,
    data: Bound<'py, PyAny>,
    children: Vec<(String, Bound<'py, PyAny>)>,
}

fn copied<T: Element + Copy>(data: &Bound<PyAny>) -> PyResult<Vec<T>> {
    Ok(data.extract::<PyReadonlyArray1<T>>()?.as_slice()?.to_vec())
}

/// A copy of a column.
pub fn from_python(given: &Bound<PyAny>) -> PyResult<Array> {
    let Given { kind, valid, offsets, data, children } = given.extract()?;
    let offsets = match offsets {
        Some(offsets) => offsets.as_slice()?.iter().map(|&offset| i32::try_from(offset)).collect(),
        None => Ok(Vec::new()),
    };
    let offsets = offsets.map_err(|_| InputError::new_err("a cell is larger than 2 GiB"))?;
    let child = |index: usize| from_python(&children[index].1);
    let values = match kind.as_str() {
        "null" => Values::Null,
        "bool" => Values::Boolean(copied(&data)?),
        "int64" => Values::Int64(copied(&data)?),
        "uint64" => Values::UInt64(copied(&data)?),
        "double" => Values::Float64(copied(&data)?),
        "string" => Values::Text(Strings { offsets, bytes: copied(&data)? }),
        "list" => Values::List { offsets, items: Box::new(child(0)?) },
        "pair" => Values::Pair(Box::new([child(0)?, child(1)?])),
        "struct" => {
            let fields = children.iter().map(|(name, field)| Ok((name.clone(), from_python(field)?)));
            Values::Struct(fields.collect::<PyResult<_>>()?)
        }
        _ => return Err(ArgumentError::new_err(format!("{kind} is no kind of column"))),
    };
    Ok(Array { valid: valid.as_slice()?.to_vec(), values })
}

/// A column as `pyarrow.Array.from_buffers` takes it.
#[derive(IntoPyObject)]
pub struct Buffers<'py> {
    /// The name of its type in pyarrow, or else `list` or `struct`.
    kind: &'static str,
    length: usize,
    buffers: Vec<Option<Bound<'py, PyAny>>>,
    children: Vec<(String, Buffers<'py>)>,
}

fn bitmap(truths: &[bool]) -> Vec<u8> {
    let byte = |bits: &[bool]| bits.iter().rev().fold(0, |byte, &bit| byte << 1 | u8::from(bit));
    truths.chunks(8).map(byte).collect()
}

fn buffer<T: Element>(py: Python<'_>, values: Vec<T>) -> Option<Bound<'_, PyAny>> {
    Some(PyArray1::from_vec(py, values).into_any())
}

/// Hands the values over without copying them.
pub fn to_python(py: Python<'_>, Array { valid, values }: Array) -> Buffers<'_> {
    let has_nulls = !valid.iter().fold(true, |all, &is_valid| all & is_valid);
    let mut buffers = vec![if has_nulls { buffer(py, bitmap(&valid)) } else { None }];
    let (kind, data, children) = match values {
        Values::Null => ("null", vec![], vec![]),
        Values::Boolean(truths) => ("bool", vec![buffer(py, bitmap(&truths))], vec![]),
        Values::Int32(numbers) => ("int32", vec![buffer(py, numbers)], vec![]),
        Values::Int64(numbers) => ("int64", vec![buffer(py, numbers)], vec![]),
        Values::UInt64(numbers) => ("uint64", vec![buffer(py, numbers)], vec![]),
        Values::Float32(numbers) => ("float", vec![buffer(py, numbers)], vec![]),
        Values::Float64(numbers) => ("double", vec![buffer(py, numbers)], vec![]),
        Values::Text(Strings { offsets, bytes }) => {
            ("string", vec![buffer(py, offsets), buffer(py, bytes)], vec![])
        }
        Values::List { offsets, items } => ("list", vec![buffer(py, offsets)], vec![("item".into(), *items)]),
        Values::Struct(fields) => ("struct", vec![], fields),
        Values::Pair(pair) => {
            ("struct", vec![], ["key", "value"].map(String::from).into_iter().zip(*pair).collect())
        }
    };
    buffers.extend(data);
    let children = children.into_iter().map(|(name, child)| (name, to_python(py, child))).collect();
    Buffers { kind, length: valid.len(), buffers, children }
}
