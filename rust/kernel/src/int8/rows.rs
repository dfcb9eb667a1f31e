//! The left factor: rows rounded to bytes around a zero point.

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};

use super::SMALLEST_SCALE;
use crate::lanes::nearest;
use crate::matrix::Block;
use crate::{Backend, Lanes, Matrix, padded, vectorize};

const LARGEST_INPUT: f32 = 127.0;
/// Bytes that are summed at a time: enough for the compiler to write vector loops.
const STRETCH: usize = 1024;

/// A product's rounded inputs, with a scale per row.
#[derive(Default)]
pub struct Int8Rows {
    /// `[row][padded column]`, from the start of a cache line. It never shrinks, so it is zeroed only once.
    blocks: Vec<Block>,
    columns: usize,
    scales: Vec<f32>,
}

impl Int8Rows {
    /// The scale of rows whose values are known to lie within ±1.
    pub const UNIT_SCALE: f32 = 1.0 / LARGEST_INPUT;

    /// Changes the shape, and gives every row `scale`. Bytes survive if the width stays.
    #[inline]
    pub fn reshape(&mut self, rows: usize, columns: usize, scale: f32) {
        let size = rows.checked_mul(padded(columns)).expect("a size that fits in memory");
        self.blocks.resize(self.blocks.len().max(size.div_ceil(size_of::<Block>())), Block::zeroed());
        self.columns = columns;
        self.scales.clear();
        self.scales.resize(rows, scale);
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.scales.len()
    }

    /// The number of columns, without padding.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// One row, with its padding.
    #[inline]
    pub fn row(&self, row: usize) -> &[u8] {
        &cast_slice(&self.blocks)[row * padded(self.columns)..][..padded(self.columns)]
    }

    /// One row, with its padding.
    #[inline]
    pub fn row_mut(&mut self, row: usize) -> &mut [u8] {
        &mut cast_slice_mut(&mut self.blocks)[row * padded(self.columns)..][..padded(self.columns)]
    }

    /// Becomes these rows of `source`.
    pub fn gather(&mut self, source: &Self, rows: &[usize]) {
        self.reshape(rows.len(), source.columns, 0.0);
        for (index, &row) in rows.iter().enumerate() {
            self.copy_row(index, source, row);
        }
    }

    /// Sets one `row` to that of `source` at `from`, which is as wide.
    #[inline]
    pub fn copy_row(&mut self, row: usize, source: &Self, from: usize) {
        self.row_mut(row).copy_from_slice(source.row(from));
        self.scales[row] = source.scales[from];
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &cast_slice(&self.blocks)[..self.rows() * padded(self.columns)]
    }

    pub(super) fn scales(&self) -> &[f32] {
        &self.scales
    }
}

impl Backend {
    /// Rounds each row of `input` on its own into `rounded`.
    pub fn round_rows(self, input: &Matrix, rounded: &mut Int8Rows) {
        rounded.reshape(input.rows(), input.columns(), 0.0);
        // Two loops, so that a short row's bytes do not wait for its scale.
        vectorize!(self, |s| {
            for (row, scale) in rounded.scales.iter_mut().enumerate() {
                *scale = scale_of(s, input.row(row));
            }
            for row in 0..input.rows() {
                round_by_scale(s, input.row(row), rounded, row);
            }
        })
    }

    /// Rounds the padded `values` into one `row` of `rounded`.
    pub fn round_row(self, values: &[f32], rounded: &mut Int8Rows, row: usize) {
        vectorize!(self, |s| {
            rounded.scales[row] = scale_of(s, values);
            round_by_scale(s, values, rounded, row);
        })
    }

    /// Sets `sum` to the sum of `terms`, which have one shape and the scale [`Int8Rows::UNIT_SCALE`].
    pub fn sum_unit_rows(self, terms: &[&Int8Rows], sum: &mut Int8Rows) {
        let count = terms.len() as f32;
        sum.reshape(terms[0].rows(), terms[0].columns, count * Int8Rows::UNIT_SCALE);
        let size = sum.bytes().len();
        let bytes: &mut [u8] = cast_slice_mut(&mut sum.blocks);
        vectorize!(self, |_| for (index, means) in bytes[..size].chunks_mut(STRETCH).enumerate() {
            let mut totals = [0_u16; STRETCH];
            for term in terms {
                for (total, &byte) in totals.iter_mut().zip(&term.bytes()[index * STRETCH..]) {
                    *total += u16::from(byte);
                }
            }
            let share = 1.0 / count;
            for (mean, &total) in means.iter_mut().zip(&totals) {
                *mean = nearest(f32::from(total) * share) as u8;
            }
        })
    }
}

#[inline(always)]
fn scale_of<S: Lanes>(s: S, values: &[f32]) -> f32 {
    let mut largest = s.splat(SMALLEST_SCALE);
    for &values in S::as_simd_f32s(values).0 {
        largest = largest.max(s.of(values).max(s.splat(0.0) - s.of(values)));
    }
    s.reduce_max_f32s(largest.1) * Int8Rows::UNIT_SCALE
}

#[inline(always)]
fn round_by_scale<S: Lanes>(s: S, values: &[f32], rounded: &mut Int8Rows, row: usize) {
    let factor = 1.0 / rounded.scales[row];
    for (bytes, block) in rounded.row_mut(row).as_chunks_mut().0.iter_mut().zip(values.as_chunks().0) {
        *bytes = s.round_to_bytes(block, factor);
    }
}
