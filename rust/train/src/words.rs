//! Word embeddings in training: a learned row plus a projection of a frozen pretrained vector.
//!
//! The projection is shared, so words that the treebank lacks move along with those that it has.
//! A saved model holds the sum, one row per word.

use std::sync::Arc;

use deprs_kernel::{Backend, Left, Matrix, Start};
use deprs_model::encoder::{Forms, UNKNOWN};
use deprs_model::layer::Precision;
use deprs_model::store::ByteRows;

use super::params::{Kind, Layer, Layout, Param, Pass};
use super::vocabularies::Pretrained;

pub(crate) struct Words {
    pub embeddings: Param,
    pub pretrained: Option<(Layer, Arc<Pretrained>)>,
}

#[derive(Default)]
pub(crate) struct WordsTape {
    pub embedded: Matrix,
    words: Vec<u32>,
    vectors: Matrix,
}

impl Words {
    pub fn new(
        layout: &mut Layout,
        size: usize,
        forms: &Forms,
        pretrained: Option<&Arc<Pretrained>>,
    ) -> Self {
        let rows = pretrained.map_or(forms.word_rows(), |pretrained| pretrained.learned_rows);
        let embeddings = layout.add("words", rows, size, Kind::Embeddings);
        let pretrained = pretrained.map(|pretrained| {
            (
                layout.projection("pretrained", pretrained.vectors.columns(), size, Precision::Floats),
                pretrained.clone(),
            )
        });
        Self { embeddings, pretrained }
    }

    /// Embeds (word, vector) pairs.
    pub fn forward(
        &self,
        pass: &mut Pass,
        ids: impl Iterator<Item = (u32, u32)> + Clone,
        tape: &mut WordsTape,
    ) {
        let embeddings = &pass.params[self.embeddings];
        tape.words.clear();
        tape.words.extend(ids.clone().map(|(word, _)| learned_row(word, embeddings)));
        if let Some((projection, pretrained)) = &self.pretrained {
            tape.vectors.reshape(0, pretrained.vectors.columns());
            for (_, vector) in ids {
                tape.vectors.push_row().copy_from_slice(pretrained.vectors.row(vector as usize));
            }
            pass.forward(*projection, &tape.vectors, &mut tape.embedded);
        } else {
            tape.embedded.reset(tape.words.len(), embeddings.columns());
        }
        for (row, &word) in tape.words.iter().enumerate() {
            pass.backend().add(tape.embedded.row_mut(row), embeddings.row(word as usize));
        }
    }

    pub fn backward(&self, pass: &mut Pass, tape: &WordsTape, d_embedded: &Matrix) {
        for (row, &word) in tape.words.iter().enumerate() {
            pass.add_to_embedding(self.embeddings, word, d_embedded.row(row));
        }
        if let Some((projection, _)) = &self.pretrained {
            pass.learn(*projection, &tape.vectors, d_embedded);
        }
    }

    /// These `rows` as a model keeps them, with any pretrained vectors folded in.
    pub fn export(&self, backend: Backend, weights: &[&Matrix], rows: &[u32]) -> ByteRows {
        let embeddings = weights[self.embeddings.0];
        let Some((projection, pretrained)) = &self.pretrained else {
            return ByteRows::round(rows.len(), embeddings.columns(), |index| {
                embeddings.row(rows[index] as usize)
            });
        };
        let mut sums = Matrix::default();
        backend.product(
            Left::Plain(&pretrained.vectors),
            weights[projection.weights.0],
            Start::Zero,
            &mut sums,
        );
        for &row in rows {
            backend.add(sums.row_mut(row as usize), embeddings.row(learned_row(row, embeddings) as usize));
        }
        ByteRows::round(rows.len(), sums.columns(), |index| sums.row(rows[index] as usize))
    }
}

/// A word that only the pretrained vectors know has no row of its own.
fn learned_row(word: u32, embeddings: &Matrix) -> u32 {
    if (word as usize) < embeddings.rows() { word } else { UNKNOWN }
}
