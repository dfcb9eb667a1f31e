//! `deprs._core`: converts arguments, releases the GIL, calls the core and maps its errors.

mod arrow;
mod decode;
mod document;
mod evaluation;
mod files;
mod folder;
mod gold;
mod interpreter;
mod model;
mod parser;
mod run;
mod spacy;
mod text_stages;
mod trainer;
mod treebank;
mod views;

use std::path::PathBuf;

use deprs_batch::io;
use deprs_batch::io::Format;
use deprs_document::{WordLists, language};
use deprs_model::identify;
use pyo3::prelude::*;

#[pyfunction]
fn normalize(form: &str) -> String {
    let mut normal = String::new();
    deprs_document::spelling::normalize(form, &mut normal);
    normal
}

#[pyfunction]
fn kernels() -> Vec<&'static str> {
    deprs_kernel::Backend::available().into_iter().map(|backend| backend.name()).collect()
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
    model::language_of(language).map(WordLists::can_tell_negation)
}

#[pyfunction]
fn register_rules(files: Vec<(String, PathBuf)>) -> PyResult<()> {
    let files = files.into_iter().map(|(code, path)| Ok((model::language_of(&code)?, path)));
    files.collect::<PyResult<Vec<_>>>().map(language::register_rules)
}

#[pyfunction]
fn check_rules(bytes: &[u8]) -> PyResult<()> {
    language::from_toml::<WordLists>(bytes).map(drop).map_err(interpreter::exception)
}

/// Python reads TOML only from 3.11 on.
#[pyfunction]
fn toml_as_json(bytes: &[u8]) -> PyResult<String> {
    language::from_toml(bytes)
        .map(|value: serde_json::Value| value.to_string())
        .map_err(interpreter::exception)
}

#[pyfunction]
fn language_name(code: &str) -> Option<&'static str> {
    model::language_of(code).ok()?.name()
}

/// The code under which models know the language of a code or a tag.
#[pyfunction]
fn language_code(tag: &str) -> Option<String> {
    deprs_document::Language::of_tag(tag).ok().map(String::from)
}

/// Each word of a text with its script and its features, for training the model that identifies languages.
#[pyfunction]
fn language_features(text: &str) -> Vec<(&'static str, Vec<u32>)> {
    let mut words = Vec::new();
    for token in text.split_whitespace() {
        identify::words_of(token, |word| words.push((word.script.short_name(), word.features.to_vec())));
    }
    words
}

#[pymodule]
mod _core {
    use pyo3::prelude::*;

    #[pymodule_init]
    fn register(module: &Bound<PyModule>) -> PyResult<()> {
        super::document::register(module)?;
        super::views::register(module)?;
        super::spacy::register(module)?;
        super::model::register(module)?;
        super::text_stages::register(module)?;
        super::trainer::register(module)
    }

    #[pymodule_export]
    use super::{
        available_threads, check_rules,
        decode::{eisner, mst, sibling_eisner, viterbi},
        evaluation::tally,
        files::{AtomicFile, BlockReader, FileLock, compress},
        folder::Part,
        formats, has_word_lists, is_encoding, kernels, language_code, language_features, language_name,
        matching_columns, normalize,
        parser::{Models, Parser},
        register_rules,
        run::{Inputs, Job},
        toml_as_json,
        treebank::{Sentences, TreebankReader},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const FORMAT_VERSION: u32 = deprs_model::store::FORMAT_VERSION;
    #[pymodule_export]
    const MAX_MODEL_BYTES: usize = deprs_model::store::MAX_MODEL_BYTES;
    #[pymodule_export]
    const MAX_RECORD_BYTES: usize = deprs_document::MAX_RECORD_BYTES;
    #[pymodule_export]
    const MAX_WORDS: usize = deprs_model::MAX_WORDS;
}
