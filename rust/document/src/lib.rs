//! What every other crate works on: a [`Batch`] of sentences, with their spelling and their language.

mod batch;
pub mod characters;
pub mod error;
pub mod evaluation;
pub mod language;
pub mod parallel;
pub mod spelling;
pub mod variants;
pub mod view;

pub use batch::*;
pub use error::{Error, Result};
pub use language::{Language, WordLists};
pub use parallel::{Check, NEVER, Workers};
