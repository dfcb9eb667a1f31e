//! `deprs._core`: converts arguments, releases the GIL, calls the core and maps its errors.

mod columns;
mod decode;
mod graph;
mod interpreter;
mod model;
mod parser;
mod sentences;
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

#[pymodule]
mod _core {
    use pyo3::prelude::*;

    #[pymodule_init]
    fn register(module: &Bound<PyModule>) -> PyResult<()> {
        super::graph::register(module)?;
        super::model::register(module)?;
        super::text_stages::register(module)?;
        module.add_class::<super::trainer::Trainer>()
    }

    #[pymodule_export]
    use super::{
        decode::{eisner, mst, sibling_eisner, viterbi},
        kernels, normalize,
        parser::Parser,
        streams::{ConlluWriter, TextReader, TreebankReader},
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
