//! A pretrained RoBERTa-style encoder (Liu et al., 2019). A word's state is the layer norm of its first
//! piece's plus its last piece's.

mod merge;
mod pieces;
mod smooth_quant;
mod spec;
mod unigram;

pub use merge::{is_merged, merge};
pub use pieces::Pieces;
pub use pieces::Splitter;
pub use smooth_quant::{SmoothedLinear, SmoothedScratch, Smoothing};
pub use spec::TransformerSpec;

use deprs_document::{Batch, Column, Error, Result};
use deprs_kernel::{Backend, Matrix};

use super::group::{Group, States};
use crate::layer::{Arithmetic, AttentionScratch, Input, Norm, attend};
use crate::store::{Archive, ByteRows};

/// Enough to pay for bringing each layer's weights in from memory.
const GROUP_ROWS: usize = 192;

pub struct Transformer {
    backend: Backend,
    spec: TransformerSpec,
    splitter: Splitter,
    embeddings: ByteRows,
    positions: Matrix,
    input_norm: Norm,
    blocks: Vec<Block>,
    word_norm: Norm,
}

struct Block {
    query_key_value: SmoothedLinear,
    attention_output: SmoothedLinear,
    attention_norm: Norm,
    feed_forward_in: SmoothedLinear,
    feed_forward_out: SmoothedLinear,
    output_norm: Norm,
}

/// Matrices have a row per piece, but for `words`.
#[derive(Default)]
pub(super) struct Scratch {
    pieces: Pieces,
    states: Matrix,
    wide: Matrix,
    attended: Matrix,
    change: Matrix,
    attention: AttentionScratch,
    smoothed: SmoothedScratch,
    words: Matrix,
}

impl Transformer {
    pub fn load(spec: &TransformerSpec, weights: &Archive, arithmetic: Arithmetic) -> Result<Self> {
        if !is_merged(weights) {
            return Err(Error::Model("this model is an adapter, and needs the weights of its base".into()));
        }
        let norm = |weights: &Archive, name| Norm::load(weights, name, spec.width, spec.epsilon);
        let mut blocks = Vec::new();
        for layer in 0..spec.layers {
            let weights = weights.section(&format!("layers.{layer}"));
            let [query_key_value, attention_output, feed_forward_in, feed_forward_out] =
                spec.linear_layers().map(|plan| SmoothedLinear::load(&weights, &plan, arithmetic));
            blocks.push(Block {
                query_key_value: query_key_value?,
                attention_output: attention_output?,
                attention_norm: norm(&weights, "attention_norm")?,
                feed_forward_in: feed_forward_in?,
                feed_forward_out: feed_forward_out?,
                output_norm: norm(&weights, "output_norm")?,
            });
        }
        Ok(Self {
            backend: arithmetic.backend,
            spec: *spec,
            splitter: Splitter::load(weights, *spec)?,
            embeddings: weights.byte_rows("pieces", spec.pieces, spec.width)?,
            positions: weights.matrix("positions", spec.positions, spec.width)?,
            input_norm: norm(weights, "input_norm")?,
            blocks,
            word_norm: norm(weights, "word_norm")?,
        })
    }

    pub(super) fn group_size(words: usize) -> usize {
        (GROUP_ROWS / (words + 2)).max(1)
    }

    pub(super) fn encode<'a>(
        &self,
        batch: &Batch,
        group: &Group,
        treebank: Option<&[f32]>,
        scratch: &'a mut Scratch,
    ) -> Result<States<'a>> {
        let Scratch { pieces, states, wide, attended, change, attention, smoothed, words } = scratch;
        let backend = self.backend;
        pieces.clear();
        for sentence in &group.words {
            self.splitter
                .push_sentence(sentence.clone().map(|word| batch.get(Column::Form, word)), pieces)?;
        }
        states.reshape(pieces.ids.len(), self.spec.width);
        for window in &pieces.windows {
            for (position, piece) in window.clone().enumerate() {
                states.row_mut(piece).copy_from_slice(self.positions.row(position));
                self.embeddings.add_row(pieces.ids[piece] as usize, states.row_mut(piece));
            }
        }
        self.input_norm.apply(backend, states);

        for (layer, block) in self.blocks.iter().enumerate() {
            if let Some(vector) = treebank.filter(|_| layer == self.spec.treebank_layer()) {
                (0..states.rows()).for_each(|piece| backend.add(states.row_mut(piece), vector));
            }
            block.query_key_value.forward(states, smoothed, wide);
            attend(backend, wide, self.spec.attention_heads, &pieces.windows, attention, attended);
            block.attention_output.forward(attended, smoothed, change);
            backend.add(states.values_mut(), change.values());
            block.attention_norm.apply(backend, states);

            block.feed_forward_in.forward(states, smoothed, wide);
            backend.gelu(wide.values_mut());
            block.feed_forward_out.forward(wide, smoothed, change);
            backend.add(states.values_mut(), change.values());
            block.output_norm.apply(backend, states);
        }

        words.reshape(pieces.rows.len(), self.spec.width);
        for (row, ends) in pieces.rows.iter().enumerate() {
            backend.sum_rows(words.row_mut(row), ends.map(|piece| states.row(piece)));
        }
        self.word_norm.apply(backend, words);
        Ok(States { for_arcs: Input::Floats(words), for_tags: Input::Floats(words) })
    }
}
