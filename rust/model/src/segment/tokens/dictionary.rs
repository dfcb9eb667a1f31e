//! The treebank's words, for text where spaces do not show them: Japanese, Thai, Vietnamese.

use deprs_document::spelling::key;

use crate::perceptron::KeyTable;
use crate::segment::boundaries::profile::Class;
use crate::segment::boundaries::seen::Passage;

/// The most atoms in a word of the dictionary.
pub const LONGEST: isize = 10;
/// Training hides the words that only its own tenth of the treebank has, so that it meets unknown
/// words as parsing will.
pub const FOLDS: usize = 10;

/// The known words around the start of one atom.
#[derive(Clone, Copy, Default)]
pub struct Matches {
    /// Bit `n` is set for a word of `n` atoms that ends here, starts here, or lies across.
    pub ending: u16,
    pub starting: u16,
    pub across: u16,
    /// The class of the longest word that ends here, starts here, or lies across.
    pub ending_class: Class,
    pub starting_class: Class,
    pub across_class: Class,
}

/// For a word's key, its class in the low byte and above it a bit for each fold that has it.
#[derive(Clone, Debug, Default)]
pub struct Dictionary(pub KeyTable);

/// The keys of the runs of atoms from `start` that may be words, shortest first.
#[inline]
fn words_from(passage: &Passage, start: isize) -> impl Iterator<Item = u64> {
    let mut word = None;
    (start..passage.end().min(start + LONGEST)).map(move |last| {
        let atom = passage[last].word;
        let longer = word.map_or(atom, |before| key([before, atom]));
        *word.insert(longer)
    })
}

impl Dictionary {
    /// A word keeps the class that it came with first.
    pub fn add(&mut self, word: u64, class: Class, fold: usize) {
        self.0.insert(word, self.0.get(word).unwrap_or(class.0.into()) | 0x100 << fold);
    }

    /// Adds a word of a lexicon, which no fold hides.
    pub fn add_listed(&mut self, word: u64, class: Class) {
        self.add(word, class, FOLDS);
    }

    /// Replaces `matches` by those at each atom and at the passage's end; none if there are no words.
    pub fn find(&self, passage: &Passage, hidden_fold: Option<usize>, matches: &mut Vec<Matches>) {
        matches.clear();
        if self.0.is_empty() {
            return;
        }
        matches.resize(passage.end() as usize + 1, Matches::default());
        let hidden = hidden_fold.map_or(0, |fold| 1 << fold);
        for start in 0..passage.end() {
            // The misses of one start's words overlap with the work on the start before it.
            words_from(passage, start + 1).for_each(|word| self.0.prefetch(word));
            for (end, word) in (start + 1..).zip(words_from(passage, start)) {
                let entry = self.0.get_or_zero(word);
                if entry >> 8 & !hidden == 0 {
                    continue;
                }
                let (class, length) = (Class(entry as u8), 1 << (end - start));
                let (start, end) = (start as usize, end as usize);
                matches[start].starting |= length;
                matches[start].starting_class = class;
                if length > matches[end].ending {
                    matches[end].ending_class = class;
                }
                matches[end].ending |= length;
                for inner in &mut matches[start + 1..end] {
                    if length > inner.across {
                        inner.across_class = class;
                    }
                    inner.across |= length;
                }
            }
        }
    }
}
