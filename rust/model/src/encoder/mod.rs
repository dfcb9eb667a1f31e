//! Encoders: from a group of sentences to a row per position.
//!
//! An [`Encoder`] gives [`States`], and nothing outside knows which kind it is. The paper's [`Window`]
//! stands apart: it reads tags too, and its rows are already the terms that its scorer sums. No encoder
//! mixes the rows of different sentences, so a result does not depend on its group.

mod bilstm;
mod first_layer;
mod forms;
mod group;
mod recent;
pub mod transformer;
pub mod window;

pub use bilstm::{BiLstm, BiLstmSpec};
pub use forms::{AFFIXES, FormIds, Forms, OUTSIDE, RESERVED, ROOT, UNKNOWN, affix_keys};
pub use group::{Group, States};
pub use transformer::{Transformer, TransformerSpec};
pub use window::{Window, WindowSpec};

use std::ops::Range;
use std::sync::Arc;

use deprs_document::{Batch, Result};
use serde::{Deserialize, Serialize};

use crate::layer::Arithmetic;
use crate::store::Archive;

/// An encoder's kind and sizes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum EncoderSpec {
    BiLstm(BiLstmSpec),
    Transformer(TransformerSpec),
}

impl EncoderSpec {
    pub fn check(&self) -> Result<()> {
        match self {
            Self::BiLstm(spec) => spec.check(),
            Self::Transformer(spec) => spec.check(),
        }
    }

    /// The columns of its states.
    pub fn width(&self) -> usize {
        match self {
            Self::BiLstm(spec) => 2 * spec.units,
            Self::Transformer(spec) => spec.width,
        }
    }
}

pub enum Encoder {
    BiLstm(Box<BiLstm>),
    Transformer(Box<Transformer>),
}

/// Buffers for any encoder, reused from group to group.
#[derive(Default)]
pub struct EncoderScratch {
    bilstm: bilstm::Scratch,
    transformer: transformer::Scratch,
}

impl Encoder {
    /// With `caches`, work on frequent forms is done now. That changes no result.
    pub fn load(
        spec: &EncoderSpec,
        weights: &Archive,
        forms: &Arc<Forms>,
        arithmetic: Arithmetic,
        caches: bool,
    ) -> Result<Self> {
        Ok(match spec {
            EncoderSpec::BiLstm(spec) => {
                Self::BiLstm(BiLstm::load(spec, weights, forms, arithmetic, caches)?.into())
            }
            EncoderSpec::Transformer(spec) => {
                Self::Transformer(Transformer::load(spec, weights, arithmetic)?.into())
            }
        })
    }

    /// How layers over its states should compute. A transformer's states have a few huge columns, which
    /// would leave the others little of a byte.
    pub fn arithmetic_of_heads(&self, own: Arithmetic) -> Arithmetic {
        match self {
            Self::BiLstm(_) => own,
            Self::Transformer(_) => own.in_floats(),
        }
    }

    /// How many sentences of up to `words` words make a good group.
    pub fn group_size(&self, words: usize) -> usize {
        match self {
            Self::BiLstm(_) => Group::small_size(words),
            Self::Transformer(_) => Transformer::group_size(words),
        }
    }

    /// The usual chunk of text is divided by this. A transformer would need seconds for a whole one.
    pub fn chunk_size_divisor(&self) -> usize {
        match self {
            Self::BiLstm(_) => 1,
            Self::Transformer(_) => 16,
        }
    }

    /// Readies the encoder for groups of the words in these `runs`, which are in order.
    pub fn look_up(&self, batch: &Batch, runs: &[Range<usize>], scratch: &mut EncoderScratch) {
        if let Self::BiLstm(encoder) = self {
            encoder.look_up(batch, runs, &mut scratch.bilstm);
        }
    }

    /// `treebank` is the vector that tells a transformer whose conventions to follow (Stymne et al., 2018).
    pub fn encode<'a>(
        &self,
        batch: &Batch,
        group: &Group,
        treebank: Option<&[f32]>,
        scratch: &'a mut EncoderScratch,
    ) -> Result<States<'a>> {
        match self {
            Self::BiLstm(encoder) => Ok(encoder.encode(batch, group, &mut scratch.bilstm)),
            Self::Transformer(encoder) => encoder.encode(batch, group, treebank, &mut scratch.transformer),
        }
    }
}
