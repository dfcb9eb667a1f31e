//! Activation functions and their slopes.

use serde::{Deserialize, Serialize};

use super::{Backend, Lanes, Vector, each, vectorize};

/// The hidden layer's non-linearity (Pei, Ge and Chang, section 2.4).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Activation {
    /// tanh(x³ + x)
    TanhCube,
    /// x³
    Cube,
    /// tanh(x)
    Tanh,
}

/// tanh as numerators and denominators: the [7/6] Padé approximant, clamped where it reaches 1. It is
/// within 1e-4, and within 2e-6 below 3. The registers go in step, as one alone waits on each result.
#[inline(always)]
pub(super) fn tanh_fractions<S: Lanes, const N: usize>(x: [Vector<S>; N]) -> [[Vector<S>; N]; 2] {
    let s = x[0].0;
    let x = each!(N, |i| x[i].min(s.splat(4.97)));
    let x = each!(N, |i| x[i].max(s.splat(-4.97)));
    let square = each!(N, |i| x[i] * x[i]);
    let above = each!(N, |i| square[i] + s.splat(378.0));
    let below = each!(N, |i| square[i].mul_add(s.splat(28.0), s.splat(3150.0)));
    let above = each!(N, |i| above[i].mul_add(square[i], s.splat(17325.0)));
    let below = each!(N, |i| below[i].mul_add(square[i], s.splat(62370.0)));
    let above = each!(N, |i| above[i].mul_add(square[i], s.splat(135135.0)));
    let below = each!(N, |i| below[i].mul_add(square[i], s.splat(135135.0)));
    [each!(N, |i| x[i] * above[i]), below]
}

impl<S: Lanes> Vector<S> {
    #[inline(always)]
    pub fn tanh(self) -> Self {
        let [[above], [below]] = tanh_fractions([self]);
        above / below
    }

    #[inline(always)]
    pub fn sigmoid(self) -> Self {
        let half = self.0.splat(0.5);
        (self * half).tanh().mul_add(half, half)
    }
}

impl Activation {
    #[inline(always)]
    pub(crate) fn value<S: Lanes>(self, x: Vector<S>) -> Vector<S> {
        match self {
            Self::TanhCube => (x * x).mul_add(x, x).tanh(),
            Self::Cube => x * x * x,
            Self::Tanh => x.tanh(),
        }
    }

    /// The derivative at `x`, where the function's value is `y`.
    #[inline(always)]
    pub(crate) fn slope<S: Lanes>(self, x: Vector<S>, y: Vector<S>) -> Vector<S> {
        let (one, three) = (x.0.splat(1.0), x.0.splat(3.0));
        match self {
            Self::TanhCube => (one - y * y) * (x * x).mul_add(three, one),
            Self::Cube => three * x * x,
            Self::Tanh => one - y * y,
        }
    }
}

impl Backend {
    /// Applies `activation` to a padded row.
    pub fn activate(self, activation: Activation, row: &mut [f32]) {
        #[inline(always)]
        fn run<S: Lanes>(s: S, activation: Activation, row: &mut [f32]) {
            for x in S::as_mut_simd_f32s(row).0 {
                *x = activation.value(s.of(*x)).1;
            }
        }
        vectorize!(self, |s| run(s, activation, row))
    }
}
