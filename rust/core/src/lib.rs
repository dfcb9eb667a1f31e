//! The parser behind dep-rs, with no Python in it.
//!
//! A [`Batch`] of sentences comes from a reader in [`io`] or from raw text, a [`Parser`] fills its
//! columns, and a writer turns it back into bytes. A [`run::Job`] does all that for files and
//! tables, on many threads. A [`train::Run`] makes the [`Model`].
//!
//! ```
//! use deprs_core::kernel::Backend;
//! use deprs_core::{Batch, Language, Model, NEVER, ParseOptions, Parser, Tuning};
//!
//! let file = std::fs::read("../../tests/fixtures/format-1/context.deprs")?;
//! let tuning = Tuning { backend: Backend::best(), int8: true, caches: true };
//! let parser = Parser::new(Model::from_bytes(&file)?, tuning)?;
//! let mut batch = Batch::default();
//! for form in ["The", "cat", "chased", "a", "moth", "."] {
//!     batch.push_word([form, "", "", "", "", "", "", "", ""])?;
//! }
//! batch.end_sentence();
//! parser.annotate(&mut batch, Language::UNDETERMINED, &ParseOptions::default(), NEVER)?;
//! assert_eq!(batch.head(1), Some(3));
//! # Ok::<(), deprs_core::Error>(())
//! ```

mod architecture;
pub mod decode;
pub mod document;
mod encoder;
mod error;
pub mod evaluation;
pub mod graph;
mod hash_table;
mod head;
mod inventory;
pub mod io;
pub mod kernel;
pub mod language;
mod layer;
pub mod lexicon;
mod model;
pub mod options;
pub mod parallel;
pub mod perceptron;
mod pipeline;
pub mod run;
pub mod segment;
mod spelling;
pub mod store;
pub mod text_stages;
pub mod train;
pub mod views;
mod vocabulary;

pub use document::{Batch, Column, MAX_RECORD_BYTES, Sentence};
pub use error::{Error, Result};
pub use head::Decoder;
pub use language::{Decoding, Language};
pub use layer::Precision;
pub use model::Model;
pub use options::ParseOptions;
pub use parallel::{Check, NEVER, Workers};
pub use pipeline::{MAX_WORDS, Parser, Report, Tuning};
pub use spelling::normalize;
