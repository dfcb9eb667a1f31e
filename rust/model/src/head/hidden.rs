//! The direction-specific hidden layer of a part (Pei, Ge and Chang, sections 2.3 to 2.5):
//!
//! hidden = g(head + dependent + distance + infix average [+ sibling + sibling infix average])
//!
//! All but the distance are *terms*: blocks of a `[row][column]` matrix that is computed once per word.
//! Infix terms are turned into prefix sums, so an average is one difference.

use std::ops::Range;

use deprs_document::Result;
use deprs_kernel::{Activation, Backend, Int8Rows, Lanes, Matrix, padded, vectorize, vectors, vectors_mut};

use super::parts::Part;
use crate::encoder::window::Slots;
use crate::layer::{Arithmetic, Input, Linear};
use crate::store::Archive;

/// The number of distance buckets.
pub const DISTANCES: usize = 14;

#[inline(always)]
pub fn distance_bucket(distance: usize) -> usize {
    // A table, since branches on the distance are mispredicted.
    const BUCKETS: [u8; 31] = [
        0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10, 11, 11, 11, 11, 11, 12, 12, 12, 12, 12, 12, 12, 12,
        12, 12, 13,
    ];
    BUCKETS[distance.min(BUCKETS.len() - 1)].into()
}

/// The words strictly between two positions: their sum is the prefix sum at `end` less that at `start`.
#[derive(Clone, Copy)]
pub struct Infix {
    pub start: usize,
    pub end: usize,
    /// 1 over their number.
    pub share: f32,
}

#[inline(always)]
pub fn between(a: usize, b: usize) -> Infix {
    let (start, end) = (a.min(b), a.max(b) - 1);
    Infix { start, end, share: 1.0 / ((end - start) as i32).max(1) as f32 }
}

/// The terms of one sentence.
#[derive(Clone, Copy)]
pub struct SentenceTerms<'a> {
    /// `[position][column]`
    values: &'a [f32],
    stride: usize,
    pub words: usize,
}

impl<'a> SentenceTerms<'a> {
    /// `rows` of `terms`, the first being ROOT's.
    pub fn new(terms: &'a Matrix, rows: &Range<usize>) -> Self {
        let stride = terms.stride();
        Self {
            values: &terms.values()[rows.start * stride..rows.end * stride],
            stride,
            words: rows.len() - 1,
        }
    }

    /// One term of every position, in registers.
    #[inline(always)]
    pub(super) fn column<S: Lanes>(&self, column: usize, count: usize) -> Term<'a, S> {
        let registers = &S::as_simd_f32s(self.values).0[column / S::F32_LANES..];
        Term { registers, stride: (self.stride / S::F32_LANES) as u32, count }
    }

    /// `count` registers of one position, from `column` on.
    #[inline(always)]
    pub(super) fn at<S: Lanes>(&self, position: usize, column: usize, count: usize) -> &'a [S::f32s] {
        let start = position * self.stride + column;
        vectors::<S>(&self.values[start..start + count * S::F32_LANES], count)
    }
}

/// `count` registers for each position. With narrow numbers, a look-up needs only one check of bounds.
#[derive(Clone, Copy)]
pub(super) struct Term<'a, S: Lanes> {
    registers: &'a [S::f32s],
    stride: u32,
    count: usize,
}

impl<'a, S: Lanes> Term<'a, S> {
    #[inline(always)]
    pub fn at(self, position: usize) -> &'a [S::f32s] {
        let start = (position as u32).wrapping_mul(self.stride) as usize;
        &self.registers[start..start + self.count]
    }
}

#[derive(Clone, Debug)]
pub struct Hidden {
    pub backend: Backend,
    pub slots: [Slots; 2],
    pub activation: Activation,
    pub units: usize,
    /// `[bucket][direction][padded unit]`, with the layer's bias in it.
    pub distances: Matrix,
    /// A factor on each unit's output. Zero for padding.
    pub unit_scales: Vec<f32>,
}

impl Hidden {
    pub fn new(
        backend: Backend,
        slots: [Slots; 2],
        activation: Activation,
        units: usize,
        distances: Matrix,
    ) -> Self {
        let mut unit_scales = vec![1.0; units];
        unit_scales.resize(padded(units), 0.0);
        Self { backend, slots, activation, units, distances, unit_scales }
    }

    /// The layer whose distance term is made from the tensors `distances` and `hidden.distance`.
    pub fn load(
        weights: &Archive,
        arithmetic: Arithmetic,
        slots: [Slots; 2],
        activation: Activation,
        units: usize,
    ) -> Result<Self> {
        let size = weights.any_matrix("distances")?.columns();
        let embeddings = weights.matrix("distances", DISTANCES, size)?;
        let projection =
            Linear::affine(weights, "hidden.distance", [size, 2 * padded(units)], arithmetic.in_floats())?;
        let mut distances = Matrix::default();
        projection.forward(Input::Floats(&embeddings), &mut Int8Rows::default(), &mut distances);
        Ok(Self::new(arithmetic.backend, slots, activation, units, distances))
    }

    /// The layer with every unit's output times `scale`.
    pub fn scaled(mut self, scale: f32) -> Self {
        self.unit_scales[..self.units].fill(scale);
        self
    }

    /// The columns of one term.
    pub fn width(&self) -> usize {
        padded(self.units)
    }

    pub fn infix_columns(&self) -> impl Iterator<Item = usize> {
        self.slots.into_iter().flat_map(|slots| [slots.infix, slots.sibling_infix]).flatten()
    }

    /// Turns the infix terms of each sentence into prefix sums, as scoring needs them.
    pub fn sum_infixes(&self, sentences: &[Range<usize>], terms: &mut Matrix) {
        let width = self.width();
        for column in self.infix_columns() {
            vectorize!(self.backend, |_| for sentence in sentences {
                for row in sentence.start + 1..sentence.end {
                    let [before, here] = terms.rows_mut(row - 1, row);
                    for (sum, earlier) in here[column..][..width].iter_mut().zip(&before[column..]) {
                        *sum += earlier;
                    }
                }
            })
        }
    }

    /// Writes the layer's input for `part`, in `sums.len()` registers.
    #[inline(always)]
    fn sum_terms<S: Lanes>(&self, s: S, terms: &SentenceTerms, part: Part, sums: &mut [S::f32s]) {
        let direction = part.direction();
        let ((head, sibling, dependent), slots, count) =
            (part.positions(), &self.slots[direction], sums.len());
        let (heads, dependents) =
            (terms.at::<S>(head, slots.head, count), terms.at::<S>(dependent, slots.dependent, count));
        let distances = self.distances.row(distance_bucket(head.abs_diff(dependent)));
        let distances = vectors::<S>(&distances[direction * count * S::F32_LANES..], count);
        for i in 0..count {
            sums[i] = (s.of(heads[i]) + s.of(dependents[i]) + s.of(distances[i])).1;
        }
        if let Some(column) = slots.infix {
            add_average(s, terms, column, between(head, dependent), sums);
        }
        if let Some(column) = slots.sibling
            && sibling != head
        {
            let siblings = terms.at::<S>(sibling, column, count);
            for i in 0..count {
                sums[i] = (s.of(sums[i]) + s.of(siblings[i])).1;
            }
            if let Some(column) = slots.sibling_infix {
                add_average(s, terms, column, between(sibling, dependent), sums);
            }
        }
    }

    /// Writes the layer's input for each of `parts`, which have one direction, as a row of `inputs`.
    pub fn inputs(&self, terms: &SentenceTerms, parts: &[Part], inputs: &mut Matrix) {
        #[inline(always)]
        fn run<S: Lanes>(s: S, layer: &Hidden, terms: &SentenceTerms, parts: &[Part], inputs: &mut Matrix) {
            let count = layer.width() / S::F32_LANES;
            for (row, &part) in parts.iter().enumerate() {
                layer.sum_terms(s, terms, part, vectors_mut::<S>(inputs.row_mut(row), count));
            }
        }
        inputs.reshape(parts.len(), self.units);
        vectorize!(self.backend, |s| run(s, self, terms, parts, inputs))
    }

    /// As [`Hidden::activate`] with the rough tanh-cube and no scales, and rounds the outputs, which lie within ±1.
    pub fn activate_to_bytes(&self, rows: &mut Matrix, bytes: &mut Int8Rows) {
        bytes.reshape(rows.rows(), self.units, Int8Rows::UNIT_SCALE);
        #[inline(always)]
        fn run<S: Lanes>(s: S, rows: &mut Matrix, bytes: &mut Int8Rows) {
            for x in S::as_mut_simd_f32s(rows.values_mut()).0 {
                *x = s.of(*x).rough_tanh_cube().1;
            }
            for row in 0..rows.rows() {
                for (bytes, block) in
                    bytes.row_mut(row).as_chunks_mut().0.iter_mut().zip(rows.row(row).as_chunks().0)
                {
                    *bytes = s.round_to_bytes(block, 1.0 / Int8Rows::UNIT_SCALE);
                }
            }
        }
        vectorize!(self.backend, |s| run(s, rows, bytes))
    }

    /// Turns rows of the layer's inputs into its outputs.
    pub fn activate(&self, rows: &mut Matrix) {
        #[inline(always)]
        fn run<S: Lanes>(s: S, activation: Activation, scales: &[f32], rows: &mut Matrix) {
            for row in 0..rows.rows() {
                for (x, &scale) in
                    S::as_mut_simd_f32s(rows.row_mut(row)).0.iter_mut().zip(S::as_simd_f32s(scales).0)
                {
                    *x = (activation.value(s.of(*x)) * s.of(scale)).1;
                }
            }
        }
        vectorize!(self.backend, |s| run(s, self.activation, &self.unit_scales, rows))
    }
}

#[inline(always)]
fn add_average<S: Lanes>(s: S, terms: &SentenceTerms, column: usize, infix: Infix, sums: &mut [S::f32s]) {
    let (starts, ends) =
        (terms.at::<S>(infix.start, column, sums.len()), terms.at::<S>(infix.end, column, sums.len()));
    for i in 0..sums.len() {
        sums[i] = (s.of(ends[i]) - s.of(starts[i])).mul_add(s.splat(infix.share), s.of(sums[i])).1;
    }
}
