//! The head for named entities: an IOB2 tag for each word, numbered as in [`Inventory::entity_tags`].

use std::ops::Range;

use deprs_document::Result;
use deprs_kernel::decode::LikelySpans;
use deprs_kernel::{Backend, Int8Rows, Matrix};

use crate::Decoding;
use crate::inventory::Inventory;
use crate::layer::{Arithmetic, Input, Linear};
use crate::store::Archive;

/// A word at which `O` leads by so many nats is in no entity. Only the runs of words between such are decoded.
const CERTAIN_LEAD: f32 = 8.0;

pub struct EntityHead {
    backend: Backend,
    layer: Linear,
}

#[derive(Default)]
pub struct EntityScratch {
    rounded: Int8Rows,
    scores: Matrix,
    spans: LikelySpans,
    /// Per row, the best tag but `O`, counted from the first of those, and how far `O` leads it.
    rivals: Vec<u32>,
    leads: Vec<f32>,
    /// The tags of a run, and of a sentence.
    run: Vec<u32>,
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
        let EntityScratch { rounded, scores, spans, rivals, leads, run, path } = scratch;
        self.layer.forward(states, rounded, scores);
        let tags = scores.columns();
        self.backend.argmax_rows(scores, 1..tags, rivals);
        leads.clear();
        leads.extend(rivals.iter().enumerate().map(|(row, &rival)| {
            let scores = scores.row_mut(row);
            scores[0] -= decoding.outside_handicap;
            scores[0] - scores[1 + rival as usize]
        }));
        for (index, rows) in sentences.iter().enumerate() {
            path.clear();
            for leads in leads[rows.start + 1..rows.end].split(|&lead| lead > CERTAIN_LEAD) {
                let (done, first) = (path.len(), rows.start + 1 + path.len());
                if leads.iter().any(|&lead| lead < 0.0) {
                    (first..first + leads.len())
                        .for_each(|row| self.backend.softmax(&mut scores.row_mut(row)[..tags]));
                    let word = |place| &scores.row(first + place)[..tags];
                    spans.decode(leads.len(), word, decoding.entity_probability.into(), run);
                    path.extend_from_slice(run);
                }
                path.resize(done + leads.len() + 1, 0);
            }
            visit(index, &path[..rows.len() - 1]);
        }
    }
}
