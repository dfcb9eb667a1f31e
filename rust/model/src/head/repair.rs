//! Changes the labels and UPOS of a tree, as little as their scores allow, until they obey [`Constraints`].
//!
//! Of two words in conflict, the one that loses less takes its best choice that conflicts with no other
//! word's. So each change removes a conflict and adds none. Heads stay as they are.

use deprs_kernel::Matrix;

use super::constraints::Constraints;

/// One sentence's choices, and the scores behind them. Words count from 0.
pub struct Labelling<'a> {
    pub heads: &'a [u32],
    pub labels: &'a mut [u32],
    /// `[word][label]`
    pub label_scores: &'a Matrix,
    /// Empty where UPOS is not the network's to choose.
    pub upos: &'a mut [u32],
    /// `[first_row + word][UPOS]`
    pub upos_scores: &'a Matrix,
    pub first_row: usize,
}

#[derive(Default)]
pub struct RepairScratch {
    /// (head, group, word) for each word whose label is in a group.
    grouped: Vec<(u32, u16, usize)>,
    /// Per head, a bit for each group that it has a dependent in.
    taken: Vec<u64>,
}

/// Another choice for one word, and the score that it loses.
#[derive(Clone, Copy)]
struct Change {
    word: usize,
    label: usize,
    upos: Option<usize>,
    loss: f32,
}

impl Labelling<'_> {
    pub fn obey(&mut self, rules: &Constraints, scratch: &mut RepairScratch) {
        for word in 0..self.heads.len() {
            if let Some(head) = self.head_of(word)
                && rules.forbidden_children.get(self.label(head), self.label(word))
            {
                self.change_one_of(rules, &[word, head]);
            }
        }

        scratch.grouped.clear();
        if self.may_have_rivals(rules, &mut scratch.taken) {
            for (word, &head) in self.heads.iter().enumerate() {
                scratch.grouped.extend(self.group(rules, word).map(|group| (head, group, word)));
            }
        }
        scratch.grouped.sort_unstable();
        for rivals in scratch.grouped.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let (_, group, mut keeper) = rivals[0];
            for &(_, _, rival) in &rivals[1..] {
                self.change_one_of(rules, &[rival, keeper]);
                if self.group(rules, keeper) != Some(group) {
                    keeper = rival;
                }
            }
        }

        for word in 0..self.upos.len() {
            if rules.forbidden_upos.get(self.label(word), self.upos[word] as usize)
                && !self.is_joined(rules, word)
            {
                // Its label may stay, even where nothing could resolve a conflict of that label's.
                let fits = |label| label == self.label(word) || self.fits_the_tree(rules, word, label);
                self.apply(self.best_change(rules, word, fits));
            }
        }
    }

    /// Whether a head may have two dependents in one group. Few have, and this needs no sorting.
    fn may_have_rivals(&self, rules: &Constraints, taken: &mut Vec<u64>) -> bool {
        taken.clear();
        taken.resize(self.heads.len() + 1, 0);
        let mut twice = 0;
        for (word, &head) in self.heads.iter().enumerate() {
            let group = self.group(rules, word);
            let bit = u64::from(group.is_some()) << (group.unwrap_or(0) % 64);
            twice |= taken[head as usize] & bit;
            taken[head as usize] |= bit;
        }
        twice != 0
    }

    fn label(&self, word: usize) -> usize {
        self.labels[word] as usize
    }

    fn group(&self, rules: &Constraints, word: usize) -> Option<u16> {
        rules.single_groups[self.label(word)]
    }

    fn head_of(&self, word: usize) -> Option<usize> {
        (self.heads[word] as usize).checked_sub(1)
    }

    fn is_joined(&self, rules: &Constraints, word: usize) -> bool {
        (0..self.heads.len()).any(|other| self.head_of(other) == Some(word) && rules.joins[self.label(other)])
    }

    fn change_one_of(&mut self, rules: &Constraints, words: &[usize]) {
        let best_for = |&word| self.best_change(rules, word, |label| self.fits_the_tree(rules, word, label));
        self.apply(words.iter().filter_map(best_for).min_by(|a, b| a.loss.total_cmp(&b.loss)));
    }

    fn apply(&mut self, change: Option<Change>) {
        if let Some(Change { word, label, upos, .. }) = change {
            self.labels[word] = label as u32;
            if let Some(upos) = upos {
                self.upos[word] = upos as u32;
            }
        }
    }

    /// Whether `word` can take `label` beside the present labels of its head, siblings and dependents.
    fn fits_the_tree(&self, rules: &Constraints, word: usize, label: usize) -> bool {
        let group = rules.single_groups[label];
        (0..self.heads.len()).filter(|&other| other != word).all(|other| {
            if self.head_of(word) == Some(other) {
                !rules.forbidden_children.get(self.label(other), label)
            } else if self.head_of(other) == Some(word) {
                !rules.forbidden_children.get(label, self.label(other))
            } else {
                self.heads[other] != self.heads[word] || group.is_none() || self.group(rules, other) != group
            }
        })
    }

    /// The best of the labels that `fits` takes, with the best UPOS for it.
    fn best_change(&self, rules: &Constraints, word: usize, fits: impl Fn(usize) -> bool) -> Option<Change> {
        let scores = &self.label_scores.row(word)[..self.label_scores.columns()];
        // The first label is the root's, and no other word's.
        let labels = if self.heads[word] == 0 { 0..1 } else { 1..scores.len() };
        let takes_any_upos = self.is_joined(rules, word);
        let most_gain = self.upos.get(word).map_or(0.0, |&present| {
            let scores = &self.upos_scores.row(self.first_row + word)[..self.upos_scores.columns()];
            scores.iter().copied().fold(f32::MIN, f32::max) - scores[present as usize]
        });
        let mut best: Option<Change> = None;
        for label in labels {
            let mut change =
                Change { word, label, upos: None, loss: scores[self.label(word)] - scores[label] };
            // Another UPOS can gain no more than the best one leads by.
            if best.is_some_and(|best| change.loss - most_gain >= best.loss) {
                continue;
            }
            if let Some(&present) = self.upos.get(word) {
                let scores = &self.upos_scores.row(self.first_row + word)[..self.upos_scores.columns()];
                let allowed = (0..scores.len())
                    .filter(|&upos| takes_any_upos || !rules.forbidden_upos.get(label, upos));
                let Some(upos) = allowed.max_by(|&a, &b| scores[a].total_cmp(&scores[b])) else { continue };
                change.upos = Some(upos);
                change.loss += scores[present as usize] - scores[upos];
            }
            if best.is_none_or(|best| change.loss < best.loss) && fits(label) {
                best = Some(change);
            }
        }
        best
    }
}
