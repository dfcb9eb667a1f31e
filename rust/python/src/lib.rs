//! `deprs._core`: converts arguments, releases the GIL, calls the core and maps its errors.

mod arrow;
mod decode;
mod evaluation;
mod files;
mod graph;
mod interpreter;
mod model;
mod parser;
mod run;
mod sentences;
mod spacy;
mod text_stages;
mod trainer;
mod treebank;

use deprs_core::io::{self, Format};
use deprs_core::language::identify;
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
    io::is_encoding(label)
}

/// The facts of each format, as JSON.
#[pyfunction]
fn formats() -> PyResult<String> {
    serde_json::to_string(&Format::ALL).map_err(interpreter::bad_json)
}

#[pyfunction]
fn matching_columns(wanted: &str, names: Vec<String>) -> Vec<usize> {
    io::names::matching(wanted, &names)
}

#[pyfunction]
fn has_word_lists(language: &str) -> PyResult<bool> {
    model::language_of(language).map(deprs_core::language::has_word_lists)
}

/// For each word of a text, its rows in the model that identifies languages. That model's training needs them.
#[pyfunction]
fn language_features(text: &str) -> Vec<Vec<u32>> {
    let mut words = Vec::new();
    text.split_whitespace()
        .for_each(|token| identify::words_of(token, |word| words.push(word.features.to_vec())));
    words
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
        files::{AtomicFile, BlockReader, FileLock, compress},
        formats, has_word_lists, is_encoding, kernels, language_features, matching_columns, normalize,
        parser::{Models, Parser},
        run::{Inputs, Job, changed_marker, part_path, read_marker},
        spacy::annotate_docs,
        treebank::{Sentences, TreebankReader},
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
