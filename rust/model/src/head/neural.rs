//! The heads for arcs and labels over any encoder. Each projects the states to its own terms.

use std::ops::Range;

use deprs_document::Result;
use deprs_kernel::{Activation, Int8Rows, Lanes, Matrix, padded, vectorize};
use serde::{Deserialize, Serialize};

use super::candidates::members;
use super::hidden::{Hidden, SentenceTerms};
use super::scorer::{ArcScorer, LabelScorer};
use super::search::Search;
use crate::encoder::window::Slots;
use crate::layer::{Arithmetic, Input, Linear, Precision, check_sizes};
use crate::store::Archive;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HeadsSpec {
    /// The arcs' hidden units, per direction.
    pub arc_size: usize,
    /// The width of a dot product of head and dependent that is added to an arc's score; 0 for none.
    pub dot_size: usize,
    pub label_size: usize,
    pub activation: Activation,
}

impl HeadsSpec {
    pub fn check(&self) -> Result<()> {
        check_sizes(&[self.arc_size, self.dot_size.max(1), self.label_size])
    }

    /// The arcs' terms are `[direction][head, dependent, infix]`, then the dot product's two sides.
    pub fn arc_slots(&self) -> [Slots; 2] {
        let block = padded(self.arc_size);
        [0, 3 * block].map(|head| Slots {
            head,
            dependent: head + block,
            infix: Some(head + 2 * block),
            sibling: None,
            sibling_infix: None,
        })
    }

    pub fn arc_columns(&self) -> usize {
        6 * padded(self.arc_size) + 2 * padded(self.dot_size)
    }

    /// The labels' terms are `[head, dependent]`, for both directions.
    pub fn label_slots(&self) -> [Slots; 2] {
        [Slots {
            head: 0,
            dependent: padded(self.label_size),
            infix: None,
            sibling: None,
            sibling_infix: None,
        }; 2]
    }

    pub fn label_columns(&self) -> usize {
        2 * padded(self.label_size)
    }

    /// The scorer of so many `labels`, over the labels' terms.
    pub fn label_scorer(
        &self,
        weights: &Archive,
        labels: usize,
        arithmetic: Arithmetic,
    ) -> Result<LabelScorer> {
        let hidden = Hidden::load(weights, arithmetic, self.label_slots(), self.activation, self.label_size)?;
        let is_rough = arithmetic.precision == Precision::Int8 && self.activation == Activation::TanhCube;
        Ok(LabelScorer { is_rough, ..LabelScorer::load(hidden, weights, labels, arithmetic)? })
    }
}

pub struct ArcHead {
    projection: Linear,
    scorer: ArcScorer,
    dot_size: usize,
}

impl ArcHead {
    pub fn load(spec: &HeadsSpec, weights: &Archive, width: usize, arithmetic: Arithmetic) -> Result<Self> {
        let hidden = Hidden::load(weights, arithmetic, spec.arc_slots(), spec.activation, spec.arc_size)?;
        Ok(Self {
            projection: Linear::projection(weights, "projection", [width, spec.arc_columns()], arithmetic)?,
            scorer: ArcScorer::load(hidden, weights, arithmetic.precision)?,
            dot_size: spec.dot_size,
        })
    }

    pub fn project(
        &self,
        states: Input,
        sentences: &[Range<usize>],
        rounded: &mut Int8Rows,
        terms: &mut Matrix,
    ) {
        self.projection.forward(states, rounded, terms);
        self.scorer.hidden.sum_infixes(sentences, terms);
    }

    /// Scores `search.candidates` into `search.arcs`.
    pub fn score(&self, terms: &SentenceTerms, search: &mut Search) {
        self.scorer.score(terms, &search.candidates, &mut search.scorer, &mut search.arcs);
        if self.dot_size > 0 {
            vectorize!(self.scorer.hidden.backend, |s| self.add_dot_products(s, terms, search));
        }
    }

    #[inline(always)]
    fn add_dot_products<S: Lanes>(&self, s: S, terms: &SentenceTerms, search: &mut Search) {
        let (column, width) = (6 * self.scorer.hidden.width(), padded(self.dot_size));
        let (count, scale) = (width / S::F32_LANES, 1.0 / (self.dot_size as f32).sqrt());
        for (dependent, first, set) in (0..2).flat_map(|direction| search.candidates.sets(direction)) {
            let dependents = terms.at::<S>(dependent, column + width, count);
            for head in members(set).map(|place| first + place) {
                let (heads, mut sum) = (terms.at::<S>(head, column, count), s.splat(0.0));
                for i in 0..count {
                    sum = s.of(heads[i]).mul_add(s.of(dependents[i]), sum);
                }
                search.arcs.set(head, dependent, search.arcs.get(head, dependent) + scale * sum.sum());
            }
        }
    }
}
