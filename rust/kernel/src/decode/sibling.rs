//! Second-order Eisner over adjacent siblings (McDonald and Pereira, 2006), with one root.

use std::ops::Range;

use super::{NoTree, Score, best};

/// Scores of the allowed parts (head, sibling, dependent). The sibling is the head's previous
/// dependent on that side, or the head itself for none.
#[derive(Default)]
pub struct SiblingScores<T> {
    words: usize,
    /// `[head][dependent]`: where the arc's parts are.
    arcs: Vec<Range<u32>>,
    parts: Vec<(u32, T)>,
}

impl<T: Score> SiblingScores<T> {
    /// Forbids every part of a sentence of `words` words.
    pub fn reset(&mut self, words: usize) {
        self.words = words;
        self.arcs.clear();
        self.arcs.resize((words + 1) * (words + 1), 0..0);
        self.parts.clear();
    }

    /// Allows a part. The parts of one arc must be pushed together.
    pub fn push(&mut self, head: usize, sibling: usize, dependent: usize, score: T) {
        let arc = &mut self.arcs[head * (self.words + 1) + dependent];
        if arc.start == arc.end {
            arc.start = self.parts.len() as u32;
        }
        self.parts.push((sibling as u32, score));
        arc.end = self.parts.len() as u32;
    }

    /// The positions that can be the sibling in a part of this arc. ROOT's one child has none.
    pub fn siblings(head: usize, dependent: usize) -> Range<usize> {
        match head {
            0 => 0..1,
            _ if head < dependent => head..dependent,
            _ => dependent + 1..head + 1,
        }
    }

    fn of(&self, head: usize, dependent: usize) -> impl Iterator<Item = (usize, T)> {
        let arc = &self.arcs[head * (self.words + 1) + dependent];
        let parts = &self.parts[arc.start as usize..arc.end as usize];
        parts.iter().map(|&(sibling, score)| (sibling as usize, score))
    }
}

/// The second-order projective decoder.
#[derive(Default)]
pub struct SiblingEisner<T> {
    size: usize,
    /// `[kind][from][to]`: the best split and its score.
    chart: Vec<(usize, T)>,
    pending: Vec<(Kind, usize, usize)>,
}

#[derive(Clone, Copy)]
enum Kind {
    /// A head and all that it governs up to `to`. Splits at its last dependent.
    Complete,
    /// A head, its dependent `to` and all between. Splits at the sibling.
    Arc,
    /// Two adjacent siblings, `from < to`, and all between. Splits after the left one's last word.
    Siblings,
}
use Kind::{Arc, Complete, Siblings};

fn toward(from: usize, to: usize) -> usize {
    if from < to { from + 1 } else { from - 1 }
}

impl<T: Score> SiblingEisner<T> {
    fn index(&self, kind: Kind, from: usize, to: usize) -> usize {
        (kind as usize * self.size + from) * self.size + to
    }

    fn score(&self, kind: Kind, from: usize, to: usize) -> T {
        self.chart[self.index(kind, from, to)].1
    }

    fn set(&mut self, kind: Kind, from: usize, to: usize, best: (usize, T)) {
        let index = self.index(kind, from, to);
        self.chart[index] = best;
    }

    /// Writes the best tree to `heads`.
    pub fn decode(&mut self, scores: &SiblingScores<T>, heads: &mut Vec<u32>) -> Result<(), NoTree> {
        let n = scores.words;
        heads.clear();
        heads.resize(n, 0);
        if n == 0 {
            return Ok(());
        }
        self.fill(scores);
        let (root, score) = best((1..=n).map(|word| {
            let sides = self.score(Complete, word, 1) + self.score(Complete, word, n);
            (word, best(scores.of(0, word)).1 + sides)
        }));
        if score == T::neg_infinity() {
            return Err(NoTree);
        }
        self.pending.extend([(Complete, root, 1), (Complete, root, n)]);
        while let Some((kind, from, to)) = self.pending.pop() {
            let split = self.chart[self.index(kind, from, to)].0;
            match kind {
                Complete if from == to => {}
                Complete => self.pending.extend([(Arc, from, split), (Complete, split, to)]),
                Siblings => self.pending.extend([(Complete, from, split), (Complete, to, split + 1)]),
                Arc if split == from => self.pending.push((Complete, to, toward(from, to))),
                Arc => self.pending.extend([(Arc, from, split), (Siblings, split.min(to), split.max(to))]),
            }
            if let Arc = kind {
                heads[to - 1] = from as u32;
            }
        }
        Ok(())
    }

    fn fill(&mut self, scores: &SiblingScores<T>) {
        let n = scores.words;
        self.size = n + 1;
        self.chart.clear();
        self.chart.resize(3 * self.size * self.size, (0, T::zero()));
        for width in 1..n {
            for left in 1..=n - width {
                let right = left + width;
                // S[l, r] = max over k of C[l → k] + C[k + 1 ← r]
                let halves = |k| (k, self.score(Complete, left, k) + self.score(Complete, right, k + 1));
                self.set(Siblings, left, right, best((left..right).map(halves)));
                for (head, end, between) in [(left, right, left + 1..right + 1), (right, left, left..right)] {
                    // I[h, m] = max of C[m → next to h] + part(h, none, m)
                    //           and, over s, I[h, s] + S[s, m] + part(h, s, m)
                    let arc = best(scores.of(head, end).map(|(sibling, part)| {
                        let inner = if sibling == head {
                            self.score(Complete, end, toward(head, end))
                        } else {
                            self.score(Arc, head, sibling)
                                + self.score(Siblings, sibling.min(end), sibling.max(end))
                        };
                        (sibling, inner + part)
                    }));
                    self.set(Arc, head, end, arc);
                    // C[h → e] = max over m of I[h, m] + C[m → e]
                    let halves = |m| (m, self.score(Arc, head, m) + self.score(Complete, m, end));
                    self.set(Complete, head, end, best(between.map(halves)));
                }
            }
        }
    }
}
