//! What all layers of a network have in common.

use deprs_document::{Error, Result};
use deprs_kernel::Backend;

/// The numbers in which layers multiply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// 32-bit floats.
    Floats,
    /// Bytes, which are several times as fast.
    Int8,
}

/// How a layer computes.
#[derive(Clone, Copy, Debug)]
pub struct Arithmetic {
    pub backend: Backend,
    pub precision: Precision,
}

impl Arithmetic {
    pub fn in_floats(self) -> Self {
        Self { precision: Precision::Floats, ..self }
    }
}

/// Refuses layers that are empty, or too wide to be meant.
pub fn check_sizes(sizes: &[usize]) -> Result<()> {
    if sizes.iter().all(|size| (1..=2048).contains(size)) {
        Ok(())
    } else {
        Err(Error::Argument("layer sizes must be between 1 and 2048".into()))
    }
}
