//! One network in training: its weights, its optimiser and a step of both.

use super::corpus::Example;
use super::optimizer::{Moments, Update};
use super::shard::{Shard, Step};
use super::{OptimizerSettings, Settings};
use crate::inventory::Inventory;
use crate::kernel::{Backend, Matrix};
use crate::model::TrainedNetwork;
use crate::network::{Kind, Network, Params, UNKNOWN};
use crate::spelling::key;
use crate::store::{Archive, ArchiveWriter};
use crate::{Error, Result, Workers};

/// A mean loss per word that only a network that has blown up reaches.
const DIVERGED_LOSS: f32 = 1e4;

pub(super) struct Learner {
    pub network: Network,
    pub params: Params,
    pub moments: Vec<Moments>,
    optimizer: OptimizerSettings,
    shards: Vec<Shard>,
}

/// Random weights. Those of `start` replace them where both have a cell, so new words, tags and
/// labels are simply further rows and columns.
pub(super) fn initial_weights(
    network: &Network,
    range: Option<f32>,
    start: Option<&TrainedNetwork>,
    seed: u64,
) -> Vec<Matrix> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let shapes = network.layout.shapes.iter();
    let mut weights: Vec<_> = shapes
        .map(|shape| {
            let range = range.unwrap_or(match shape.kind {
                Kind::Weights { .. } => (1.0 / shape.rows as f32).sqrt(),
                Kind::Plain if shape.rows == 1 => 0.0,
                _ => 0.15,
            });
            let old = start.and_then(|start| {
                Some(
                    &start.weights
                        [start.network.layout.shapes.iter().position(|old| old.name == shape.name)?],
                )
            });
            Matrix::from_fn(shape.rows, shape.columns, |row, column| match old {
                Some(old) if row < old.rows() && column < old.columns() => old.row(row)[column],
                // A new word starts as what the model took it for.
                Some(old) if shape.name == "words" => old.row(UNKNOWN as usize)[column],
                _ => range * (2.0 * rng.f32() - 1.0),
            })
        })
        .collect();
    // With the paper's tiny weights, embeddings start as the pretrained vectors themselves.
    if let Some((projection, _)) =
        network.words.pretrained.as_ref().filter(|_| range.is_some() || start.is_some())
    {
        let projection = &mut weights[projection.weights.0];
        *projection = Matrix::from_fn(projection.rows(), projection.columns(), |row, column| {
            f32::from(row == column && start.is_none())
        });
    }
    weights
}

fn diverged() -> Error {
    Error::Training(
        "training diverged: the loss has blown up; lower --learning-rate or set --clip-norm".into(),
    )
}

impl Learner {
    pub fn new(
        network: Network,
        weights: Vec<Matrix>,
        optimizer: OptimizerSettings,
        shards: usize,
        backend: Backend,
    ) -> Self {
        let moments = network
            .layout
            .shapes
            .iter()
            .zip(&weights)
            .map(|(shape, weights)| Moments::new(shape.kind, weights, &optimizer))
            .collect();
        let shards = (0..shards.max(1)).map(|_| Shard::new(&network)).collect();
        let mut learner = Self { network, params: Params::new(backend, weights), moments, optimizer, shards };
        learner.transpose();
        learner
    }

    pub fn transpose(&mut self) {
        for (weights, shape) in self.params.weights.iter_mut().zip(&self.network.layout.shapes) {
            if let Kind::Weights { .. } = shape.kind {
                weights.values.transpose_into(&mut weights.transposed);
            }
        }
    }

    /// Gathers the gradient of `examples`, which come longest first. Returns the loss and the gradient's norm.
    pub fn gradient(
        &mut self,
        examples: &[&Example],
        settings: &Settings,
        word_dropout: &[f32],
        seed: u64,
        workers: Workers,
    ) -> Result<(f32, f32)> {
        let words: usize = examples.iter().map(|example| example.rows.len()).sum();
        let step = Step {
            network: &self.network,
            params: &self.params,
            settings,
            word_dropout,
            sentences: examples.len(),
            words,
        };
        // Runs of sentences with about as many words each.
        let (shard_count, mut rest, mut done) = (self.shards.len(), examples, 0);
        let pieces = self.shards.iter_mut().zip(1..).map(|(shard, number)| {
            let mut count = 0;
            while rest
                .get(count)
                .is_some_and(|next| (2 * done + next.rows.len()) * shard_count <= 2 * words * number)
            {
                done += rest[count].rows.len();
                count += 1;
            }
            (shard, rest.split_off(..count).unwrap_or_default(), key([seed, number as u64]))
        });
        let losses = workers
            .map(pieces.filter(|(_, piece, _)| !piece.is_empty()), |(shard, piece, seed), _| {
                shard.learn(&step, piece, seed).map_err(|_| diverged())
            })?;

        let mut slopes: Vec<Vec<_>> = self.moments.iter().map(|_| Vec::new()).collect();
        for shard in &mut self.shards {
            slopes
                .iter_mut()
                .zip(&mut shard.gradient.slopes)
                .for_each(|(of_param, slope)| of_param.push(slope));
        }
        let backend = self.params.backend;
        let squares = workers.map(self.moments.iter_mut().zip(slopes), |(moments, slopes), _| {
            Ok(moments.gather(backend, slopes))
        })?;
        let (loss, norm) = (losses.iter().sum::<f32>(), squares.iter().sum::<f32>().sqrt());
        if norm.is_finite() && loss * (examples.len() as f32 / words as f32) < DIVERGED_LOSS {
            Ok((loss, norm))
        } else {
            Err(diverged())
        }
    }

    /// Moves the weights by the gathered gradient, whose norm is `norm`.
    pub fn descend(&mut self, norm: f32, learning_rate: f32, step: u64, workers: Workers) -> Result<()> {
        let scale = self.optimizer.clip_norm.map_or(1.0, |limit| (limit / norm).min(1.0));
        let update =
            Update { backend: self.params.backend, settings: self.optimizer, learning_rate, scale, step };
        let pairs = self.moments.iter_mut().zip(&mut self.params.weights);
        workers
            .map(pairs, |(moments, weights), _| {
                moments.apply(&update, weights);
                Ok(())
            })
            .map(drop)
    }

    /// The weights to parse with after `steps` steps.
    pub fn snapshot(&self, steps: u64) -> Vec<Matrix> {
        match Update::has_average(&self.optimizer, steps) {
            true => self.moments.iter().map(|moments| moments.average.clone()).collect(),
            false => self.params.weights.iter().map(|weights| weights.values.clone()).collect(),
        }
    }

    pub fn export(&self, weights: Vec<Matrix>, inventory: &Inventory) -> Result<TrainedNetwork> {
        let weights = self.network.words.folded(Params::new(self.params.backend, weights));
        if !weights.iter().all(|matrix| self.params.backend.squared_norm(matrix.values()).is_finite()) {
            return Err(diverged());
        }
        Ok(TrainedNetwork { network: Network::new(self.network.spec, inventory, None), weights })
    }

    /// Every matrix that a step changes, with its name in a checkpoint.
    fn state(&mut self, prefix: &str) -> impl Iterator<Item = (String, &mut Matrix)> {
        let params = self.network.layout.shapes.iter().zip(&mut self.params.weights).zip(&mut self.moments);
        params.flat_map(move |((shape, weights), Moments { mean, square, average, .. })| {
            let matrices =
                [("weights", &mut weights.values), ("mean", mean), ("square", square), ("average", average)];
            matrices.map(|(role, matrix)| (format!("{prefix}.{role}.{}", shape.name), matrix))
        })
    }

    pub fn save(&mut self, prefix: &str, archive: &mut ArchiveWriter) {
        self.state(prefix).for_each(|(name, matrix)| archive.put_matrix(&name, matrix));
    }

    pub fn restore(&mut self, prefix: &str, archive: &Archive) -> Result<()> {
        for (name, matrix) in self.state(prefix) {
            *matrix = archive.matrix(&name, matrix.rows(), matrix.columns())?;
        }
        self.transpose();
        Ok(())
    }
}
