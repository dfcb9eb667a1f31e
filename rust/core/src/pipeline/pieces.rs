//! Cuts overlong sentences into pieces that are parsed alone, which keeps time and memory linear.

use std::ops::Range;

use crate::document::{Batch, Column};

/// The longest sentence that is parsed, or trained on, whole.
pub const MAX_WORDS: usize = 256;
/// Pieces are about as long as the long sentences that models have learned from.
const PIECE_WORDS: Range<usize> = 16..64;

/// The pieces of a sentence: itself, or runs that end at a full stop where there is one.
pub(super) fn pieces(batch: &Batch, words: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let longest = if words.len() > MAX_WORDS { PIECE_WORDS.end } else { MAX_WORDS };
    let mut start = words.start;
    std::iter::from_fn(move || {
        let is_stop = |&end: &usize| matches!(batch.get(Column::Form, end - 1), "." | "!" | "?" | ";" | "。");
        let end = match words.end - start {
            0 => return None,
            rest if rest <= longest => words.end,
            _ => (start + PIECE_WORDS.start..start + longest).find(is_stop).unwrap_or(start + longest),
        };
        Some(std::mem::replace(&mut start, end)..end)
    })
}
