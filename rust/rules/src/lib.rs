//! What is read off a tree: enhanced dependencies, matches of patterns, triples and opinions.

mod amounts;
mod enhanced;
mod names;
mod negation;
mod noun_phrases;
mod opinions;
mod pattern;
mod phrases;
mod recast;
mod repairs;
mod stance;
mod surface;
mod tree;
mod triples;

pub use enhanced::enhance;
pub use names::entity_phrases;
pub use negation::faithful_lemma;
pub use noun_phrases::noun_phrases;
pub use opinions::of_tree as opinions_of_tree;
pub use opinions::{Opinion, aspect_phrase_lemma, opinions};
pub use pattern::{Feature, Key};
pub use pattern::{Match, Matches, Pattern};
pub use phrases::Phrase;
pub use phrases::Phrases;
pub use stance::qualifier_name;
pub use surface::Surface;
pub use tree::Tree;
pub use triples::{Part, Roles, Triple, triples};
pub use triples::{of_tree as triples_of_tree, predicate_lemma};
