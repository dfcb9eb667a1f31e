//! Gradients against finite differences, for every architecture and activation.

use super::{OptimizerSettings, Settings, Trainer, Vectors};
use crate::Workers;
use crate::format::{Chunk, Format, ReadOptions, read_treebank};
use crate::kernel::{Activation, Backend, Matrix};
use crate::network::{EncoderSpec, Spec};

const TINY: &str = include_str!("../../../../tests/fixtures/tiny.conllu");
const STEP: f32 = 2e-3;

fn trainer(encoder: EncoderSpec, activation: Activation) -> Trainer {
    let is_window = matches!(encoder, EncoderSpec::Window { .. });
    let hidden_dropout = if is_window { 0.3 } else { 0.0 };
    let settings = Settings {
        network: Some(Spec { encoder, embedding_size: 6, hidden_size: 18, activation, hidden_dropout }),
        seed: 3,
        tagger_epochs: 1,
        jackknife: 0,
        init_range: Some(if is_window { 0.25 } else { 0.35 }),
        encoder_dropout: 0.2,
        recurrent_dropout: 0.2,
        affix_dropout: 0.1,
        vector_dropout: 0.25,
        word_dropout: 0.1,
        rare_word_dropout: 0.0,
        margin: 0.3,
        tag_loss_weight: 0.5,
        optimizer: OptimizerSettings {
            adagrad_start: None,
            l2: 0.0,
            table_rate: 1.0,
            clip_norm: None,
            average_steps: 0,
        },
        shards: 2,
    };
    let chunk = Chunk { text: TINY.into(), ..Chunk::default() };
    let (batch, _) = read_treebank(&chunk, Format::Conllu, ReadOptions::default()).unwrap();
    let vectors = Vectors {
        words: ["the", "cat", "lynx"].map(String::from).into(),
        values: Matrix::from_fn(3, 4, |row, column| (row as f32 - column as f32) / 8.0),
    };
    Trainer::new(&batch, settings, Some(&vectors), None, Backend::best(), Workers::ALONE).unwrap()
}

/// In each matrix, checks the steepest cell and a random direction. The seed fixes the dropout masks.
fn check(encoder: EncoderSpec) {
    for activation in [Activation::TanhCube, Activation::Cube, Activation::Tanh] {
        let Trainer { learners, examples, settings, word_dropout, .. } = &mut trainer(encoder, activation);
        let batch = [&examples[10], &examples[3], &examples[0], &examples[1]];
        for learner in learners {
            learner.gradient(&batch, settings, word_dropout, 5, Workers::ALONE).unwrap();
            let gradients: Vec<_> = learner.moments.iter().map(|moments| moments.gradient()).collect();
            for (index, gradient) in gradients.iter().enumerate() {
                let (name, original) = (
                    learner.network.layout.shapes[index].name.clone(),
                    learner.params.weights[index].values.clone(),
                );
                let steepest = gradient.values().iter().fold(0.0, |largest, slope| slope.abs().max(largest));
                assert!(steepest > 1e-5, "{name} of {encoder:?} has no gradient");
                let (rows, columns, mut rng) =
                    (gradient.rows(), gradient.columns(), fastrand::Rng::with_seed(1));
                let first = gradient.to_vec().iter().position(|slope| slope.abs() == steepest);
                let directions = [
                    Matrix::from_fn(rows, columns, |row, column| {
                        f32::from(first == Some(row * columns + column))
                    }),
                    Matrix::from_fn(rows, columns, |_, _| (2.0 * rng.f32() - 1.0) * 0.3),
                ];
                for direction in directions {
                    let mut loss_at = |step: f32| {
                        let weights = &mut learner.params.weights[index].values;
                        weights.clone_from(&original);
                        Backend::best().add_scaled(weights.values_mut(), step, direction.values());
                        learner.gradient(&batch, settings, word_dropout, 5, Workers::ALONE).unwrap().0
                    };
                    let [above, below, here] = [STEP, -STEP, 0.0].map(&mut loss_at);
                    let exact: f32 =
                        gradient.values().iter().zip(direction.values()).map(|(a, b)| a * b).sum();
                    // A hinge may bend on one side, where another tree takes the lead.
                    let measured =
                        [(above - below) / 2.0, above - here, here - below].map(|rise| rise / STEP);
                    assert!(
                        measured.iter().any(|slope| (slope - exact).abs() <= 0.02 * exact.abs() + 6e-4),
                        "{name} of {encoder:?} with {activation:?}: {exact} against {measured:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn first_order_atomic() {
    check(EncoderSpec::Window { phrases: false, siblings: false, labelled: true });
}

#[test]
fn first_order_phrase() {
    check(EncoderSpec::Window { phrases: true, siblings: false, labelled: true });
}

#[test]
fn second_order_phrase_and_its_pruner() {
    check(EncoderSpec::Window { phrases: true, siblings: true, labelled: true });
}

#[test]
fn context() {
    check(EncoderSpec::Context { layers: 2, units: 16, label_size: 10 });
}
