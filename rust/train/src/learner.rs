//! One network with its weights and its optimiser, and a step of all three.

use deprs_document::spelling::key;
use deprs_document::{Error, Result, Workers};
use deprs_kernel::Matrix;
use deprs_model::layer::Arithmetic;
use deprs_model::store::Archive;

use super::example::Example;
use super::network::{Network, Tape};
use super::optimizer::{Moments, Update};
use super::params::{Gradients, Params, Pass};
use super::settings::OptimizerSettings;
use super::step::{Shard, Step};

/// A mean loss per word that only a network that has blown up reaches.
const DIVERGED_LOSS: f32 = 1e4;

pub(crate) struct Learner {
    pub network: Network,
    pub params: Params,
    pub moments: Vec<Moments>,
    optimizer: OptimizerSettings,
    /// Per shard. They, not the threads, fix the order of sums.
    workspaces: Vec<(Gradients, Tape)>,
}

/// What [`Learner::gather_gradient`] finds.
pub(crate) struct Gathered {
    pub loss: f32,
    pub norm: f32,
}

fn diverged() -> Error {
    Error::Training(
        "training diverged: the loss has blown up; lower --learning-rate or set --clip-norm".into(),
    )
}

/// Cuts `examples`, which have `words` words, into `count` runs with about as many words each.
fn split_evenly<'a>(mut examples: &'a [&'a Example], words: usize, count: usize) -> Vec<&'a [&'a Example]> {
    let (mut runs, mut done) = (Vec::new(), 0);
    for number in 1..=count {
        let mut taken = 0;
        // A sentence goes to the run in which its middle falls.
        while let Some(next) = examples.get(taken)
            && (2 * done + next.inputs.len()) * count <= 2 * words * number
        {
            done += next.inputs.len();
            taken += 1;
        }
        runs.push(&examples[..taken]);
        examples = &examples[taken..];
    }
    runs
}

impl Learner {
    pub fn new(
        network: Network,
        weights: Vec<Matrix>,
        optimizer: OptimizerSettings,
        shards: usize,
        arithmetic: Arithmetic,
    ) -> Self {
        let layout = &network.layout;
        let pairs = layout.shapes.iter().zip(&weights);
        Self {
            moments: pairs.map(|(shape, weights)| Moments::new(shape.kind, weights, &optimizer)).collect(),
            workspaces: (0..shards.max(1)).map(|_| (Gradients::zeros(layout), Tape::default())).collect(),
            params: Params::new(layout, weights, arithmetic),
            network,
            optimizer,
        }
    }

    /// Gathers the gradient of `examples`, which come longest first.
    pub fn gather_gradient(
        &mut self,
        step: Step,
        examples: &[&Example],
        seed: u64,
        workers: Workers,
    ) -> Result<Gathered> {
        let Self { network, params, moments, workspaces, .. } = self;
        let runs = split_evenly(examples, step.words, workspaces.len());
        let jobs = workspaces.iter_mut().zip(runs).zip(1..).filter(|((_, run), _)| !run.is_empty());
        let losses = workers.map(jobs, |(((gradients, tape), run), number), _| {
            let mut shard = Shard::new(step, run, key([seed, number]));
            network.learn(&mut Pass { params, gradients }, &mut shard, tape).map_err(|_| diverged())
        })?;

        let mut by_param: Vec<Vec<_>> = moments.iter().map(|_| Vec::new()).collect();
        for (gradients, _) in workspaces {
            for (of_shards, gradient) in by_param.iter_mut().zip(&mut gradients.of_params) {
                of_shards.push(gradient);
            }
        }
        let jobs = moments.iter_mut().zip(by_param);
        let squares =
            workers.map(jobs, |(moments, of_shards), _| Ok(moments.gather(params.backend, of_shards)))?;
        let (loss, norm) = (losses.iter().sum::<f32>(), squares.iter().sum::<f32>().sqrt());
        if norm.is_finite() && loss * (step.sentences as f32 / step.words as f32) < DIVERGED_LOSS {
            Ok(Gathered { loss, norm })
        } else {
            Err(diverged())
        }
    }

    /// Moves the weights by the gathered gradient, whose norm is `norm`.
    pub fn descend(&mut self, norm: f32, learning_rate: f32, step: u64, workers: Workers) -> Result<()> {
        let update = Update::new(self.params.backend, self.optimizer, learning_rate, norm, step);
        workers.map(self.moments.iter_mut().zip(&mut self.params.weights), |(moments, weights), _| {
            moments.apply(&update, weights);
            Ok(())
        })?;
        Ok(())
    }

    /// The tensors to parse with after `steps` steps, with these rows of the word embeddings.
    pub fn export(&self, steps: u64, word_rows: &[u32]) -> Result<Archive> {
        let weights: Vec<&Matrix> = if Update::has_average(&self.optimizer, steps) {
            self.moments.iter().map(|moments| &moments.average).collect()
        } else {
            self.params.weights.iter().map(|weights| &weights.values).collect()
        };
        if !weights.iter().all(|matrix| self.params.backend.squared_norm(matrix.values()).is_finite()) {
            return Err(diverged());
        }
        Ok(self.network.export(self.params.backend, &weights, word_rows))
    }

    /// Every matrix that a step changes, with its name in a checkpoint.
    fn state(&mut self) -> Vec<(String, &mut Matrix)> {
        let mut state = Vec::new();
        let params = self.network.layout.shapes.iter().zip(&mut self.params.weights).zip(&mut self.moments);
        for ((shape, weights), Moments { mean, square, average, .. }) in params {
            let roles =
                [("weights", &mut weights.values), ("mean", mean), ("square", square), ("average", average)];
            state.extend(roles.map(|(role, matrix)| (format!("{role}.{}", shape.name), matrix)));
        }
        state
    }

    pub fn save(&mut self) -> Archive {
        let mut archive = Archive::default();
        for (name, matrix) in self.state() {
            archive.put_matrix(&name, matrix);
        }
        archive
    }

    pub fn restore(&mut self, archive: &Archive) -> Result<()> {
        for (name, matrix) in self.state() {
            *matrix = archive.matrix(&name, matrix.rows(), matrix.columns())?;
        }
        for weights in &mut self.params.weights {
            weights.refresh();
        }
        Ok(())
    }
}
