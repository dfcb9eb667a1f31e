//! One input of a job.

use std::ffi::OsString;
use std::sync::{Mutex, PoisonError};

use deprs_document::Error;
use deprs_model::segment::Markup;

use crate::io::{Compression, Format, Layout, Location, Reading};

/// A file, a pipe or a table in memory.
pub struct Input {
    /// For messages. It is empty for a table in memory.
    pub path: OsString,
    /// For `# newdoc id` and the column of file names.
    pub name: Option<String>,
    /// Where its bytes or columns are.
    pub location: Location,
    /// Columns in memory count as Parquet.
    pub format: Format,
    /// The compression is inferred from the file extension.
    pub compression: Option<Compression>,
    /// The markup is inferred from the file extension.
    pub markup: Option<Markup>,
    /// Columns that have one value, or null, in all its rows, such as those of Hive's folder names.
    pub constants: Vec<(String, Option<String>)>,
    /// The size in bytes. A pipe has none.
    pub size: Option<u64>,
    /// Whether the output takes its place, so that nothing of it may be lost.
    pub is_replaced: bool,
    /// For messages about a table in memory that is a slice of a larger one.
    pub first_row: usize,
    /// The fault that inferring the schema has found in the input.
    pub(super) fault: Mutex<Option<Error>>,
}

impl Input {
    /// An input with no name, and nothing special about it.
    pub fn new(location: Location, format: Format) -> Self {
        Self {
            path: OsString::new(),
            name: None,
            location,
            format,
            compression: None,
            markup: None,
            constants: Vec::new(),
            size: None,
            is_replaced: false,
            first_row: 0,
            fault: Mutex::default(),
        }
    }

    /// How it is read, in a job that reads its inputs in the `usual` way.
    pub(super) fn reading(&self, usual: &Reading, may_lose_input: bool) -> Reading {
        let (mut reading, is_table) = (usual.clone(), self.format.layout() == Layout::Table);
        reading.text.markup = match usual.options.markup.or(self.markup) {
            // Given tokens are never changed.
            _ if self.format == Format::Tokens => Markup::None,
            None if is_table => Markup::HtmlIfPlain,
            markup => markup.unwrap_or(Markup::None),
        };
        Reading { constants: self.constants.clone(), marks_faults: may_lose_input && is_table, ..reading }
    }

    pub(super) fn set_fault(&self, fault: Error) {
        *self.fault.lock().unwrap_or_else(PoisonError::into_inner) = Some(fault);
    }

    pub(super) fn take_fault(&self) -> Option<Error> {
        self.fault.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    /// The error for the row at `index`.
    pub(super) fn row_error(&self, line: Option<u64>, index: usize, cause: &str) -> Error {
        let cause = match line {
            Some(_) => cause.to_owned(),
            None if self.path.is_empty() => format!("the row at index {}: {cause}", self.first_row + index),
            None if self.format.layout() == Layout::Table => format!("row {}: {cause}", index + 1),
            None => format!("sentence {}: {cause}", index + 1),
        };
        Error::Input { line, cause }.in_file(&self.path)
    }
}
