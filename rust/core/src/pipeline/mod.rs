//! A model at work: segment, tag, encode, score, decode, label.

mod fill;
mod pieces;
mod predict;

pub use pieces::MAX_WORDS;

use std::cell::Cell;

use crate::document::Batch;
use crate::inventory::Inventory;
use crate::kernel::Backend;
use crate::model::{Decoding, Model, Stages, TrainedNetwork};
use crate::network::{Network, Params};
use crate::segment::Segmenter;
use crate::{Check, Error, Result};

/// How to run a model. The answers differ only by rounding.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// The instructions to use.
    pub backend: Backend,
    /// Round the layers' weights to integers.
    pub int8: bool,
    /// Precompute the first layer for frequent words and all tags. This changes no result.
    pub caches: bool,
}

/// What to predict.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Leave heads and labels as they are.
    pub tags_only: bool,
    /// Replace given lemmas, tags and features, and drop DEPS and empty nodes.
    pub retag: bool,
    /// Do not prune.
    pub exact: bool,
    /// Add each head's probability.
    pub confidence: bool,
}

/// Counts of what was done, and of what deserves a warning.
#[derive(Debug, Default)]
pub struct Report {
    /// Sentences with words.
    pub sentences: usize,
    /// Words.
    pub words: usize,
    /// Sentences of more than [`MAX_WORDS`], parsed in pieces.
    pub long_sentences: usize,
    /// Sentences whose given tags were ignored as foreign.
    pub foreign_tags: usize,
    /// Sentences with old DEPS beside a new tree.
    pub stale_deps: usize,
}

impl std::ops::AddAssign<&Report> for Report {
    fn add_assign(&mut self, other: &Report) {
        self.sentences += other.sentences;
        self.words += other.words;
        self.long_sentences += other.long_sentences;
        self.foreign_tags += other.foreign_tags;
        self.stale_deps += other.stale_deps;
    }
}

struct ReadyNetwork {
    network: Network,
    params: Params,
}

/// A model packed for speed. It never changes, so threads can share it.
pub struct Parser {
    inventory: Inventory,
    stages: Stages,
    decoding: Decoding,
    parser: Option<ReadyNetwork>,
    pruner: Option<ReadyNetwork>,
    tuning: Tuning,
}

/// Buffers that a thread keeps from batch to batch, so that sentences allocate nothing.
#[derive(Default)]
struct Scratch {
    predict: predict::Scratch,
    predictions: predict::Predictions,
}

fn with_scratch<T>(work: impl FnOnce(&mut Scratch) -> T) -> T {
    thread_local!(static KEPT: Cell<Option<Box<Scratch>>> = const { Cell::new(None) });
    // Taken, not borrowed: a signal handler that runs in an interrupt check may parse too.
    let mut scratch = KEPT.take().unwrap_or_default();
    let result = work(&mut scratch);
    KEPT.set(Some(scratch));
    result
}

impl Parser {
    /// Packs `model`.
    pub fn new(model: Model, tuning: Tuning) -> Self {
        let Model { inventory, stages, decoding, parser, pruner, .. } = model;
        let [parser, pruner] = [parser, pruner].map(|trained| {
            let TrainedNetwork { mut network, weights } = trained?;
            let mut params = Params::new(tuning.backend, weights);
            if tuning.int8 {
                params.round_to_int8(&network.layout);
            }
            if tuning.caches {
                network.fill_caches(&params, &inventory);
            }
            Some(ReadyNetwork { network, params })
        });
        Self { inventory, stages, decoding, parser, pruner, tuning }
    }

    /// Refuses what this model cannot do.
    pub fn check(&self, options: Options) -> Result<()> {
        match self.parser.is_none() && !options.tags_only {
            true => Err(Error::Model("this model is only a tagger: use `deprs tag` or `Parser.tag`".into())),
            false => Ok(()),
        }
    }

    /// Fills the columns of `batch`, on the calling thread.
    pub fn annotate(&self, batch: &mut Batch, options: Options, check: Check) -> Result<Report> {
        self.check(options)?;
        with_scratch(|Scratch { predict, predictions, .. }| {
            let mut report = self.predict(batch, options, predict, predictions, check)?;
            self.fill(batch, options, predictions, &mut report);
            Ok(report)
        })
    }

    pub(crate) fn segmenter(&self) -> Result<&Segmenter> {
        self.stages
            .text
            .segmenter
            .as_ref()
            .ok_or_else(|| Error::Model("this model cannot read raw text".into()))
    }
}
