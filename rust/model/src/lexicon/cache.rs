//! The lemmas of recent words, in a table of fixed size that all threads share without a lock.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use deprs_document::spelling::{hash, key};
use deprs_document::{Batch, Column};
use deprs_kernel::prefetch;

const SLOT_BITS: u32 = 17;
const VALUE_BITS: u32 = 22;
const MOST_TAG_SLOTS: usize = 2048;
const IS_RULE: u64 = 1 << (VALUE_BITS - 1);

/// How to get a word's lemma from its form.
#[derive(Clone, Copy)]
pub(super) enum Recipe {
    /// Take so many of its bytes, which needs no copy.
    Prefix(usize),
    Rule(usize),
}

/// A slot holds a recipe, under the 42 high bits of its word's key. The low bits choose the slot.
#[derive(Debug)]
pub(super) struct Cache(Box<[AtomicU64]>);

impl Default for Cache {
    fn default() -> Self {
        Self((0..1 << SLOT_BITS).map(|_| AtomicU64::new(0)).collect())
    }
}

/// A copy starts empty, since its lemmatiser may go on learning.
impl Clone for Cache {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Cache {
    fn slot(&self, key: u64) -> &AtomicU64 {
        &self.0[key as usize & ((1 << SLOT_BITS) - 1)]
    }

    /// Each word in `runs`, with its key. Their slots start to load, since the network has pushed them out of the CPU's cache.
    pub fn prefetch(&self, batch: &Batch, runs: &[Range<usize>]) -> Vec<(usize, u64)> {
        let words = runs.iter().map(Range::len).sum();
        let (mut keys, mut tag_hashes) = (Vec::with_capacity(words), TagHashes::new(words));
        for word in runs.iter().cloned().flatten() {
            let key = key([hash(batch.get(Column::Form, word)), tag_hashes.of(batch, word)]);
            prefetch(self.slot(key));
            keys.push((word, key));
        }
        keys
    }

    #[inline]
    pub fn get(&self, key: u64) -> Option<Recipe> {
        let entry = self.slot(key).load(Relaxed);
        let number = (entry & (IS_RULE - 1)) as usize;
        let recipe = if entry & IS_RULE == 0 { Recipe::Prefix(number) } else { Recipe::Rule(number) };
        (entry >> VALUE_BITS == key >> VALUE_BITS).then_some(recipe)
    }

    pub fn put(&self, key: u64, recipe: Recipe) {
        let (kind, number) = match recipe {
            Recipe::Prefix(bytes) => (0, bytes as u64),
            Recipe::Rule(rule) => (IS_RULE, rule as u64),
        };
        if number < IS_RULE {
            self.slot(key).store(key >> VALUE_BITS << VALUE_BITS | kind | number, Relaxed);
        }
    }
}

/// One hash for each mixture of UPOS, XPOS and FEATS in a batch, under a key of their places in its text: a
/// predicted tag is stored there once.
struct TagHashes(Vec<(u64, u64)>);

impl TagHashes {
    fn new(words: usize) -> Self {
        Self(vec![(0, 0); words.next_power_of_two().min(MOST_TAG_SLOTS)])
    }

    #[inline]
    fn of(&mut self, batch: &Batch, word: usize) -> u64 {
        let place = |column: Column| {
            let bytes = batch.columns[column as usize][word].range();
            (bytes.start as u64) << 32 | bytes.end as u64
        };
        let places = key([place(Column::Upos), place(Column::Xpos), place(Column::Feats)]);
        let slot = places as usize & (self.0.len() - 1);
        if self.0[slot].0 != places {
            self.0[slot] = (places, key(Column::TAGS.map(|column| hash(batch.get(column, word)))));
        }
        self.0[slot].1
    }
}
