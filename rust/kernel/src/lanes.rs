//! Arithmetic operators over `pulp`'s vectors, so that formulas read as formulas.

use std::ops::{Add, Div, Mul, Sub};

#[cfg(target_arch = "x86_64")]
use bytemuck::cast;

/// Adding this, 1.5 · 2²³, leaves the nearest integer in a float's low bits. Compilers turn that into
/// vector code, where `round` and `as` stay scalar.
const ROUNDER: f32 = 12_582_912.0;

/// An array of `count` registers. Unlike `array::from_fn`, it is always inlined, as vector code must be.
macro_rules! each {
    ($count:expr, |$index:ident| $value:expr) => {{
        let $index = 0;
        let mut registers = [$value; $count];
        #[allow(clippy::needless_range_loop)]
        for $index in 1..$count {
            registers[$index] = $value;
        }
        registers
    }};
}
pub(crate) use each;

/// An instruction set that vector code is compiled for.
pub trait Lanes: pulp::Simd {
    /// Without the instruction, a fused multiply-add is a slow library call.
    const FUSED: bool = true;

    #[inline(always)]
    fn splat(self, value: f32) -> Vector<Self> {
        Vector(self, self.splat_f32s(value))
    }

    #[inline(always)]
    fn of(self, values: Self::f32s) -> Vector<Self> {
        Vector(self, values)
    }

    /// The even lanes of `first` and then of `second`, and likewise the odd ones.
    #[inline(always)]
    fn unzip(self, first: Self::f32s, second: Self::f32s) -> [Self::f32s; 2] {
        let (both, mut halves) = ([first, second], [first, second]);
        let (from, to): (&[f32], &mut [f32]) =
            (bytemuck::cast_slice(&both), bytemuck::cast_slice_mut(&mut halves));
        for lane in 0..Self::F32_LANES {
            (to[lane], to[Self::F32_LANES + lane]) = (from[2 * lane], from[2 * lane + 1]);
        }
        halves
    }

    /// The sum of each of `registers`, of which there is one for each lane.
    #[inline(always)]
    fn sum_each(self, registers: &[Self::f32s]) -> Vector<Self> {
        reduce_each::<Self, true>(self, registers)
    }

    /// As [`Lanes::sum_each`], for the largest lane.
    #[inline(always)]
    fn max_each(self, registers: &[Self::f32s]) -> Vector<Self> {
        reduce_each::<Self, false>(self, registers)
    }

    /// The nearest integers to `values · factor`, which must be within ±127, each plus 128.
    #[inline(always)]
    fn round_to_bytes(self, values: &[f32; 16], factor: f32) -> [u8; 16] {
        values.map(|value| (value * factor + (ROUNDER + 128.0)).to_bits() as u8)
    }
}

impl Lanes for pulp::Scalar128b {
    const FUSED: bool = false;
}
#[cfg(target_arch = "x86_64")]
impl Lanes for pulp::x86::V3 {
    #[inline(always)]
    fn unzip(self, first: Self::f32s, second: Self::f32s) -> [Self::f32s; 2] {
        let even = self.avx._mm256_shuffle_ps::<0b10_00_10_00>(cast(first), cast(second));
        let odd = self.avx._mm256_shuffle_ps::<0b11_01_11_01>(cast(first), cast(second));
        each!(2, |i| cast(self.avx2._mm256_permute4x64_pd::<0b11_01_10_00>(cast([even, odd][i]))))
    }

    /// AVX2 has no narrowing store, and the compiler does not find these packs.
    #[inline(always)]
    fn round_to_bytes(self, values: &[f32; 16], factor: f32) -> [u8; 16] {
        let (avx, avx2, sse2) = (self.avx, self.avx2, self.sse2);
        let ([low, high], factor) = (cast(*values), avx._mm256_set1_ps(factor));
        let low = avx._mm256_cvtps_epi32(avx._mm256_mul_ps(low, factor));
        let high = avx._mm256_cvtps_epi32(avx._mm256_mul_ps(high, factor));
        let shorts = avx2._mm256_permute4x64_epi64::<0b11_01_10_00>(avx2._mm256_packs_epi32(low, high));
        let [low, high] = cast(shorts);
        cast(sse2._mm_xor_si128(sse2._mm_packs_epi16(low, high), sse2._mm_set1_epi8(i8::MIN)))
    }
}
#[cfg(target_arch = "x86_64")]
impl Lanes for pulp::x86::V4 {
    #[inline(always)]
    fn unzip(self, first: Self::f32s, second: Self::f32s) -> [Self::f32s; 2] {
        const EVEN: [i32; 16] = [0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30];
        const ODD: [i32; 16] = [1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31];
        each!(2, |i| cast(self.avx512f._mm512_permutex2var_ps(
            cast(first),
            cast([EVEN, ODD][i]),
            cast(second)
        )))
    }

    /// Left to itself, the compiler vectorises across the blocks of a row, with gathers: ten times slower.
    #[inline(always)]
    fn round_to_bytes(self, values: &[f32; 16], factor: f32) -> [u8; 16] {
        let (avx512, sse2) = (self.avx512f, self.sse2);
        let scaled = avx512._mm512_mul_ps(cast(*values), avx512._mm512_set1_ps(factor));
        let bytes = avx512._mm512_cvtsepi32_epi8(avx512._mm512_cvtps_epi32(scaled));
        cast(sse2._mm_xor_si128(bytes, sse2._mm_set1_epi8(i8::MIN)))
    }
}
#[cfg(target_arch = "aarch64")]
impl Lanes for pulp::aarch64::Neon {}

/// Each step joins neighbouring lanes, and so makes one register of two. That takes a third of the
/// instructions that reducing each register alone does.
#[inline(always)]
fn reduce_each<S: Lanes, const SUMS: bool>(s: S, registers: &[S::f32s]) -> Vector<S> {
    let registers = &registers[..S::F32_LANES];
    let mut joined = each!(16, |i| registers[i % S::F32_LANES]);
    for count in [8, 4, 2, 1] {
        for i in 0..if count < S::F32_LANES { count } else { 0 } {
            let [even, odd] = s.unzip(joined[2 * i], joined[2 * i + 1]);
            joined[i] = if SUMS { s.add_f32s(even, odd) } else { s.max_f32s(even, odd) };
        }
    }
    s.of(joined[0])
}

/// One register of floats.
#[derive(Clone, Copy)]
pub struct Vector<S: Lanes>(pub S, pub S::f32s);

macro_rules! operator {
    ($trait:ident, $method:ident, $instruction:ident) => {
        impl<S: Lanes> $trait for Vector<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Vector(self.0, self.0.$instruction(self.1, other.1))
            }
        }
    };
}
operator!(Add, add, add_f32s);
operator!(Sub, sub, sub_f32s);
operator!(Mul, mul, mul_f32s);
operator!(Div, div, div_f32s);

impl<S: Lanes> Vector<S> {
    /// `self * factor + term`
    #[inline(always)]
    pub fn mul_add(self, factor: Self, term: Self) -> Self {
        if S::FUSED {
            Vector(self.0, self.0.mul_add_f32s(self.1, factor.1, term.1))
        } else {
            self * factor + term
        }
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Vector(self.0, self.0.max_f32s(self.1, other.1))
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Vector(self.0, self.0.min_f32s(self.1, other.1))
    }

    #[inline(always)]
    pub fn sum(self) -> f32 {
        self.0.reduce_sum_f32s(self.1)
    }
}

/// The first `count` registers of `values`. A known count lets loops drop their bounds checks.
#[inline(always)]
pub fn vectors<S: Lanes>(values: &[f32], count: usize) -> &[S::f32s] {
    &S::as_simd_f32s(values).0[..count]
}

#[inline(always)]
pub fn vectors_mut<S: Lanes>(values: &mut [f32], count: usize) -> &mut [S::f32s] {
    &mut S::as_mut_simd_f32s(values).0[..count]
}

/// The integer nearest to `value`, which must be within ±2²².
#[inline(always)]
pub(crate) fn nearest(value: f32) -> i32 {
    (value + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()) as i32
}
