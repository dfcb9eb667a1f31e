//! A model's networks in training. It takes vocabularies, and steps over examples that it does not own.

use std::cmp::Reverse;
use std::sync::Arc;

use deprs_document::spelling::key;
use deprs_document::{Result, Workers};
use deprs_kernel::Backend;
use deprs_model::encoder::Forms;
use deprs_model::inventory::Inventory;
use deprs_model::layer::{Arithmetic, Precision};
use deprs_model::model::{Model, PARSER, PRUNER};
use deprs_model::store::Archive;

use super::example::Example;
use super::learner::Learner;
use super::network::{Layers, Network};
use super::neural::NeuralNetwork;
use super::paper::{Objective, PaperNetwork};
use super::settings::{NetworkSettings, OptimizerSettings, Settings, UpdateRule, pruner_of};
use super::step::Step;
use super::vocabularies::Pretrained;

/// The pruner learns beside the second-order network, with settings of its own.
const PRUNER_OPTIMIZER: OptimizerSettings = OptimizerSettings {
    rule: UpdateRule::AdamW,
    l2: 0.02,
    table_rate: 1.0,
    common_rows: 0,
    clip_norm: Some(2.0),
    average_steps: 500,
};
const PRUNER_LEARNING_RATE: f32 = 0.002;

/// What the networks' shapes and inputs depend on.
pub(crate) struct Vocabularies {
    pub inventory: Arc<Inventory>,
    pub forms: Forms,
    pub pretrained: Option<Arc<Pretrained>>,
    /// How often the data uses each row of the word embeddings.
    pub word_uses: Vec<u64>,
}

pub(crate) struct Trainer {
    settings: Settings,
    pub word_dropout: Vec<f32>,
    /// The parser and then any pruner; none for a tagger.
    pub learners: Vec<Learner>,
    pub steps: u64,
}

impl Trainer {
    pub fn new(
        settings: Settings,
        vocabularies: &Vocabularies,
        start: Option<&Model>,
        backend: Backend,
    ) -> Result<Self> {
        let Vocabularies { inventory, forms, pretrained, word_uses } = vocabularies;
        let paper = |spec, objective| {
            Network::new(|layout| {
                Layers::Paper(Box::new(PaperNetwork::new(
                    layout,
                    spec,
                    objective,
                    inventory,
                    forms,
                    pretrained.as_ref(),
                )))
            })
        };
        let (parser, pruner) = match settings.network {
            NetworkSettings::Tagger => (None, None),
            NetworkSettings::Paper(spec) => (
                Some(paper(spec, Objective::MaxMargin)),
                spec.siblings.then(|| paper(pruner_of(spec), Objective::CrossEntropy)),
            ),
            NetworkSettings::Context { encoder, heads } => {
                let layers = |layout: &mut _| {
                    NeuralNetwork::new(layout, encoder, heads, inventory, forms, pretrained.as_ref())
                };
                (Some(Network::new(|layout| Layers::Neural(layers(layout).into()))), None)
            }
        };

        let precision = if settings.int8_products { Precision::Int8 } else { Precision::Floats };
        let (mut learners, arithmetic) = (Vec::new(), Arithmetic { backend, precision });
        if let Some(network) = parser {
            let weights = network.initial_weights(
                settings.init_range,
                start.map(|start| &start.parser),
                settings.seed,
            )?;
            learners.push(Learner::new(network, weights, settings.optimizer, settings.shards, arithmetic));
        }
        if let Some(network) = pruner {
            let weights = network.initial_weights(None, start.map(|start| &start.pruner), settings.seed)?;
            learners.push(Learner::new(network, weights, PRUNER_OPTIMIZER, settings.shards, arithmetic));
        }
        let rare = settings.rare_word_dropout;
        let dropout_of = |&uses: &u64| settings.word_dropout + rare / (rare + uses.max(1) as f32);
        Ok(Self { word_dropout: word_uses.iter().map(dropout_of).collect(), settings, learners, steps: 0 })
    }

    /// Learns from one minibatch, and returns the parser's loss.
    pub fn step(&mut self, mut examples: Vec<&Example>, learning_rate: f32, workers: Workers) -> Result<f32> {
        examples.sort_by_key(|example| Reverse(example.inputs.len()));
        self.steps += 1;
        let step = Step::new(&self.settings, &self.word_dropout, &examples);
        let (seed, mut losses) = (key([self.settings.seed, self.steps]), Vec::new());
        for (learner, learning_rate) in self.learners.iter_mut().zip([learning_rate, PRUNER_LEARNING_RATE]) {
            let gathered = learner.gather_gradient(step, &examples, seed, workers)?;
            learner.descend(gathered.norm, learning_rate, self.steps, workers)?;
            losses.push(gathered.loss);
        }
        Ok(losses.first().copied().unwrap_or_default())
    }

    /// Gives `model` the weights as they stand, averaged, with these rows of the word embeddings.
    pub fn export(&self, word_rows: &[u32], model: &mut Model) -> Result<()> {
        for (learner, tensors) in self.learners.iter().zip([&mut model.parser, &mut model.pruner]) {
            *tensors = learner.export(self.steps, word_rows)?;
        }
        Ok(())
    }

    pub fn save(&mut self, archive: &mut Archive) {
        for (learner, name) in self.learners.iter_mut().zip([PARSER, PRUNER]) {
            archive.put_section(name, &learner.save());
        }
    }

    pub fn restore(&mut self, archive: &Archive, steps: u64) -> Result<()> {
        for (learner, name) in self.learners.iter_mut().zip([PARSER, PRUNER]) {
            learner.restore(&archive.section(name))?;
        }
        self.steps = steps;
        Ok(())
    }
}
