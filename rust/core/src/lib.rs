//! The parser behind dep-rs, with no Python in it.
//!
//! A [`Batch`] of sentences comes from a [`format`] reader or from raw text, a [`Parser`] fills its
//! columns, and a writer turns it back into bytes. A [`train::Run`] makes the [`Model`].
//!
//! ```
//! use deprs_core::kernel::Backend;
//! use deprs_core::{Batch, Model, NEVER, Options, Parser, Tuning};
//!
//! let file = std::fs::read("../../tests/fixtures/format-1/context.deprs")?;
//! let tuning = Tuning { backend: Backend::best(), int8: true, caches: true };
//! let parser = Parser::new(Model::from_bytes(&file)?, tuning)?;
//! let mut batch = Batch::default();
//! for form in ["The", "cat", "chased", "a", "moth", "."] {
//!     batch.push_word([form, "", "", "", "", "", "", "", ""])?;
//! }
//! batch.end_sentence();
//! parser.annotate(&mut batch, Options::default(), NEVER)?;
//! assert_eq!(batch.head(1), Some(3));
//! # Ok::<(), deprs_core::Error>(())
//! ```

mod architecture;
pub mod decode;
pub mod document;
mod encoder;
mod error;
pub mod evaluation;
pub mod format;
pub mod graph;
mod head;
mod inventory;
pub mod kernel;
mod layer;
pub mod lexicon;
mod model;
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
pub use head::Decoder;
pub use layer::Precision;
pub use model::{Decoding, Model};
pub use parallel::{Check, NEVER, Workers};
pub use pipeline::{MAX_WORDS, Options, Parser, Report, Tuning};
pub use spelling::normalize;
