//! What is read off a tree: enhanced dependencies, matches of patterns, and triples.

mod enhanced;
mod pattern;
mod surface;
mod tree;
mod triples;
mod views;

pub use enhanced::enhance;
pub use pattern::{Matches, Pattern};
pub use triples::{Phrase, TOO_MANY, Triple, Triples, triples};
pub use views::{CUT_OFF, ConcordanceRows, KeyRows, MatchRows, TripleRows};
