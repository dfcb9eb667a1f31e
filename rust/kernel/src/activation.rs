//! Activation functions and their slopes.

use serde::{Deserialize, Serialize};

use super::lanes::{Vector, each};
use super::{Backend, Lanes, Matrix, vectorize};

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
pub(crate) fn tanh_fractions<S: Lanes, const N: usize>(x: [Vector<S>; N]) -> [[Vector<S>; N]; 2] {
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

/// As [`tanh_fractions`] in two thirds of the time: a minimax [3/4] approximant, within 1e-3, which is far
/// less than rounding to a byte adds. It gives the fraction of tanh(x / `stretch`) as `[x, factor, below]`,
/// whose numerator is `x · factor`, so that the caller can fuse that product with a sum.
#[inline(always)]
pub(crate) fn rough_tanh_fraction<S: Lanes>(x: Vector<S>, stretch: f32) -> [Vector<S>; 3] {
    let (s, squared) = (x.0, stretch * stretch);
    let x = x.min(s.splat(4.5 * stretch)).max(s.splat(-4.5 * stretch));
    let square = x * x;
    let factor = square.mul_add(s.splat(13.38322 * stretch), s.splat(170.441_06 * stretch * squared));
    [x, factor, (square + s.splat(69.49 * squared)).mul_add(square, s.splat(170.786 * squared * squared))]
}

impl<S: Lanes> Vector<S> {
    /// tanh-cube without a division, for networks that compute in bytes: a minimax polynomial, within 1e-3.
    #[inline(always)]
    pub fn rough_tanh_cube(self) -> Self {
        let s = self.0;
        let x = self.min(s.splat(1.31)).max(s.splat(-1.31));
        let (square, mut series) = (x * x, s.splat(-0.142_128_45));
        for coefficient in [0.762_5, -1.411_723_4, 0.758_635_3, 0.997_365_4] {
            series = series.mul_add(square, s.splat(coefficient));
        }
        x * series
    }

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
    pub fn value<S: Lanes>(self, x: Vector<S>) -> Vector<S> {
        match self {
            Self::TanhCube => (x * x).mul_add(x, x).tanh(),
            Self::Cube => x * x * x,
            Self::Tanh => x.tanh(),
        }
    }

    /// The derivative at `x`, where the function's value is `y`.
    #[inline(always)]
    pub fn slope<S: Lanes>(self, x: Vector<S>, y: Vector<S>) -> Vector<S> {
        let (one, three) = (x.0.splat(1.0), x.0.splat(3.0));
        match self {
            Self::TanhCube => (one - y * y) * (x * x).mul_add(three, one),
            Self::Cube => three * x * x,
            Self::Tanh => one - y * y,
        }
    }
}

impl Backend {
    /// Applies GELU to padded rows: x · Φ(x), with Φ as the tanh of a fitted polynomial, to within 2e-4.
    pub fn gelu(self, values: &mut [f32]) {
        #[inline(always)]
        fn run<S: Lanes>(s: S, values: &mut [f32]) {
            for value in S::as_mut_simd_f32s(values).0 {
                // The polynomial turns back beyond this range, where Φ is 0 or 1 anyway.
                let x = s.of(*value).min(s.splat(6.0)).max(s.splat(-6.0));
                let square = x * x;
                let factor = square.mul_add(s.splat(-3.515e-4), s.splat(0.037_006));
                let share = (x * factor.mul_add(square, s.splat(0.797_508))).tanh();
                *value = (s.of(*value) * share.mul_add(s.splat(0.5), s.splat(0.5))).1;
            }
        }
        vectorize!(self, |s| run(s, values))
    }

    /// Takes `gradient` from the outputs of `activation`, each times its column's scale, back to `inputs`.
    pub fn chain_activation(
        self,
        activation: Activation,
        inputs: &Matrix,
        scales: &[f32],
        gradient: &mut Matrix,
    ) {
        #[inline(always)]
        fn run<S: Lanes>(s: S, activation: Activation, inputs: &[f32], scales: &[f32], gradient: &mut [f32]) {
            let factors = S::as_simd_f32s(inputs).0.iter().zip(S::as_simd_f32s(scales).0);
            for (cell, (&x, &scale)) in S::as_mut_simd_f32s(gradient).0.iter_mut().zip(factors) {
                *cell = (s.of(*cell) * s.of(scale) * activation.slope(s.of(x), activation.value(s.of(x)))).1;
            }
        }
        vectorize!(self, |s| for row in 0..inputs.rows() {
            run(s, activation, inputs.row(row), scales, gradient.row_mut(row));
        })
    }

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rough_functions_are_within_a_thousandth() {
        let s = pulp::Scalar128b;
        for x in (-2000..2000).map(|step| step as f32 / 100.0) {
            let first = |vector: Vector<_>| vector.sum() / 4.0;
            assert!((first(s.splat(x).rough_tanh_cube()) - (x * x * x + x).tanh()).abs() < 1e-3, "{x}");
            for stretch in [1.0, 2.0] {
                let [bounded, factor, below] = rough_tanh_fraction(s.splat(x), stretch);
                assert!((first(bounded * factor / below) - (x / stretch).tanh()).abs() < 1.1e-3, "{x}");
            }
        }
    }
}
