//! The parser behind dep-rs, with no Python in it.
//!
//! A [`Batch`] of sentences comes from a [`format`] reader or from raw text, a [`Parser`] fills its
//! columns, and a writer turns it back into bytes. A [`train::Trainer`] makes the [`Model`].

mod batch;
pub mod decode;
mod error;
pub mod format;
mod inventory;
pub mod kernel;
mod lexicon;
mod model;
mod network;
mod parallel;
pub mod perceptron;
mod pipeline;
mod segment;
mod spelling;
pub mod train;
mod vocabulary;

pub use batch::{Batch, Column, MAX_RECORD_BYTES, Sentence};
pub use error::{Error, Result};
pub use model::{Decoding, Model};
pub use network::{Decoder, EncoderSpec, Spec};
pub use parallel::{Check, NEVER, Workers};
pub use pipeline::{MAX_WORDS, Options, Parser, Record, Records, Report, Strings, Tuning, WordColumns};
pub use spelling::normalize;
