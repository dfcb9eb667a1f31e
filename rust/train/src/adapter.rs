//! The core's side of training a transformer, whose gradients are PyTorch's: it numbers the treebanks,
//! cuts words into pieces, and makes a model or a checkpoint of the matrices that come back.

use std::sync::Arc;

use deprs_document::{Batch, Column};
use deprs_document::{Error, Result};
use deprs_kernel::Matrix;
use deprs_model::architecture::Architecture;
use deprs_model::encoder::transformer::{Pieces, Splitter};
use deprs_model::encoder::{EncoderSpec, Forms, TransformerSpec};
use deprs_model::head::HeadsSpec;
use deprs_model::inventory::{FEATS, Inventory};
use deprs_model::model::{Model, PARSER};
use deprs_model::store::ByteRows;
use serde::{Deserialize, Serialize};

use super::checkpoint::{self, Checkpoint};
use super::corpus::Corpora;
use super::counts::Counts;
use super::example::{Census, Example, Targets};
use super::vocabularies::{FeatsOutputs, extend_inventory, feature_groups};

/// The sizes of a transformer and its heads.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AdapterSpec {
    encoder: TransformerSpec,
    heads: HeadsSpec,
    /// Whether a new network scores single features, and not whole bundles.
    single_features: bool,
    /// Whether each of several treebanks gets a vector.
    treebank_vectors: bool,
}

/// Some sentences' inputs, and each one's answers and corpus.
#[derive(Serialize)]
pub struct Minibatch<'a> {
    pieces: Pieces,
    targets: Vec<&'a [Targets]>,
    corpora: Vec<usize>,
}

/// How the outputs of the heads relate to the answers.
#[derive(Serialize)]
pub struct Outputs {
    /// Per feature, its values. It is empty if whole bundles are scored.
    feature_groups: Vec<Vec<u32>>,
    /// Per bundle, its values.
    bundles: Vec<Vec<u32>>,
    /// `[corpus][output]`: whether the corpus uses it. The others are left out of its loss.
    used_labels: Vec<Vec<bool>>,
    used_feats: Vec<Vec<bool>>,
    /// `[corpus][entity tag]`: whether the corpus' `O` may stand for it.
    outside_tags: Vec<Vec<bool>>,
    /// Per corpus, the row of its treebank vector.
    treebanks: Vec<Option<u32>>,
}

/// Treebanks, ready for an adapter to learn.
pub struct AdapterData {
    batch: Batch,
    /// Each with the index of its corpus.
    examples: Vec<(Example, usize)>,
    census: Census,
    outputs: Outputs,
    splitter: Splitter,
    /// The model without its weights.
    fixed: Model,
    fingerprint: u64,
}

impl Outputs {
    fn new(data: Corpora, all: &Inventory, start: Option<&Model>) -> Result<Self> {
        let bundles = all.tags[FEATS].strings().iter().map(|bundle| all.features_of(bundle).collect());
        let (mut used_labels, mut used_feats) = (Vec::new(), Vec::new());
        for corpus in data.corpora {
            let old = start.map(|start| start.starting_pack(corpus.language)).transpose()?.flatten();
            let own = data.inventory(corpus, all, old.as_ref())?;
            let used = |all: &[String], own: &[String]| all.iter().map(|name| own.contains(name)).collect();
            used_labels.push(used(&all.labels, &own.labels));
            used_feats.push(used(all.feats_outputs(), own.feats_outputs()));
        }
        let corpora = || data.corpora.iter();
        Ok(Self {
            feature_groups: feature_groups(all),
            bundles: bundles.collect(),
            used_labels,
            used_feats,
            outside_tags: corpora().map(|corpus| data.outside_tags(corpus, all)).collect(),
            treebanks: corpora().map(|corpus| all.treebanks.id(corpus.treebank.as_ref()?)).collect(),
        })
    }
}

impl AdapterData {
    /// `tokenizer` is the contents of the base's `tokenizer.json`, and `base_hash` stands for its weights.
    ///
    /// # Errors
    /// If the sizes or the tokeniser cannot be used, or the data has no trees.
    pub fn new(
        data: Corpora,
        spec: &AdapterSpec,
        tokenizer: &[u8],
        base_hash: &str,
        start: Option<&Model>,
    ) -> Result<Self> {
        let architecture =
            Architecture::Neural { encoder: EncoderSpec::Transformer(spec.encoder), heads: spec.heads };
        architecture.check()?;
        let mut inventory = start.map(|start| (*start.inventory).clone()).unwrap_or_default();
        let feats = if spec.single_features { FeatsOutputs::Features } else { FeatsOutputs::Bundles };
        extend_inventory(&mut inventory, &Counts::of(data.batch), feats)?;
        let treebanks: Vec<_> = data.corpora.iter().filter_map(|corpus| corpus.treebank.as_ref()).collect();
        if (spec.treebank_vectors && treebanks.len() > 1) || !inventory.treebanks.is_empty() {
            for treebank in treebanks {
                inventory.treebanks.add(treebank);
            }
        }
        let (inventory, mut census, mut examples) = (Arc::new(inventory), Census::default(), Vec::new());
        for (index, corpus) in data.corpora.iter().enumerate() {
            let of_corpus = data.examples(corpus, &inventory, &Forms::default(), &mut census)?;
            examples.extend(of_corpus.into_iter().map(|example| (example, index)));
        }
        census.check_trees(start.is_some())?;

        let others = [base_hash].into_iter().chain(start.map(|start| start.checksum.as_str()));
        Ok(Self {
            fingerprint: checkpoint::fingerprint(data.batch, others),
            splitter: Splitter::new(tokenizer, spec.encoder)?,
            outputs: Outputs::new(data, &inventory, start)?,
            fixed: Model { packs: data.packs(&inventory, start)?, ..Model::new(architecture, inventory) },
            batch: data.batch.clone(),
            examples,
            census,
        })
    }

    /// Facts about the treebanks.
    pub fn census(&self) -> &Census {
        &self.census
    }

    /// How the outputs of the heads relate to the answers.
    pub fn outputs(&self) -> &Outputs {
        &self.outputs
    }

    /// Deals `sentences` into `count` shards of about as many words.
    pub fn shards(&self, mut sentences: Vec<usize>, count: usize) -> Vec<Vec<usize>> {
        let words =
            |sentence: usize| self.examples.get(sentence).map_or(0, |(example, _)| example.words.len());
        sentences.sort_by_key(|&sentence| std::cmp::Reverse(words(sentence)));
        // Like lengths go together, since attention pads a shard's sentences to its longest.
        let (total, mut before) = (sentences.iter().map(|&sentence| words(sentence)).sum::<usize>(), 0);
        let mut shards = vec![Vec::new(); count];
        for sentence in sentences {
            shards[((before + words(sentence) / 2) * count / total.max(1)).min(count - 1)].push(sentence);
            before += words(sentence);
        }
        shards.retain(|shard| !shard.is_empty());
        shards
    }

    /// These sentences of the data.
    ///
    /// # Errors
    /// If there are no such sentences.
    pub fn minibatch(&self, sentences: &[usize]) -> Result<Minibatch<'_>> {
        let mut minibatch = Minibatch { pieces: Pieces::default(), targets: Vec::new(), corpora: Vec::new() };
        for &sentence in sentences {
            let missing = || Error::Argument("a minibatch must name sentences of the training data".into());
            let (example, corpus) = self.examples.get(sentence).ok_or_else(missing)?;
            let forms = example.words.clone().map(|word| self.batch.get(Column::Form, word));
            self.splitter.push_sentence(forms, &mut minibatch.pieces)?;
            minibatch.targets.push(&example.targets);
            minibatch.corpora.push(*corpus);
        }
        Ok(minibatch)
    }

    /// The adapter with these `weights`, which it keeps in 16 bits, or its low-rank factors in 8.
    pub fn model(&self, weights: &[(String, Matrix)]) -> Model {
        let mut model = self.fixed.clone();
        for (name, matrix) in weights {
            if name.ends_with(".down") || name.ends_with(".up") {
                let rows = ByteRows::round(matrix.rows(), matrix.columns(), |row| matrix.row(row));
                model.parser.put_byte_rows(name, &rows);
            } else {
                model.parser.put_half_matrix(name, matrix);
            }
        }
        model
    }

    /// A checkpoint of the caller's `state`, `progress` and `best` model so far.
    pub fn checkpoint(&self, steps: u64, state: &[(String, Matrix)], progress: &str, best: &[u8]) -> Vec<u8> {
        let mut archive = checkpoint::frame(steps, self.fingerprint, progress, best);
        for (name, matrix) in state {
            archive.put_matrix(&format!("{PARSER}.{name}"), matrix);
        }
        archive.to_bytes()
    }

    /// The steps and the state in a checkpoint.
    ///
    /// # Errors
    /// If it is of another run.
    pub fn restore(&self, checkpoint: &Checkpoint) -> Result<(u64, Vec<(String, Matrix)>)> {
        let (steps, saved) = (checkpoint.steps(self.fingerprint)?, checkpoint.archive.section(PARSER));
        let state: Result<_> =
            saved.names().map(|name| Ok((name.to_owned(), saved.any_matrix(name)?))).collect();
        Ok((steps, state?))
    }
}
