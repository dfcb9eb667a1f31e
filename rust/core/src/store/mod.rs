//! The file of models and checkpoints.

mod archive;

pub(crate) use archive::{Archive, ArchiveWriter};
pub use archive::{FORMAT_VERSION, MAX_MODEL_BYTES, reseal};
