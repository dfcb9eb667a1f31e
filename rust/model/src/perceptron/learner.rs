//! Training the structured perceptron.

use std::ops::Range;

use deprs_document::{Check, Result};
use deprs_kernel::decode::Viterbi;

use super::{Chain, Lattice, Perceptron, add_row, chains, is_dense};
use crate::vocabulary::KeyIndex;

/// Sequences with their features numbered once, to be learned from many times.
pub struct Examples {
    /// Tags per chain.
    sizes: Vec<usize>,
    features_per_position: usize,
    /// Weights to start from.
    start: Option<Perceptron>,
    index: KeyIndex,
    features: Vec<u32>,
    /// `[position][chain]`
    gold: Vec<Option<u32>>,
    sequences: Vec<Range<usize>>,
}

/// How long and how hard to train.
#[derive(Clone, Copy)]
pub struct Schedule {
    pub epochs: usize,
    pub margin: f32,
    pub seed: u64,
}

impl Examples {
    pub fn new(sizes: &[usize], features_per_position: usize, start: Option<&Perceptron>) -> Self {
        let known = start.iter().flat_map(|start| start.rows()).map(|(key, _)| key);
        let index = known.collect::<Vec<_>>().into();
        Self {
            sizes: sizes.to_vec(),
            features_per_position,
            start: start.cloned(),
            index,
            features: vec![],
            gold: vec![],
            sequences: vec![],
        }
    }

    /// Adds a position to the open sequence, with its gold tag in each chain where that is known.
    pub fn push(&mut self, features: &[u64], gold: &[Option<u32>]) {
        self.features.extend(features.iter().map(|&key| self.index.add(key)));
        self.gold.extend(gold);
    }

    pub fn end_sequence(&mut self) {
        self.sequences
            .push(self.sequences.last().map_or(0, |last| last.end)..self.gold.len() / self.sizes.len());
    }

    pub fn sequences(&self) -> usize {
        self.sequences.len()
    }

    pub fn learner(&self, margin: f32) -> Learner {
        let mut learner =
            Learner::new(&self.sizes, self.index.keys().len(), self.features_per_position, margin);
        if let Some(start) = &self.start {
            learner.start_from(start);
        }
        learner
    }

    /// One pass over `sequences`. Returns the number of wrong tags.
    pub fn teach(&self, learner: &mut Learner, sequences: &[usize], check: Check) -> Result<usize> {
        let (width, chains, mut mistakes) = (self.features_per_position, self.sizes.len(), 0);
        for &sequence in sequences {
            check()?;
            let Range { start, end } = self.sequences[sequence];
            mistakes += learner
                .learn(&self.features[start * width..end * width], &self.gold[start * chains..end * chains]);
        }
        Ok(mistakes)
    }

    /// The averaged weights, without features whose weights are all within `negligible` of zero.
    pub fn averaged(&self, learner: &Learner, negligible: f32) -> Perceptron {
        learner.averaged(self.index.keys(), negligible)
    }

    pub fn train(
        &self,
        sequences: &[usize],
        schedule: Schedule,
        negligible: f32,
        check: Check,
    ) -> Result<Perceptron> {
        let mut learner = self.learner(schedule.margin);
        let (mut order, mut rng) = (sequences.to_vec(), fastrand::Rng::with_seed(schedule.seed));
        for _ in 0..schedule.epochs {
            rng.shuffle(&mut order);
            self.teach(&mut learner, &order, check)?;
        }
        Ok(self.averaged(&learner, negligible))
    }
}

/// One feature's weights.
#[derive(Default)]
struct Row {
    tags: Vec<u16>,
    weights: Vec<f32>,
    /// The sum of each weight's changes times their step: its average is `weight - total / steps`.
    totals: Vec<f64>,
}

impl Row {
    /// Where the weight of `tag` is, among `all` tags. It is added if it is new.
    fn slot(&mut self, tag: usize, all: usize) -> usize {
        if self.tags.len() == all {
            return tag;
        }
        if let Some(slot) = self.tags.iter().position(|&listed| usize::from(listed) == tag) {
            return slot;
        }
        if is_dense(self.tags.len() + 1, all) {
            let full =
                Self { tags: (0..all as u16).collect(), weights: vec![0.0; all], totals: vec![0.0; all] };
            let sparse = std::mem::replace(self, full);
            for (slot, tag) in sparse.tags.into_iter().map(usize::from).enumerate() {
                (self.weights[tag], self.totals[tag]) = (sparse.weights[slot], sparse.totals[slot]);
            }
            return tag;
        }
        self.tags.push(tag as u16);
        self.weights.push(0.0);
        self.totals.push(0.0);
        self.tags.len() - 1
    }
}

/// Weights in training.
pub struct Learner {
    chains: Vec<Chain>,
    tags: usize,
    /// Per feature, its place in `rows`. The many that never change share the first, which is empty.
    places: Vec<u32>,
    rows: Vec<Row>,
    transition_totals: Vec<Vec<f64>>,
    steps: f64,
    features_per_position: usize,
    margin: f32,
    lattice: Lattice,
}

impl Learner {
    /// Zero weights for chains with `sizes` tags. While learning, wrong tags score `margin` more.
    pub fn new(sizes: &[usize], features: usize, features_per_position: usize, margin: f32) -> Self {
        let chains = chains(sizes);
        Self {
            transition_totals: chains.iter().map(|chain| vec![0.0; chain.transitions.len()]).collect(),
            chains,
            tags: sizes.iter().sum(),
            places: vec![0; features],
            rows: vec![Row::default()],
            steps: 0.0,
            features_per_position,
            margin,
            lattice: Lattice::default(),
        }
    }

    /// Copies a model whose features come first here, and whose tags come first in each chain.
    fn start_from(&mut self, start: &Perceptron) {
        let mut new_tag = Vec::new();
        for (old, new) in start.chains.iter().zip(&mut self.chains).filter(|(old, _)| old.tags > 0) {
            new_tag.extend(new.first..new.first + old.tags);
            for (previous, row) in old.transitions.chunks(old.tags).enumerate() {
                let previous = if previous == old.tags { new.tags } else { previous };
                new.transitions[previous * new.tags..][..old.tags].copy_from_slice(row);
            }
        }
        for (feature, (_, row)) in start.rows().into_iter().enumerate() {
            for cell in row {
                self.change(feature, new_tag[usize::from(start.tags[cell])], start.weights[cell]);
            }
        }
    }

    /// Decodes one sequence and, where it errs, moves the weights from its features to the gold
    /// sequence's. `gold` is `[position][chain]`; an unknown tag is never wrong. Returns the errors.
    pub fn learn(&mut self, features: &[u32], gold: &[Option<u32>]) -> usize {
        let mut lattice = std::mem::take(&mut self.lattice);
        let (width, chain_count) = (self.features_per_position, self.chains.len());
        lattice.reset(&self.chains);
        for (features, gold) in features.chunks(width).zip(gold.chunks(chain_count)) {
            let scores = lattice.push();
            for &feature in features {
                let row = &self.rows[self.places[feature as usize] as usize];
                add_row(scores, &row.tags, &row.weights);
            }
            for (chain, tag) in self.chains.iter().zip(gold) {
                if let Some(tag) = *tag {
                    scores[chain.first + tag as usize] -= self.margin;
                }
            }
        }
        let mut mistakes = 0;
        for chain in 0..chain_count {
            let Chain { first, tags, .. } = self.chains[chain];
            let (mut gold_before, mut predicted_before) = (tags, tags);
            for (position, &predicted) in lattice.decode(&self.chains[chain]).iter().enumerate() {
                let (right, predicted) =
                    (gold[position * chain_count + chain].unwrap_or(predicted) as usize, predicted as usize);
                for (before, tag, change) in [(gold_before, right, 1.0), (predicted_before, predicted, -1.0)]
                {
                    if (gold_before, right) != (predicted_before, predicted) {
                        self.chains[chain].transitions[before * tags + tag] += change;
                        self.chains[chain].bounds.take();
                        self.transition_totals[chain][before * tags + tag] += self.steps * f64::from(change);
                    }
                    if right != predicted {
                        for &feature in &features[position * width..][..width] {
                            self.change(feature as usize, first + tag, change);
                        }
                    }
                }
                mistakes += usize::from(right != predicted);
                (gold_before, predicted_before) = (right, predicted);
            }
        }
        self.steps += 1.0;
        self.lattice = lattice;
        mistakes
    }

    fn change(&mut self, feature: usize, tag: usize, change: f32) {
        if self.places[feature] == 0 {
            self.places[feature] = self.rows.len() as u32;
            self.rows.push(Row::default());
        }
        let row = &mut self.rows[self.places[feature] as usize];
        let slot = row.slot(tag, self.tags);
        row.weights[slot] += change;
        row.totals[slot] += self.steps * f64::from(change);
    }

    fn averaged(&self, keys: &[u64], negligible: f32) -> Perceptron {
        let average = |weight: f32, total: f64| weight - (total / self.steps.max(1.0)) as f32;
        let mut model = Perceptron {
            chains: self.chains.clone(),
            features: Default::default(),
            tags: Vec::new(),
            weights: Vec::new(),
        };
        for (chain, totals) in model.chains.iter_mut().zip(&self.transition_totals) {
            chain.bounds.take();
            for (weight, &total) in chain.transitions.iter_mut().zip(totals) {
                *weight = average(*weight, total);
            }
        }
        for (&key, &place) in keys.iter().zip(&self.places) {
            let (row, start) = (&self.rows[place as usize], model.weights.len());
            let averages = row
                .tags
                .iter()
                .zip(&row.weights)
                .zip(&row.totals)
                .map(|((&tag, &weight), &total)| (tag, average(weight, total)));
            let matters = |&(_, weight): &(u16, f32)| weight.abs() > negligible;
            let in_full = is_dense(averages.clone().filter(matters).count(), self.tags);
            for (tag, weight) in averages.filter(|cell| in_full || matters(cell)) {
                model.tags.push(tag);
                model.weights.push(weight);
            }
            if model.weights.len() > start {
                model.features.insert(key, (start as u32, model.weights.len() as u32));
            }
        }
        model
    }

    /// The present weight of a feature for a tag.
    pub fn weight(&self, feature: usize, tag: usize) -> f32 {
        let row = &self.rows[self.places[feature] as usize];
        row.tags.iter().position(|&listed| usize::from(listed) == tag).map_or(0.0, |slot| row.weights[slot])
    }

    /// A chain's present transitions: `[previous][next]`, with a last row for START.
    pub fn transitions(&self, chain: usize) -> &[f32] {
        &self.chains[chain].transitions
    }

    /// The score tables and the path of the latest decoding.
    pub fn latest_decoding(&self) -> (&Viterbi<f32>, &[u32]) {
        (&self.lattice.viterbi, &self.lattice.path)
    }
}
