//! The product's loops, written once over the few instructions that differ between CPUs.

use std::ops::Range;

use super::{Int8Matrix, Int8Rows, QUAD, QUADS_PER_BLOCK};
use crate::matrix::BLOCK;
use crate::tiles::{TILE_ROWS, with_tile_shape};
use crate::{Matrix, padded};

/// Rows go through in bands of at most so many bytes, which stay in the second-level cache while all
/// the weights pass by. Only a transformer's products have more than one.
const BAND_BYTES: usize = 192 << 10;

/// # Safety
/// Every method needs the CPU to have the type's instructions, and pointers to `LANES` 32-bit values.
pub(super) trait ByteDot {
    const LANES: usize;
    /// The tile that fits the register file.
    const ROWS: usize;
    const REGISTERS: usize;
    /// Whether [`ByteDot::dot`] sums in 16 bits.
    const NARROW: bool;
    /// Whether [`ByteDot::inputs`] removes the zero point, so that the offsets must not.
    const SIGNED: bool = false;
    type Register: Copy;

    unsafe fn load(from: *const i32) -> Self::Register;
    unsafe fn splat(quad: i32) -> Self::Register;
    /// Four input bytes, in every lane.
    #[inline(always)]
    unsafe fn inputs(quad: i32) -> Self::Register {
        // SAFETY: the contract is the same.
        unsafe { Self::splat(if Self::SIGNED { quad ^ i32::from_ne_bytes([0x80; 4]) } else { quad }) }
    }
    /// Adds to each lane of `sums` the dot product of its four input and four weight bytes or, if it is
    /// narrow, that of two bytes to each half.
    unsafe fn dot(sums: Self::Register, inputs: Self::Register, weights: Self::Register) -> Self::Register;
    /// Adds both halves of each lane of `narrow` to `sums`.
    unsafe fn widen(sums: Self::Register, narrow: Self::Register) -> Self::Register;
    /// Stores `sums · scales · row_scale + bias`.
    unsafe fn store(sums: Self::Register, row_scale: f32, scales: *const f32, bias: *const f32, to: *mut f32);
}

/// Operands whose shapes agree, as [`Operands::new`] has checked.
pub(super) struct Operands<'a> {
    /// `[row][depth]`, and a scale per row.
    pub inputs: &'a [u8],
    pub row_scales: &'a [f32],
    pub depth: usize,
    /// The weights are laid out as in [`Int8Matrix`].
    pub quads: &'a [i32],
    /// A value per padded column.
    pub offsets: &'a [i32],
    pub scales: &'a [f32],
    pub bias: &'a [f32],
    /// `[row][padded column]`
    pub target: &'a mut [f32],
}

impl<'a> Operands<'a> {
    pub fn new(
        input: &'a Int8Rows,
        weights: &'a Int8Matrix,
        bias: &'a [f32],
        target: &'a mut Matrix,
    ) -> Self {
        let [rows, columns] = weights.shape();
        assert_eq!((input.columns(), bias.len()), (rows, padded(columns)));
        target.reshape(input.rows(), columns);
        Self {
            inputs: input.bytes(),
            row_scales: input.scales(),
            depth: padded(rows),
            quads: weights.quads(),
            offsets: weights.offsets(),
            scales: weights.scales(),
            bias,
            target: target.values_mut(),
        }
    }

    /// The rows, in bands of a multiple of `height`.
    pub fn bands(&self, height: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let (rows, bands) = (self.row_scales.len(), self.inputs.len().div_ceil(BAND_BYTES));
        // A division would be a good part of a small product's time.
        let band_rows = if bands > 1 { rows.div_ceil(bands).next_multiple_of(height) } else { rows };
        let firsts = std::iter::successors(Some(0), move |first| Some(first + band_rows));
        firsts.take_while(move |&first| first < rows).map(move |first| first..rows.min(first + band_rows))
    }
}

/// # Safety
/// The CPU must have `D`'s instructions.
#[inline(always)]
pub(super) unsafe fn product<D: ByteDot>(mut operands: Operands) {
    let stride = operands.bias.len();
    for Range { start: first, end } in operands.bands(TILE_ROWS) {
        for column in (0..stride).step_by(D::REGISTERS * D::LANES) {
            let registers = D::REGISTERS.min((stride - column) / D::LANES);
            for row in (first..end).step_by(D::ROWS) {
                let height = D::ROWS.min(end - row);
                // SAFETY: the tile is cut to the rows and columns that remain.
                unsafe { with_tile_shape!(height, registers, tile::<D>(&mut operands, row, column)) }
            }
        }
    }
}

/// # Safety
/// The CPU must have `D`'s instructions, and the tile must lie within the target.
#[inline(always)]
#[allow(clippy::needless_range_loop)] // Plain counted loops unroll into registers.
unsafe fn tile<D: ByteDot, const ROWS: usize, const REGISTERS: usize>(
    operands: &mut Operands,
    first_row: usize,
    first_column: usize,
) {
    let Operands { inputs, row_scales, depth, quads, offsets, scales, bias, target } = operands;
    let (depth, stride) = (*depth, bias.len());
    // SAFETY: input rows are padded to whole blocks, and the weights, offsets, scales, bias and
    // target rows to whole blocks of columns; the caller keeps the tile within them.
    unsafe {
        let inputs = inputs.as_ptr().add(first_row * depth);
        let mut panels = [quads.as_ptr(); REGISTERS];
        let mut sums = [[D::splat(0); REGISTERS]; ROWS];
        for register in 0..REGISTERS {
            let column = first_column + register * D::LANES;
            panels[register] = panels[register].add(column / BLOCK * (depth / QUAD) * BLOCK + column % BLOCK);
            if !D::SIGNED {
                for row in 0..ROWS {
                    sums[row][register] = D::load(offsets.as_ptr().add(column));
                }
            }
        }
        for block in 0..depth / BLOCK {
            let mut partial = if D::NARROW { [[D::splat(0); REGISTERS]; ROWS] } else { sums };
            for quad in 0..QUADS_PER_BLOCK {
                let quad = block * QUADS_PER_BLOCK + quad;
                let mut loaded = [D::splat(0); REGISTERS];
                for register in 0..REGISTERS {
                    loaded[register] = D::load(panels[register].add(quad * BLOCK));
                }
                for row in 0..ROWS {
                    let bytes =
                        D::inputs(inputs.add(row * depth + quad * QUAD).cast::<i32>().read_unaligned());
                    for register in 0..REGISTERS {
                        partial[row][register] = D::dot(partial[row][register], bytes, loaded[register]);
                    }
                }
            }
            for row in 0..ROWS {
                for register in 0..REGISTERS {
                    let (sum, partial) = (&mut sums[row][register], partial[row][register]);
                    *sum = if D::NARROW { D::widen(*sum, partial) } else { partial };
                }
            }
        }
        for row in 0..ROWS {
            let row_scale = *row_scales.get_unchecked(first_row + row);
            for register in 0..REGISTERS {
                let column = first_column + register * D::LANES;
                let to = target.as_mut_ptr().add((first_row + row) * stride + column);
                D::store(
                    sums[row][register],
                    row_scale,
                    scales.as_ptr().add(column),
                    bias.as_ptr().add(column),
                    to,
                );
            }
        }
    }
}
