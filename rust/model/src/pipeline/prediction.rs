//! What the parsers find, as numbers.

use std::ops::{Index, IndexMut, Range};

use deprs_document::{Batch, Check, Error};
use deprs_kernel::Backend;
use deprs_kernel::decode::NoTree;

use crate::ParseOptions;
use crate::head::Search;
use crate::pack::Pack;

/// What is known of one word. Tags and labels are places in the inventory.
#[derive(Clone, Copy, Default)]
pub(super) struct Prediction {
    /// UPOS, XPOS and FEATS.
    pub tags: [Option<u32>; 3],
    /// Within its piece of the sentence, until the pieces are joined.
    pub head: u32,
    pub label: u32,
    pub probability: f32,
    /// Its IOB2 tag: 0 is `O`, the `B` of each label is odd, and its `I` comes next.
    pub entity: u32,
}

/// A prediction for each word of a stretch of a batch, indexed as the batch's words are.
#[derive(Default)]
pub(super) struct Predictions {
    first: usize,
    words: Vec<Prediction>,
    /// The words whose FEATS are not in the inventory, with those FEATS.
    pub new_bundles: Vec<(usize, String)>,
}

impl Predictions {
    /// Becomes empty predictions for the words of `sentences`, which are in order.
    pub fn reset(&mut self, sentences: &[Range<usize>]) {
        self.first = sentences.first().map_or(0, |first| first.start);
        self.words.resize(sentences.last().map_or(0, |last| last.end - self.first), Prediction::default());
        sentences.iter().for_each(|words| self.of_mut(words).fill(Prediction::default()));
        self.new_bundles.clear();
    }

    #[inline]
    pub fn of(&self, words: &Range<usize>) -> &[Prediction] {
        &self.words[words.start - self.first..words.end - self.first]
    }

    #[inline]
    pub fn of_mut(&mut self, words: &Range<usize>) -> &mut [Prediction] {
        &mut self.words[words.start - self.first..words.end - self.first]
    }
}

impl Index<usize> for Predictions {
    type Output = Prediction;

    #[inline]
    fn index(&self, word: usize) -> &Prediction {
        &self.words[word - self.first]
    }
}

impl IndexMut<usize> for Predictions {
    #[inline]
    fn index_mut(&mut self, word: usize) -> &mut Prediction {
        &mut self.words[word - self.first]
    }
}

/// One call's input, and a prediction for each of its words.
pub(super) struct Job<'a> {
    pub batch: &'a Batch,
    /// The words of the sentences to work on, and their language's pack.
    pub sentences: &'a [Range<usize>],
    pub pack: &'a Pack,
    pub options: &'a ParseOptions,
    pub check: Check<'a>,
    pub predictions: &'a mut Predictions,
}

pub(super) fn not_finite(_: NoTree) -> Error {
    Error::damaged("its scores are not finite")
}

/// Records the tree in `search` with its `labels` and, given a temperature, its heads' probabilities.
pub(super) fn record_tree(
    backend: Backend,
    search: &mut Search,
    labels: &[u32],
    temperature: Option<f32>,
    predictions: &mut [Prediction],
) {
    for (word, prediction) in predictions.iter_mut().enumerate() {
        prediction.head = search.heads[word];
        prediction.label = labels[word];
        if let Some(temperature) = temperature {
            prediction.probability = search.head_probability(backend, word + 1, temperature);
        }
    }
}
