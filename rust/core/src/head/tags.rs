//! The head for tags: UPOS first, and then the *details*, XPOS and FEATS, that go with it.
//!
//! A treebank has hundreds of details, but few for each UPOS. So words are sorted by UPOS, and each lot
//! goes through a layer that scores only its own.

use std::ops::Range;

use super::constraints::Constraints;
use crate::Result;
use crate::inventory::{FEATS, Inventory, TAG_NAMES, UPOS, XPOS};
use crate::kernel::{Backend, Int8Rows, Matrix};
use crate::layer::{Arithmetic, Input, Linear, Rows};
use crate::store::Archive;

pub(crate) struct TagHead {
    backend: Backend,
    /// None for a treebank without UPOS.
    upos: Option<Linear>,
    /// One per UPOS or, without constraints, one for all words.
    details: Vec<Details>,
}

struct Details {
    /// The XPOS and FEATS to choose from.
    choices: [Vec<u32>; 2],
    /// Where their scores are. A single choice needs none.
    columns: [Range<usize>; 2],
    layer: Linear,
}

#[derive(Default)]
pub(crate) struct TagScratch {
    /// The rows for each of the details.
    lots: Vec<Vec<usize>>,
    states: Rows,
    rounded: Int8Rows,
    scores: Matrix,
}

impl Details {
    /// `layers` are the weights and the bias of all XPOS, and of all FEATS.
    fn new(choices: [Vec<u32>; 2], layers: &[[Matrix; 2]; 2], arithmetic: Arithmetic) -> Self {
        let (mut scored, mut columns) = (Vec::new(), [0..0, 0..0]);
        for kind in 0..2 {
            let start = scored.len();
            if choices[kind].len() > 1 {
                scored.extend(choices[kind].iter().map(|&tag| (kind, tag as usize)));
            }
            columns[kind] = start..scored.len();
        }
        let [weights, bias] = [0, 1].map(|part| {
            Matrix::from_fn(layers[0][part].rows(), scored.len(), |row, column| {
                let (kind, tag) = scored[column];
                layers[kind][part].row(row)[tag]
            })
        });
        Self { choices, columns, layer: Linear::new(arithmetic, weights, bias) }
    }
}

impl TagHead {
    pub fn load(
        weights: &Archive,
        width: usize,
        inventory: &Inventory,
        constraints: Option<&Constraints>,
        arithmetic: Arithmetic,
    ) -> Result<Self> {
        let counts = inventory.tags.each_ref().map(|tags| tags.len());
        let upos = (counts[UPOS] > 0)
            .then(|| Linear::affine(weights, TAG_NAMES[UPOS], [width, counts[UPOS]], arithmetic));
        let layer = |column: usize| -> Result<[Matrix; 2]> {
            let (name, count) = (TAG_NAMES[column], counts[column]);
            if count == 0 {
                return Ok([Matrix::zeros(width, 0), Matrix::zeros(1, 0)]);
            }
            Ok([weights.matrix(name, width, count)?, weights.matrix(&format!("{name}.bias"), 1, count)?])
        };
        let layers = [layer(XPOS)?, layer(FEATS)?];

        let all = [XPOS, FEATS].map(|column| (0..counts[column] as u32).collect::<Vec<_>>());
        let mut details = Vec::new();
        if let Some(constraints) = constraints {
            for upos in 0..counts[UPOS] {
                let mut choices = all.clone();
                for (choices, forbidden) in choices.iter_mut().zip(&constraints.forbidden_details) {
                    choices.retain(|&tag| !forbidden.get(upos, tag as usize));
                }
                details.push(Details::new(choices, &layers, arithmetic));
            }
        }
        if details.is_empty() {
            details.push(Details::new(all, &layers, arithmetic));
        }
        Ok(Self { backend: arithmetic.backend, upos: upos.transpose()?, details })
    }

    /// Writes `[row][UPOS]` to `scores`, and each row's best to `upos`. Without UPOS, that stays empty.
    pub fn choose_upos(
        &self,
        states: Input,
        scratch: &mut TagScratch,
        scores: &mut Matrix,
        upos: &mut Vec<u32>,
    ) {
        upos.clear();
        if let Some(layer) = &self.upos {
            layer.forward(states, &mut scratch.rounded, scores);
            upos.extend(
                (0..scores.rows())
                    .map(|row| self.backend.argmax(&scores.row(row)[..scores.columns()]) as u32),
            );
        }
    }

    /// Calls `visit` with each word's row, XPOS and FEATS, in no fixed order. `upos` has a value per row.
    pub fn choose_details(
        &self,
        states: Input,
        sentences: &[Range<usize>],
        upos: &[u32],
        scratch: &mut TagScratch,
        mut visit: impl FnMut(usize, [Option<u32>; 2]),
    ) {
        let TagScratch { lots, states: gathered, rounded, scores } = scratch;
        lots.resize_with(self.details.len(), Vec::new);
        for row in sentences.iter().flat_map(|sentence| sentence.start + 1..sentence.end) {
            let lot = if self.details.len() > 1 { upos[row] as usize } else { 0 };
            lots[lot].push(row);
        }
        for (Details { choices, columns, layer }, rows) in self.details.iter().zip(lots) {
            if layer.outputs() > 0 && !rows.is_empty() {
                gathered.gather(states, rows);
                layer.forward(gathered.as_input(), rounded, scores);
            }
            for (index, row) in rows.drain(..).enumerate() {
                let best = |kind: usize| {
                    if columns[kind].is_empty() {
                        return choices[kind].first().copied();
                    }
                    Some(choices[kind][self.backend.argmax(&scores.row(index)[columns[kind].clone()])])
                };
                visit(row, [best(0), best(1)]);
            }
        }
    }
}
