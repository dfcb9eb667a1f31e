//! The head for named entities: an IOB2 tag for each word, numbered as in [`Inventory::entity_tags`].

use std::ops::Range;

use crate::Result;
use crate::decode::LikelySpans;
use crate::inventory::Inventory;
use crate::kernel::{Backend, Int8Rows, Matrix};
use crate::layer::{Arithmetic, Input, Linear};
use crate::store::Archive;

/// The score of O is lowered by this, and a span must then be so likely. On the dev sets of six languages,
/// the two together give 0.9 more F1 than the best sequence of tags.
const OUTSIDE_HANDICAP: f32 = 0.7;
const LEAST_PROBABILITY: f64 = 0.6;

pub(crate) struct EntityHead {
    backend: Backend,
    layer: Linear,
}

#[derive(Default)]
pub(crate) struct EntityScratch {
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
                scores[0] -= OUTSIDE_HANDICAP;
                may_have_names |= scores[1..].iter().any(|&score| score > scores[0]);
            }
            if may_have_names {
                words.clone().for_each(|row| self.backend.softmax(&mut scores.row_mut(row)[..tags]));
                let word = |place| &scores.row(words.start + place)[..tags];
                spans.decode(words.len(), word, LEAST_PROBABILITY, path);
            } else {
                path.clear();
                path.resize(words.len(), 0);
            }
            visit(index, path);
        }
    }
}
