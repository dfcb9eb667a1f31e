//! Byte dot products with the NEON instructions that every 64-bit Arm CPU has, or with `sdot`.

use std::arch::aarch64::*;

use super::tile::{ByteDot, Operands, product};

#[target_feature(enable = "neon,dotprod")]
pub(super) fn with_dot(operands: Operands) {
    // SAFETY: this function runs only with the instructions that it enables.
    unsafe { product::<Neon<true>>(operands) }
}

/// The intrinsic is not stable in the oldest Rust that we support.
#[target_feature(enable = "neon,dotprod")]
#[inline]
fn signed_dot(mut sums: int32x4_t, inputs: int32x4_t, weights: int32x4_t) -> int32x4_t {
    // SAFETY: the instruction is enabled, and touches only these registers.
    unsafe {
        std::arch::asm!(
            "sdot {0:v}.4s, {1:v}.16b, {2:v}.16b",
            inout(vreg) sums,
            in(vreg) inputs,
            in(vreg) weights,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    sums
}

pub(super) struct Neon<const DOT: bool>;

impl<const DOT: bool> ByteDot for Neon<DOT> {
    const LANES: usize = 4;
    const ROWS: usize = if DOT { 6 } else { 3 };
    const REGISTERS: usize = if DOT { 4 } else { 3 };
    const NARROW: bool = !DOT;
    const SIGNED: bool = DOT;
    type Register = int32x4_t;

    #[inline(always)]
    unsafe fn load(from: *const i32) -> int32x4_t {
        // SAFETY: the caller promises NEON, and `LANES` values behind each pointer.
        unsafe { vld1q_s32(from) }
    }

    #[inline(always)]
    unsafe fn splat(quad: i32) -> int32x4_t {
        // SAFETY: the caller promises NEON.
        unsafe { vdupq_n_s32(quad) }
    }

    #[inline(always)]
    unsafe fn dot(sums: int32x4_t, inputs: int32x4_t, weights: int32x4_t) -> int32x4_t {
        if DOT {
            // SAFETY: the caller promises the dot-product extension.
            return unsafe { signed_dot(sums, inputs, weights) };
        }
        // NEON has no unsigned-by-signed product, so even and odd bytes are widened to 16 bits.
        // The widening is hoisted out of the tile, which leaves two instructions.
        // SAFETY: the caller promises NEON.
        unsafe {
            let (inputs, weights) = (vreinterpretq_u16_s32(inputs), vreinterpretq_s16_s32(weights));
            let even_inputs = vreinterpretq_s16_u16(vandq_u16(inputs, vdupq_n_u16(0xff)));
            let odd_inputs = vreinterpretq_s16_u16(vshrq_n_u16::<8>(inputs));
            let even_weights = vshrq_n_s16::<8>(vshlq_n_s16::<8>(weights));
            let even = vmlaq_s16(vreinterpretq_s16_s32(sums), even_inputs, even_weights);
            vreinterpretq_s32_s16(vmlaq_s16(even, odd_inputs, vshrq_n_s16::<8>(weights)))
        }
    }

    #[inline(always)]
    unsafe fn widen(sums: int32x4_t, narrow: int32x4_t) -> int32x4_t {
        // SAFETY: the caller promises NEON.
        unsafe { vpadalq_s16(sums, vreinterpretq_s16_s32(narrow)) }
    }

    #[inline(always)]
    unsafe fn store(sums: int32x4_t, row_scale: f32, scales: *const f32, bias: *const f32, to: *mut f32) {
        // SAFETY: the caller promises NEON, and `LANES` values behind each pointer.
        unsafe {
            let scales = vmulq_n_f32(vld1q_f32(scales), row_scale);
            vst1q_f32(to, vfmaq_f32(vld1q_f32(bias), vcvtq_f32_s32(sums), scales));
        }
    }
}
