//! A model at work: tag, encode, score, decode, label, and write the results into a batch.

mod auxiliaries;
mod fill;
pub mod foreign;
mod neural;
mod options;
mod paper;
mod parser;
mod pieces;
mod prediction;
mod spacy_scheme;
mod typed_forms;

pub use options::{JOB_TEXT_BYTES, ParseOptions, Report, Tuning};
pub use parser::Parser;
pub use pieces::MAX_WORDS;
