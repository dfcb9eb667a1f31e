//! The tags and labels that a model gives.

use deprs_document::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::perceptron::MAX_TAGS;
use crate::vocabulary::Vocabulary;

/// Indices into [`Inventory::tags`].
pub const UPOS: usize = 0;
pub const XPOS: usize = 1;
pub const FEATS: usize = 2;
/// Their names, also in a model's file.
pub const TAG_NAMES: [&str; 3] = ["upos", "xpos", "feats"];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Inventory {
    /// UPOS, XPOS and the *bundles* of FEATS, which are whole cells.
    pub tags: [Vocabulary; 3],
    /// The values of single features, such as `Case=Nom`. A network without any scores whole bundles.
    #[serde(default)]
    pub features: Vocabulary,
    /// The labels of named entities, such as `PER`.
    #[serde(default)]
    pub entities: Vocabulary,
    /// The treebanks that have a learned vector. A language's lead is named by the language's code.
    #[serde(default)]
    pub treebanks: Vocabulary,
    /// The root's label, then all others. An unlabelled treebank has two empty ones.
    pub labels: Vec<String>,
    /// The label that joins the pieces of a sentence too long to parse whole.
    pub joining_label: usize,
    /// Which tags the paper's parser reads.
    pub input_tags: usize,
}

/// `Case` for `Case=Nom`.
pub fn feature_name(value: &str) -> &str {
    value.split('=').next().unwrap_or(value)
}

impl Inventory {
    /// What a network's layer for FEATS has a score for.
    pub fn feats_outputs(&self) -> &[String] {
        if self.features.is_empty() { self.tags[FEATS].strings() } else { self.features.strings() }
    }

    /// The places in `features` of the values in `bundle`.
    pub fn features_of<'a>(&'a self, bundle: &'a str) -> impl Iterator<Item = u32> + 'a {
        bundle.split('|').filter_map(|value| self.features.id(value))
    }

    /// `O`, and then `B` and `I` of each label; or none at all, if there are no labels.
    pub fn entity_tags(&self) -> Vec<String> {
        let labels = self.entities.strings();
        let inside = labels.iter().flat_map(|label| [format!("B-{label}"), format!("I-{label}")]);
        labels.first().map(|_| "O".to_owned()).into_iter().chain(inside).collect()
    }

    /// Checks what the rest of the crate relies on in a loaded inventory.
    pub fn check(&self) -> Result<()> {
        let vocabularies = self.tags.iter().chain([&self.features, &self.entities]);
        let mut cells = vocabularies.flat_map(Vocabulary::strings).chain(&self.labels);
        let fits = self.labels.len() >= 2
            && (1..self.labels.len()).contains(&self.joining_label)
            && self.input_tags <= XPOS
            && self.tags[..FEATS].iter().all(|tags| tags.len() <= MAX_TAGS)
            && 2 * self.entities.len() < MAX_TAGS
            && cells.all(|cell| !cell.contains(['\t', '\n', '\r']));
        if fits { Ok(()) } else { Err(Error::damaged("its tags and labels do not fit together")) }
    }
}
