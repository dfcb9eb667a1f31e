//! The tags and labels that a model gives.

use serde::{Deserialize, Serialize};

use crate::perceptron::MAX_TAGS;
use crate::vocabulary::Vocabulary;
use crate::{Error, Result};

/// Indices into [`Inventory::tags`].
pub(crate) const UPOS: usize = 0;
pub(crate) const XPOS: usize = 1;
pub(crate) const FEATS: usize = 2;
/// Their names, also in a model's file.
pub(crate) const TAG_NAMES: [&str; 3] = ["upos", "xpos", "feats"];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Inventory {
    /// UPOS, XPOS and FEATS.
    pub tags: [Vocabulary; 3],
    /// The root's label, then all others. An unlabelled treebank has two empty ones.
    pub labels: Vec<String>,
    /// The label that joins the pieces of a sentence too long to parse whole.
    pub joining_label: usize,
    /// Which tags the paper's parser reads.
    pub input_tags: usize,
}

impl Inventory {
    /// Checks what the rest of the crate relies on in a loaded inventory.
    pub fn check(&self) -> Result<()> {
        let mut cells = self.tags.iter().flat_map(Vocabulary::strings).chain(&self.labels);
        let fits = self.labels.len() >= 2
            && (1..self.labels.len()).contains(&self.joining_label)
            && self.input_tags <= XPOS
            && self.tags[..FEATS].iter().all(|tags| tags.len() <= MAX_TAGS)
            && cells.all(|cell| !cell.contains(['\t', '\n', '\r']));
        if fits { Ok(()) } else { Err(Error::damaged("its tags and labels do not fit together")) }
    }
}
