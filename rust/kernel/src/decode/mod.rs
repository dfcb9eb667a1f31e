//! Decoders: functions of score tables.
//!
//! Positions count from ROOT at 0. A tree is `heads[dependent - 1]`, with exactly one 0. Minus
//! infinity forbids a part. Decoders keep their tables between calls, so reuse them.

mod crossing;
mod eisner;
mod mst;
mod punctuation;
mod sibling;
mod spans;
mod viterbi;

use std::hint::select_unpredictable;

pub use crossing::move_to_better_heads;
pub use eisner::Eisner;
pub use mst::ChuLiuEdmonds;
pub use punctuation::uncross_punctuation;
pub use sibling::{SiblingEisner, SiblingScores};
pub use spans::LikelySpans;
pub use viterbi::Viterbi;
pub use viterbi::bounds;

/// `f32` or `f64`.
pub trait Score: num_traits::Float + Default {}
impl<T: num_traits::Float + Default> Score for T {}

/// So many scores are compared together.
const LANES: usize = 8;

/// The scores forbid every tree.
#[derive(Debug, PartialEq, Eq)]
pub struct NoTree;

/// A score for every arc of a sentence.
#[derive(Clone, Debug, Default)]
pub struct ArcScores<T> {
    words: usize,
    /// The length of a row: whole lanes, so that no loop over one has a tail.
    stride: usize,
    /// `[dependent - 1][head]`
    scores: Vec<T>,
}

impl<T: Score> ArcScores<T> {
    /// Forbids every arc of a sentence of `words` words.
    pub fn reset(&mut self, words: usize) {
        (self.words, self.stride) = (words, (words + 1).next_multiple_of(LANES));
        self.scores.clear();
        self.scores.resize(words * self.stride, T::neg_infinity());
    }

    /// The table of `score(head, dependent)`.
    pub fn from_fn(words: usize, mut score: impl FnMut(usize, usize) -> T) -> Self {
        let mut table = Self::default();
        table.reset(words);
        for (head, dependent) in all_arcs(words) {
            table.set(head, dependent, score(head, dependent));
        }
        table
    }

    /// The sentence's length.
    pub fn words(&self) -> usize {
        self.words
    }

    /// The scores of all heads of one word.
    pub fn heads_of(&self, dependent: usize) -> &[T] {
        &self.scores[(dependent - 1) * self.stride..][..=self.words]
    }

    #[inline(always)]
    fn padded_row(&self, dependent: usize) -> &[[T; LANES]] {
        self.scores[(dependent - 1) * self.stride..][..self.stride].as_chunks().0
    }

    /// The score of a word's best head.
    #[inline(always)]
    fn best_score(&self, dependent: usize) -> T {
        let mut top = [T::neg_infinity(); LANES];
        for scores in self.padded_row(dependent) {
            top = std::array::from_fn(|lane| larger(scores[lane], top[lane]));
        }
        // Halving takes three steps in vectors, where a fold takes eight in turn.
        for half in [LANES / 2, LANES / 4, LANES / 8] {
            for lane in 0..half {
                top[lane] = larger(top[lane + half], top[lane]);
            }
        }
        top[0]
    }

    /// The score of one arc.
    #[inline(always)]
    pub fn get(&self, head: usize, dependent: usize) -> T {
        self.scores[self.place(head, dependent)]
    }

    /// Where an arc's score is kept. A word's heads have neighbouring places.
    #[inline(always)]
    pub fn place(&self, head: usize, dependent: usize) -> usize {
        (dependent - 1) * self.stride + head
    }

    /// Sets the score of the arc at `place`.
    #[inline(always)]
    pub fn set_at(&mut self, place: usize, score: T) {
        self.scores[place] = score;
    }

    /// Sets the score of one arc.
    pub fn set(&mut self, head: usize, dependent: usize, score: T) {
        self.set_at(self.place(head, dependent), score);
    }

    /// The first head that gives a word this `score`.
    #[inline(always)]
    fn head_with(&self, dependent: usize, score: T) -> u32 {
        let mut first = [u32::MAX; LANES];
        for (scores, start) in self.padded_row(dependent).iter().zip((0..).step_by(LANES)) {
            for lane in 0..LANES {
                first[lane] =
                    first[lane].min(if scores[lane] == score { start + lane as u32 } else { u32::MAX });
            }
        }
        first.into_iter().fold(u32::MAX, u32::min)
    }

    /// Gives each word its best head. Whether that is a tree, which then is the best tree.
    #[inline(always)]
    fn greedy_tree(&self, heads: &mut Vec<u32>) -> bool {
        heads.clear();
        for dependent in 1..=self.words {
            let score = self.best_score(dependent);
            if score == T::neg_infinity() {
                return false;
            }
            heads.push(self.head_with(dependent, score));
        }
        heads.iter().filter(|&&head| head == 0).count() == 1 && all_reach_root(heads)
    }
}

/// Each round doubles how far up a word has come, so no branch depends on a word's depth.
fn all_reach_root(heads: &mut Vec<u32>) -> bool {
    let words = heads.len();
    // The ancestors stand behind the heads for a while, from ROOT's own on.
    heads.push(0);
    heads.extend_from_within(..words);
    let ancestors = &mut heads[words..];
    let reach_root = (0..=words.max(1).ilog2()).any(|_| {
        let mut any = 0;
        for word in 1..=words {
            ancestors[word] = ancestors[ancestors[word] as usize];
            any |= ancestors[word];
        }
        any == 0
    });
    heads.truncate(words);
    reach_root
}

/// Every (head, dependent) of a sentence, by dependent.
pub fn all_arcs(words: usize) -> impl Iterator<Item = (usize, usize)> {
    (1..words + 1).flat_map(move |dependent| {
        (0..words + 1).filter(move |&head| head != dependent).map(move |head| (head, dependent))
    })
}

/// Whether any two arcs of a sentence cross. `head_of` takes a position from 1 to `words`.
pub fn arcs_cross(words: usize, head_of: impl Fn(usize) -> Option<usize>) -> bool {
    (1..=words).any(|dependent| {
        let head = head_of(dependent).unwrap_or(dependent);
        let (left, right) = (head.min(dependent), head.max(dependent));
        (left + 1..right).filter_map(&head_of).any(|other| other < left || other > right)
    })
}

/// The first of the best (index, score); (0, minus infinity) if all are forbidden.
fn best<T: Score>(candidates: impl Iterator<Item = (usize, T)>) -> (usize, T) {
    candidates.fold((0, T::neg_infinity()), |best, next| select_unpredictable(next.1 > best.1, next, best))
}

/// Compiles to one vector instruction, which `Float::max` with its care for NaN does not.
#[inline(always)]
fn larger<T: Score>(a: T, b: T) -> T {
    if a > b { a } else { b }
}
