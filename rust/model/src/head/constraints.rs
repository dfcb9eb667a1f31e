//! What a model's treebank never does. Training finds these rules, and parsing obeys them.

use deprs_document::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::inventory::{FEATS, Inventory, UPOS, XPOS};

/// A yes or no for each pair of two kinds of thing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Table {
    rows: usize,
    columns: usize,
    /// Row after row, `1` for yes and `0` for no.
    cells: String,
}

impl Table {
    pub fn from_fn(rows: usize, columns: usize, value: impl Fn(usize, usize) -> bool) -> Self {
        let cells =
            (0..rows * columns).map(|cell| if value(cell / columns, cell % columns) { '1' } else { '0' });
        Self { rows, columns, cells: cells.collect() }
    }

    pub fn has(&self, row: usize, column: usize) -> bool {
        row < self.rows && column < self.columns
    }

    /// No for a pair that is newer than the table.
    #[inline]
    pub fn get(&self, row: usize, column: usize) -> bool {
        self.has(row, column) && self.cells.as_bytes()[row * self.columns + column] == b'1'
    }

    fn has_shape(&self, rows: usize, columns: usize) -> bool {
        (self.rows, self.columns, self.cells.len()) == (rows, columns, rows * columns)
    }
}

/// How far arcs between two parts of speech go. Longer ones are not worth scoring.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reach {
    pub tags: usize,
    /// `[dependent's UPOS][head's UPOS][direction]`
    pub distances: Vec<u16>,
}

impl Reach {
    #[inline]
    pub fn place(&self, head_tag: usize, dependent_tag: usize, head_is_left: bool) -> usize {
        (dependent_tag * self.tags + head_tag) * 2 + usize::from(head_is_left)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Constraints {
    /// Per label, the number of its group, if it is in one. A head has at most one dependent in a group.
    pub single_groups: Vec<Option<u16>>,
    /// `[label][label of a dependent]`
    pub forbidden_children: Table,
    /// `[label][UPOS]`
    pub forbidden_upos: Table,
    /// Per label, whether it joins words into one, whose first word may then have any UPOS.
    pub joins: Vec<bool>,
    /// `[UPOS][XPOS]` and `[UPOS][FEATS]`
    pub forbidden_details: [Table; 2],
    pub reach: Reach,
}

impl Constraints {
    /// Checks what the rest of the crate relies on in loaded constraints.
    pub fn check(&self, inventory: &Inventory) -> Result<()> {
        let (labels, tags) = (inventory.labels.len(), inventory.tags[UPOS].len());
        let fits = self.single_groups.len() == labels
            && self.joins.len() == labels
            && self.forbidden_children.has_shape(labels, labels)
            && self.forbidden_upos.has_shape(labels, tags)
            && self.forbidden_details[0].has_shape(tags, inventory.tags[XPOS].len())
            && self.forbidden_details[1].has_shape(tags, inventory.tags[FEATS].len())
            && self.reach.tags == tags
            && self.reach.distances.len() == 2 * tags * tags
            // Arcs between neighbours ensure that a tree remains.
            && !self.reach.distances.contains(&0);
        if fits { Ok(()) } else { Err(Error::damaged("its constraints do not fit its tags and labels")) }
    }
}
