//! The head for named entities: an IOB2 tag for each word, numbered as in [`Inventory::entity_tags`].

use std::ops::Range;

use deprs_document::Result;
use deprs_kernel::decode::LikelySpans;
use deprs_kernel::{Backend, Int8Rows, Matrix};

use crate::Decoding;
use crate::inventory::Inventory;
use crate::layer::{Arithmetic, Input, Linear};
use crate::store::Archive;

pub struct EntityHead {
    backend: Backend,
    layer: Linear,
}

#[derive(Default)]
pub struct EntityScratch {
    rounded: Int8Rows,
    scores: Matrix,
    spans: LikelySpans,
    path: Vec<u32>,
}

impl EntityHead {
    /// None for a model that has not learned entities.
    pub fn load(
        weights: &Archive,
        width: usize,
        inventory: &Inventory,
        arithmetic: Arithmetic,
    ) -> Result<Option<Self>> {
        let tags = inventory.entity_tags().len();
        if tags == 0 {
            return Ok(None);
        }
        let layer = Linear::affine(weights, "entities", [width, tags], arithmetic)?;
        Ok(Some(Self { backend: arithmetic.backend, layer }))
    }

    /// Calls `visit` with each sentence's index and the tags of its words. `sentences` are rows of `states`.
    pub fn choose(
        &self,
        states: Input,
        sentences: &[Range<usize>],
        decoding: &Decoding,
        scratch: &mut EntityScratch,
        mut visit: impl FnMut(usize, &[u32]),
    ) {
        let EntityScratch { rounded, scores, spans, path } = scratch;
        self.layer.forward(states, rounded, scores);
        let tags = scores.columns();
        for (index, rows) in sentences.iter().enumerate() {
            let words = rows.start + 1..rows.end;
            let mut may_have_names = false;
            for row in words.clone() {
                let scores = &mut scores.row_mut(row)[..tags];
                scores[0] -= decoding.outside_handicap;
                may_have_names |= scores[1..].iter().any(|&score| score > scores[0]);
            }
            if may_have_names {
                words.clone().for_each(|row| self.backend.softmax(&mut scores.row_mut(row)[..tags]));
                let word = |place| &scores.row(words.start + place)[..tags];
                spans.decode(words.len(), word, decoding.entity_probability.into(), path);
            } else {
                path.clear();
                path.resize(words.len(), 0);
            }
            visit(index, path);
        }
    }
}
