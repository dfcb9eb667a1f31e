//! What an encoder takes and gives.

use std::ops::Range;

use deprs_kernel::TILE_ROWS;

use crate::layer::Input;

/// Enough rows to share each pass over the weights, and few enough for the second-level cache.
const SMALL_GROUP_ROWS: usize = 224;

/// Sentences that are encoded together, longest first. Each takes a row for ROOT and then one per word.
#[derive(Debug, Default)]
pub struct Group {
    /// Each sentence's words in the batch.
    pub words: Vec<Range<usize>>,
    /// Each sentence's rows.
    pub sentences: Vec<Range<usize>>,
}

impl Group {
    /// How many sentences of up to `words` words suit a small network.
    pub fn small_size(words: usize) -> usize {
        (SMALL_GROUP_ROWS / (words + 1)).max(1).next_multiple_of(TILE_ROWS)
    }

    pub fn clear(&mut self) {
        self.words.clear();
        self.sentences.clear();
    }

    pub fn push(&mut self, words: Range<usize>) {
        self.sentences.push(self.rows()..self.rows() + 1 + words.len());
        self.words.push(words);
    }

    pub fn rows(&self) -> usize {
        self.sentences.last().map_or(0, |last| last.end)
    }
}

/// `[row][width]`
#[derive(Clone, Copy)]
pub struct States<'a> {
    pub for_arcs: Input<'a>,
    /// Tags may gain from lower layers.
    pub for_tags: Input<'a>,
}
