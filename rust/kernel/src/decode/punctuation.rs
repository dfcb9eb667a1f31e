//! Keeps punctuation from crossing other arcs, as Universal Dependencies requires.

use super::{ArcScores, Score, arcs_cross, best};

/// Gives each mark whose arc crosses another the best of the heads that it reaches without crossing.
///
/// `is_mark` takes a position from 1. Only a word that is no mark becomes a head, so a tree remains.
pub fn uncross_punctuation<T: Score>(
    arcs: &ArcScores<T>,
    heads: &mut [u32],
    is_mark: impl Fn(usize) -> bool,
) {
    let words = heads.len();
    if !arcs_cross(words, |word| Some(heads[word - 1] as usize)) {
        return;
    }
    for mark in (1..=words).filter(|&word| is_mark(word)) {
        let crosses = |head: usize| {
            let (left, right) = (head.min(mark), head.max(mark));
            let is_inside = |place: usize| left < place && place < right;
            let is_outside = |place: usize| place < left || right < place;
            (1..=words).any(|word| {
                let other = heads[word - 1] as usize;
                (is_inside(word) && is_outside(other)) || (is_outside(word) && is_inside(other))
            })
        };
        let present = heads[mark - 1] as usize;
        if present == 0 || !crosses(present) || heads.contains(&(mark as u32)) {
            continue;
        }
        let scored = arcs.heads_of(mark).iter().copied().enumerate().take(words + 1).skip(1);
        if let (head @ 1.., _) = best(scored.filter(|&(head, _)| !is_mark(head) && !crosses(head))) {
            heads[mark - 1] = head as u32;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_takes_its_best_head_that_crosses_nothing() {
        // The comma, word 3, hangs on the root across the arc from 2 to 4. It likes the earliest head best.
        let mut heads = [0, 1, 1, 2];
        let arcs = ArcScores::from_fn(4, |head, _| -(head as f32));
        uncross_punctuation(&arcs, &mut heads, |word| word == 3);
        assert_eq!(heads, [0, 1, 2, 2]);
    }

    #[test]
    fn other_words_may_cross() {
        let mut heads = [0, 1, 1, 2];
        uncross_punctuation(&ArcScores::from_fn(4, |_, _| 0.0), &mut heads, |_| false);
        assert_eq!(heads, [0, 1, 1, 2]);
    }
}
