//! Recent tokens that did not expand, in a table of fixed size that all threads share without a lock.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

const SLOTS: usize = 1 << 13;

/// The tokens' hashes. The default has no slots, and so remembers nothing.
#[derive(Debug, Default)]
pub struct WholeWords(Box<[AtomicU64]>);

/// A copy remembers nothing, since its rules may go on learning.
impl Clone for WholeWords {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl WholeWords {
    pub fn new() -> Self {
        Self((0..SLOTS).map(|_| AtomicU64::new(0)).collect())
    }

    #[inline]
    pub fn contains(&self, hash: u64) -> bool {
        self.0.get(hash as usize % SLOTS).is_some_and(|slot| slot.load(Relaxed) == hash)
    }

    pub fn insert(&self, hash: u64) {
        if let Some(slot) = self.0.get(hash as usize % SLOTS) {
            slot.store(hash, Relaxed);
        }
    }
}
