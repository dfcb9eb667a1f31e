//! Row-major matrices whose rows are whole cache lines.

use bytemuck::{Pod, Zeroable};

use super::hints::prefer_huge_pages;

/// Floats in a cache line, and in the widest register.
pub(crate) const BLOCK: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Block([u32; BLOCK]);

/// `width` rounded up to whole registers.
#[inline(always)]
pub const fn padded(width: usize) -> usize {
    width.next_multiple_of(BLOCK)
}

/// A matrix of floats. Rows are padded with zeros, so vector loops need no tail.
#[derive(Clone, Debug, Default)]
pub struct Matrix {
    /// Never shrinks: a reused matrix stops allocating.
    blocks: Vec<Block>,
    rows: usize,
    columns: usize,
}

impl Matrix {
    /// A matrix of zeros.
    pub fn zeros(rows: usize, columns: usize) -> Self {
        let mut matrix = Self::default();
        matrix.reshape(rows, columns);
        matrix
    }

    /// A matrix of `value(row, column)`, called in row-major order.
    pub fn from_fn(rows: usize, columns: usize, mut value: impl FnMut(usize, usize) -> f32) -> Self {
        let mut matrix = Self::zeros(rows, columns);
        for row in 0..rows {
            for (column, cell) in matrix.row_mut(row)[..columns].iter_mut().enumerate() {
                *cell = value(row, column);
            }
        }
        matrix
    }

    /// A matrix of `values`, which are in row-major order.
    pub fn from_slice(rows: usize, columns: usize, values: &[f32]) -> Self {
        let mut matrix = Self::zeros(rows, columns);
        for row in 0..rows {
            matrix.row_mut(row)[..columns].copy_from_slice(&values[row * columns..][..columns]);
        }
        matrix
    }

    /// Changes the shape. Rows survive if the width stays; all else is left for the caller to write.
    #[inline]
    pub fn reshape(&mut self, rows: usize, columns: usize) {
        // The products write through pointers, and rely on this size.
        let values = columns.checked_next_multiple_of(BLOCK).and_then(|stride| stride.checked_mul(rows));
        let blocks = values.expect("a size that fits in memory") / BLOCK;
        if self.blocks.len() < blocks {
            if self.blocks.is_empty() {
                self.blocks.reserve(blocks);
                prefer_huge_pages(self.blocks.spare_capacity_mut());
            }
            self.blocks.resize(blocks, Block::zeroed());
        }
        (self.rows, self.columns) = (rows, columns);
    }

    /// Changes the shape and zeroes the contents.
    pub fn reset(&mut self, rows: usize, columns: usize) {
        self.reshape(rows, columns);
        self.values_mut().fill(0.0);
    }

    /// Appends a row of zeros and returns it.
    pub fn push_row(&mut self) -> &mut [f32] {
        self.reshape(self.rows + 1, self.columns);
        let row = self.row_mut(self.rows - 1);
        row.fill(0.0);
        row
    }

    /// The number of rows.
    #[inline(always)]
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns, without padding.
    #[inline(always)]
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The length of a row with its padding.
    #[inline(always)]
    pub fn stride(&self) -> usize {
        padded(self.columns)
    }

    /// All rows, with their padding.
    #[inline(always)]
    pub fn values(&self) -> &[f32] {
        &bytemuck::cast_slice(&self.blocks)[..self.rows * self.stride()]
    }

    /// All rows, with their padding.
    #[inline(always)]
    pub fn values_mut(&mut self) -> &mut [f32] {
        let length = self.rows * self.stride();
        &mut bytemuck::cast_slice_mut(&mut self.blocks)[..length]
    }

    /// One row, with its padding.
    #[inline(always)]
    pub fn row(&self, row: usize) -> &[f32] {
        &self.values()[row * self.stride()..][..self.stride()]
    }

    /// One row, with its padding.
    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        let stride = self.stride();
        &mut self.values_mut()[row * stride..][..stride]
    }

    /// Two different rows at once.
    #[inline]
    pub fn rows_mut(&mut self, first: usize, second: usize) -> [&mut [f32]; 2] {
        let stride = self.stride();
        let ranges = [first, second].map(|row| row * stride..(row + 1) * stride);
        self.values_mut().get_disjoint_mut(ranges).expect("two different rows")
    }

    /// The values without padding, row after row.
    pub fn to_vec(&self) -> Vec<f32> {
        (0..self.rows).flat_map(|row| &self.row(row)[..self.columns]).copied().collect()
    }

    /// The transpose.
    pub fn transposed(&self) -> Self {
        let mut target = Self::default();
        self.transpose_into(&mut target);
        target
    }

    /// Writes the transpose to `target`, which must be new or hold an earlier transpose.
    pub fn transpose_into(&self, target: &mut Self) {
        target.reshape(self.columns, self.rows);
        let (from, to) = (self.stride(), target.stride());
        let (source, target) = (self.values(), target.values_mut());
        // A band of rows at a time, so that each written cache line is completed at once.
        for first in (0..self.rows).step_by(BLOCK) {
            let height = BLOCK.min(self.rows - first);
            let band = &source[first * from..][..height * from];
            for column in 0..self.columns {
                let line = &mut target[column * to + first..][..height];
                for (row, cell) in line.iter_mut().enumerate() {
                    *cell = band[row * from + column];
                }
            }
        }
    }
}
