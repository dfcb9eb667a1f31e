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

    /// The sum of each of `registers`, of which there is one for each lane.
    #[inline(always)]
    fn sum_each(self, registers: &[Self::f32s]) -> Vector<Self> {
        let mut sums = [0.0; 16];
        for (sum, &register) in sums.iter_mut().zip(registers) {
            *sum = self.reduce_sum_f32s(register);
        }
        self.of(vectors::<Self>(&sums, 1)[0])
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
    fn sum_each(self, registers: &[Self::f32s]) -> Vector<Self> {
        let (avx, registers) = (self.avx, &registers[..8]);
        let pairs = each!(4, |i| avx._mm256_hadd_ps(cast(registers[2 * i]), cast(registers[2 * i + 1])));
        let [first, last] = each!(2, |i| avx._mm256_hadd_ps(pairs[2 * i], pairs[2 * i + 1]));
        let (low, high) = (
            avx._mm256_permute2f128_ps::<0x20>(first, last),
            avx._mm256_permute2f128_ps::<0x31>(first, last),
        );
        self.of(cast(avx._mm256_add_ps(low, high)))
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
    /// Each step adds neighbouring lanes, and so makes one register of two.
    #[inline(always)]
    fn sum_each(self, registers: &[Self::f32s]) -> Vector<Self> {
        const EVEN: [i32; 16] = [0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30];
        const ODD: [i32; 16] = [1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31];
        let (avx512, registers) = (self.avx512f, &registers[..16]);
        let mut sums = each!(16, |i| cast(registers[i]));
        for count in [8, 4, 2, 1] {
            for i in 0..count {
                let even = avx512._mm512_permutex2var_ps(sums[2 * i], cast(EVEN), sums[2 * i + 1]);
                let odd = avx512._mm512_permutex2var_ps(sums[2 * i], cast(ODD), sums[2 * i + 1]);
                sums[i] = avx512._mm512_add_ps(even, odd);
            }
        }
        self.of(cast(sums[0]))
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
