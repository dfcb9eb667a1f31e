//! The hidden layer of many parts, summed from an encoder's tables: the scorer's inner loops.

use super::params::Params;
use super::parts::Part;
use crate::kernel::{Activation, Lanes, Matrix, Vector, vectorize, vectors, vectors_mut};

pub(super) const DISTANCES: usize = 14;

#[inline(always)]
pub(super) fn distance_bucket(distance: usize) -> usize {
    match distance {
        0..=10 => distance.saturating_sub(1),
        11..=14 => 10,
        15..=19 => 11,
        20..=29 => 12,
        _ => 13,
    }
}

/// The columns of one direction's terms in the tables.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slots {
    pub head: usize,
    pub modifier: usize,
    pub infix: Option<usize>,
    pub sibling: Option<usize>,
    pub sibling_infix: Option<usize>,
}

/// Where the terms of one sentence and direction are.
pub(super) struct Terms<'a> {
    /// From the sentence's ROOT on.
    pub tables: &'a [f32],
    pub stride: usize,
    pub slots: Slots,
    /// From this direction's column on.
    pub distances: &'a [f32],
    pub zeros: &'a [f32],
    pub width: usize,
}

/// The rows whose difference sums the words strictly between two positions, and 1 over their number.
#[inline(always)]
pub(super) fn between(a: usize, b: usize) -> (usize, usize, f32) {
    let (left, right) = (a.min(b), a.max(b));
    (right - 1, left, 1.0 / (right - left - 1).max(1) as f32)
}

impl Terms<'_> {
    /// The one score of each part, without its bias and without storing the hidden layer.
    pub fn score_singly(
        &self,
        params: &Params,
        activation: Activation,
        parts: &[Part],
        weights: &[f32],
        scores: &mut [f32],
    ) {
        vectorize!(params.backend, |s| match activation {
            // A constant lets the loop of the usual case drop its branch.
            Activation::TanhCube => self.single_scores(s, Activation::TanhCube, parts, weights, scores),
            _ => self.single_scores(s, activation, parts, weights, scores),
        })
    }

    /// A hidden row per part and, for the backward pass, a row of its slopes.
    pub fn activate(
        &self,
        params: &Params,
        activation: Activation,
        parts: &[Part],
        keep: &[f32],
        hidden: &mut Matrix,
        slopes: Option<&mut Matrix>,
    ) {
        vectorize!(params.backend, |s| match activation {
            Activation::TanhCube => self.hidden(s, Activation::TanhCube, parts, keep, hidden, slopes),
            _ => self.hidden(s, activation, parts, keep, hidden, slopes),
        })
    }

    #[inline(always)]
    fn slot<S: Lanes>(&self, position: usize, column: Option<usize>) -> &[S::f32s] {
        let values = match column {
            Some(column) => &self.tables[position * self.stride + column..],
            None => self.zeros,
        };
        vectors::<S>(values, self.width / S::F32_LANES)
    }

    /// Calls `each` with every register of the hidden layer's input for `part`.
    #[inline(always)]
    fn inputs<S: Lanes>(&self, s: S, part: Part, mut each: impl FnMut(usize, Vector<S>)) {
        let (head, sibling, modifier) = part.positions();
        let count = self.width / S::F32_LANES;
        let (heads, modifiers) = (
            self.slot::<S>(head, Some(self.slots.head)),
            self.slot::<S>(modifier, Some(self.slots.modifier)),
        );
        let distances =
            vectors::<S>(&self.distances[distance_bucket(head.abs_diff(modifier)) * 2 * self.width..], count);
        let (end, start, share) = between(head, modifier);
        let (ends, starts, share) =
            (self.slot::<S>(end, self.slots.infix), self.slot::<S>(start, self.slots.infix), s.splat(share));
        macro_rules! first_order {
            ($i:ident) => {
                (s.of(ends[$i]) - s.of(starts[$i]))
                    .mul_add(share, s.of(heads[$i]) + s.of(modifiers[$i]) + s.of(distances[$i]))
            };
        }
        if sibling == head {
            for i in 0..count {
                each(i, first_order!(i));
            }
        } else {
            let siblings = self.slot::<S>(sibling, self.slots.sibling);
            let (end, start, share) = between(sibling, modifier);
            let (inner_ends, inner_starts) = (
                self.slot::<S>(end, self.slots.sibling_infix),
                self.slot::<S>(start, self.slots.sibling_infix),
            );
            for i in 0..count {
                each(
                    i,
                    (s.of(inner_ends[i]) - s.of(inner_starts[i]))
                        .mul_add(s.splat(share), first_order!(i) + s.of(siblings[i])),
                );
            }
        }
    }

    #[inline(always)]
    fn single_scores<S: Lanes>(
        &self,
        s: S,
        activation: Activation,
        parts: &[Part],
        weights: &[f32],
        scores: &mut [f32],
    ) {
        let weights = vectors::<S>(weights, self.width / S::F32_LANES);
        for (&part, score) in parts.iter().zip(scores) {
            let mut sum = s.splat(0.0);
            self.inputs(
                s,
                part,
                #[inline(always)]
                |i, x| sum = activation.value(x).mul_add(s.of(weights[i]), sum),
            );
            *score = sum.sum();
        }
    }

    #[inline(always)]
    fn hidden<S: Lanes>(
        &self,
        s: S,
        activation: Activation,
        parts: &[Part],
        keep: &[f32],
        hidden: &mut Matrix,
        mut slopes: Option<&mut Matrix>,
    ) {
        let count = self.width / S::F32_LANES;
        let keep = vectors::<S>(keep, count);
        for (row, &part) in parts.iter().enumerate() {
            let hidden = vectors_mut::<S>(hidden.row_mut(row), count);
            if let Some(slopes) = &mut slopes {
                let slopes = vectors_mut::<S>(slopes.row_mut(row), count);
                self.inputs(
                    s,
                    part,
                    #[inline(always)]
                    |i, x| {
                        let y = activation.value(x);
                        (hidden[i], slopes[i]) =
                            ((y * s.of(keep[i])).1, (activation.slope(x, y) * s.of(keep[i])).1);
                    },
                );
            } else {
                self.inputs(
                    s,
                    part,
                    #[inline(always)]
                    |i, x| hidden[i] = (activation.value(x) * s.of(keep[i])).1,
                );
            }
        }
    }
}
