//! A map from hashes to numbers, for tables that are too large for the CPU's cache.
//!
//! A look-up reads one cache line, which can be fetched ahead. So the misses of many look-ups overlap,
//! where a general hash map waits for each in turn.

use crate::prefetch;

/// A key that is a hash already, so that its high bits can choose its bucket.
pub trait HashKey: Copy + Ord + From<u8> {
    fn high_bits(self) -> u32;
}

impl HashKey for u32 {
    #[inline]
    fn high_bits(self) -> u32 {
        self
    }
}

impl HashKey for u64 {
    #[inline]
    fn high_bits(self) -> u32 {
        (self >> 32) as u32
    }
}

/// These mark slots. The keys that equal them share the slot of the lowest other key.
const EMPTY: u8 = 0;
const REMOVED: u8 = 1;
const LOWEST_KEY: u8 = 2;

/// One cache line. Its slots fill in order, and a key whose bucket is full goes to the next.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
struct Bucket<K, const SLOTS: usize> {
    keys: [K; SLOTS],
    values: [u32; SLOTS],
}

#[derive(Clone, Debug)]
pub struct HashTable<K, const SLOTS: usize> {
    buckets: Vec<Bucket<K, SLOTS>>,
    /// The slots that are not empty. They are at most half of all, so few buckets are full.
    used: usize,
}

impl<K: HashKey, const SLOTS: usize> Default for HashTable<K, SLOTS> {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

impl<K: HashKey, const SLOTS: usize> HashTable<K, SLOTS> {
    fn with_capacity(entries: usize) -> Self {
        let empty = Bucket { keys: [EMPTY.into(); SLOTS], values: [0; SLOTS] };
        Self { buckets: vec![empty; 2 * entries / SLOTS + 1], used: 0 }
    }

    /// Of two entries with one key, the later stays.
    pub fn of(entries: impl ExactSizeIterator<Item = (K, u32)>) -> Self {
        let mut table = Self::with_capacity(entries.len());
        entries.for_each(|(key, value)| table.insert(key, value));
        table
    }

    #[inline]
    fn first_bucket(&self, key: K) -> usize {
        ((u64::from(key.high_bits()) * self.buckets.len() as u64) >> 32) as usize
    }

    #[inline]
    fn next_bucket(&self, index: usize) -> usize {
        if index + 1 == self.buckets.len() { 0 } else { index + 1 }
    }

    /// Starts to load what a look-up of `key` will read.
    #[inline]
    pub fn prefetch(&self, key: K) {
        prefetch(&self.buckets[self.first_bucket(key)]);
    }

    #[inline]
    pub fn get(&self, key: K) -> Option<u32> {
        let (found, value) = self.find(key);
        (found != 0).then_some(value)
    }

    /// As [`HashTable::get`], but without a branch on whether the key is there.
    #[inline]
    pub fn get_or(&self, key: K, default: u32) -> u32 {
        let (found, value) = self.find(key);
        value | default & !found
    }

    /// All ones and the key's value, or else two zeros.
    #[inline(always)]
    fn find(&self, key: K) -> (u32, u32) {
        let key = key.max(LOWEST_KEY.into());
        let mut index = self.first_bucket(key);
        loop {
            let Bucket { keys, values } = &self.buckets[index];
            // No slot gets a branch of its own, which the CPU could not foresee.
            let (mut found, mut value) = (0, 0);
            for slot in 0..SLOTS {
                let mask = u32::from(keys[slot] == key).wrapping_neg();
                (found, value) = (found | mask, value | values[slot] & mask);
            }
            // Few buckets are full, so the CPU foresees this test, as it would not the next.
            if keys[SLOTS - 1] == EMPTY.into() || found != 0 {
                return (found, value);
            }
            index = self.next_bucket(index);
        }
    }

    /// The key and value of the slot that holds `key`, or else of the empty one that would.
    fn slot_of(&mut self, key: K) -> (&mut K, &mut u32) {
        let mut index = self.first_bucket(key);
        loop {
            let keys = &self.buckets[index].keys;
            if let Some(slot) = keys.iter().position(|&other| other == key || other == EMPTY.into()) {
                let Bucket { keys, values } = &mut self.buckets[index];
                return (&mut keys[slot], &mut values[slot]);
            }
            index = self.next_bucket(index);
        }
    }

    pub fn insert(&mut self, key: K, value: u32) {
        if 2 * self.used >= SLOTS * self.buckets.len() {
            let mut larger = Self::with_capacity(2 * self.used);
            self.entries().for_each(|(key, value)| larger.insert(key, value));
            *self = larger;
        }
        let key = key.max(LOWEST_KEY.into());
        let (own_key, own_value) = self.slot_of(key);
        let is_new = *own_key != key;
        (*own_key, *own_value) = (key, value);
        self.used += usize::from(is_new);
    }

    pub fn remove(&mut self, key: K) {
        let (own_key, _) = self.slot_of(key.max(LOWEST_KEY.into()));
        if *own_key != EMPTY.into() {
            *own_key = REMOVED.into();
        }
    }

    pub fn clear(&mut self) {
        self.buckets.iter_mut().for_each(|bucket| bucket.keys.fill(EMPTY.into()));
        self.used = 0;
    }

    /// The entries come in no fixed order.
    pub fn entries(&self) -> impl Iterator<Item = (K, u32)> {
        let slots = self.buckets.iter().flat_map(|bucket| bucket.keys.into_iter().zip(bucket.values));
        slots.filter(|&(key, _)| key >= LOWEST_KEY.into())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn it_acts_as_a_map_even_where_buckets_overflow() {
        let mut rng = fastrand::Rng::with_seed(1);
        // Half of the keys crowd into the last bucket, and so go on into the first.
        let keys: Vec<u32> =
            (0..600).map(|index| if index % 2 == 0 { rng.u32(2..) } else { u32::MAX - index }).collect();
        let (mut table, mut expected) = (HashTable::<u32, 8>::default(), BTreeMap::new());
        for value in 0..3000 {
            let key = keys[rng.usize(..keys.len())];
            if value % 4 == 0 {
                table.remove(key);
                expected.remove(&key);
            } else {
                table.insert(key, value);
                expected.insert(key, value);
            }
        }
        assert!(keys.iter().all(|key| table.get_or(*key, 7) == *expected.get(key).unwrap_or(&7)));
        assert!(keys.iter().all(|key| table.get(*key) == expected.get(key).copied()));
        assert_eq!(table.entries().collect::<BTreeMap<_, _>>(), expected);
    }
}
