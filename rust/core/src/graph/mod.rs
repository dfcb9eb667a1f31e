//! What is read off a tree: enhanced dependencies, matches of patterns, and triples.

mod enhanced;
mod pattern;
mod surface;
mod tree;
mod triples;

pub use enhanced::enhance;
pub(crate) use pattern::{Feature, Key};
pub use pattern::{Matches, Pattern};
pub(crate) use surface::Surface;
pub(crate) use tree::Tree;
pub use triples::{Phrase, TOO_MANY, Triple, Triples, triples};
pub(crate) use triples::{of_tree as triples_of_tree, predicate_lemma, qualifier_name};
