//! Numbering of strings and of hashed keys.

use std::hash::Hash;

use deprs_document::spelling::hash;
use deprs_kernel::hash_table::HashTable;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

/// Keys numbered in the order of their arrival.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Vec<u64>", into = "Vec<u64>")]
pub struct KeyIndex {
    keys: Vec<u64>,
    ids: HashTable<u64, 5>,
}

/// Makes a hash of any key, even of a small number. No two keys get the same.
#[inline]
fn spread(key: u64) -> u64 {
    (!key).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl KeyIndex {
    #[inline]
    pub fn id(&self, key: u64) -> Option<u32> {
        self.ids.get(spread(key))
    }

    /// As [`KeyIndex::id`], without a branch on whether the key is there.
    #[inline]
    pub fn id_or(&self, key: u64, default: u32) -> u32 {
        self.ids.get_or(spread(key), default)
    }

    #[inline]
    pub fn prefetch(&self, key: u64) {
        self.ids.prefetch(spread(key));
    }

    pub fn add(&mut self, key: u64) -> u32 {
        self.id(key).unwrap_or_else(|| {
            self.ids.insert(spread(key), self.keys.len() as u32);
            self.keys.push(key);
            self.keys.len() as u32 - 1
        })
    }

    pub fn keys(&self) -> &[u64] {
        &self.keys
    }

    pub fn clear(&mut self) {
        self.keys.clear();
        self.ids.clear();
    }
}

impl From<Vec<u64>> for KeyIndex {
    fn from(keys: Vec<u64>) -> Self {
        Self { ids: HashTable::of(keys.iter().copied().map(spread).zip(0..keys.len() as u32)), keys }
    }
}

impl From<KeyIndex> for Vec<u64> {
    fn from(index: KeyIndex) -> Self {
        index.keys
    }
}

/// A string that starts with this is a digest: it stands for the word that has the hash after it.
const DIGEST: char = '\0';

/// What a vocabulary can hold in place of `word`, and still find it by.
pub fn digest(word: &str) -> String {
    format!("{DIGEST}{:016x}", key_of(word))
}

pub fn is_digest(string: &str) -> bool {
    string.starts_with(DIGEST)
}

fn key_of(string: &str) -> u64 {
    let digits = string.strip_prefix(DIGEST).filter(|digits| digits.len() == 16);
    digits.and_then(|digits| u64::from_str_radix(digits, 16).ok()).unwrap_or_else(|| hash(string))
}

/// Strings numbered in the order of their arrival, and found by their 64-bit hash alone.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Vec<String>", into = "Vec<String>")]
pub struct Vocabulary {
    strings: Vec<String>,
    index: KeyIndex,
}

impl Vocabulary {
    #[inline]
    pub fn id(&self, string: &str) -> Option<u32> {
        self.id_of_hash(hash(string))
    }

    #[inline]
    pub fn id_of_hash(&self, hash: u64) -> Option<u32> {
        self.index.id(hash)
    }

    /// As [`Vocabulary::id_of_hash`], without a branch on whether the string is there.
    #[inline]
    pub fn id_of_hash_or(&self, hash: u64, default: u32) -> u32 {
        self.index.id_or(hash, default)
    }

    #[inline]
    pub fn prefetch(&self, hash: u64) {
        self.index.prefetch(hash);
    }

    pub fn add(&mut self, string: &str) -> u32 {
        let id = self.index.add(key_of(string));
        if id as usize == self.strings.len() {
            self.strings.push(string.to_owned());
        }
        id
    }

    pub fn strings(&self) -> &[String] {
        &self.strings
    }

    pub fn len(&self) -> usize {
        self.strings.len()
    }

    pub fn is_empty(&self) -> bool {
        self.strings.is_empty()
    }
}

impl PartialEq for Vocabulary {
    fn eq(&self, other: &Self) -> bool {
        self.strings == other.strings
    }
}

impl From<Vec<String>> for Vocabulary {
    fn from(strings: Vec<String>) -> Self {
        Self { index: strings.iter().map(|string| key_of(string)).collect::<Vec<_>>().into(), strings }
    }
}

impl From<Vocabulary> for Vec<String> {
    fn from(vocabulary: Vocabulary) -> Self {
        vocabulary.strings
    }
}

/// The distinct items with their counts, commonest first, ties in their own order.
pub fn by_frequency<T: Hash + Ord>(items: impl IntoIterator<Item = T>) -> Vec<(T, u32)> {
    let mut counts = HashMap::default();
    for item in items {
        *counts.entry(item).or_insert(0) += 1;
    }
    let mut counts: Vec<(T, u32)> = counts.into_iter().collect();
    counts.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    counts
}
