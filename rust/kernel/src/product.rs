//! The float matrix product.

use std::mem::MaybeUninit;

use super::matrix::{BLOCK, Block};
use super::tiles::{TILE_ROWS, with_tile_shape};
use super::{Backend, Lanes, Matrix, vectorize};

/// The left factor of a product.
#[derive(Clone, Copy)]
pub enum Left<'a> {
    /// The matrix as it is.
    Plain(&'a Matrix),
    /// Its transpose, read in place.
    Transposed(&'a Matrix),
}

/// What a product is added to.
#[derive(Clone, Copy)]
pub enum Start<'a> {
    /// Nothing.
    Zero,
    /// A padded row, for every row of the result.
    Bias(&'a [f32]),
    /// The target's present contents.
    Target,
}

/// Rows of the right factor per pass, so that a panel of it stays in the first-level cache.
const PANEL_DEPTH: usize = 96;
/// From this many rows on, it pays to copy a panel: spread out, its rows evict each other.
const PACKING_ROWS: usize = 24;

/// A corner of each operand, and the steps between their rows.
struct Tile {
    left: *const f32,
    left_row_step: usize,
    left_depth_step: usize,
    right: *const f32,
    right_step: usize,
    /// Null for zeros.
    start: *const f32,
    start_step: usize,
    target: *mut f32,
    target_step: usize,
    depth: usize,
}

impl Backend {
    /// `target = start + left · right`. Each cell is summed in index order, so a row's result does
    /// not depend on the other rows.
    pub fn product(self, left: Left, right: &Matrix, start: Start, target: &mut Matrix) {
        vectorize!(self, |simd| product(simd, left, right, start, target))
    }
}

#[inline(always)]
fn product<S: Lanes>(simd: S, left: Left, right: &Matrix, start: Start, target: &mut Matrix) {
    let (values, rows, depth, left_row_step, left_depth_step) = match left {
        Left::Plain(m) => (m.values(), m.rows(), m.columns(), m.stride(), 1),
        Left::Transposed(m) => (m.values(), m.columns(), m.rows(), 1, m.stride()),
    };
    let stride = right.stride();
    assert_eq!(depth, right.rows());
    match start {
        Start::Target => assert_eq!((target.rows(), target.stride()), (rows, stride)),
        Start::Bias(bias) => assert_eq!(bias.len(), stride),
        Start::Zero => {}
    }
    target.reshape(rows, right.columns());
    let target = target.values_mut().as_mut_ptr();
    let widest = if S::REGISTER_COUNT >= 32 { 4 } else { 2 };
    let mut panel = MaybeUninit::<[Block; PANEL_DEPTH * 4]>::uninit();

    for column in (0..stride).step_by(widest * S::F32_LANES) {
        let registers = widest.min((stride - column) / S::F32_LANES);
        for done in (0..depth.max(1)).step_by(PANEL_DEPTH) {
            let depth = PANEL_DEPTH.min(depth - done);
            let (mut right, mut right_step) =
                (right.values().as_ptr().wrapping_add(done * stride + column), stride);
            if rows >= PACKING_ROWS && stride > 4 * BLOCK {
                let packed = panel.as_mut_ptr().cast::<S::f32s>();
                for step in 0..depth {
                    for register in 0..registers {
                        // SAFETY: the source is within `right`, and the panel holds `PANEL_DEPTH`
                        // rows of four of the widest registers.
                        unsafe {
                            let values = right.add(step * stride).cast::<S::f32s>().add(register).read();
                            packed.add(step * widest + register).write(values);
                        }
                    }
                }
                (right, right_step) = (packed.cast_const().cast(), widest * S::F32_LANES);
            }
            for row in (0..rows).step_by(TILE_ROWS) {
                let target = target.wrapping_add(row * stride + column);
                let (start, start_step) = match start {
                    Start::Zero if done == 0 => (std::ptr::null(), 0),
                    Start::Bias(bias) if done == 0 => (bias[column..].as_ptr(), 0),
                    _ => (target.cast_const(), stride),
                };
                let at = Tile {
                    left: values.as_ptr().wrapping_add(row * left_row_step + done * left_depth_step),
                    left_row_step,
                    left_depth_step,
                    right,
                    right_step,
                    start,
                    start_step,
                    target,
                    target_step: stride,
                    depth,
                };
                // SAFETY: the shapes were checked above, and the tile's rows, registers and depth
                // are each cut to what remains of them.
                unsafe { with_tile_shape!(rows - row, registers, tile::<S>(simd, &at)) }
            }
        }
    }
}

/// # Safety
/// Every operand of `at` must extend over `ROWS` rows, `REGISTERS` registers and `at.depth` steps.
#[inline(always)]
#[allow(clippy::needless_range_loop)] // Plain counted loops unroll into registers.
unsafe fn tile<S: Lanes, const ROWS: usize, const REGISTERS: usize>(simd: S, at: &Tile) {
    let mut sums = [[simd.splat(0.0); REGISTERS]; ROWS];
    // SAFETY: all accesses are within the extents that the caller promises.
    unsafe {
        if !at.start.is_null() {
            for row in 0..ROWS {
                let start = at.start.add(row * at.start_step).cast::<S::f32s>();
                for register in 0..REGISTERS {
                    sums[row][register] = simd.of(start.add(register).read_unaligned());
                }
            }
        }
        for step in 0..at.depth {
            let right = at.right.add(step * at.right_step).cast::<[S::f32s; REGISTERS]>().read_unaligned();
            for row in 0..ROWS {
                let left = simd.splat(*at.left.add(row * at.left_row_step + step * at.left_depth_step));
                for register in 0..REGISTERS {
                    sums[row][register] = left.mul_add(simd.of(right[register]), sums[row][register]);
                }
            }
        }
        for row in 0..ROWS {
            let target = at.target.add(row * at.target_step).cast::<S::f32s>();
            for register in 0..REGISTERS {
                target.add(register).write_unaligned(sums[row][register].1);
            }
        }
    }
}
