//! A call's options, from Python.

use std::sync::Arc;

use deprs_core::Options;
use deprs_core::format::{self, Quoting};
use deprs_core::segment::{Abbreviations, TextOptions};
use deprs_core::stream::{BlankLines, Plan, Target};
use pyo3::prelude::*;

use crate::arrays::{self, Buffers};
use crate::interpreter::exception;
use crate::view::View;

/// `deprs.options.Call`, which has checked the values.
#[derive(FromPyObject)]
pub struct Call {
    pub threads: usize,
    tags_only: bool,
    retag: bool,
    exact: bool,
    confidence: bool,
    enhanced: bool,
    offsets: bool,
    keeps_trees: bool,
    skip_errors: bool,
    markup: Option<String>,
    newline: String,
    abbreviations: Vec<String>,
    pub encoding: String,
    blank_lines: Option<String>,
    pub column: String,
    keep: Option<Vec<String>>,
    pub header: bool,
    quoting: String,
    file_column: Option<String>,
    explode: bool,
    view: Option<Py<PyAny>>,
}

impl Call {
    pub fn plan(&self, py: Python, target: Target) -> PyResult<Plan> {
        let view = match &self.view {
            Some(make) => Some(Arc::clone(&make.bind(py).call0()?.cast_into::<View>()?.get().0)),
            None => None,
        };
        Ok(Plan {
            options: Options {
                tags_only: self.tags_only,
                retag: self.retag,
                exact: self.exact,
                confidence: self.confidence,
            },
            text: TextOptions {
                markup: self.markup.as_deref().map(str::parse).transpose().map_err(exception)?,
                newline: self.newline.parse().map_err(exception)?,
                abbreviations: Abbreviations::new(&self.abbreviations),
            },
            enhanced: self.enhanced,
            offsets: self.offsets,
            keeps_trees: self.keeps_trees,
            skip_errors: self.skip_errors,
            blank_lines: match self.blank_lines.as_deref() {
                None => BlankLines::Warn,
                Some("keep") => BlankLines::Keep,
                Some(_) => BlankLines::Drop,
            },
            column: self.column.clone(),
            keep: self.keep.clone(),
            file_column: self.file_column.clone(),
            explode: self.explode,
            view,
            target,
        })
    }

    pub fn quoting(&self) -> Quoting {
        match self.quoting.as_str() {
            "csv" => Quoting::Csv,
            "none" => Quoting::None,
            _ => Quoting::Auto,
        }
    }
}

/// A struct of the columns that a call adds to a table, without rows.
#[pyfunction]
pub fn added_columns(py: Python<'_>, call: Call) -> PyResult<Buffers<'_>> {
    Ok(arrays::to_python(py, call.plan(py, Target::Arrow(None))?.added_columns()))
}

/// The types of the columns of JSON Lines, CSV or TSV.
#[pyclass(module = "deprs._core")]
pub struct Shape(pub format::Shape);

#[pymethods]
impl Shape {
    #[new]
    fn new() -> Self {
        Self(format::Shape::default())
    }

    fn add_text(&mut self, name: &str) {
        self.0.add_text(name);
    }

    fn merge(&mut self, other: &Self) {
        self.0.merge(other.0.clone());
    }

    fn json_columns(&self) -> Vec<String> {
        self.0.json_columns()
    }

    fn empty_columns<'py>(&self, py: Python<'py>) -> Buffers<'py> {
        arrays::to_python(py, self.0.empty_array())
    }
}
