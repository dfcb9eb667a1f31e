//! What the shards of one step share, and the input of each.

use deprs_model::encoder::{Group, UNKNOWN};

use super::example::{Example, Inputs};
use super::settings::Settings;

#[derive(Clone, Copy)]
pub(crate) struct Step<'a> {
    pub settings: &'a Settings,
    /// Per row of the word embeddings, the probability of becoming unknown.
    pub word_dropout: &'a [f32],
    /// The size of the whole minibatch.
    pub sentences: usize,
    pub words: usize,
}

/// One piece of a minibatch, longest sentence first.
pub(crate) struct Shard<'a> {
    pub step: Step<'a>,
    pub examples: &'a [&'a Example],
    pub group: Group,
    /// Per row of the group, after dropout.
    pub inputs: Vec<Inputs>,
    pub rng: fastrand::Rng,
}

impl<'a> Shard<'a> {
    pub fn new(step: Step<'a>, examples: &'a [&'a Example], seed: u64) -> Self {
        let (mut group, mut inputs, mut rng) = (Group::default(), Vec::new(), fastrand::Rng::with_seed(seed));
        for example in examples {
            group.push(example.words.clone());
            inputs.push(Inputs::ROOT);
            inputs.extend(example.inputs.iter().map(|&word| step.with_dropout(word, &mut rng)));
        }
        Self { step, examples, group, inputs, rng }
    }
}

impl<'a> Step<'a> {
    pub fn new(settings: &'a Settings, word_dropout: &'a [f32], minibatch: &[&Example]) -> Self {
        let words = minibatch.iter().map(|example| example.inputs.len()).sum();
        Self { settings, word_dropout, sentences: minibatch.len(), words }
    }

    /// `inputs` with some of what they say about their word made unknown.
    fn with_dropout(&self, mut inputs: Inputs, rng: &mut fastrand::Rng) -> Inputs {
        let draw = rng.f32() / self.word_dropout[inputs.word as usize];
        if draw < 1.0 {
            inputs.word = UNKNOWN;
        }
        if draw < self.settings.vector_dropout {
            inputs.vector = UNKNOWN;
        }
        if self.settings.affix_dropout > 0.0 {
            for (affix, unknown) in inputs.affixes.iter_mut().zip(0..) {
                if rng.f32() < self.settings.affix_dropout {
                    *affix = unknown;
                }
            }
        }
        inputs
    }
}
