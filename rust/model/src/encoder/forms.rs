//! The vocabulary of the encoders that look whole words up, and how a form becomes rows of their embeddings.

use deprs_document::spelling::{hash, key, normalize, prefix, shape, suffix};
use serde::{Deserialize, Serialize};

use crate::vocabulary::{KeyIndex, Vocabulary};

/// Rows of the word and tag embeddings that stand before the vocabulary's.
pub const UNKNOWN: u32 = 0;
pub const ROOT: u32 = 1;
pub const OUTSIDE: u32 = 2;
pub const RESERVED: u32 = 3;
/// Slots for the shape, a prefix and four suffixes.
pub const AFFIXES: usize = 6;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Forms {
    /// Normal forms, commonest first. Embedding rows are these ids plus [`RESERVED`].
    pub words: Vocabulary,
    /// Embedding rows are these ids plus one unknown row per slot, and ROOT's.
    pub affixes: KeyIndex,
    /// The forms whose first-layer products a BiLSTM precomputes.
    pub frequent_forms: Vocabulary,
}

/// One form, as what to look up.
#[derive(Clone, Copy, Debug)]
pub struct FormKeys {
    word: u64,
    /// None for a model without affixes.
    affixes: Option<[u64; AFFIXES]>,
}

/// One form, as rows of embeddings.
#[derive(Clone, Copy, Debug)]
pub struct FormIds {
    pub word: u32,
    /// The row of an unknown affix is its slot's number.
    pub affixes: [u32; AFFIXES],
}

impl FormIds {
    pub const ROOT: Self = Self { word: ROOT, affixes: [AFFIXES as u32; AFFIXES] };
}

/// A key for each affix slot of `form`, whose normal form is `normal`.
pub fn affix_keys(form: &str, normal: &str) -> [u64; AFFIXES] {
    [
        key([0, shape(form)]),
        key([1, hash(prefix(normal, 3))]),
        key([2, hash(suffix(normal, 1))]),
        key([3, hash(suffix(normal, 2))]),
        key([4, hash(suffix(normal, 3))]),
        key([5, hash(suffix(normal, 4))]),
    ]
}

impl Forms {
    pub fn word_rows(&self) -> usize {
        RESERVED as usize + self.words.len()
    }

    pub fn affix_rows(&self) -> usize {
        AFFIXES + 1 + self.affixes.keys().len()
    }

    /// The row of `form` among the word embeddings. It leaves the normal form in `normal`.
    pub fn word(&self, form: &str, normal: &mut String) -> u32 {
        normalize(form, normal);
        self.word_of_hash(hash(normal))
    }

    #[inline]
    fn word_of_hash(&self, hash: u64) -> u32 {
        self.words.id_of_hash(hash).map_or(UNKNOWN, |id| id + RESERVED)
    }

    /// `normal` is scratch.
    pub fn ids(&self, form: &str, normal: &mut String) -> FormIds {
        self.find(self.keys(form, normal))
    }

    /// It starts to load what [`Forms::find`] will read. `normal` is scratch.
    pub fn keys(&self, form: &str, normal: &mut String) -> FormKeys {
        normalize(form, normal);
        let affixes = (!self.affixes.keys().is_empty()).then(|| affix_keys(form, normal));
        let word = hash(normal);
        self.words.prefetch(word);
        affixes.iter().flatten().for_each(|&key| self.affixes.prefetch(key));
        FormKeys { word, affixes }
    }

    #[inline]
    pub fn find(&self, keys: FormKeys) -> FormIds {
        let word = self.word_of_hash(keys.word);
        let mut affixes = [0; AFFIXES];
        for (slot, &key) in keys.affixes.iter().flatten().enumerate() {
            let first_known = AFFIXES as u32 + 1;
            affixes[slot] =
                self.affixes.id_or(key, (slot as u32).wrapping_sub(first_known)).wrapping_add(first_known);
        }
        FormIds { word, affixes }
    }
}
