//! The file of models and checkpoints: named tensors, which are read where they lie.
//!
//! It is a safetensors file with a format number and a checksum. Tensors whose size is a whole number of
//! cache lines come first, after a padded header, so that the kernels can use them in a mapped file.

mod archive;
mod file;
mod format1;
mod format2;
mod matrices;

pub use archive::Archive;
pub use archive::FORMAT_VERSION;
pub use file::{MAX_MODEL_BYTES, reseal};
pub use matrices::ByteRows;
