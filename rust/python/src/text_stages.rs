//! The segmenter and the lemmatiser, in training.

use deprs_core::text_stages;
use pyo3::prelude::*;

use crate::interpreter::detached;
use crate::sentences;

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<TextStages>()
}

#[pyclass(module = "deprs._core", frozen)]
pub struct TextStages(pub text_stages::TextStages);

#[pymethods]
impl TextStages {
    #[new]
    fn learn(py: Python, given: &Bound<PyAny>, start: Option<PyRef<Self>>, seed: u64) -> PyResult<Self> {
        let batch = sentences::gather(given)?;
        let start = start.map(|start| start.0.clone()).unwrap_or_default();
        detached(py, 1, |workers| text_stages::TextStages::learn(&batch, &start, seed, workers.check))
            .map(Self)
    }
}
