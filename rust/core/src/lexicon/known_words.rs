//! Which strings are words: the lemmas of the treebank and the lexicon, and the words of raw text.

use crate::perceptron::KeyTable;
use crate::spelling::hash;

const OPEN_CLASSES: [&str; 5] = ["NOUN", "VERB", "ADJ", "ADV", "PROPN"];
/// Rarer strings are mostly slips.
const LEAST_COUNT: u32 = 4;

/// For a word in lower case, a bit for each part of speech that it is a lemma of, and in the second
/// byte four times the logarithm of its count.
#[derive(Clone, Debug, Default)]
pub(super) struct KnownWords(pub KeyTable);

#[derive(Clone, Copy)]
pub(super) struct Knowledge(u32);

/// The bit of the part of speech with this hash. All but the open classes share one.
fn bit(upos: u64) -> u32 {
    1 << OPEN_CLASSES.iter().position(|class| hash(class) == upos).unwrap_or(OPEN_CLASSES.len())
}

impl Knowledge {
    pub fn is_lemma_of(self, upos: u64) -> bool {
        self.0 & bit(upos) != 0
    }

    pub fn is_lemma(self) -> bool {
        self.0 & 0xff != 0
    }

    /// The logarithm to base 2 of its count in raw text; 0 if it is not there.
    pub fn log_count(self) -> f32 {
        (self.0 >> 8) as f32 / 4.0
    }
}

impl KnownWords {
    pub fn get(&self, lower: &str) -> Knowledge {
        Knowledge(self.0.get(hash(lower)).unwrap_or(0))
    }

    pub fn add_lemma(&mut self, lower: &str, upos: u64) {
        self.0.insert(hash(lower), self.get(lower).0 | bit(upos));
    }

    /// Of several counts, the highest stays.
    pub fn add_count(&mut self, lower: &str, count: u32) {
        if count >= LEAST_COUNT {
            let (known, level) = (self.get(lower).0, u128::from(count).pow(4).ilog2());
            self.0.insert(hash(lower), known & 0xff | level.max(known >> 8) << 8);
        }
    }
}
