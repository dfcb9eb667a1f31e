//! `Sentence`, `Word`, `Span`, `Triple` and `Opinion`: Python's views of a batch.

mod answers;
mod columns;
mod sentence;
mod word;

use std::sync::Arc;

use deprs_document::Batch;
use pyo3::prelude::*;

use crate::interpreter::exception;
pub use columns::push_tokens;
pub use sentence::Sentence;

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<answers::Opinion>()?;
    module.add_class::<answers::Span>()?;
    module.add_class::<answers::Triple>()?;
    module.add_class::<Sentence>()?;
    module.add_class::<word::Word>()
}

/// One batch of all `sentences`.
pub fn gather(sentences: &Bound<PyAny>) -> PyResult<Batch> {
    let mut batch = Batch::default();
    for sentence in sentences.try_iter()? {
        sentence?
            .cast::<Sentence>()?
            .borrow_mut()
            .push_onto(sentences.py(), &mut batch)
            .map_err(exception)?;
    }
    Ok(batch)
}

/// A view of each sentence of `batch`.
pub fn views(batch: Batch) -> Vec<Sentence> {
    let batch = Arc::new(batch);
    (0..batch.sentences().len()).map(|index| Sentence::of(batch.clone(), index, 0)).collect()
}
