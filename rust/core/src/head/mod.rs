//! Heads: arcs, labels, tags and entities from an encoder's states, and the search for the best tree.
//!
//! Positions count from ROOT at 0, and `direction` is 0 for an arc whose head is on the right.

mod constraints;
mod entities;
mod features;
mod hidden;
mod neural;
mod outputs;
mod parts;
mod repair;
mod scorer;
mod search;
mod tags;

pub(crate) use constraints::{Constraints, Reach, Table};
pub(crate) use entities::{EntityHead, EntityScratch};
pub(crate) use features::Bundle;
pub(crate) use hidden::{DISTANCES, Hidden, SentenceTerms, between, distance_bucket};
pub(crate) use neural::{ArcHead, HeadsSpec};
pub(crate) use outputs::narrowed;
pub(crate) use parts::{Part, list_arcs, parts_of_tree};
pub(crate) use repair::{Labelling, RepairScratch};
pub(crate) use scorer::{ArcScorer, LabelScorer, best_label, best_labels};
pub use search::Decoder;
pub(crate) use search::Search;
pub(crate) use tags::{TagHead, TagScratch};
