//! Training: losses, gradients and updates. The caller owns the loop over epochs and minibatches.

mod corpus;
#[cfg(test)]
mod gradient_tests;
mod learner;
mod loss;
mod optimizer;
mod settings;
mod shard;
mod tagging;

pub use corpus::Census;
pub use settings::{OptimizerSettings, Settings};

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use crate::document::{Batch, Column};
use crate::inventory::{FEATS, Inventory};
use crate::kernel::{Activation, Backend, Matrix};
use crate::lexicon::learn_feats;
use crate::model::{Decoding, Model, Stages};
use crate::network::{Decoder, EncoderSpec, Network, RESERVED, Spec};
use crate::spelling::{hash, key};
use crate::store::{Archive, ArchiveWriter};
use crate::{Error, Result, Workers};
use corpus::Example;
use learner::{Learner, initial_weights};
use tagging::TaggerTraining;

/// The pruner learns beside the second-order network, with settings of its own.
const PRUNER_OPTIMIZER: OptimizerSettings = OptimizerSettings {
    adagrad_start: None,
    l2: 0.02,
    table_rate: 1.0,
    clip_norm: Some(2.0),
    average_steps: 500,
};
const PRUNER_LEARNING_RATE: f32 = 0.002;
const NETWORK_NAMES: [&str; 2] = ["parser", "pruner"];

/// Pretrained vectors: a row for each word, which is in normal form.
pub struct Vectors {
    /// The words.
    pub words: Vec<String>,
    /// Their vectors.
    pub values: Matrix,
}

#[derive(Serialize, Deserialize)]
struct CheckpointManifest {
    steps: u64,
    fingerprint: u64,
    progress: String,
}

/// A model in training.
pub struct Trainer {
    settings: Settings,
    inventory: Inventory,
    stages: Stages,
    examples: Vec<Example>,
    census: Census,
    word_dropout: Vec<f32>,
    /// The parser, then any pruner.
    learners: Vec<Learner>,
    /// Where the tagger is the model.
    tagger: Option<TaggerTraining>,
    steps: u64,
    /// Of the data, the vectors and the starting model.
    fingerprint: u64,
}

fn pruner_of(parser: Spec) -> Spec {
    Spec {
        encoder: EncoderSpec::Window { phrases: true, siblings: false, labelled: false },
        embedding_size: parser.embedding_size.min(32),
        hidden_size: parser.hidden_size.min(64),
        activation: Activation::TanhCube,
        hidden_dropout: 0.1,
    }
}

/// Adds the words of `vectors` to `inventory`, and orders the vectors by its rows.
fn adopt_vectors(inventory: &mut Inventory, vectors: &Vectors) -> (usize, Matrix) {
    let learned = inventory.words.len();
    let ids: Vec<_> = vectors.words.iter().map(|word| inventory.words.add(word) + RESERVED).collect();
    let mut ordered = Matrix::zeros(RESERVED as usize + inventory.words.len(), vectors.values.columns());
    for (row, id) in ids.into_iter().enumerate() {
        ordered.row_mut(id as usize).copy_from_slice(vectors.values.row(row));
    }
    (learned, ordered)
}

fn word_dropout(settings: &Settings, examples: &[Example], inventory: &Inventory) -> Vec<f32> {
    let mut counts = vec![0.0; RESERVED as usize + inventory.words.len()];
    examples.iter().flat_map(|example| &example.rows).for_each(|row| counts[row.word as usize] += 1.0);
    let Settings { word_dropout, rare_word_dropout: rare, .. } = *settings;
    counts.into_iter().map(|count: f32| word_dropout + rare / (rare + count.max(1.0))).collect()
}

fn fingerprint(batch: &Batch, vectors: Option<&Vectors>, start: Option<&Model>) -> u64 {
    let cells = (0..batch.words()).flat_map(|word| Column::ALL.map(|column| hash(batch.get(column, word))));
    // Not the vectors' values: their reduction may differ in the last bit from run to run.
    let others = vectors.iter().flat_map(|vectors| &vectors.words).chain(start.map(|model| &model.checksum));
    cells.chain(others.map(|text| hash(text))).fold(0, |state, part| key([state, part]))
}

impl Trainer {
    /// Prepares to train on `batch`, from scratch or from `start`, and trains the tagger of a network
    /// that reads tags.
    pub fn new(
        batch: &Batch,
        settings: Settings,
        vectors: Option<&Vectors>,
        start: Option<&Model>,
        backend: Backend,
        workers: Workers,
    ) -> Result<Self> {
        let spec = settings.network;
        spec.as_ref().map(Spec::check).transpose()?;
        let shape = |spec: Spec| (spec.encoder, spec.embedding_size, spec.hidden_size);
        if start.is_some_and(|start| {
            start.parser.as_ref().map(|parser| shape(parser.network.spec)) != spec.map(shape)
        }) {
            return Err(Error::Argument(
                "the architecture and layer sizes of the model to continue from cannot change".into(),
            ));
        }
        let (mut inventory, old) =
            start.map(|start| (start.inventory.clone(), start.stages.clone())).unwrap_or_default();
        corpus::extend_inventory(&mut inventory, batch, spec.as_ref())?;
        let mut pretrained =
            vectors.filter(|_| spec.is_some()).map(|vectors| adopt_vectors(&mut inventory, vectors));
        let (mut examples, mut census) = corpus::examples(batch, &inventory)?;
        census.vectors = vectors.map_or(0, |vectors| vectors.words.len());
        let has_tags = inventory.tags[..FEATS].iter().any(|tags| !tags.is_empty());
        let lack = match spec {
            _ if examples.is_empty() => Some(format!("sentences of at most {} words", crate::MAX_WORDS)),
            Some(_) => {
                (census.unknown_heads == census.lengths.iter().sum::<usize>()).then(|| "heads".to_owned())
            }
            None => (!has_tags).then(|| "tags".to_owned()),
        };
        if let Some(lack) = lack {
            return Err(Error::Training(format!("the training data has no {lack}")));
        }

        let mut stages = Stages::default();
        if spec.is_none_or(|spec| spec.reads_tags()) && !inventory.tags[FEATS].is_empty() {
            stages.feats = Some(learn_feats(batch, &inventory.tags[FEATS], old.feats.as_ref()));
        }
        if spec.is_some_and(|spec| spec.reads_tags()) && has_tags {
            stages.tagger = Some(tagging::train_and_jackknife(
                batch,
                &mut examples,
                &inventory,
                old.tagger.as_ref(),
                &settings,
                workers,
            )?);
        }
        let tagger =
            spec.is_none().then(|| TaggerTraining::new(batch, &examples, &inventory, old.tagger.as_ref()));

        let parser = spec.map(|spec| {
            (spec, settings.init_range, settings.optimizer, start.and_then(|start| start.parser.as_ref()))
        });
        let pruner = spec.filter(Spec::has_siblings).map(|spec| {
            (pruner_of(spec), None, PRUNER_OPTIMIZER, start.and_then(|start| start.pruner.as_ref()))
        });
        let learners = parser.into_iter().chain(pruner).map(|(spec, range, optimizer, start)| {
            let network = Network::new(
                spec,
                &inventory,
                if spec.has_siblings() { pretrained.clone() } else { pretrained.take() },
            );
            let weights = initial_weights(&network, range, start, settings.seed);
            Learner::new(network, weights, optimizer, settings.shards, backend)
        });
        Ok(Self {
            learners: learners.collect(),
            word_dropout: word_dropout(&settings, &examples, &inventory),
            fingerprint: fingerprint(batch, vectors, start),
            settings,
            inventory,
            stages,
            examples,
            census,
            tagger,
            steps: 0,
        })
    }

    /// Facts about the training data. [`Trainer::step`] takes indices into its `lengths`.
    pub fn census(&self) -> &Census {
        &self.census
    }

    /// Learns from one minibatch, and returns its loss.
    pub fn step(&mut self, sentences: &[usize], learning_rate: f32, workers: Workers) -> Result<f32> {
        if sentences.is_empty() || sentences.iter().any(|&sentence| sentence >= self.examples.len()) {
            return Err(Error::Argument("a minibatch must name sentences of the training data".into()));
        }
        self.steps += 1;
        if let Some(tagger) = &mut self.tagger {
            return Ok(tagger.step(sentences, workers.check)? as f32 / sentences.len() as f32);
        }
        let mut examples: Vec<_> = sentences.iter().map(|&sentence| &self.examples[sentence]).collect();
        examples.sort_by_key(|example| Reverse(example.rows.len()));
        let (seed, mut losses) = (key([self.settings.seed, self.steps]), Vec::new());
        for (learner, learning_rate) in self.learners.iter_mut().zip([learning_rate, PRUNER_LEARNING_RATE]) {
            let (loss, norm) =
                learner.gradient(&examples, &self.settings, &self.word_dropout, seed, workers)?;
            learner.descend(norm, learning_rate, self.steps, workers)?;
            losses.push(loss);
        }
        Ok(losses[0])
    }

    /// The model as it stands, with averaged weights.
    pub fn model(&self) -> Result<Model> {
        let mut networks =
            self.learners.iter().map(|learner| learner.export(learner.snapshot(self.steps), &self.inventory));
        let mut stages = self.stages.clone();
        stages.tagger = self.tagger.as_ref().map(TaggerTraining::snapshot).or(stages.tagger);
        Ok(Model {
            info: serde_json::Value::Null,
            decoding: Decoding { decoder: Decoder::Eisner, temperature: 1.0 },
            checksum: String::new(),
            inventory: self.inventory.clone(),
            stages,
            parser: networks.next().transpose()?,
            pruner: networks.next().transpose()?,
        })
    }

    /// The networks' state, with the caller's `progress` and `best` model so far. Whatever
    /// [`Trainer::new`] computes is left out, since it comes out the same again.
    pub fn checkpoint(&mut self, progress: &str, best: &[u8]) -> Vec<u8> {
        let mut archive = ArchiveWriter::default();
        archive.put_json(
            "checkpoint",
            &CheckpointManifest {
                steps: self.steps,
                fingerprint: self.fingerprint,
                progress: progress.to_owned(),
            },
        );
        archive.put("best", best);
        self.learners
            .iter_mut()
            .zip(NETWORK_NAMES)
            .for_each(|(learner, name)| learner.save(name, &mut archive));
        archive.finish()
    }

    /// The `progress` in a checkpoint.
    pub fn progress(checkpoint: &[u8]) -> Result<String> {
        Ok(Archive::open(checkpoint)?.json::<CheckpointManifest>("checkpoint")?.progress)
    }

    /// Continues from a checkpoint, and returns its `best`. A lone tagger has no state in it: the
    /// caller repeats its steps, which take seconds.
    pub fn restore(&mut self, checkpoint: &[u8]) -> Result<Vec<u8>> {
        let archive = Archive::open(checkpoint)?;
        let CheckpointManifest { steps, fingerprint, .. } = archive.json("checkpoint")?;
        if fingerprint != self.fingerprint {
            return Err(Error::Model(
                "the checkpoint is of a run with other data, vectors or starting model".into(),
            ));
        }
        self.learners
            .iter_mut()
            .zip(NETWORK_NAMES)
            .try_for_each(|(learner, name)| learner.restore(name, &archive))?;
        self.steps = steps;
        archive.get("best")
    }
}
