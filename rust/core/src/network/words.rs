//! Word embeddings: a learned row plus, in training, a projection of a frozen pretrained vector.
//!
//! The projection is shared, so words that the treebank lacks move along with those that it has.
//! A saved model holds the sum, one row per word.

use std::sync::Arc;

use super::params::{Gradient, Kind, Layout, Linear, Param, Params};
use super::{RESERVED, UNKNOWN};
use crate::kernel::{Int8Rows, Matrix};

#[derive(Clone, Debug)]
pub(crate) struct WordTable {
    pub table: Param,
    /// The projection, and a vector for every row of the vocabulary.
    pub pretrained: Option<(Linear, Arc<Matrix>)>,
}

#[derive(Default)]
pub(super) struct WordPass {
    pub embedded: Matrix,
    words: Vec<u32>,
    vectors: Matrix,
}

impl WordTable {
    pub(super) fn new(
        layout: &mut Layout,
        size: usize,
        words: usize,
        pretrained: Option<(usize, Matrix)>,
    ) -> Self {
        let learned = pretrained.as_ref().map_or(words, |(learned, _)| *learned);
        Self {
            table: layout.add("words", RESERVED as usize + learned, size, Kind::Table),
            pretrained: pretrained.map(|(_, vectors)| {
                (layout.projection("pretrained", vectors.columns(), size, false), Arc::new(vectors))
            }),
        }
    }

    /// Embeds (word, vector) pairs.
    pub(super) fn forward(
        &self,
        params: &Params,
        ids: impl Iterator<Item = (u32, u32)>,
        pass: &mut WordPass,
    ) {
        let table = &params[self.table];
        pass.words.clear();
        pass.vectors.reshape(0, self.pretrained.as_ref().map_or(0, |(_, vectors)| vectors.columns()));
        for (word, vector) in ids {
            pass.words.push(if (word as usize) < table.rows() { word } else { UNKNOWN });
            if let Some((_, vectors)) = &self.pretrained {
                pass.vectors.push_row().copy_from_slice(vectors.row(vector as usize));
            }
        }
        match &self.pretrained {
            Some((projection, _)) => {
                projection.forward(params, &pass.vectors, &mut Int8Rows::default(), &mut pass.embedded)
            }
            None => pass.embedded.reset(pass.words.len(), table.columns()),
        }
        for (row, &word) in pass.words.iter().enumerate() {
            params.backend.add(pass.embedded.row_mut(row), table.row(word as usize));
        }
    }

    pub(super) fn backward(
        &self,
        params: &Params,
        pass: &WordPass,
        d_embedded: &Matrix,
        gradient: &mut Gradient,
    ) {
        for (row, &word) in pass.words.iter().enumerate() {
            gradient.add_row(self.table, word, d_embedded.row(row));
        }
        if let Some((projection, _)) = &self.pretrained {
            projection.learn(params, &pass.vectors, d_embedded, gradient);
        }
    }

    /// The weights of the same network without pretrained vectors, which are folded into its table.
    pub fn folded(&self, params: Params) -> Vec<Matrix> {
        let mut table = None;
        if let Some((_, vectors)) = &self.pretrained {
            let (mut pass, mut folded) =
                (WordPass::default(), Matrix::zeros(vectors.rows(), params[self.table].columns()));
            let block_length = 256 * folded.stride();
            for (block, first) in folded.values_mut().chunks_mut(block_length).zip((0..).step_by(256)) {
                self.forward(
                    &params,
                    (first..(first + 256).min(vectors.rows() as u32)).map(|id| (id, id)),
                    &mut pass,
                );
                block.copy_from_slice(pass.embedded.values());
            }
            table = Some(folded);
        }
        let mut matrices: Vec<_> = params.weights.into_iter().map(|weights| weights.values).collect();
        if let (Some(table), Some((projection, _))) = (table, &self.pretrained) {
            matrices[self.table.0] = table;
            matrices.remove(projection.weights.0);
        }
        matrices
    }
}
