//! The tagger's features. Its two chains are UPOS and XPOS.

use std::ops::Range;

use deprs_document::spelling::{hash, key, normalize, prefix, shape, suffix};
use deprs_document::{Batch, Column};

use super::{Lattice, Perceptron};

pub const FEATURES: usize = 22;
const WINDOW: usize = 2;

/// Hashes of one word. Zeros stand for a place outside the sentence.
#[derive(Clone, Copy, Default)]
struct Word {
    form: u64,
    normal: u64,
    shape: u64,
    suffixes: [u64; 4],
    prefixes: [u64; 3],
}

#[derive(Default)]
pub struct Features {
    words: Vec<Word>,
    normal: String,
}

impl Features {
    /// The features of each of `words`, which are one sentence.
    pub fn of(&mut self, batch: &Batch, words: Range<usize>) -> impl Iterator<Item = [u64; FEATURES]> {
        self.words.clear();
        self.words.extend([Word::default(); WINDOW]);
        for word in words {
            let form = batch.get(Column::Form, word);
            normalize(form, &mut self.normal);
            let (normal, shape) = (hash(&self.normal), shape(form));
            self.words.push(Word {
                form: key([normal, shape]),
                normal,
                shape,
                suffixes: [1, 2, 3, 4].map(|length| hash(suffix(&self.normal, length))),
                prefixes: [1, 2, 3].map(|length| hash(prefix(&self.normal, length))),
            });
        }
        self.words.extend([Word::default(); WINDOW]);
        self.words.windows(2 * WINDOW + 1).map(|window| {
            let [far_left, left, word, right, far_right] = window else { unreachable!("a window of five") };
            [
                key([0]),
                key([1, word.form]),
                key([2, far_left.normal]),
                key([3, left.normal]),
                key([4, word.normal]),
                key([5, right.normal]),
                key([6, far_right.normal]),
                key([7, left.normal, word.normal]),
                key([8, word.normal, right.normal]),
                key([9, word.suffixes[0]]),
                key([10, word.suffixes[1]]),
                key([11, word.suffixes[2]]),
                key([12, word.suffixes[3]]),
                key([13, word.prefixes[0]]),
                key([14, word.prefixes[1]]),
                key([15, word.prefixes[2]]),
                key([16, word.shape]),
                key([17, left.shape, word.shape]),
                key([18, word.shape, right.shape]),
                key([19, left.suffixes[2]]),
                key([20, right.suffixes[2]]),
                key([21, right.suffixes[1]]),
            ]
        })
    }

    /// Scores a sentence into `lattice`, ready for [`Perceptron::decode`].
    pub fn observe(
        &mut self,
        tagger: &Perceptron,
        batch: &Batch,
        words: Range<usize>,
        lattice: &mut Lattice,
    ) {
        tagger.begin(lattice);
        for features in self.of(batch, words) {
            tagger.observe(&features, lattice);
        }
    }
}
