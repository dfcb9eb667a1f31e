//! Any network in training: its layout, its first weights, and its tensors for a model.

use deprs_document::Result;
use deprs_kernel::decode::NoTree;
use deprs_kernel::{Backend, Int8Matrix, Matrix};
use deprs_model::encoder::UNKNOWN;
use deprs_model::layer::Precision;
use deprs_model::store::{Archive, ByteRows};

use super::neural::{NeuralNetwork, NeuralTape};
use super::paper::{PaperNetwork, PaperTape};
use super::params::{Kind, Layout, Pass};
use super::step::Shard;
use super::words::Words;

/// Embeddings start within ± this, unless all weights are given one range.
const EMBEDDING_RANGE: f32 = 0.15;

pub(crate) enum Layers {
    Paper(Box<PaperNetwork>),
    Neural(Box<NeuralNetwork>),
}

pub(crate) struct Network {
    pub layers: Layers,
    pub layout: Layout,
}

/// The activations of one shard, reused from step to step.
#[derive(Default)]
pub(crate) struct Tape {
    paper: PaperTape,
    neural: NeuralTape,
}

impl Network {
    pub fn new(lay_out: impl FnOnce(&mut Layout) -> Layers) -> Self {
        let mut layout = Layout::default();
        Self { layers: lay_out(&mut layout), layout }
    }

    fn words(&self) -> &Words {
        match &self.layers {
            Layers::Paper(network) => &network.window.words,
            Layers::Neural(network) => &network.encoder.words,
        }
    }

    /// Adds the gradient of `shard`, and returns its share of the loss.
    pub fn learn(&self, pass: &mut Pass, shard: &mut Shard, tape: &mut Tape) -> Result<f32, NoTree> {
        match &self.layers {
            Layers::Paper(network) => network.learn(pass, shard, &mut tape.paper),
            Layers::Neural(network) => Ok(network.learn(pass, shard, &mut tape.neural)),
        }
    }

    /// Random weights within ± `range`, or at a scale that suits each layer. Those of `start` replace them
    /// where both have a cell, so new words, tags and labels are simply further rows and columns.
    pub fn initial_weights(
        &self,
        range: Option<f32>,
        start: Option<&Archive>,
        seed: u64,
    ) -> Result<Vec<Matrix>> {
        let (mut weights, mut rng) = (Vec::new(), fastrand::Rng::with_seed(seed));
        for (index, shape) in self.layout.shapes.iter().enumerate() {
            let range = range.unwrap_or(match shape.kind {
                Kind::Weights(_) => (1.0 / shape.rows as f32).sqrt(),
                Kind::Plain if shape.rows == 1 => 0.0,
                _ => EMBEDDING_RANGE,
            });
            let old = match start {
                Some(start) if start.has(&shape.name) => Some(start.any_matrix(&shape.name)?),
                _ => None,
            };
            weights.push(Matrix::from_fn(shape.rows, shape.columns, |row, column| match &old {
                Some(old) if row < old.rows() && column < old.columns() => old.row(row)[column],
                // A new word starts as what the model took it for, and a new affix as nothing.
                Some(old) if index == self.words().embeddings.0 && column < old.columns() => {
                    old.row(UNKNOWN as usize)[column]
                }
                Some(_) if shape.name == "affixes" => 0.0,
                _ => range * (2.0 * rng.f32() - 1.0),
            }));
        }
        if let Some((projection, _)) = &self.words().pretrained {
            let projection = &mut weights[projection.weights.0];
            let (rows, columns) = (projection.rows(), projection.columns());
            if start.is_some() {
                *projection = Matrix::zeros(rows, columns);
            } else if matches!(self.layers, Layers::Paper(_)) {
                // As in the paper, embeddings start as the pretrained vectors themselves.
                *projection = Matrix::from_fn(rows, columns, |row, column| f32::from(row == column));
            }
        }
        Ok(weights)
    }

    /// The tensors of a model with these `weights`, and these rows of the word embeddings.
    pub fn export(&self, backend: Backend, weights: &[&Matrix], word_rows: &[u32]) -> Archive {
        let (mut archive, words) = (Archive::default(), self.words());
        let projection = words.pretrained.as_ref().map(|(projection, _)| projection.weights.0);
        for (index, (shape, matrix)) in self.layout.shapes.iter().zip(weights).enumerate() {
            match shape.kind {
                _ if Some(index) == projection => {}
                _ if index == words.embeddings.0 => {
                    archive.put_byte_rows(&shape.name, &words.export(backend, weights, word_rows))
                }
                Kind::Embeddings => {
                    archive.put_byte_rows(
                        &shape.name,
                        &ByteRows::round(shape.rows, shape.columns, |row| matrix.row(row)),
                    );
                }
                Kind::Weights(Precision::Int8) => {
                    // The floats are for `int8=False`, and for training to go on from.
                    archive.put_matrix(&shape.name, matrix);
                    archive.put_packed(&shape.name, &Int8Matrix::new(matrix));
                }
                Kind::Weights(Precision::Floats) | Kind::Plain => archive.put_matrix(&shape.name, matrix),
            }
        }
        archive
    }
}
