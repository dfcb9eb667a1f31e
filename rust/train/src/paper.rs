//! One of the paper's networks in training, or its pruner.

use std::sync::Arc;

use deprs_kernel::Matrix;
use deprs_kernel::decode::NoTree;
use deprs_model::encoder::{Forms, RESERVED, WindowSpec};
use deprs_model::head::SentenceTerms;
use deprs_model::inventory::Inventory;

use super::loss::Losses;
use super::params::{Layout, Pass};
use super::scorer::{Scorer, ScorerShape, ScorerTape};
use super::step::Shard;
use super::thinned::thinned;
use super::vocabularies::Pretrained;
use super::window::{Window, WindowTape};

#[derive(Clone, Copy)]
pub(crate) enum Objective {
    /// The parser's: over labelled trees, as a mean over the minibatch's sentences.
    MaxMargin,
    /// The pruner's: over each word's heads, as a mean over the minibatch's words.
    CrossEntropy,
}

pub(crate) struct PaperNetwork {
    pub window: Window,
    scorer: Scorer,
    objective: Objective,
    dropout: f32,
}

#[derive(Default)]
pub(crate) struct PaperTape {
    window: WindowTape,
    scorer: ScorerTape,
    thin_terms: Matrix,
    losses: Losses,
}

impl PaperNetwork {
    pub fn new(
        layout: &mut Layout,
        spec: WindowSpec,
        objective: Objective,
        inventory: &Inventory,
        forms: &Forms,
        pretrained: Option<&Arc<Pretrained>>,
    ) -> Self {
        let tag_rows = RESERVED as usize + inventory.tags[inventory.input_tags].len();
        let window = Window::new(layout, spec, forms, tag_rows, pretrained);
        let shape = ScorerShape {
            slots: spec.slots(),
            activation: spec.activation,
            embedding_size: spec.embedding_size,
            units: spec.hidden_size,
            outputs: match objective {
                Objective::MaxMargin => inventory.labels.len(),
                Objective::CrossEntropy => 1,
            },
        };
        Self { window, scorer: Scorer::new(layout, "arcs", shape), objective, dropout: spec.hidden_dropout }
    }

    /// Adds the gradient of `shard`, and returns its share of the loss.
    pub fn learn(&self, pass: &mut Pass, shard: &mut Shard, tape: &mut PaperTape) -> Result<f32, NoTree> {
        let PaperTape { window, scorer, thin_terms, losses } = tape;
        self.window.forward(pass, shard, window, &mut scorer.terms);
        let mut hidden = self.scorer.begin(pass, &shard.group.sentences, scorer);
        let mut loss = 0.0;
        for (rows, example) in shard.group.sentences.iter().zip(shard.examples) {
            // One mask serves a sentence's search and its gradient.
            for scale in &mut hidden.unit_scales[..hidden.units] {
                *scale = f32::from(shard.rng.f32() >= self.dropout);
            }
            loss += match self.objective {
                Objective::MaxMargin => {
                    let thin = thinned(
                        &hidden,
                        self.scorer.outputs(pass.params),
                        &scorer.terms,
                        rows.clone(),
                        thin_terms,
                    );
                    let (terms, weight) =
                        (SentenceTerms::new(thin_terms, &(0..rows.len())), 1.0 / shard.step.sentences as f32);
                    losses.max_margin(&thin, &terms, &example.targets, shard.step.settings.margin, weight)?
                }
                Objective::CrossEntropy => {
                    let (arcs, terms) = (
                        self.scorer.for_arcs(pass.params, hidden.clone()),
                        SentenceTerms::new(&scorer.terms, rows),
                    );
                    losses.heads(&arcs, &terms, &example.targets, 1.0 / shard.step.words as f32)
                }
            };
            self.scorer.backward(pass, &hidden, rows, &losses.weighted, scorer);
        }
        self.scorer.finish(pass, &hidden, &shard.group.sentences, scorer);
        self.window.backward(pass, shard, window, &scorer.d_terms);
        Ok(loss)
    }
}
