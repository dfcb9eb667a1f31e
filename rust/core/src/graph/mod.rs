//! What is read off a tree: enhanced dependencies, matches of patterns, triples and opinions.

mod enhanced;
mod names;
mod negation;
mod opinions;
mod pattern;
mod phrases;
mod stance;
mod surface;
mod tree;
mod triples;

pub use enhanced::enhance;
pub(crate) use opinions::of_tree as opinions_of_tree;
pub use opinions::{Opinion, opinions};
pub(crate) use pattern::{Feature, Key};
pub use pattern::{Match, Matches, Pattern};
pub use phrases::Phrase;
pub(crate) use phrases::Phrases;
pub(crate) use stance::qualifier_name;
pub(crate) use surface::Surface;
pub(crate) use tree::Tree;
pub use triples::{Triple, triples};
pub(crate) use triples::{of_tree as triples_of_tree, predicate_lemma};
