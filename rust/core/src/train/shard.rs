//! The gradient of one piece of a minibatch.

use super::Settings;
use super::corpus::Example;
use super::loss::{Losses, tag_loss};
use crate::decode::NoTree;
use crate::kernel::Matrix;
use crate::network::{Dropout, Gradient, Group, Network, Params, Pass, Row, Tables, UNKNOWN};

/// What the shards of a step share.
pub(super) struct Step<'a> {
    pub network: &'a Network,
    pub params: &'a Params,
    pub settings: &'a Settings,
    /// Per row of the word table, the probability of becoming unknown.
    pub word_dropout: &'a [f32],
    /// The size of the whole minibatch.
    pub sentences: usize,
    pub words: usize,
}

impl Step<'_> {
    /// `row` with some of what it says about its word made unknown.
    fn blurred(&self, mut row: Row, rng: &mut fastrand::Rng) -> Row {
        let draw = rng.f32() / self.word_dropout[row.word as usize];
        if draw < 1.0 {
            row.word = UNKNOWN;
        }
        if draw < self.settings.vector_dropout {
            row.vector = UNKNOWN;
        }
        if self.settings.affix_dropout > 0.0 {
            for (affix, unknown) in row.affixes.iter_mut().zip(0..) {
                *affix = if rng.f32() < self.settings.affix_dropout { unknown } else { *affix };
            }
        }
        row
    }
}

pub(super) struct Shard {
    pub gradient: Gradient,
    group: Group,
    pass: Pass,
    d_tables: Matrix,
    losses: Losses,
}

impl Shard {
    pub fn new(network: &Network) -> Self {
        let gradient = Gradient::zeros(&network.layout);
        Self {
            gradient,
            group: Group::default(),
            pass: Pass::default(),
            d_tables: Matrix::default(),
            losses: Losses::default(),
        }
    }

    /// Adds the gradient of `examples`, which come longest first, and returns their loss. The
    /// max-margin loss is a mean over the minibatch's sentences, the others over its words.
    pub fn learn(&mut self, step: &Step, examples: &[&Example], seed: u64) -> Result<f32, NoTree> {
        let Step { network, params, settings, .. } = *step;
        let Self { gradient, group, pass, d_tables, losses } = self;
        let mut dropout = Dropout {
            rate: settings.encoder_dropout,
            recurrent_rate: settings.recurrent_dropout,
            rng: fastrand::Rng::with_seed(seed),
        };
        group.clear();
        for example in examples {
            group.push_sentence(
                Group::ROOT_ROW,
                example.rows.iter().map(|&row| step.blurred(row, &mut dropout.rng)),
            );
        }
        network.encode(params, group, Some(&mut dropout), pass);
        d_tables.reset(pass.tables.rows(), pass.tables.columns());

        let (per_sentence, per_word) = (1.0 / step.sentences as f32, 1.0 / step.words as f32);
        let mut loss = 0.0;
        for (sentence, Example { gold, .. }) in group.sentences.iter().zip(examples) {
            let (root, words, tables) = (sentence.start, gold.len(), &pass.tables);
            network.arcs.drop_units(params, tables, sentence.clone(), &mut dropout.rng, &mut pass.arcs);
            let arcs =
                &mut Tables { scorer: &network.arcs, params, tables, pass: &mut pass.arcs, root, words };
            loss += match network.arcs.outputs {
                1 => losses.heads(arcs, gold, per_word),
                _ => losses.max_margin(
                    arcs,
                    gold,
                    network.spec.has_siblings(),
                    settings.margin,
                    per_sentence,
                )?,
            };
            network.arcs.backward(
                params,
                (tables, d_tables),
                root,
                &losses.weighted,
                &mut pass.arcs,
                gradient,
            );
            if let Some(scorer) = &network.labels {
                loss += losses.labels(
                    &mut Tables { scorer, params, tables, pass: &mut pass.labels, root, words },
                    gold,
                    per_word,
                );
                scorer.backward(
                    params,
                    (tables, d_tables),
                    root,
                    &losses.weighted,
                    &mut pass.labels,
                    gradient,
                );
                loss += tag_loss(
                    params.backend,
                    &mut pass.tag_scores,
                    root,
                    gold,
                    settings.tag_loss_weight * per_word,
                );
            }
        }
        network.backward(params, group, pass, d_tables, gradient);
        Ok(loss)
    }
}
