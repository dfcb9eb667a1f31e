//! The arcs of a sentence that are worth scoring, as a set of heads for each word.

use super::constraints::Reach;
use crate::MAX_WORDS;

/// A set of positions takes one `u64` for each *stretch* of so many.
pub(super) const STRETCH: usize = u64::BITS as usize;

#[derive(Default)]
pub struct Candidates {
    words: usize,
    /// `[stretch][dependent - 1]`, with a bit for each head.
    heads: Vec<u64>,
    /// Scratch: the UPOS that a stretch has, each with its positions.
    tags: Vec<(usize, u64)>,
}

/// A [`Reach`] whose distances are no longer than a sentence.
pub struct BoundedReach {
    tags: usize,
    /// `[dependent's UPOS][head's UPOS]`: how far after the dependent the head may stand, and how far before.
    distances: Vec<[i32; 2]>,
}

impl BoundedReach {
    pub fn new(reach: &Reach) -> Self {
        let bounded = |pair: &[u16; 2]| pair.map(|distance| i32::from(distance).min(MAX_WORDS as i32));
        Self { tags: reach.tags, distances: reach.distances.as_chunks().0.iter().map(bounded).collect() }
    }
}

/// The positions from `start` on, which may lie two sentences' lengths outside the stretch. It takes a table,
/// since the compiler turns a clamp into branches, and those are mispredicted.
#[inline(always)]
fn from(start: i32) -> u64 {
    const SIZE: usize = (8 * MAX_WORDS).next_power_of_two();
    static SETS: [u64; SIZE] = {
        // Negative starts wrap around to the second half.
        let (mut sets, mut start) = ([u64::MAX; SIZE], 0);
        while start < SIZE / 2 {
            sets[start] = if start < STRETCH { u64::MAX << start } else { 0 };
            start += 1;
        }
        sets
    };
    SETS[start as usize % SIZE]
}

/// The members of a set, lowest first.
#[inline(always)]
pub(super) fn members(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}

/// Replaces `candidates` by the arcs whose head passes the test that `heads_of(dependent)` gives.
pub fn list_arcs<F: Fn(usize) -> bool>(
    words: usize,
    heads_of: impl Fn(usize) -> F,
    candidates: &mut Candidates,
) {
    candidates.words = words;
    candidates.heads.clear();
    for first in (0..=words).step_by(STRETCH) {
        candidates.heads.extend((1..=words).map(|dependent| {
            let (is_wanted, heads) = (heads_of(dependent), first..(words + 1).min(first + STRETCH));
            heads.fold(0, |set, head| set | u64::from(is_wanted(head)) << (head - first))
        }));
    }
}

impl Candidates {
    /// Becomes the arcs from ROOT, and those within `reach`. `tags` has the UPOS of each position, with any
    /// for ROOT.
    pub fn list_within(&mut self, reach: &BoundedReach, tags: &[u32]) {
        self.words = tags.len() - 1;
        self.heads.clear();
        for (first, stretch) in (0..).step_by(STRETCH).zip(tags.chunks(STRETCH)) {
            self.tags.clear();
            self.tags.extend((0..reach.tags).map(|tag| (tag, 0)));
            for (place, &tag) in stretch.iter().enumerate() {
                self.tags[tag as usize].1 |= 1 << place;
            }
            self.tags.retain(|&(_, positions)| positions != 0);
            self.heads.extend(tags[1..].iter().zip(1 - first..).map(|(&own, place)| {
                let distances = &reach.distances[own as usize * reach.tags..];
                self.tags.iter().fold(u64::from(first == 0), |set, &(tag, positions)| {
                    let [after, before] = distances[tag];
                    set | positions & from(place - before) & !from(place + after + 1)
                })
            }));
        }
    }

    /// For each word and each stretch: the word, the stretch's first position, and the heads there that give
    /// an arc in `direction`.
    #[inline(always)]
    pub(super) fn sets(&self, direction: usize) -> impl Iterator<Item = (usize, usize, u64)> {
        let stretches = self.heads.chunks(self.words.max(1)).zip((0..).step_by(STRETCH));
        stretches.flat_map(move |(sets, first)| {
            sets.iter().zip(1..).map(move |(&set, dependent)| {
                let place = dependent as i32 - first as i32;
                (dependent, first, set & if direction == 0 { from(place + 1) } else { !from(place) })
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arcs_of(candidates: &Candidates) -> Vec<(usize, usize)> {
        let sets = (0..2).flat_map(|direction| candidates.sets(direction));
        let mut arcs: Vec<_> =
            sets.flat_map(|(word, first, set)| members(set).map(move |head| (word, first + head))).collect();
        arcs.sort_unstable();
        arcs
    }

    #[test]
    fn the_sets_hold_the_arcs_within_reach() {
        let mut rng = fastrand::Rng::with_seed(1);
        let reach = Reach { tags: 11, distances: (0..242).map(|_| rng.u16(1..12).pow(3)).collect() };
        for words in [0, 1, 2, 30, 63, 64, 65, 127, 128, 256] {
            let tags: Vec<u32> = (0..=words).map(|_| rng.u32(..11)).collect();
            let is_wanted = |word: usize, head: usize| {
                let place = reach.place(tags[head] as usize, tags[word] as usize, head < word);
                head != word && (head == 0 || head.abs_diff(word) <= reach.distances[place].into())
            };
            let pairs = (1..=words).flat_map(|word| (0..=words).map(move |head| (word, head)));
            let expected: Vec<_> = pairs.filter(|&(word, head)| is_wanted(word, head)).collect();
            let mut candidates = Candidates::default();
            candidates.list_within(&BoundedReach::new(&reach), &tags);
            assert_eq!(arcs_of(&candidates), expected);
            list_arcs(words, |word| move |head| is_wanted(word, head), &mut candidates);
            assert_eq!(arcs_of(&candidates), expected);
        }
    }
}
