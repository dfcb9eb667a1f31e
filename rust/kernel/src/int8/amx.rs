//! Byte products with Intel's Advanced Matrix Extensions (AMX), which multiply whole tiles of 16 rows.
//!
//! Stable Rust has no intrinsics for them, so the inner loop is assembly. Packed weights already have the
//! layout of a tile, and the sums are exact, so the results are those of every other kernel.

use std::arch::asm;
use std::arch::x86_64::*;
use std::sync::LazyLock;

use super::QUAD;
use super::tile::Operands;
use crate::matrix::BLOCK;
use crate::prefetch;

/// A tile has so many rows of at most so many bytes.
const HEIGHT: usize = 16;
const WIDTH: usize = 64;
/// With shorter rows, storing the sums takes longer than the tiles save.
const LEAST_DEPTH: usize = 192;

/// Whether the CPU has the instructions, and Linux lets this process use them.
pub fn is_usable() -> bool {
    const AMX_TILE_AND_INT8: u32 = 0b11 << 24;
    const ARCH_REQ_XCOMP_PERM: libc::c_long = 0x1023;
    const XFEATURE_XTILEDATA: libc::c_long = 18;
    // SAFETY: a CPU without this leaf gives other numbers, and then the request fails. It touches no memory.
    static IS_USABLE: LazyLock<bool> = LazyLock::new(|| unsafe {
        __cpuid_count(7, 0).edx & AMX_TILE_AND_INT8 == AMX_TILE_AND_INT8
            && libc::syscall(libc::SYS_arch_prctl, ARCH_REQ_XCOMP_PERM, XFEATURE_XTILEDATA) == 0
    });
    *IS_USABLE
}

/// Whether the product fills whole tiles, and is large enough to pay for setting them up.
pub(super) fn suits(operands: &Operands) -> bool {
    operands.row_scales.len() >= HEIGHT && operands.depth >= LEAST_DEPTH
}

/// The shapes of the eight tiles, as `ldtilecfg` reads them.
#[repr(C, align(64))]
struct Shapes {
    palette: [u8; 16],
    widths: [u16; 16],
    heights: [u8; 16],
}

impl Shapes {
    /// Tiles 0 to 3 hold sums, 4 and 5 `step` bytes of each input row, and 6 and 7 the weights for those.
    fn new(step: usize) -> Self {
        let mut shapes = Self { palette: [0; 16], widths: [0; 16], heights: [0; 16] };
        shapes.palette[0] = 1;
        shapes.widths[..8].fill(WIDTH as u16);
        shapes.widths[4..6].fill(step as u16);
        shapes.heights[..6].fill(HEIGHT as u8);
        shapes.heights[6..8].fill((step / QUAD) as u8);
        shapes
    }
}

/// `[tile of rows][tile of columns][row]`
type Sums = [[[__m512i; HEIGHT]; 2]; 2];

/// # Safety
/// [`is_usable`] and [`suits`] must hold, and the CPU must have AVX-512.
#[target_feature(enable = "avx512f")]
pub(super) unsafe fn product(mut operands: Operands) {
    let (rows, columns, depth) = (operands.row_scales.len(), operands.bias.len(), operands.depth);
    let step = (BLOCK..=WIDTH).rev().step_by(BLOCK).find(|step| depth % step == 0).unwrap_or(BLOCK);
    let mut sums: Sums = [[[_mm512_setzero_si512(); HEIGHT]; 2]; 2];
    // A tile at the edge moves back until it fits, and so computes some cells again.
    let pair = |first: usize, end: usize| [first, first + HEIGHT].map(|start| start.min(end - HEIGHT));
    // SAFETY: there are at least 16 rows and columns, and `pair` keeps every tile within them.
    unsafe {
        asm!("ldtilecfg [{}]", in(reg) &Shapes::new(step), options(nostack, readonly));
        for band in operands.bands(2 * HEIGHT) {
            for column in (0..columns).step_by(2 * BLOCK) {
                // The next panels of weights are fetched while these ones are multiplied.
                let mut ahead = operands.quads.as_ptr().wrapping_add((column + 2 * BLOCK) * (depth / QUAD));
                for row in band.clone().step_by(2 * HEIGHT) {
                    let corners = (pair(row, rows), pair(column, columns));
                    // The target's lines arrive while the tiles work.
                    for row in row..rows.min(row + 2 * HEIGHT) {
                        for column in corners.1 {
                            prefetch(&operands.target[row * columns + column]);
                        }
                    }
                    multiply(&operands, corners, step, &mut ahead, &mut sums);
                    store(&mut operands, corners, &sums);
                }
            }
        }
        // Otherwise Linux would save the tiles whenever it switches threads.
        asm!("tilerelease", options(nostack, nomem));
    }
}

/// # Safety
/// The tiles must have the shapes for `step`, and 16 rows and columns must follow each of the first ones.
#[inline(always)]
unsafe fn multiply(
    operands: &Operands,
    (rows, columns): ([usize; 2], [usize; 2]),
    step: usize,
    ahead: &mut *const i32,
    sums: &mut Sums,
) {
    let depth = operands.depth;
    let [upper, lower] = rows.map(|row| operands.inputs[row * depth..].as_ptr());
    let [left, right] = columns.map(|column| operands.quads[column * (depth / QUAD)..].as_ptr());
    // `tileloaddt1` hints that the inputs need not stay in the first cache, which the weights fill.
    // SAFETY: `step` divides the depth, so the loop ends with the rows and the panels. `sums` is four tiles.
    unsafe {
        asm!(
            "tilezero tmm0", "tilezero tmm1", "tilezero tmm2", "tilezero tmm3",
            "2:",
            "tileloaddt1 tmm4, [{upper} + {depth}]",
            "tileloadd tmm6, [{left} + {width}]",
            "tdpbusd tmm0, tmm4, tmm6",
            "tileloadd tmm7, [{right} + {width}]",
            "tdpbusd tmm1, tmm4, tmm7",
            "tileloaddt1 tmm5, [{lower} + {depth}]",
            "tdpbusd tmm2, tmm5, tmm6",
            "tdpbusd tmm3, tmm5, tmm7",
            "prefetcht1 [{ahead}]", "prefetcht1 [{ahead} + 64]", "prefetcht1 [{ahead} + 128]",
            "prefetcht1 [{ahead} + 192]", "prefetcht1 [{ahead} + 256]", "add {ahead}, 320",
            "add {upper}, {step}", "add {lower}, {step}",
            "add {left}, {panel_step}", "add {right}, {panel_step}",
            "sub {rest}, {step}",
            "jnz 2b",
            "tilestored [{sums} + {width}], tmm0",
            "tilestored [{sums} + {width} + 1024], tmm1",
            "tilestored [{sums} + {width} + 2048], tmm2",
            "tilestored [{sums} + {width} + 3072], tmm3",
            upper = inout(reg) upper => _, lower = inout(reg) lower => _,
            left = inout(reg) left => _, right = inout(reg) right => _,
            rest = inout(reg) depth => _, ahead = inout(reg) *ahead,
            depth = in(reg) depth, step = in(reg) step, panel_step = in(reg) step / QUAD * WIDTH,
            width = in(reg) WIDTH, sums = in(reg) sums,
            out("tmm0") _, out("tmm1") _, out("tmm2") _, out("tmm3") _,
            out("tmm4") _, out("tmm5") _, out("tmm6") _, out("tmm7") _,
            options(nostack),
        );
    }
}

/// # Safety
/// The CPU must have AVX-512, and 16 rows and columns must follow each of the first ones.
#[inline(always)]
unsafe fn store(operands: &mut Operands, (rows, columns): ([usize; 2], [usize; 2]), sums: &Sums) {
    let stride = operands.bias.len();
    for (first_row, tiles) in rows.into_iter().zip(sums) {
        for (column, tile) in columns.into_iter().zip(tiles) {
            // SAFETY: the caller keeps the tile within the target, whose columns the others share.
            unsafe {
                let offsets = _mm512_loadu_si512(operands.offsets.as_ptr().add(column).cast());
                let scales = _mm512_loadu_ps(operands.scales.as_ptr().add(column));
                let bias = _mm512_loadu_ps(operands.bias.as_ptr().add(column));
                let corner = operands.target.as_mut_ptr().add(first_row * stride + column);
                for (row, (&sums, &scale)) in
                    tile.iter().zip(&operands.row_scales[first_row..][..HEIGHT]).enumerate()
                {
                    let sums = _mm512_cvtepi32_ps(_mm512_add_epi32(sums, offsets));
                    let scales = _mm512_mul_ps(scales, _mm512_set1_ps(scale));
                    _mm512_storeu_ps(corner.add(row * stride), _mm512_fmadd_ps(sums, scales, bias));
                }
            }
        }
    }
}
