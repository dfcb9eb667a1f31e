//! The rounded embeddings of recent forms. A rare word mostly comes again soon, and finding its affixes and summing
//! their rows takes four times as long as its product with the first layer.

use deprs_kernel::{Int8Rows, prefetch, prefetch_all};

const SLOTS: usize = 1 << 13;
/// The table is made once so many forms have been computed, so that a little text takes little memory.
const FORMS_BEFORE_TABLE: usize = SLOTS / 4;

/// A form's hash chooses its slot.
#[derive(Default)]
pub(super) struct RecentForms {
    hashes: Vec<Option<u64>>,
    rows: Int8Rows,
    offered: usize,
}

impl RecentForms {
    #[inline]
    pub fn prefetch(&self, hash: u64) {
        if let Some(own) = self.hashes.get(hash as usize % SLOTS) {
            prefetch(own);
            prefetch_all(self.rows.row(hash as usize % SLOTS));
        }
    }

    /// Copies the form's embedding to a `row` of `target`, if it is there.
    #[inline]
    pub fn recall(&self, hash: u64, target: &mut Int8Rows, row: usize) -> bool {
        let is_there = self.hashes.get(hash as usize % SLOTS) == Some(&Some(hash));
        if is_there {
            target.copy_row(row, &self.rows, hash as usize % SLOTS);
        }
        is_there
    }

    /// Takes a `row` of `source` as the form's embedding.
    #[inline]
    pub fn remember(&mut self, hash: u64, source: &Int8Rows, row: usize) {
        self.offered += 1;
        if self.offered == FORMS_BEFORE_TABLE {
            self.hashes.resize(SLOTS, None);
            self.rows.reshape(SLOTS, source.columns(), 0.0);
        }
        if let Some(own) = self.hashes.get_mut(hash as usize % SLOTS) {
            *own = Some(hash);
            self.rows.copy_row(hash as usize % SLOTS, source, row);
        }
    }
}
