//! Cuts overlong sentences into pieces that are parsed alone, which keeps time and memory linear.

use std::ops::Range;

use deprs_document::{Batch, Column};

use super::prediction::{Prediction, Predictions};

/// The longest sentence that is parsed, or trained on, whole.
pub const MAX_WORDS: usize = 256;
/// Pieces are about as long as the long sentences that models have learned from.
const PIECE_WORDS: Range<usize> = 16..64;

/// Adds the pieces of a sentence: itself, or runs that end at a full stop where there is one.
pub(super) fn cut(batch: &Batch, words: Range<usize>, pieces: &mut Vec<Range<usize>>) {
    let longest = if words.len() > MAX_WORDS { PIECE_WORDS.end } else { MAX_WORDS };
    let follows_stop =
        |&end: &usize| matches!(batch.get(Column::Form, end - 1), "." | "!" | "?" | ";" | "。");
    let mut start = words.start;
    while words.end - start > longest {
        let end = (start + PIECE_WORDS.start..start + longest).find(follows_stop).unwrap_or(start + longest);
        pieces.push(start..end);
        start = end;
    }
    pieces.push(start..words.end);
}

/// Makes one tree of the trees of a sentence's `pieces`, by hanging the later roots under the first with
/// `label`. No arc was scored for that, so their probability is 0.
pub(super) fn join(pieces: &[Range<usize>], label: u32, predictions: &mut Predictions) {
    let first = &pieces[0];
    let root = predictions.of(first).iter().position(|word| word.head == 0).map_or(0, |word| word + 1);
    for piece in &pieces[1..] {
        for word in predictions.of_mut(piece) {
            if word.head == 0 {
                *word = Prediction { head: root as u32, label, probability: 0.0, ..*word };
            } else {
                word.head += (piece.start - first.start) as u32;
            }
        }
    }
}
