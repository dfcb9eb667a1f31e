//! Which strings are words: the lemmas of the treebank and the lexicon, and the words of raw text.

use deprs_document::spelling::hash;

use crate::perceptron::KeyTable;
use crate::segment::{Casing, WordCount};

const OPEN_CLASSES: [&str; 5] = ["NOUN", "VERB", "ADJ", "ADV", "PROPN"];
/// The bit of a lemma that doubles its last letter in some form.
const DOUBLES: u32 = 0x80;
/// Rarer strings are mostly slips.
const LEAST_COUNT: u32 = 4;
/// Names are many, and rare ones keep their capitals unaided.
const LEAST_NAME_COUNT: u32 = 16;
/// In fewer words than this, half those counts will do.
const SMALL_CORPUS: u64 = 5_000_000;

/// For a word in lower case: in the first byte a bit for each part of speech that it is a lemma of, and
/// [`DOUBLES`]; in the second four times the logarithm of its count; in the third its [`Casing`].
#[derive(Clone, Debug, Default)]
pub(super) struct KnownWords(pub KeyTable);

#[derive(Clone, Copy, Default)]
pub(super) struct Knowledge(u32);

/// The bit of the part of speech with this hash. All but the open classes share one.
pub(super) fn class_bit(upos: u64) -> u32 {
    1 << OPEN_CLASSES.iter().position(|class| hash(class) == upos).unwrap_or(OPEN_CLASSES.len())
}

/// Whether `ending` starts with the last letter of `stem`, as in "star" and "ring".
pub(super) fn starts_doubled(stem: &str, ending: &str) -> bool {
    ending.chars().next().is_some_and(|first| stem.ends_with(first))
}

impl Knowledge {
    pub fn doubles(self) -> bool {
        self.0 & DOUBLES != 0
    }

    pub fn is_lemma_of(self, upos: u64) -> bool {
        self.0 & class_bit(upos) != 0
    }

    pub fn is_lemma(self) -> bool {
        self.0 & 0xff != 0
    }

    /// The logarithm to base 2 of its count in raw text; 0 if it is not there.
    pub fn log_count(self) -> f32 {
        (self.0 >> 8 & 0xff) as f32 / 4.0
    }

    /// How it is usually written, if it is known at all.
    pub fn casing(self) -> Option<Casing> {
        match self.0 >> 16 {
            0 => (self.0 != 0).then_some(Casing::Small),
            1 => Some(Casing::Capitalized),
            _ => Some(Casing::InnerCapitals),
        }
    }
}

impl KnownWords {
    pub fn get(&self, lower: &str) -> Knowledge {
        self.of_hash(hash(lower))
    }

    pub fn of_hash(&self, hash: u64) -> Knowledge {
        Knowledge(self.0.get_or_zero(hash))
    }

    /// Takes in a lemma and one of its forms, both in lower case.
    pub fn add_lemma(&mut self, lemma: &str, form: &str, upos: u64) {
        let ending = form.strip_prefix(lemma).unwrap_or_default();
        let doubles = ending.chars().count() >= 3 && starts_doubled(lemma, ending);
        self.0.insert(hash(lemma), self.get(lemma).0 | class_bit(upos) | if doubles { DOUBLES } else { 0 });
    }

    /// `total` is the size of the text. Of several counts, the highest stays, with its casing.
    pub fn add_count(&mut self, WordCount { word, casing, count }: WordCount, total: u64) {
        let least = if casing == Casing::Small { LEAST_COUNT } else { LEAST_NAME_COUNT };
        if count < if total < SMALL_CORPUS { least / 2 } else { least } {
            return;
        }
        let (known, level) = (self.get(word).0, u128::from(count).pow(4).ilog2());
        if level > (known >> 8 & 0xff) {
            self.0.insert(hash(word), known & 0xff | level << 8 | (casing as u32) << 16);
        }
    }
}
