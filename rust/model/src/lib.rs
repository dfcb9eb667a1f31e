//! Models: their files, their networks, and the stages that work on spelling.
//!
//! A [`Model`] is data. A [`Parser`] puts it to work, and fills the columns of a batch of sentences.
//!
//! ```
//! use deprs_document::{Batch, Language, NEVER};
//! use deprs_kernel::Backend;
//! use deprs_model::{Model, ParseOptions, Parser, Tuning};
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
//! # Ok::<(), deprs_document::Error>(())
//! ```

pub mod architecture;
pub mod encoder;
pub mod head;
pub mod identify;
pub mod inventory;
pub mod layer;
pub mod lexicon;
pub mod model;
pub mod pack;
pub mod perceptron;
pub mod pipeline;
pub mod segment;
pub mod store;
pub mod text_stages;
pub mod vocabulary;

pub use head::Decoder;
pub use layer::Precision;
pub use model::Model;
pub use pack::Decoding;
pub use pipeline::{JOB_TEXT_BYTES, MAX_WORDS, ParseOptions, Parser, Report, Tuning};
