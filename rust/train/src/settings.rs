//! What to train, and how. The defaults are Python's.

use deprs_kernel::Activation;
use deprs_model::architecture::Architecture;
use deprs_model::encoder::{BiLstmSpec, EncoderSpec, WindowSpec};
use deprs_model::head::HeadsSpec;
use serde::Deserialize;

/// The settings of one training run.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub(crate) network: NetworkSettings,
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
    /// Whether the BiLSTM multiplies in int8, but for the gradients of its weights.
    pub int8_products: bool,
    /// Whether the BiLSTM scores single features, and not whole bundles.
    pub single_features: bool,
    /// The most words that silver data adds to the vocabulary.
    pub silver_words: usize,
    /// The most words and affixes that get an embedding, if there is a limit.
    pub max_words: Option<usize>,
    /// See `max_words`.
    pub max_affixes: Option<usize>,
    pub(crate) optimizer: OptimizerSettings,
    /// The pieces that a minibatch is cut into. They, not the threads, fix the order of sums.
    pub shards: usize,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(crate) enum NetworkSettings {
    Tagger,
    Paper(WindowSpec),
    Context { encoder: BiLstmSpec, heads: HeadsSpec },
}

impl NetworkSettings {
    pub fn architecture(self) -> Architecture {
        match self {
            Self::Tagger => Architecture::Tagger,
            Self::Paper(parser) => {
                Architecture::Paper { parser, pruner: parser.siblings.then(|| pruner_of(parser)) }
            }
            Self::Context { encoder, heads } => {
                Architecture::Neural { encoder: EncoderSpec::BiLstm(encoder), heads }
            }
        }
    }
}

pub(crate) fn pruner_of(parser: WindowSpec) -> WindowSpec {
    WindowSpec {
        phrases: true,
        siblings: false,
        embedding_size: parser.embedding_size.min(32),
        hidden_size: parser.hidden_size.min(64),
        activation: Activation::TanhCube,
        hidden_dropout: 0.1,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase", deny_unknown_fields)]
pub(crate) enum UpdateRule {
    /// With its accumulators starting at `start`.
    AdaGrad {
        start: f32,
    },
    AdamW,
}

/// The update rule, and what surrounds it.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct OptimizerSettings {
    pub rule: UpdateRule,
    /// L2 for AdaGrad (λ); decoupled decay for AdamW.
    pub l2: f32,
    /// The learning rate of embedding tables, as a share of the others'.
    pub table_rate: f32,
    /// Tables list their commonest words and affixes first. The rate grows over so many rows, up to that share.
    pub common_rows: usize,
    /// The largest norm of a gradient.
    pub clip_norm: Option<f32>,
    /// The span of the weights' moving average, in steps; 0 for none.
    pub average_steps: usize,
}
