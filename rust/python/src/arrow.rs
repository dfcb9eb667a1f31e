//! Tables in memory, to and from the core.

use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, LargeBinaryArray, RecordBatch, StringArray};
use deprs_batch::io::{Format, Location};
use deprs_batch::run::Input;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};
use pyo3_arrow::PyTable;

use crate::interpreter::ArgumentError;

fn input_of(batch: RecordBatch) -> Input {
    Input::new(Location::Columns(batch.schema(), vec![batch]), Format::Parquet)
}

fn bad_columns(error: arrow_schema::ArrowError) -> PyErr {
    ArgumentError::new_err(error.to_string())
}

/// A table of any library that has Arrow's PyCapsule interface.
pub fn table_input(table: PyTable, first_row: usize) -> Input {
    let (batches, schema) = table.into_inner();
    let mut input = Input::new(Location::Columns(schema, batches), Format::Parquet);
    input.first_row = first_row;
    input
}

/// A column `text`, with null for whatever is no string.
pub fn texts_input(texts: &Bound<PyList>) -> PyResult<Input> {
    let mut column = arrow_array::builder::LargeBinaryBuilder::new();
    for text in texts {
        match text.cast::<PyString>().map(|text| text.encode_utf8()) {
            Ok(Ok(bytes)) => column.append_value(bytes.as_bytes()),
            // Each half of a surrogate pair, as of a cut emoji, becomes one U+FFFD, so the offsets hold.
            Ok(Err(_)) => {
                let bytes: Vec<u8> =
                    text.call_method1("encode", ("utf-32-le", "surrogatepass"))?.extract()?;
                let code_points = bytes.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes));
                let characters =
                    code_points.map(|code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER));
                column.append_value(characters.collect::<String>());
            }
            Err(_) => column.append_null(),
        }
    }
    let column: LargeBinaryArray = column.finish();
    RecordBatch::try_from_iter([("text", Arc::new(column) as ArrayRef)]).map(input_of).map_err(bad_columns)
}

/// Named columns of text, and then one of numbers called `count`.
pub fn counts_input(keys: Vec<(String, Vec<Option<String>>)>, counts: Vec<i64>) -> PyResult<Input> {
    let keys =
        keys.into_iter().map(|(name, values)| (name, Arc::new(StringArray::from(values)) as ArrayRef, true));
    let counts = ("count".to_owned(), Arc::new(Int64Array::from(counts)) as ArrayRef, true);
    RecordBatch::try_from_iter_with_nullable(keys.chain([counts])).map(input_of).map_err(bad_columns)
}
