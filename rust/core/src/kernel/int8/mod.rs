//! The integer matrix product: unsigned 8-bit inputs times signed 8-bit weights.
//!
//! Without VNNI, byte products are summed in 16 bits, and widening them costs as much as making them.
//! So a 16-bit sum takes a whole *run* of eight products. Each column is scaled so that the positive
//! weights of any run add up to at most 128, and likewise the negative ones. No sum can then
//! overflow (128 · 255 < 2¹⁵), and every instruction set gives the same integers.

#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;
#[cfg(target_arch = "x86_64")]
mod x86;

use bytemuck::Zeroable;

use super::matrix::{BLOCK, Block};
use super::product::with_tile_shape;
use super::{Backend, Isa, Lanes, Matrix, padded, vectorize};

/// Rounding eight weights adds at most 4.
const LARGEST_RUN: f32 = 124.0;
const LARGEST_INPUT: f32 = 127.0;
/// For all-zero rows and columns. The product of two must not be subnormal, which is very slow.
const SMALLEST_SCALE: f32 = 1e-15;
const ZERO_POINT: i32 = 128;
/// Bytes that one lane multiplies and adds at a time.
const QUAD: usize = 4;
/// The quads of a block of rows hold two runs: their first pairs, and their second.
const QUADS_PER_BLOCK: usize = BLOCK / QUAD;

/// Weights rounded to bytes, with a scale per column.
#[derive(Clone, Debug)]
pub struct Int8Matrix {
    /// `[column / 16][row / 4][column % 16][row % 4]`
    bytes: Vec<Block>,
    /// Per column, what cancels the inputs' zero point.
    offsets: Vec<i32>,
    scales: Vec<f32>,
    rows: usize,
    columns: usize,
}

/// A product's rounded inputs, with a scale per row.
#[derive(Default)]
pub struct Int8Rows {
    /// Never shrinks, so that it is zeroed only once.
    bytes: Vec<u8>,
    columns: usize,
    scales: Vec<f32>,
}

impl Int8Matrix {
    /// Rounds and packs `weights`.
    pub fn new(weights: &Matrix) -> Self {
        let (rows, stride) = (weights.rows(), weights.stride());
        let quads = padded(rows) / QUAD;
        let mut scales = vec![SMALLEST_SCALE; stride];
        for first in (0..rows).step_by(BLOCK).flat_map(|block| [block, block + 2]) {
            let pairs = (0..QUADS_PER_BLOCK).flat_map(|quad| [0, 1].map(|byte| first + quad * QUAD + byte));
            let (mut positive, mut negative) = (vec![0.0; stride], vec![0.0; stride]);
            for row in pairs.filter(|&row| row < rows) {
                for ((positive, negative), weight) in
                    positive.iter_mut().zip(&mut negative).zip(weights.row(row))
                {
                    *positive += weight.max(0.0) / LARGEST_RUN;
                    *negative -= weight.min(0.0) / LARGEST_RUN;
                }
            }
            for ((scale, positive), negative) in scales.iter_mut().zip(positive).zip(negative) {
                *scale = scale.max(positive).max(negative);
            }
        }
        let mut blocks = vec![Block::zeroed(); stride / BLOCK * quads];
        let bytes: &mut [i8] = bytemuck::cast_slice_mut(&mut blocks);
        let mut offsets = vec![0; stride];
        for row in 0..rows {
            for (column, weight) in weights.row(row).iter().enumerate() {
                let rounded = (weight / scales[column]).round() as i8;
                let lane = (column / BLOCK * quads + row / QUAD) * BLOCK + column % BLOCK;
                bytes[lane * QUAD + row % QUAD] = rounded;
                offsets[column] -= ZERO_POINT * i32::from(rounded);
            }
        }
        Self { bytes: blocks, offsets, scales, rows, columns: weights.columns() }
    }
}

impl Int8Rows {
    #[inline(always)]
    fn round<S: Lanes>(&mut self, simd: S, input: &Matrix) {
        // Adding 1.5 · 2²³ leaves the nearest integer in a float's low bits.
        const ROUNDER: f32 = 12_582_912.0 + ZERO_POINT as f32;
        self.bytes.resize(self.bytes.len().max(input.values().len()), 0);
        self.columns = input.columns();
        self.scales.clear();
        for row in input.values().chunks_exact(input.stride()) {
            let mut largest = simd.splat(SMALLEST_SCALE);
            for &values in S::as_simd_f32s(row).0 {
                largest = largest.max(simd.of(simd.abs_f32s(values)));
            }
            self.scales.push(simd.reduce_max_f32s(largest.1) * (1.0 / LARGEST_INPUT));
        }
        let rows =
            self.bytes.chunks_exact_mut(input.stride()).zip(input.values().chunks_exact(input.stride()));
        for ((bytes, row), scale) in rows.zip(&self.scales) {
            let factor = 1.0 / scale;
            // Whole blocks, or the compiler leaves most of a short row to its scalar tail.
            for (bytes, block) in bytes.as_chunks_mut::<BLOCK>().0.iter_mut().zip(row.as_chunks::<BLOCK>().0)
            {
                *bytes = block.map(|value| (value * factor + ROUNDER).to_bits() as u8);
            }
        }
    }
}

/// The few instructions that differ between CPUs. All need the CPU to have them, and pointers that
/// are valid for `LANES` 32-bit values.
trait ByteDot {
    const LANES: usize;
    /// The tile that fits the register file.
    const ROWS: usize;
    const REGISTERS: usize;
    type Register: Copy;
    /// Whether [`ByteDot::dot`] sums in 16 bits.
    const NARROW: bool;

    unsafe fn load(from: *const i32) -> Self::Register;
    unsafe fn splat(quad: i32) -> Self::Register;
    /// Adds to each lane of `sums` the dot product of its four input and four weight bytes or, if it is
    /// narrow, that of two bytes to each half.
    unsafe fn dot(sums: Self::Register, inputs: Self::Register, weights: Self::Register) -> Self::Register;
    /// Adds both halves of each lane of `narrow` to `sums`.
    unsafe fn widen(sums: Self::Register, _narrow: Self::Register) -> Self::Register {
        sums
    }
    /// Stores `sums · scales · row_scale + bias`.
    unsafe fn store(sums: Self::Register, row_scale: f32, scales: *const f32, bias: *const f32, to: *mut f32);
}

struct Operands<'a> {
    input: &'a Int8Rows,
    input_stride: usize,
    weights: &'a Int8Matrix,
    bias: &'a [f32],
    target: &'a mut [f32],
}

impl Backend {
    /// Rounds each row of `input` on its own into `rounded`.
    pub fn round_rows(self, input: &Matrix, rounded: &mut Int8Rows) {
        vectorize!(self, |simd| rounded.round(simd, input));
    }

    /// `target = bias + input · weights`
    pub fn int8_product(self, input: &Int8Rows, weights: &Int8Matrix, bias: &[f32], target: &mut Matrix) {
        assert_eq!((input.columns, bias.len()), (weights.rows, weights.scales.len()));
        target.reshape(input.scales.len(), weights.columns);
        let target = target.values_mut();
        let operands = Operands { input, input_stride: padded(input.columns), weights, bias, target };
        // SAFETY: a backend exists only for instructions that were detected, and the operands'
        // shapes were checked or set above.
        unsafe {
            match self.isa() {
                Isa::Portable => product::<portable::Portable>(operands),
                #[cfg(target_arch = "x86_64")]
                Isa::Avx2(_) => x86::avx2(operands),
                #[cfg(target_arch = "x86_64")]
                Isa::Avx512 { vnni: false, .. } => x86::avx512(operands),
                #[cfg(target_arch = "x86_64")]
                Isa::Avx512 { vnni: true, .. } => x86::avx512_vnni(operands),
                #[cfg(target_arch = "aarch64")]
                Isa::Neon(_) => product::<neon::Neon>(operands),
            }
        }
    }
}

/// # Safety
/// The CPU must have `D`'s instructions, and the operands' shapes must agree.
#[inline(always)]
unsafe fn product<D: ByteDot>(mut operands: Operands) {
    let (rows, stride) = (operands.input.scales.len(), operands.bias.len());
    for column in (0..stride).step_by(D::REGISTERS * D::LANES) {
        let registers = D::REGISTERS.min((stride - column) / D::LANES);
        for row in (0..rows).step_by(D::ROWS) {
            let height = D::ROWS.min(rows - row);
            // SAFETY: the tile is cut to the rows and columns that remain.
            unsafe { with_tile_shape!(height, registers, tile::<D>(&mut operands, row, column)) }
        }
    }
}

/// # Safety
/// As for [`product`], and the tile must lie within the target.
#[inline(always)]
#[allow(clippy::needless_range_loop)] // Plain counted loops unroll into registers.
unsafe fn tile<D: ByteDot, const ROWS: usize, const REGISTERS: usize>(
    operands: &mut Operands,
    first_row: usize,
    first_column: usize,
) {
    let Operands { input, input_stride, weights, bias, target } = operands;
    let quads = padded(weights.rows) / QUAD;
    // SAFETY: input rows are padded to whole blocks, and the weights, offsets, scales, bias and
    // target rows to whole blocks of columns.
    unsafe {
        let inputs = input.bytes.as_ptr().add(first_row * *input_stride);
        let mut panels = [weights.bytes.as_ptr().cast::<i32>(); REGISTERS];
        let mut sums = [[D::splat(0); REGISTERS]; ROWS];
        for register in 0..REGISTERS {
            let column = first_column + register * D::LANES;
            panels[register] = panels[register].add(column / BLOCK * quads * BLOCK + column % BLOCK);
            for row in 0..ROWS {
                sums[row][register] = D::load(weights.offsets.as_ptr().add(column));
            }
        }
        for block in 0..quads / QUADS_PER_BLOCK {
            let mut partial = if D::NARROW { [[D::splat(0); REGISTERS]; ROWS] } else { sums };
            for quad in 0..QUADS_PER_BLOCK {
                let quad = block * QUADS_PER_BLOCK + quad;
                let mut loaded = [D::splat(0); REGISTERS];
                for register in 0..REGISTERS {
                    loaded[register] = D::load(panels[register].add(quad * BLOCK));
                }
                for row in 0..ROWS {
                    let bytes = inputs.add(row * *input_stride + quad * QUAD).cast::<i32>();
                    let bytes = D::splat(bytes.read_unaligned());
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
            let row_scale = *input.scales.get_unchecked(first_row + row);
            for register in 0..REGISTERS {
                let column = first_column + register * D::LANES;
                let to = target.as_mut_ptr().add((first_row + row) * bias.len() + column);
                let scales = weights.scales.as_ptr().add(column);
                D::store(sums[row][register], row_scale, scales, bias.as_ptr().add(column), to);
            }
        }
    }
}
