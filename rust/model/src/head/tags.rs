//! The head for tags: UPOS first, and then the *details*, XPOS and FEATS, that go with it.
//!
//! A treebank has hundreds of details, but few for each UPOS. So words are sorted by UPOS, and each lot
//! goes through a layer that scores only its own.

use std::ops::Range;
use std::sync::Arc;

use deprs_document::Result;
use deprs_kernel::{Backend, Int8Rows, Matrix};

use super::features::{Bundle, FeatureChoice};
use crate::inventory::{FEATS, Inventory, TAG_NAMES, UPOS, XPOS};
use crate::layer::{Arithmetic, Input, Linear, Rows};
use crate::pack::Pack;
use crate::store::Archive;

pub struct TagHead {
    backend: Backend,
    inventory: Arc<Inventory>,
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
    /// It is there if the network scores single features. Otherwise each bundle has a score.
    features: Option<FeatureChoice>,
    layer: Linear,
}

#[derive(Default)]
pub struct TagScratch {
    /// The rows for each of the details.
    lots: Vec<Vec<usize>>,
    states: Rows,
    rounded: Int8Rows,
    scores: Matrix,
    chosen_features: Vec<usize>,
    /// For XPOS and for FEATS, the best choice of each row of a lot.
    best: [Vec<u32>; 2],
}

impl Details {
    /// `layers` are the weights and the bias of all XPOS, and of all FEATS.
    fn new(
        choices: [Vec<u32>; 2],
        inventory: &Inventory,
        layers: &[[Matrix; 2]; 2],
        arithmetic: Arithmetic,
    ) -> Self {
        let features = (!inventory.features.is_empty()).then(|| FeatureChoice::new(inventory, &choices[1]));
        let outputs = [&choices[0], features.as_ref().map_or(&choices[1], |features| &features.values)];
        let (mut scored, mut columns) = (Vec::new(), [0..0, 0..0]);
        for kind in 0..2 {
            let start = scored.len();
            if choices[kind].len() > 1 {
                scored.extend(outputs[kind].iter().map(|&tag| (kind, tag as usize)));
            }
            columns[kind] = start..scored.len();
        }
        let [weights, bias] = [0, 1].map(|part| {
            Matrix::from_fn(layers[0][part].rows(), scored.len(), |row, column| {
                let (kind, tag) = scored[column];
                layers[kind][part].row(row)[tag]
            })
        });
        Self { choices, columns, features, layer: Linear::new(arithmetic, weights, bias) }
    }
}

impl TagHead {
    pub fn load(weights: &Archive, width: usize, pack: &Pack, arithmetic: Arithmetic) -> Result<Self> {
        let inventory = &pack.inventory;
        let counts = inventory.tags.each_ref().map(|tags| tags.len());
        let upos = (counts[UPOS] > 0)
            .then(|| Linear::affine(weights, TAG_NAMES[UPOS], [width, counts[UPOS]], arithmetic));
        let layer = |name: &str, count: usize| -> Result<[Matrix; 2]> {
            if count == 0 {
                return Ok([Matrix::zeros(width, 0), Matrix::zeros(1, 0)]);
            }
            Ok([weights.matrix(name, width, count)?, weights.matrix(&format!("{name}.bias"), 1, count)?])
        };
        let layers = [
            layer(TAG_NAMES[XPOS], counts[XPOS])?,
            layer(TAG_NAMES[FEATS], inventory.feats_outputs().len())?,
        ];

        let all = [XPOS, FEATS].map(|column| (0..counts[column] as u32).collect::<Vec<_>>());
        let mut details = Vec::new();
        if let Some(constraints) = &pack.constraints {
            for upos in 0..counts[UPOS] {
                let mut choices = all.clone();
                for (choices, forbidden) in choices.iter_mut().zip(&constraints.forbidden_details) {
                    choices.retain(|&tag| !forbidden.get(upos, tag as usize));
                }
                details.push(Details::new(choices, inventory, &layers, arithmetic));
            }
        }
        if details.is_empty() {
            details.push(Details::new(all, inventory, &layers, arithmetic));
        }
        Ok(Self {
            backend: arithmetic.backend,
            inventory: inventory.clone(),
            upos: upos.transpose()?,
            details,
        })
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
            self.backend.argmax_rows(scores, 0..scores.columns(), upos);
        }
    }

    /// Calls `visit` with each word's row, XPOS and FEATS, in no fixed order. `upos` has a value per row.
    pub fn choose_details(
        &self,
        states: Input,
        sentences: &[Range<usize>],
        upos: &[u32],
        scratch: &mut TagScratch,
        mut visit: impl FnMut(usize, Option<u32>, Option<Bundle>),
    ) {
        let TagScratch { lots, states: gathered, rounded, scores, chosen_features, best } = scratch;
        lots.resize_with(self.details.len(), Vec::new);
        for row in sentences.iter().flat_map(|sentence| sentence.start + 1..sentence.end) {
            let lot = if self.details.len() > 1 { upos[row] as usize } else { 0 };
            lots[lot].push(row);
        }
        for (Details { choices, columns, features, layer }, rows) in self.details.iter().zip(lots) {
            if layer.outputs() > 0 && !rows.is_empty() {
                gathered.gather(states, rows);
                layer.forward(gathered.as_input(), rounded, scores);
                for kind in 0..if features.is_some() { 1 } else { 2 } {
                    self.backend.argmax_rows(scores, columns[kind].clone(), &mut best[kind]);
                }
            }
            for (index, row) in rows.drain(..).enumerate() {
                let best = |kind: usize| {
                    if columns[kind].is_empty() {
                        return choices[kind].first().copied();
                    }
                    Some(choices[kind][best[kind][index] as usize])
                };
                let feats = match features {
                    Some(features) if !columns[1].is_empty() => {
                        let scores = &scores.row(index)[columns[1].clone()];
                        Some(features.choose(&self.inventory, scores, chosen_features))
                    }
                    _ => best(1).map(Bundle::Known),
                };
                visit(row, best(0), feats);
            }
        }
    }
}
