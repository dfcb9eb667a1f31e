//! `deprs._core`: converts arguments, releases the GIL, calls the core and maps its errors.

mod arrays;
mod decode;
mod evaluation;
mod feeds;
mod graph;
mod interpreter;
mod model;
mod parser;
mod piece;
mod plan;
mod rehearsal;
mod run;
mod sentences;
mod spacy;
mod streams;
mod text_stages;
mod trainer;
mod view;

use pyo3::prelude::*;

#[pyfunction]
fn normalize(form: &str) -> String {
    let mut normal = String::new();
    deprs_core::normalize(form, &mut normal);
    normal
}

#[pyfunction]
fn kernels() -> Vec<&'static str> {
    deprs_core::kernel::Backend::available().into_iter().map(|backend| backend.name()).collect()
}

/// The CPUs that this process may use, by its affinity and its container's quota.
#[pyfunction]
fn available_threads() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

#[pyfunction]
fn is_encoding(label: &str) -> bool {
    deprs_core::format::is_encoding(label)
}

#[pyfunction]
fn matching_columns(wanted: &str, names: Vec<String>) -> Vec<usize> {
    deprs_core::format::names::matching(wanted, &names)
}

#[pyfunction]
fn find_column(wanted: &str, names: Vec<String>) -> PyResult<usize> {
    deprs_core::format::names::find_column(wanted, &names).map_err(interpreter::InputError::new_err)
}

#[pymodule]
mod _core {
    use pyo3::prelude::*;

    #[pymodule_init]
    fn register(module: &Bound<PyModule>) -> PyResult<()> {
        super::graph::register(module)?;
        super::model::register(module)?;
        super::text_stages::register(module)?;
        super::trainer::register(module)
    }

    #[pymodule_export]
    use super::{
        available_threads,
        decode::{eisner, mst, sibling_eisner, viterbi},
        evaluation::tally,
        find_column, is_encoding, kernels, matching_columns, normalize,
        parser::Parser,
        piece::Piece,
        plan::{Shape, added_columns},
        rehearsal::Rehearsal,
        run::run,
        streams::{Sentences, TextReader, TreebankReader},
        view::View,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const FORMAT_VERSION: u32 = deprs_core::store::FORMAT_VERSION;
    #[pymodule_export]
    const MAX_MODEL_BYTES: usize = deprs_core::store::MAX_MODEL_BYTES;
    #[pymodule_export]
    const MAX_RECORD_BYTES: usize = deprs_core::MAX_RECORD_BYTES;
    #[pymodule_export]
    const MAX_WORDS: usize = deprs_core::MAX_WORDS;
}
