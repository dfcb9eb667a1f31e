//! The best tag sequence under emission and transition scores.

use super::{Score, best, larger};

/// The sequence decoder. Ties go to the earliest tag.
#[derive(Default)]
pub struct Viterbi<T> {
    tags: usize,
    /// `[position][tag]`: the best score of a sequence that ends there.
    table: Vec<T>,
}

/// Per previous tag, its lowest and highest transition.
pub fn bounds<T: Score>(tags: usize, transitions: &[T]) -> Vec<(T, T)> {
    let widened = |(low, high): (T, T), &x: &T| (if x < low { x } else { low }, larger(x, high));
    let rows = transitions.chunks_exact(tags.max(1)).take(tags);
    rows.map(|row| row.iter().fold((row[0], row[0]), widened)).collect()
}

impl<T: Score> Viterbi<T> {
    /// Writes the best sequence to `path` and returns its score. `emissions` yields a row of `tags`
    /// scores per position; `transitions` is `[previous][next]`, with a last row for START.
    pub fn decode<'a>(
        &mut self,
        tags: usize,
        emissions: impl Iterator<Item = &'a [T]>,
        transitions: &[T],
        path: &mut Vec<u32>,
    ) -> T
    where
        T: 'a,
    {
        self.decode_within(&bounds(tags, transitions), emissions, transitions, path)
    }

    /// As [`Viterbi::decode`], with the [`bounds`] of transitions that serve many sequences.
    pub fn decode_within<'a>(
        &mut self,
        bounds: &[(T, T)],
        emissions: impl Iterator<Item = &'a [T]>,
        transitions: &[T],
        path: &mut Vec<u32>,
    ) -> T
    where
        T: 'a,
    {
        let tags = bounds.len();
        let (between, start) = transitions.split_at(tags * tags);
        self.tags = tags;
        self.table.clear();
        for emission in emissions {
            let filled = self.table.len();
            self.table.resize(filled + tags, T::neg_infinity());
            let (earlier, row) = self.table.split_at_mut(filled);
            if filled == 0 {
                row.copy_from_slice(start);
            } else {
                let previous = &earlier[filled - tags..];
                let (leader, lead) = best(previous.iter().copied().enumerate());
                let floor = lead + bounds[leader].0;
                for (tag, &score) in previous.iter().enumerate() {
                    // Most tags trail the leader by more than any transition can make up.
                    if score + bounds[tag].1 >= floor {
                        for (cell, &transition) in row.iter_mut().zip(&between[tag * tags..]) {
                            *cell = larger(score + transition, *cell);
                        }
                    }
                }
            }
            for (cell, &score) in row.iter_mut().zip(emission) {
                *cell = *cell + score;
            }
        }

        path.clear();
        let Some(last) = (self.table.len() / tags).checked_sub(1) else { return T::zero() };
        let (mut tag, score) = best(self.scores(last).iter().copied().enumerate());
        path.push(tag as u32);
        for position in (1..=last).rev() {
            tag = self.backpointer(position, tag, transitions);
            path.push(tag as u32);
        }
        path.reverse();
        score
    }

    /// After decoding, the best score of a sequence ending in each tag at `position`.
    pub fn scores(&self, position: usize) -> &[T] {
        &self.table[position * self.tags..][..self.tags]
    }

    /// After decoding, the best tag before `tag` at `position`.
    pub fn backpointer(&self, position: usize, tag: usize, transitions: &[T]) -> usize {
        let previous = self.scores(position - 1).iter().enumerate();
        best(previous.map(|(before, &score)| (before, score + transitions[before * self.tags + tag]))).0
    }
}
