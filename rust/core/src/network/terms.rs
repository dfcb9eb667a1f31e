//! The hidden layer of many parts, summed from an encoder's tables: the scorer's inner loops.

use super::params::Params;
use super::parts::Part;
use crate::decode::ArcScores;
use crate::kernel::{Activation, Lanes, Matrix, vectorize, vectors, vectors_mut};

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

/// One direction's output layer, where it gives one score.
#[derive(Clone, Copy)]
pub(super) struct Output<'a> {
    pub direction: usize,
    pub weights: &'a [f32],
    pub bias: f32,
}

/// The rows whose difference sums the words strictly between two positions, and 1 over their number.
#[inline(always)]
pub(super) fn between(a: usize, b: usize) -> (usize, usize, f32) {
    let (left, right) = (a.min(b), a.max(b));
    (right - 1, left, 1.0 / (right - left - 1).max(1) as f32)
}

impl Terms<'_> {
    /// Sets the one score of every arc in this direction. `room` holds a hidden row per word.
    pub fn score_all_arcs(
        &self,
        params: &Params,
        activation: Activation,
        output: Output,
        room: &mut [f32],
        arcs: &mut ArcScores<f32>,
    ) {
        vectorize!(params.backend, |s| match (activation, self.width) {
            // Constants let the usual case unroll its loops and drop its checks.
            (Activation::TanhCube, 64) => self.all_arcs(s, Activation::TanhCube, 64, output, room, arcs),
            (Activation::TanhCube, 48) => self.all_arcs(s, Activation::TanhCube, 48, output, room, arcs),
            _ => self.all_arcs(s, activation, self.width, output, room, arcs),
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

    /// Writes the hidden layer's input for `part`.
    #[inline(always)]
    fn sum_terms<S: Lanes>(&self, s: S, part: Part, sums: &mut [S::f32s]) {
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
        for i in 0..count {
            let outer = s.of(heads[i]) + s.of(modifiers[i]) + s.of(distances[i]);
            sums[i] = (s.of(ends[i]) - s.of(starts[i])).mul_add(share, outer).1;
        }
        if sibling != head {
            let siblings = self.slot::<S>(sibling, self.slots.sibling);
            let (end, start, share) = between(sibling, modifier);
            let [ends, starts] = [
                self.slot::<S>(end, self.slots.sibling_infix),
                self.slot::<S>(start, self.slots.sibling_infix),
            ];
            for i in 0..count {
                sums[i] = (s.of(ends[i]) - s.of(starts[i]))
                    .mul_add(s.splat(share), s.of(sums[i]) + s.of(siblings[i]))
                    .1;
            }
        }
    }

    /// By distance, in three loops: the CPU overlaps many turns of a short loop, but not of a long one.
    #[inline(always)]
    fn all_arcs<S: Lanes>(
        &self,
        s: S,
        activation: Activation,
        width: usize,
        Output { direction, weights, bias }: Output,
        room: &mut [f32],
        arcs: &mut ArcScores<f32>,
    ) {
        let count = width / S::F32_LANES;
        let (weights, room) = (vectors::<S>(weights, count), S::as_mut_simd_f32s(room).0);
        let Slots { head, modifier, infix, .. } = self.slots;
        let (left_column, right_column) = if direction == 1 { (head, modifier) } else { (modifier, head) };
        let (tables, stride) = (S::as_simd_f32s(self.tables).0, self.stride / S::F32_LANES);
        let at =
            |position: usize, column: usize| &tables[position * stride + column / S::F32_LANES..][..count];
        for distance in 1..arcs.words() + 1 {
            let distances = vectors::<S>(&self.distances[distance_bucket(distance) * 2 * width..], count);
            // Without an infix, any slot times zero will do.
            let (share, infix) = (s.splat(infix.map_or(0.0, |_| between(0, distance).2)), infix.unwrap_or(0));
            // ROOT is no modifier.
            let left_ends = 1 - direction..arcs.words() + 1 - distance;
            let rows = &mut room[..left_ends.len() * count];
            for (row, left) in rows.chunks_exact_mut(count).zip(left_ends.clone()) {
                let (lefts, rights) = (at(left, left_column), at(left + distance, right_column));
                let (starts, ends) = (at(left, infix), at(left + distance - 1, infix));
                for i in 0..count {
                    let outer = s.of(lefts[i]) + s.of(rights[i]) + s.of(distances[i]);
                    row[i] = (s.of(ends[i]) - s.of(starts[i])).mul_add(share, outer).1;
                }
            }
            for row in rows.chunks_exact_mut(count) {
                let mut sum = s.splat(0.0);
                for i in 0..count {
                    sum = activation.value(s.of(row[i])).mul_add(s.of(weights[i]), sum);
                }
                row[0] = sum.1;
            }
            for (row, left) in rows.chunks_exact(count).zip(left_ends) {
                let ends = [left + distance, left];
                arcs.set(ends[direction], ends[1 - direction], s.of(row[0]).sum() + bias);
            }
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
            self.sum_terms(s, part, hidden);
            if let Some(slopes) = &mut slopes {
                let slopes = vectors_mut::<S>(slopes.row_mut(row), count);
                for i in 0..count {
                    let (x, keep) = (s.of(hidden[i]), s.of(keep[i]));
                    let y = activation.value(x);
                    (hidden[i], slopes[i]) = ((y * keep).1, (activation.slope(x, y) * keep).1);
                }
            } else {
                for (x, &keep) in hidden.iter_mut().zip(keep) {
                    *x = (activation.value(s.of(*x)) * s.of(keep)).1;
                }
            }
        }
    }
}
