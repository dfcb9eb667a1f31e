//! Parts: the subgraphs that get a score.

use crate::kernel::Matrix;

/// An arc, and the head's previous dependent on that side, as positions in a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Part {
    pub head: u16,
    /// The head itself for none.
    pub sibling: u16,
    pub modifier: u16,
}

impl Part {
    pub fn new(head: usize, sibling: usize, modifier: usize) -> Self {
        Self { head: head as u16, sibling: sibling as u16, modifier: modifier as u16 }
    }

    pub fn arc(head: usize, modifier: usize) -> Self {
        Self::new(head, head, modifier)
    }

    /// (head, sibling, modifier)
    #[inline(always)]
    pub fn positions(self) -> (usize, usize, usize) {
        (self.head.into(), self.sibling.into(), self.modifier.into())
    }

    /// 0 for a left arc, 1 for a right arc.
    #[inline(always)]
    pub fn direction(self) -> usize {
        usize::from(self.head < self.modifier)
    }
}

/// Parts with the gradient at their scores: what a loss hands to the backward pass.
#[derive(Default)]
pub(crate) struct WeightedParts {
    pub(super) by_direction: [(Vec<Part>, Matrix); 2],
}

impl WeightedParts {
    pub fn reset(&mut self, outputs: usize) {
        for (parts, d_scores) in &mut self.by_direction {
            parts.clear();
            d_scores.reshape(0, outputs);
        }
    }

    /// Adds `part`, and returns zeros in which to write its gradient.
    pub fn push(&mut self, part: Part) -> &mut [f32] {
        let (parts, d_scores) = &mut self.by_direction[part.direction()];
        parts.push(part);
        d_scores.push_row()
    }
}

/// Replaces `parts` by those of a tree, in the order of their modifiers. ROOT's children have no siblings.
pub(crate) fn parts_of_tree(heads: &[u32], siblings: bool, parts: &mut Vec<Part>) {
    parts.clear();
    parts.extend(heads.iter().zip(1..).map(|(&head, modifier)| {
        let head = head as usize;
        let is_sibling = |&word: &usize| heads[word - 1] as usize == head;
        let sibling = match head {
            _ if head == 0 || !siblings => None,
            _ if head < modifier => (head + 1..modifier).rfind(is_sibling),
            _ => (modifier + 1..head).find(is_sibling),
        };
        Part::new(head, sibling.unwrap_or(head), modifier)
    }));
}
