//! Byte dot products with AVX2 and AVX-512, each with and without VNNI.

use std::arch::x86_64::*;

use super::tile::{ByteDot, Operands, product};

#[target_feature(enable = "avx2,fma")]
pub(super) fn avx2(operands: Operands) {
    // SAFETY: this function runs only with the instructions that it enables.
    unsafe {
        // Two rows leave registers to spare. Three share more of a panel that outgrows the first-level cache.
        if operands.depth <= 1024 {
            product::<Avx2<2, false>>(operands)
        } else {
            product::<Avx2<3, false>>(operands)
        }
    }
}

#[target_feature(enable = "avx2,fma,avxvnni")]
pub(super) fn avx_vnni(operands: Operands) {
    // SAFETY: this function runs only with the instructions that it enables.
    unsafe { product::<Avx2<6, true>>(operands) }
}

#[target_feature(enable = "avx512f,avx512bw")]
pub(super) fn avx512(operands: Operands) {
    // SAFETY: this function runs only with the instructions that it enables.
    unsafe { product::<Avx512<false>>(operands) }
}

#[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
pub(super) fn avx512_vnni(operands: Operands) {
    // SAFETY: this function runs only with the instructions that it enables.
    unsafe { product::<Avx512<true>>(operands) }
}

struct Avx2<const ROWS: usize, const VNNI: bool>;

impl<const ROWS: usize, const VNNI: bool> ByteDot for Avx2<ROWS, VNNI> {
    const LANES: usize = 8;
    const ROWS: usize = ROWS;
    const REGISTERS: usize = 2;
    const NARROW: bool = !VNNI;
    type Register = __m256i;

    #[inline(always)]
    unsafe fn load(from: *const i32) -> __m256i {
        // SAFETY: the caller promises the instructions, and `LANES` values behind each pointer.
        unsafe { _mm256_loadu_si256(from.cast()) }
    }

    #[inline(always)]
    unsafe fn splat(quad: i32) -> __m256i {
        // SAFETY: the caller promises the instructions.
        unsafe { _mm256_set1_epi32(quad) }
    }

    #[inline(always)]
    unsafe fn dot(sums: __m256i, inputs: __m256i, weights: __m256i) -> __m256i {
        // SAFETY: the caller promises the instructions.
        unsafe {
            if VNNI {
                _mm256_dpbusd_avx_epi32(sums, inputs, weights)
            } else {
                _mm256_add_epi16(sums, _mm256_maddubs_epi16(inputs, weights))
            }
        }
    }

    #[inline(always)]
    unsafe fn widen(sums: __m256i, narrow: __m256i) -> __m256i {
        // SAFETY: the caller promises the instructions.
        unsafe { _mm256_add_epi32(sums, _mm256_madd_epi16(narrow, _mm256_set1_epi16(1))) }
    }

    #[inline(always)]
    unsafe fn store(sums: __m256i, row_scale: f32, scales: *const f32, bias: *const f32, to: *mut f32) {
        // SAFETY: the caller promises the instructions, and `LANES` values behind each pointer.
        unsafe {
            let scales = _mm256_mul_ps(_mm256_loadu_ps(scales), _mm256_set1_ps(row_scale));
            _mm256_storeu_ps(to, _mm256_fmadd_ps(_mm256_cvtepi32_ps(sums), scales, _mm256_loadu_ps(bias)));
        }
    }
}

struct Avx512<const VNNI: bool>;

impl<const VNNI: bool> ByteDot for Avx512<VNNI> {
    const LANES: usize = 16;
    // Without VNNI the narrow sums need registers too.
    const ROWS: usize = if VNNI { 6 } else { 3 };
    const NARROW: bool = !VNNI;
    const REGISTERS: usize = 4;
    type Register = __m512i;

    #[inline(always)]
    unsafe fn load(from: *const i32) -> __m512i {
        // SAFETY: the caller promises the instructions, and `LANES` values behind each pointer.
        unsafe { _mm512_loadu_si512(from.cast()) }
    }

    #[inline(always)]
    unsafe fn splat(quad: i32) -> __m512i {
        // SAFETY: the caller promises the instructions.
        unsafe { _mm512_set1_epi32(quad) }
    }

    #[inline(always)]
    unsafe fn dot(sums: __m512i, inputs: __m512i, weights: __m512i) -> __m512i {
        // SAFETY: the caller promises the instructions.
        unsafe {
            if VNNI {
                _mm512_dpbusd_epi32(sums, inputs, weights)
            } else {
                // No sum saturates, but this addition keeps its order. The compiler regroups the plain one,
                // and then runs out of registers, which takes 40% longer.
                _mm512_adds_epi16(sums, _mm512_maddubs_epi16(inputs, weights))
            }
        }
    }

    #[inline(always)]
    unsafe fn widen(sums: __m512i, narrow: __m512i) -> __m512i {
        // SAFETY: the caller promises the instructions.
        unsafe { _mm512_add_epi32(sums, _mm512_madd_epi16(narrow, _mm512_set1_epi16(1))) }
    }

    #[inline(always)]
    unsafe fn store(sums: __m512i, row_scale: f32, scales: *const f32, bias: *const f32, to: *mut f32) {
        // SAFETY: the caller promises the instructions, and `LANES` values behind each pointer.
        unsafe {
            let scales = _mm512_mul_ps(_mm512_loadu_ps(scales), _mm512_set1_ps(row_scale));
            _mm512_storeu_ps(to, _mm512_fmadd_ps(_mm512_cvtepi32_ps(sums), scales, _mm512_loadu_ps(bias)));
        }
    }
}
