//! What to train, and how. The defaults are Python's.

use serde::Deserialize;

use crate::network::Spec;

/// The settings of one training run.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// The parsing network; none for a tagger alone.
    pub network: Option<Spec>,
    /// The start of all randomness.
    pub seed: u64,
    /// Passes of the perceptron tagger that comes with a window encoder.
    pub tagger_epochs: usize,
    /// Folds for the training data's predicted tags; below 2, gold tags are used.
    pub jackknife: usize,
    /// Weights start within ± this; without it, at a scale that suits each layer.
    pub init_range: Option<f32>,
    /// Dropout of the BiLSTM's inputs and outputs.
    pub encoder_dropout: f32,
    /// Dropout of the BiLSTM's state from step to step.
    pub recurrent_dropout: f32,
    /// How often each affix becomes unknown.
    pub affix_dropout: f32,
    /// How often a word that is dropped loses its pretrained vector too.
    pub vector_dropout: f32,
    /// A word becomes unknown with probability `word_dropout + rare / (rare + count)`.
    pub word_dropout: f32,
    /// See `word_dropout`.
    pub rare_word_dropout: f32,
    /// The cost of a wrong head or label in max-margin training (κ).
    pub margin: f32,
    /// The weight of each tag's loss beside those of heads and labels.
    pub tag_loss_weight: f32,
    /// How weights move.
    pub optimizer: OptimizerSettings,
    /// The pieces that a minibatch is cut into. They, not the threads, fix the order of sums.
    pub shards: usize,
}

/// The update rule, and what surrounds it.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OptimizerSettings {
    /// AdaGrad, with its accumulators starting here; without it, AdamW.
    pub adagrad_start: Option<f32>,
    /// L2 for AdaGrad (λ); decoupled decay for AdamW.
    pub l2: f32,
    /// The learning rate of embedding tables, as a share of the others'.
    pub table_rate: f32,
    /// The largest norm of a gradient.
    pub clip_norm: Option<f32>,
    /// The span of the weights' moving average, in steps; 0 for none.
    pub average_steps: usize,
}
