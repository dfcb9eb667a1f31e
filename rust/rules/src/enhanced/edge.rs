//! An edge of the enhanced graph.

use super::markers;
use crate::tree::{Relation, Tree};

#[derive(Clone, Copy, Debug)]
pub struct Edge<'a> {
    pub head: usize,
    pub dependent: usize,
    /// The label does not include the marker.
    pub label: &'a str,
    /// The preposition or conjunction whose lemma ends the label, or 0.
    pub marker: usize,
    /// The label's, which rules ask for too often to read it each time.
    pub(crate) relation: Relation,
}

impl<'a> Edge<'a> {
    pub fn new(head: usize, dependent: usize, label: &'a str) -> Self {
        Self { head, dependent, label, marker: 0, relation: Relation::of(label) }
    }

    pub fn relation(&self) -> Relation {
        self.relation
    }

    pub fn write_label(&self, tree: &Tree, text: &mut String) {
        text.push_str(self.label);
        if self.marker != 0 {
            markers::write(tree, self, text);
        }
    }
}

/// Sharing multiplies subjects by predicates, so it stops at this many edges. Prose has 1.1 a word.
pub(super) fn most_edges(tree: &Tree) -> usize {
    1000 + 8 * tree.words()
}
