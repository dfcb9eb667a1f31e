//! The head for named entities: an IOB2 tag for each word, numbered as in [`Inventory::entity_tags`].

use std::ops::Range;

use crate::Result;
use crate::decode::Viterbi;
use crate::inventory::Inventory;
use crate::kernel::{Backend, Int8Rows, Matrix};
use crate::layer::{Arithmetic, Input, Linear};
use crate::store::Archive;

pub(crate) struct EntityHead {
    backend: Backend,
    layer: Linear,
    /// `[previous][next]`, with a last row for a sentence's start. What IOB2 forbids is far below 0.
    transitions: Vec<f32>,
}

#[derive(Default)]
pub(crate) struct EntityScratch {
    rounded: Int8Rows,
    scores: Matrix,
    viterbi: Viterbi<f32>,
    path: Vec<u32>,
}

/// `I-X` may follow only `B-X` and `I-X`. O is 0, each `B` is odd, and its `I` comes next.
fn may_follow(previous: u32, next: u32) -> bool {
    next == 0 || next % 2 == 1 || previous == next || previous == next - 1
}

impl EntityHead {
    /// None for a model that has not learned entities.
    pub fn load(
        weights: &Archive,
        width: usize,
        inventory: &Inventory,
        arithmetic: Arithmetic,
    ) -> Result<Option<Self>> {
        let tags = inventory.entity_tags().len() as u32;
        if tags == 0 {
            return Ok(None);
        }
        let pairs = (0..tags).chain([0]).flat_map(|previous| (0..tags).map(move |next| (previous, next)));
        Ok(Some(Self {
            backend: arithmetic.backend,
            layer: Linear::affine(weights, "entities", [width, tags as usize], arithmetic)?,
            transitions: pairs
                .map(|(previous, next)| if may_follow(previous, next) { 0.0 } else { -1e9 })
                .collect(),
        }))
    }

    /// Calls `visit` with each sentence's index and the best tags of its words. `sentences` are rows of `states`.
    pub fn choose(
        &self,
        states: Input,
        sentences: &[Range<usize>],
        scratch: &mut EntityScratch,
        mut visit: impl FnMut(usize, &[u32]),
    ) {
        let EntityScratch { rounded, scores, viterbi, path } = scratch;
        self.layer.forward(states, rounded, scores);
        let tags = scores.columns();
        for (index, rows) in sentences.iter().enumerate() {
            let emissions = (rows.start + 1..rows.end).map(|row| &scores.row(row)[..tags]);
            // Nearly always the best tags of the words already make a sequence that IOB2 allows.
            path.clear();
            path.extend(emissions.clone().map(|scores| self.backend.argmax(scores) as u32));
            if ![0].iter().chain(&*path).zip(&*path).all(|(&previous, &next)| may_follow(previous, next)) {
                viterbi.decode(tags, emissions, &self.transitions, path);
            }
            visit(index, path);
        }
    }
}
