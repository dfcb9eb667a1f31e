//! Heads: arcs, labels, tags and entities from an encoder's states, and the search for the best tree.
//!
//! Positions count from ROOT at 0, and `direction` is 0 for an arc whose head is on the right.

mod candidates;
mod constraints;
mod entities;
mod features;
pub mod guidelines;
mod hidden;
mod neural;
mod outputs;
mod parts;
mod repair;
mod scorer;
mod search;
mod tags;

pub use candidates::{BoundedReach, Candidates, list_arcs};
pub use constraints::{Constraints, Reach, Table};
pub use entities::{EntityHead, EntityScratch};
pub use features::Bundle;
pub use guidelines::relation_of;
pub use hidden::{DISTANCES, Hidden, SentenceTerms, between, distance_bucket};
pub use neural::{ArcHead, HeadsSpec};
pub use outputs::narrowed;
pub use parts::{Part, parts_of_tree};
pub use repair::{Labelling, RepairScratch};
pub use scorer::{ArcScorer, LabelScorer, best_label, best_labels};
pub use search::Decoder;
pub use search::Search;
pub use tags::{TagHead, TagScratch};
