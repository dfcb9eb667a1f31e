//! A model at work: tag, encode, score, decode, label, and write the results into a batch.

mod fill;
mod neural;
mod options;
mod paper;
mod parser;
mod pieces;
mod prediction;

pub use options::{Report, Tuning};
pub use parser::Parser;
pub use pieces::MAX_WORDS;
