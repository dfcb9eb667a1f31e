//! The BiLSTM and its heads in training. All losses are cross-entropies, as means over the minibatch's words.

use std::sync::Arc;

use deprs_kernel::Matrix;
use deprs_model::encoder::{BiLstmSpec, Forms};
use deprs_model::head::{HeadsSpec, SentenceTerms};
use deprs_model::inventory::{FEATS, Inventory, TAG_NAMES};
use deprs_model::layer::Precision;

use super::bilstm::{BiLstm, BiLstmTape, StateGradients};
use super::loss::{FeatureLoss, Losses, cross_entropy, marginal_cross_entropy};
use super::params::{Layer, Layout, Pass};
use super::scorer::{Scorer, ScorerShape, ScorerTape};
use super::step::Shard;
use super::vocabularies::Pretrained;

/// Few words are entities, so beside the other tags' their loss would be too small to shape the encoder.
const ENTITY_WEIGHT: f32 = 3.0;

pub(crate) struct NeuralNetwork {
    pub encoder: BiLstm,
    arcs: Head,
    labels: Head,
    /// UPOS, XPOS and FEATS, where the treebank has them.
    tags: [Option<Layer>; 3],
    features: FeatureLoss,
    entities: Option<Layer>,
}

struct Head {
    projection: Layer,
    scorer: Scorer,
}

#[derive(Default)]
pub(crate) struct NeuralTape {
    encoder: BiLstmTape,
    d_states: StateGradients,
    arcs: ScorerTape,
    labels: ScorerTape,
    /// `[row][tag]`, and then the gradient at those scores.
    tag_scores: Matrix,
    losses: Losses,
}

impl NeuralNetwork {
    pub fn new(
        layout: &mut Layout,
        spec: BiLstmSpec,
        heads: HeadsSpec,
        inventory: &Inventory,
        forms: &Forms,
        pretrained: Option<&Arc<Pretrained>>,
    ) -> Self {
        let (encoder, width) = (BiLstm::new(layout, spec, forms, pretrained), 2 * spec.units);
        let mut head = |name: &str, columns, slots, units, outputs| {
            let shape = ScorerShape {
                slots,
                activation: heads.activation,
                embedding_size: spec.embedding_size,
                units,
                outputs,
            };
            Head {
                projection: layout.projection(&format!("{name}.projection"), width, columns, Precision::Int8),
                scorer: Scorer::new(layout, name, shape),
            }
        };
        let arcs = head("arcs", heads.arc_columns(), heads.arc_slots(), heads.arc_size, 1);
        let labels = head(
            "labels",
            heads.label_columns(),
            heads.label_slots(),
            heads.label_size,
            inventory.labels.len(),
        );
        let tags = std::array::from_fn(|column| {
            let count =
                if column == FEATS { inventory.feats_outputs().len() } else { inventory.tags[column].len() };
            (count > 0).then(|| layout.affine(TAG_NAMES[column], width, count, Precision::Int8))
        });
        let entity_tags = inventory.entity_tags().len();
        let entities =
            (entity_tags > 0).then(|| layout.affine("entities", width, entity_tags, Precision::Int8));
        Self { encoder, arcs, labels, tags, features: FeatureLoss::new(inventory), entities }
    }

    /// Adds the gradient of `shard`, and returns its share of the loss.
    pub fn learn(&self, pass: &mut Pass, shard: &mut Shard, tape: &mut NeuralTape) -> f32 {
        self.encoder.forward(pass, shard, &mut tape.encoder);
        let loss = self.learn_trees(pass, shard, tape) + self.learn_tags(pass, shard, tape);
        self.encoder.backward(pass, shard, &mut tape.encoder, &mut tape.d_states);
        loss
    }

    fn learn_trees(&self, pass: &mut Pass, shard: &Shard, tape: &mut NeuralTape) -> f32 {
        let NeuralTape { encoder, d_states, arcs: arc_tape, labels: label_tape, losses, .. } = tape;
        let (states, sentences) = (encoder.states_for_arcs(), &shard.group.sentences);
        pass.forward(self.arcs.projection, states, &mut arc_tape.terms);
        pass.forward(self.labels.projection, states, &mut label_tape.terms);
        let arcs = self.arcs.scorer.for_arcs(pass.params, self.arcs.scorer.begin(pass, sentences, arc_tape));
        let labels =
            self.labels.scorer.for_labels(pass.params, self.labels.scorer.begin(pass, sentences, label_tape));

        let (weight, mut loss) = (1.0 / shard.step.words as f32, 0.0);
        for (rows, example) in sentences.iter().zip(shard.examples) {
            loss += losses.heads(&arcs, &SentenceTerms::new(&arc_tape.terms, rows), &example.targets, weight);
            self.arcs.scorer.backward(pass, &arcs.hidden, rows, &losses.weighted, arc_tape);
            loss += losses.labels(
                &labels,
                &SentenceTerms::new(&label_tape.terms, rows),
                &example.targets,
                weight,
            );
            self.labels.scorer.backward(pass, &labels.hidden, rows, &losses.weighted, label_tape);
        }

        d_states.for_arcs.reset(states.rows(), states.columns());
        for (head, hidden, tape) in
            [(&self.arcs, &arcs.hidden, arc_tape), (&self.labels, &labels.hidden, label_tape)]
        {
            head.scorer.finish(pass, hidden, sentences, tape);
            pass.learn(head.projection, states, &tape.d_terms);
            pass.add_backward(head.projection, &tape.d_terms, &mut d_states.for_arcs);
        }
        loss
    }

    fn learn_tags(&self, pass: &mut Pass, shard: &Shard, tape: &mut NeuralTape) -> f32 {
        let (states, scores) = (tape.encoder.states_for_tags(), &mut tape.tag_scores);
        let (weight, mut loss) = (shard.step.settings.tag_loss_weight / shard.step.words as f32, 0.0);
        tape.d_states.for_tags.reset(states.rows(), states.columns());
        for (column, layer) in self.tags.iter().chain([&self.entities]).enumerate() {
            let Some(layer) = *layer else { continue };
            pass.forward(layer, states, scores);
            let tags = scores.columns();
            let weight = if column == self.tags.len() { ENTITY_WEIGHT * weight } else { weight };
            for (rows, example) in shard.group.sentences.iter().zip(shard.examples) {
                scores.row_mut(rows.start).fill(0.0);
                let outside_tags =
                    example.outside_tags.as_deref().filter(|_| column == self.tags.len()).unwrap_or_default();
                for (row, word) in (rows.start + 1..).zip(&example.targets) {
                    let scores = &mut scores.row_mut(row)[..tags];
                    match word.tags.get(column).copied().unwrap_or(word.entity) {
                        Some(bundle) if column == FEATS => {
                            loss += self.features.loss(pass.backend(), scores, bundle, weight)
                        }
                        Some(0) if !outside_tags.is_empty() => {
                            loss += marginal_cross_entropy(pass.backend(), scores, outside_tags, weight)
                        }
                        Some(tag) => loss += cross_entropy(pass.backend(), scores, tag as usize, weight),
                        None => scores.fill(0.0),
                    }
                }
            }
            pass.learn(layer, states, scores);
            pass.add_backward(layer, scores, &mut tape.d_states.for_tags);
        }
        loss
    }
}
