//! Byte dot products with the NEON instructions that every 64-bit Arm CPU has.

use std::arch::aarch64::*;

use super::ByteDot;

pub(super) struct Neon;

// SAFETY (all blocks): the trait's callers promise NEON, and pointers valid for `LANES` values.
impl ByteDot for Neon {
    const LANES: usize = 4;
    const ROWS: usize = 3;
    const REGISTERS: usize = 3;
    const NARROW: bool = true;
    type Register = int32x4_t;

    #[inline(always)]
    unsafe fn load(from: *const i32) -> int32x4_t {
        unsafe { vld1q_s32(from) }
    }

    #[inline(always)]
    unsafe fn splat(quad: i32) -> int32x4_t {
        unsafe { vdupq_n_s32(quad) }
    }

    #[inline(always)]
    unsafe fn dot(sums: int32x4_t, inputs: int32x4_t, weights: int32x4_t) -> int32x4_t {
        // NEON has no unsigned-by-signed product, so even and odd bytes are widened to 16 bits.
        // The widening is hoisted out of the tile, which leaves two instructions.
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
        unsafe { vpadalq_s16(sums, vreinterpretq_s16_s32(narrow)) }
    }

    #[inline(always)]
    unsafe fn store(sums: int32x4_t, row_scale: f32, scales: *const f32, bias: *const f32, to: *mut f32) {
        unsafe {
            let scales = vmulq_n_f32(vld1q_f32(scales), row_scale);
            vst1q_f32(to, vfmaq_f32(vld1q_f32(bias), vcvtq_f32_s32(sums), scales));
        }
    }
}
