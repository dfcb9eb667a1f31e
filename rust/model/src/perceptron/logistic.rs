//! Yes-or-no decisions, and choices among several options, by logistic regression over hashed features.

use std::ops::Range;

use deprs_document::{Check, Result};
use foldhash::HashMap;

use super::key_table::KeyTable;
use crate::store::Archive;

const EPOCHS: usize = 12;
const CHOICE_EPOCHS: usize = 6;
const LEARNING_RATE: f32 = 0.25;
/// AdaGrad's sums start here, so that what is already right moves no weight far.
const FIRST_SUM: f32 = 0.3;
/// Examples with a smaller error teach nothing, which leaves most features without a weight.
const NEGLIGIBLE_ERROR: f32 = 0.005;
const NEGLIGIBLE_WEIGHT: f32 = 0.1;
/// The share of an example's features hidden at each step, so that general ones learn to decide alone.
const DROPOUT: f32 = 0.2;

/// A weight per feature, as the bits of an `f32`.
#[derive(Clone, Debug, Default)]
pub struct Classifier(KeyTable);

impl Classifier {
    #[inline]
    fn weight(&self, feature: u64) -> f32 {
        f32::from_bits(self.0.get_or_zero(feature))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The logit, which is 0 where nothing was learned.
    pub fn score(&self, features: &[u64]) -> f32 {
        self.prefetch(features);
        self.sum(features)
    }

    #[inline]
    pub fn prefetch(&self, features: &[u64]) {
        features.iter().for_each(|&feature| self.0.prefetch(feature));
    }

    /// As [`Classifier::score`], for features that have been fetched ahead.
    #[inline]
    pub fn sum(&self, features: &[u64]) -> f32 {
        features.iter().map(|&feature| self.weight(feature)).sum()
    }

    /// Goes on learning to give the right option of each of `choices` the highest score.
    pub fn learn_choices(&mut self, choices: &Choices, check: Check) -> Result<()> {
        let Decisions { keys, features, examples, .. } = &choices.options;
        let mut weights: Vec<f32> = keys.iter().map(|&key| self.weight(key)).collect();
        let mut sums = vec![FIRST_SUM; weights.len()];
        let (mut order, mut rng, mut scores) =
            (choices.choices.clone(), fastrand::Rng::with_seed(0), Vec::new());
        for _ in 0..CHOICE_EPOCHS {
            rng.shuffle(&mut order);
            for options in order.iter().map(|options| &examples[options.clone()]) {
                check()?;
                // All options hide the same templates, so that they stay comparable.
                let hidden = rng.u64(..) & rng.u64(..);
                let shown = |own: &Range<usize>| {
                    let places =
                        own.clone().enumerate().filter(move |(place, _)| hidden >> (place % 64) & 1 == 0);
                    places.map(|(_, index)| features[index] as usize)
                };
                scores.clear();
                scores.extend(
                    options.iter().map(|(own, _)| shown(own).map(|feature| weights[feature]).sum::<f32>()),
                );
                let highest = scores.iter().copied().fold(f32::MIN, f32::max);
                let total: f32 = scores.iter().map(|score| exp(score - highest)).sum();
                for ((own, is_right), score) in options.iter().zip(&scores) {
                    let error = f32::from(*is_right) - exp(score - highest) / total;
                    for feature in shown(own).filter(|_| error.abs() >= NEGLIGIBLE_ERROR) {
                        sums[feature] += error * error;
                        weights[feature] += LEARNING_RATE * error / sums[feature].sqrt();
                    }
                }
            }
        }
        self.keep(keys, weights);
        Ok(())
    }

    /// Takes the weights that matter, rounded to 16ths so that a model's file compresses well.
    fn keep(&mut self, keys: &[u64], weights: Vec<f32>) {
        for (&key, weight) in keys.iter().zip(weights) {
            if weight.abs() > NEGLIGIBLE_WEIGHT {
                self.0.insert(key, ((weight * 16.0).round() / 16.0).to_bits());
            }
        }
    }

    /// Goes on learning from `decisions`.
    pub fn learn(&mut self, decisions: &Decisions, seed: u64, check: Check) -> Result<()> {
        let mut weights: Vec<f32> = decisions.keys.iter().map(|&key| self.weight(key)).collect();
        let mut sums = vec![FIRST_SUM; weights.len()];
        let (mut order, mut shown) = (decisions.examples.clone(), Vec::new());
        let mut rng = fastrand::Rng::with_seed(seed);
        for _ in 0..EPOCHS {
            rng.shuffle(&mut order);
            for (features, answer) in &order {
                check()?;
                shown.clear();
                shown.extend(decisions.features[features.clone()].iter().filter(|_| rng.f32() >= DROPOUT));
                let score: f32 = shown.iter().map(|&feature: &u32| weights[feature as usize]).sum();
                let error = f32::from(*answer) - 1.0 / (1.0 + exp(-score));
                if error.abs() < NEGLIGIBLE_ERROR {
                    continue;
                }
                for &feature in &shown {
                    sums[feature as usize] += error * error;
                    weights[feature as usize] += LEARNING_RATE * error / sums[feature as usize].sqrt();
                }
            }
        }
        self.keep(&decisions.keys, weights);
        Ok(())
    }

    pub fn save(&self, name: &str, archive: &mut Archive) {
        self.0.save(name, archive);
    }

    pub fn load(name: &str, archive: &Archive) -> Result<Self> {
        KeyTable::load(name, archive).map(Self)
    }
}

/// `exp(x)` as `(1 + x/256)^256`: the platforms' own functions differ in the last bit.
fn exp(x: f32) -> f32 {
    let mut power = 1.0 + x.clamp(-30.0, 30.0) / 256.0;
    for _ in 0..8 {
        power *= power;
    }
    power
}

/// Examples, with their features numbered once.
#[derive(Default)]
pub struct Decisions {
    keys: Vec<u64>,
    ids: HashMap<u64, u32>,
    features: Vec<u32>,
    examples: Vec<(Range<usize>, bool)>,
}

impl Decisions {
    pub fn push(&mut self, features: &[u64], answer: bool) {
        let start = self.features.len();
        for &key in features {
            let id = *self.ids.entry(key).or_insert_with(|| {
                self.keys.push(key);
                self.keys.len() as u32 - 1
            });
            self.features.push(id);
        }
        self.examples.push((start..self.features.len(), answer));
    }
}

/// Examples that each have several options, of which one is right.
#[derive(Default)]
pub struct Choices {
    options: Decisions,
    /// Each one's places among the options.
    choices: Vec<Range<usize>>,
}

impl Choices {
    /// `options` are the features of each.
    pub fn push(&mut self, options: impl Iterator<Item = Vec<u64>>, answer: usize) {
        let first = self.options.examples.len();
        for (index, features) in options.enumerate() {
            self.options.push(&features, index == answer);
        }
        self.choices.push(first..self.options.examples.len());
    }
}
