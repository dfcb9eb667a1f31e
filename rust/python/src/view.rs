//! A view, as Python hands it from the code that makes it to the stream that runs it.

use std::sync::Arc;

use deprs_core::format::view;
use pyo3::prelude::*;

#[pyclass(module = "deprs._core", frozen)]
pub struct View(pub Arc<dyn view::View>);
