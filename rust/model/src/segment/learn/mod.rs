//! Training a segmenter, from a treebank's text and from counts of raw text.

mod boundaries;
pub(super) mod counts;
mod segmenter;
mod spacing;
pub(super) mod treebank_text;
