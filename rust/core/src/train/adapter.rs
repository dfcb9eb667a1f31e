//! The core's side of training a transformer, whose gradients are PyTorch's: it numbers the treebank,
//! cuts words into pieces, and makes a model or a checkpoint of the matrices that come back.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::checkpoint::{self, Checkpoint};
use super::constraints;
use super::counts::Counts;
use super::example::{Census, Example, Numbering, Targets};
use super::vocabularies::extend_inventory;
use crate::architecture::Architecture;
use crate::document::{Batch, Column};
use crate::encoder::transformer::{Pieces, Splitter};
use crate::encoder::{EncoderSpec, Forms, TransformerSpec};
use crate::head::HeadsSpec;
use crate::kernel::Matrix;
use crate::model::{Model, PARSER};
use crate::{Error, Result};

/// The sizes of a transformer and its heads.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AdapterSpec {
    encoder: TransformerSpec,
    heads: HeadsSpec,
}

/// Some sentences' inputs, and each one's answers.
#[derive(Serialize)]
pub struct Minibatch<'a> {
    pieces: Pieces,
    targets: Vec<&'a [Targets]>,
}

/// A treebank, ready for an adapter to learn.
pub struct AdapterData {
    batch: Batch,
    examples: Vec<Example>,
    census: Census,
    splitter: Splitter,
    /// The model without its weights.
    fixed: Model,
    fingerprint: u64,
}

impl AdapterData {
    /// `tokenizer` is the contents of the base's `tokenizer.json`, and `base_hash` stands for its weights.
    ///
    /// # Errors
    /// If the sizes or the tokeniser cannot be used, or the treebank has no trees.
    pub fn new(
        batch: Batch,
        spec: &AdapterSpec,
        tokenizer: &[u8],
        base_hash: &str,
        start: Option<&Model>,
    ) -> Result<Self> {
        let architecture =
            Architecture::Neural { encoder: EncoderSpec::Transformer(spec.encoder), heads: spec.heads };
        architecture.check()?;
        let mut inventory = start.map(|start| (*start.inventory).clone()).unwrap_or_default();
        extend_inventory(&mut inventory, &Counts::of(&batch))?;
        let mut census = Census::default();
        let examples = Numbering::new(&inventory, &Forms::default()).examples(&batch, &mut census)?;
        census.check_trees()?;

        let constraints = constraints::learn(&examples, &inventory, start).map(Arc::new);
        let others = [base_hash].into_iter().chain(start.map(|start| start.checksum.as_str()));
        Ok(Self {
            fingerprint: checkpoint::fingerprint(&batch, others),
            splitter: Splitter::new(tokenizer, spec.encoder)?,
            fixed: Model { constraints, ..Model::new(architecture, inventory.into()) },
            batch,
            examples,
            census,
        })
    }

    /// Facts about the treebank.
    pub fn census(&self) -> &Census {
        &self.census
    }

    /// These sentences of the treebank.
    ///
    /// # Errors
    /// If there are no such sentences.
    pub fn minibatch(&self, sentences: &[usize]) -> Result<Minibatch<'_>> {
        let mut minibatch = Minibatch { pieces: Pieces::default(), targets: Vec::new() };
        for &sentence in sentences {
            let missing = || Error::Argument("a minibatch must name sentences of the training data".into());
            let example = self.examples.get(sentence).ok_or_else(missing)?;
            let forms = example.words.clone().map(|word| self.batch.get(Column::Form, word));
            self.splitter.push_sentence(forms, &mut minibatch.pieces)?;
            minibatch.targets.push(&example.targets);
        }
        Ok(minibatch)
    }

    /// The adapter with these `weights`, which it keeps in 16 bits.
    pub fn model(&self, weights: &[(String, Matrix)]) -> Model {
        let mut model = self.fixed.clone();
        for (name, matrix) in weights {
            model.parser.put_half_matrix(name, matrix);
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
