//! The integer matrix product: unsigned 8-bit inputs times signed 7-bit weights.
//!
//! AVX2 adds each pair of byte products in 16 bits. With weights within ±63 that sum cannot
//! saturate (2 · 255 · 63 < 2¹⁵), so every instruction set gives the same integers.

#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;
#[cfg(target_arch = "x86_64")]
mod x86;

use bytemuck::Zeroable;

use super::matrix::{BLOCK, Block};
use super::product::with_tile_shape;
use super::{Backend, Isa, Lanes, Matrix, vectorize};

const LARGEST_WEIGHT: f32 = 63.0;
const LARGEST_INPUT: f32 = 127.0;
/// For all-zero rows and columns. The product of two must not be subnormal, which is very slow.
const SMALLEST_SCALE: f32 = 1e-15;
const ZERO_POINT: i32 = 128;
/// Bytes that one lane multiplies and adds at a time.
const QUAD: usize = 4;

/// Weights rounded to seven bits, with a scale per column.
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

/// Room for a product's rounded inputs, with a scale per row.
#[derive(Default)]
pub struct Int8Rows {
    bytes: Vec<u8>,
    scales: Vec<f32>,
}

impl Int8Matrix {
    /// Rounds and packs `weights`.
    pub fn new(weights: &Matrix) -> Self {
        let (rows, stride) = (weights.rows(), weights.stride());
        let quads = rows.div_ceil(QUAD);
        let mut scales = vec![SMALLEST_SCALE; stride];
        for row in 0..rows {
            for (scale, weight) in scales.iter_mut().zip(weights.row(row)) {
                *scale = scale.max(weight.abs() / LARGEST_WEIGHT);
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
        self.bytes.resize(input.values().len(), 0);
        self.scales.clear();
        for row in 0..input.rows() {
            let mut largest = simd.splat(SMALLEST_SCALE);
            for &values in S::as_simd_f32s(input.row(row)).0 {
                largest = largest.max(simd.of(simd.abs_f32s(values)));
            }
            self.scales.push(simd.reduce_max_f32s(largest.1) / LARGEST_INPUT);
        }
        for (row, bytes) in self.bytes.chunks_exact_mut(input.stride()).enumerate() {
            let factor = 1.0 / self.scales[row];
            for (byte, value) in bytes.iter_mut().zip(input.row(row)) {
                *byte = (value * factor + ROUNDER).to_bits() as u8;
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

    unsafe fn load(from: *const i32) -> Self::Register;
    unsafe fn splat(quad: i32) -> Self::Register;
    /// Adds to each lane of `sums` the dot product of its four input and four weight bytes.
    unsafe fn dot(sums: Self::Register, inputs: Self::Register, weights: Self::Register) -> Self::Register;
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
    /// `target = bias + input · weights`, with each row of `input` rounded on its own into `room`.
    pub fn int8_product(
        self,
        input: &Matrix,
        weights: &Int8Matrix,
        bias: &[f32],
        room: &mut Int8Rows,
        target: &mut Matrix,
    ) {
        assert_eq!((input.columns(), bias.len()), (weights.rows, weights.scales.len()));
        vectorize!(self, |simd| room.round(simd, input));
        target.reshape(input.rows(), weights.columns);
        let target = target.values_mut();
        let operands = Operands { input: room, input_stride: input.stride(), weights, bias, target };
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
    let quads = weights.rows.div_ceil(QUAD);
    // SAFETY: input rows are padded to whole quads, and the weights, offsets, scales, bias and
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
        for quad in 0..quads {
            let mut loaded = [D::splat(0); REGISTERS];
            for register in 0..REGISTERS {
                loaded[register] = D::load(panels[register].add(quad * BLOCK));
            }
            for row in 0..ROWS {
                let bytes = inputs.add(row * *input_stride + quad * QUAD).cast::<i32>();
                let bytes = D::splat(bytes.read_unaligned());
                for register in 0..REGISTERS {
                    sums[row][register] = D::dot(sums[row][register], bytes, loaded[register]);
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
