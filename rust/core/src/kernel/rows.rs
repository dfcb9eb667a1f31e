//! Arithmetic on rows of floats.

use super::{Backend, Lanes, vectorize, vectors, vectors_mut};

impl Backend {
    /// `target += factor · source`, over the length of `source`, which is padded.
    pub fn add_scaled(self, target: &mut [f32], factor: f32, source: &[f32]) {
        #[inline(always)]
        fn run<S: Lanes>(s: S, target: &mut [f32], factor: f32, source: &[f32]) {
            let source = S::as_simd_f32s(source).0;
            for (sum, &term) in vectors_mut::<S>(target, source.len()).iter_mut().zip(source) {
                *sum = s.splat(factor).mul_add(s.of(term), s.of(*sum)).1;
            }
        }
        vectorize!(self, |s| run(s, target, factor, source))
    }

    /// `target += source`, over the length of `source`, which is padded.
    pub fn add(self, target: &mut [f32], source: &[f32]) {
        self.add_scaled(target, 1.0, source);
    }

    /// Sets the padded row `target` to the sum of the beginnings of `sources`.
    pub fn sum_rows<const N: usize>(self, target: &mut [f32], sources: [&[f32]; N]) {
        #[inline(always)]
        fn run<S: Lanes, const N: usize>(s: S, target: &mut [f32], sources: [&[f32]; N]) {
            let target = S::as_mut_simd_f32s(target).0;
            let count = target.len();
            let sources = sources.map(|source| vectors::<S>(source, count));
            for (i, cell) in target.iter_mut().enumerate() {
                let mut sum = s.of(sources[0][i]);
                for source in &sources[1..] {
                    sum = sum + s.of(source[i]);
                }
                *cell = sum.1;
            }
        }
        vectorize!(self, |s| run(s, target, sources))
    }

    /// The sum of squares of a padded row.
    pub fn squared_norm(self, values: &[f32]) -> f32 {
        #[inline(always)]
        fn run<S: Lanes>(s: S, values: &[f32]) -> f32 {
            let mut sum = s.splat(0.0);
            for &value in S::as_simd_f32s(values).0 {
                sum = s.of(value).mul_add(s.of(value), sum);
            }
            sum.sum()
        }
        vectorize!(self, |s| run(s, values))
    }

    /// The largest of any number of values; minus infinity of none.
    pub fn max(self, values: &[f32]) -> f32 {
        vectorize!(self, |s| largest(s, values))
    }

    /// The first index of the largest value; 0 if there is none.
    pub fn argmax(self, values: &[f32]) -> usize {
        #[inline(always)]
        fn run<S: Lanes>(s: S, values: &[f32]) -> usize {
            let largest = largest(s, values);
            let Some(last) = values.len().checked_sub(S::F32_LANES) else {
                return values.iter().position(|&x| x == largest).unwrap_or(0);
            };
            const LANE_NUMBERS: [f32; 16] =
                [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];
            let (lanes, mut first) = (s.of(vectors::<S>(&LANE_NUMBERS, 1)[0]), s.splat(f32::INFINITY));
            for start in (0..values.len()).step_by(S::F32_LANES) {
                let start = start.min(last);
                let is_largest = s.equal_f32s(vectors::<S>(&values[start..], 1)[0], s.splat(largest).1);
                first =
                    first.min(s.of(s.select_f32s(is_largest, (lanes + s.splat(start as f32)).1, first.1)));
            }
            Some(s.reduce_min_f32s(first.1) as usize).filter(|&index| index < values.len()).unwrap_or(0)
        }
        vectorize!(self, |s| run(s, values))
    }

    /// Turns scores into probabilities.
    pub fn softmax(self, scores: &mut [f32]) {
        let largest = self.max(scores);
        let mut total = 0.0;
        for score in scores.iter_mut() {
            // Tiny probabilities would become subnormal floats, which are very slow.
            let below = *score - largest;
            *score = if below < -20.0 { 0.0 } else { below.exp() };
            total += *score;
        }
        scores.iter_mut().for_each(|score| *score /= total);
    }
}

#[inline(always)]
fn largest<S: Lanes>(s: S, values: &[f32]) -> f32 {
    let Some(last) = values.len().checked_sub(S::F32_LANES) else {
        return values.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    };
    // The last register overlaps the others, which saves a tail loop.
    let mut largest = s.of(vectors::<S>(&values[last..], 1)[0]);
    for &value in S::as_simd_f32s(values).0 {
        largest = largest.max(s.of(value));
    }
    s.reduce_max_f32s(largest.1)
}
