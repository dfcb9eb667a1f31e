//! Yes-or-no decisions by logistic regression over hashed features.

use std::ops::Range;

use foldhash::HashMap;

use super::key_table::KeyTable;
use crate::store::Archive;
use crate::{Check, Result};

const EPOCHS: usize = 12;
const LEARNING_RATE: f32 = 0.25;
/// AdaGrad's sums start here, so that what is already right moves no weight far.
const FIRST_SUM: f32 = 0.3;
/// Examples with a smaller error teach nothing, which leaves most features without a weight.
const NEGLIGIBLE_ERROR: f32 = 0.005;
const NEGLIGIBLE_WEIGHT: f32 = 0.04;
/// The share of an example's features hidden at each step, so that general ones learn to decide alone.
const DROPOUT: f32 = 0.2;

/// A weight per feature, as the bits of an `f32`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Classifier(KeyTable);

impl Classifier {
    fn weight(&self, feature: u64) -> f32 {
        self.0.get(feature).map_or(0.0, f32::from_bits)
    }

    /// No, where nothing was learned.
    pub fn says_yes(&self, features: &[u64]) -> bool {
        features.iter().map(|&feature| self.weight(feature)).sum::<f32>() > 0.0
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
                let error = f32::from(*answer) - probability(score);
                if error.abs() < NEGLIGIBLE_ERROR {
                    continue;
                }
                for &feature in &shown {
                    sums[feature as usize] += error * error;
                    weights[feature as usize] += LEARNING_RATE * error / sums[feature as usize].sqrt();
                }
            }
        }
        for (&key, weight) in decisions.keys.iter().zip(weights) {
            if weight.abs() > NEGLIGIBLE_WEIGHT {
                self.0.insert(key, weight.to_bits());
            }
        }
        Ok(())
    }

    pub fn save(&self, name: &str, archive: &mut Archive) {
        self.0.save(name, archive);
    }

    pub fn load(name: &str, archive: &Archive) -> Result<Self> {
        KeyTable::load(name, archive).map(Self)
    }
}

/// The logistic function, with `exp(x)` as `(1 + x/256)^256`: the platforms' `exp`s differ in the last bit.
fn probability(score: f32) -> f32 {
    let mut power = 1.0 - score.clamp(-30.0, 30.0) / 256.0;
    for _ in 0..8 {
        power *= power;
    }
    1.0 / (1.0 + power)
}

/// Examples, with their features numbered once.
#[derive(Default)]
pub(crate) struct Decisions {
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
