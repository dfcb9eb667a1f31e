//! The words, tags and labels that a model knows, and how a form becomes the network's input.

use serde::{Deserialize, Serialize};

use crate::network::{AFFIXES, RESERVED, Row, UNKNOWN};
use crate::perceptron::MAX_TAGS;
use crate::spelling::{hash, key, normalize, prefix, shape, suffix};
use crate::vocabulary::{KeyIndex, Vocabulary};
use crate::{Error, Result};

/// Indices into [`Inventory::tags`].
pub(crate) const UPOS: usize = 0;
pub(crate) const XPOS: usize = 1;
pub(crate) const FEATS: usize = 2;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Inventory {
    /// Normal forms, commonest first. Embedding rows are these ids plus [`RESERVED`].
    pub words: Vocabulary,
    /// Embedding rows are these ids plus one unknown row per slot, and ROOT's.
    pub affixes: KeyIndex,
    /// UPOS, XPOS and FEATS.
    pub tags: [Vocabulary; 3],
    /// The root's label, then all others. An unlabelled treebank has two empty ones.
    pub labels: Vec<String>,
    /// The label that joins the pieces of a sentence too long to parse whole.
    pub joining_label: usize,
    /// Which tags a window encoder reads.
    pub input_tags: usize,
    /// The forms whose first-layer products a BiLSTM precomputes.
    pub frequent_forms: Vocabulary,
}

/// A key for each affix slot of `form`, whose normal form is `normal`.
pub(crate) fn affix_keys(form: &str, normal: &str) -> [u64; AFFIXES] {
    [
        key([0, shape(form)]),
        key([1, hash(prefix(normal, 3))]),
        key([2, hash(suffix(normal, 1))]),
        key([3, hash(suffix(normal, 2))]),
        key([4, hash(suffix(normal, 3))]),
        key([5, hash(suffix(normal, 4))]),
    ]
}

impl Inventory {
    pub fn affix_rows(&self) -> usize {
        AFFIXES + 1 + self.affixes.keys().len()
    }

    /// The network's input for `form`, without a tag. `normal` is scratch space.
    pub fn row(&self, form: &str, normal: &mut String) -> Row {
        normalize(form, normal);
        let word = self.words.id(normal).map_or(UNKNOWN, |id| id + RESERVED);
        let mut row = Row { word, vector: word, tag: UNKNOWN, affixes: [0; AFFIXES], cached: None };
        if !self.affixes.keys().is_empty() {
            for (slot, key) in affix_keys(form, normal).into_iter().enumerate() {
                row.affixes[slot] = self.affixes.id(key).map_or(slot as u32, |id| id + AFFIXES as u32 + 1);
            }
        }
        row
    }

    /// Checks what the rest of the crate relies on in a loaded inventory.
    pub fn check(&self) -> Result<()> {
        let cells = self.tags.iter().flat_map(Vocabulary::strings).chain(&self.labels);
        let fits = self.labels.len() >= 2
            && (1..self.labels.len()).contains(&self.joining_label)
            && self.input_tags <= XPOS
            && self.tags[..FEATS].iter().all(|tags| tags.len() <= MAX_TAGS)
            && cells.into_iter().all(|cell| !cell.contains(['\t', '\n', '\r']));
        if fits { Ok(()) } else { Err(Error::damaged("its tags and labels do not fit together")) }
    }
}
