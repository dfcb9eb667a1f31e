//! Parts: the subgraphs that get a score.

/// An arc, and the head's previous dependent on that side, as positions in a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    pub head: u16,
    /// The head itself for none.
    pub sibling: u16,
    pub dependent: u16,
}

impl Part {
    pub fn new(head: usize, sibling: usize, dependent: usize) -> Self {
        Self { head: head as u16, sibling: sibling as u16, dependent: dependent as u16 }
    }

    pub fn arc(head: usize, dependent: usize) -> Self {
        Self::new(head, head, dependent)
    }

    /// (head, sibling, dependent)
    #[inline(always)]
    pub fn positions(self) -> (usize, usize, usize) {
        (self.head.into(), self.sibling.into(), self.dependent.into())
    }

    /// 0 for a left arc, 1 for a right arc.
    #[inline(always)]
    pub fn direction(self) -> usize {
        usize::from(self.head < self.dependent)
    }
}

/// Replaces `parts` by those of a tree, in the order of their dependents. ROOT's children have no siblings.
pub fn parts_of_tree(heads: &[u32], siblings: bool, parts: &mut Vec<Part>) {
    parts.clear();
    for (&head, dependent) in heads.iter().zip(1..) {
        let head = head as usize;
        let is_sibling = |&word: &usize| heads[word - 1] as usize == head;
        let sibling = if head == 0 || !siblings {
            None
        } else if head < dependent {
            (head + 1..dependent).rfind(is_sibling)
        } else {
            (dependent + 1..head).find(is_sibling)
        };
        parts.push(Part::new(head, sibling.unwrap_or(head), dependent));
    }
}
