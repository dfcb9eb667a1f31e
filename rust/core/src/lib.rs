//! The parser behind dep-rs, with no Python in it.
//!
//! A [`Batch`] of sentences comes from a [`format`] reader or from raw text, a [`Parser`] fills its
//! columns, and a writer turns it back into bytes. A [`train::Trainer`] makes the [`Model`].

pub mod decode;
pub mod document;
mod error;
pub mod evaluation;
pub mod format;
pub mod graph;
mod inventory;
pub mod kernel;
pub mod lexicon;
mod model;
mod network;
pub mod parallel;
pub mod perceptron;
mod pipeline;
pub mod segment;
mod spelling;
pub mod store;
pub mod stream;
pub mod text_stages;
pub mod train;
mod vocabulary;

pub use document::{Batch, Column, MAX_RECORD_BYTES, Sentence};
pub use error::{Error, Fault, Result};
pub use model::{Decoding, Model};
pub use network::{Decoder, EncoderSpec, Spec};
pub use parallel::{Check, NEVER, Workers};
pub use pipeline::{MAX_WORDS, Options, Parser, Report, Tuning};
pub use spelling::normalize;
