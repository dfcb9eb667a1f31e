//! Arithmetic on rows of floats.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::lanes::nearest;
use super::matrix::BLOCK;
use super::{Backend, Lanes, Matrix, padded, vectorize, vectors, vectors_mut};

const LANE_NUMBERS: [f32; BLOCK] = [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];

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
            let (largest, last) = (largest(s, values), values.len() - S::F32_LANES);
            let (lanes, mut first) = (s.of(vectors::<S>(&LANE_NUMBERS, 1)[0]), s.splat(f32::INFINITY));
            for start in (0..values.len()).step_by(S::F32_LANES) {
                let start = start.min(last);
                let is_largest = s.equal_f32s(vectors::<S>(&values[start..], 1)[0], s.splat(largest).1);
                first =
                    first.min(s.of(s.select_f32s(is_largest, (lanes + s.splat(start as f32)).1, first.1)));
            }
            Some(s.reduce_min_f32s(first.1) as usize).filter(|&index| index < values.len()).unwrap_or(0)
        }
        if values.len() >= BLOCK {
            return vectorize!(self, |s| run(s, values));
        }
        let (mut first, mut largest) = (0, f32::NEG_INFINITY);
        for (index, &value) in values.iter().enumerate() {
            (first, largest) = select_unpredictable(value > largest, (index, value), (first, largest));
        }
        first
    }

    /// Replaces `best` by the [`Backend::argmax`] of these `columns` of each row.
    pub fn argmax_rows(self, scores: &Matrix, columns: Range<usize>, best: &mut Vec<u32>) {
        best.clear();
        if columns.is_empty() {
            return best.resize(scores.rows(), 0);
        }
        best.resize(padded(scores.rows()), 0);
        vectorize!(self, |s| argmax_rows(s, scores, columns, best));
        best.truncate(scores.rows());
    }

    /// Turns scores into probabilities.
    pub fn softmax(self, scores: &mut [f32]) {
        #[inline(always)]
        fn run<S: Lanes>(s: S, scores: &mut [f32]) {
            let largest = largest(s, scores);
            for score in scores.iter_mut() {
                *score = exp_below_zero(*score - largest);
            }
            let share = 1.0 / scores.iter().sum::<f32>();
            for score in scores {
                *score *= share;
            }
        }
        vectorize!(self, |s| run(s, scores))
    }

    /// Gives `row` a mean of 0 and a variance of 1, then applies `gains` and `biases`. None has padding.
    pub fn normalize(self, row: &mut [f32], gains: &[f32], biases: &[f32], epsilon: f32) {
        #[inline(always)]
        fn run<S: Lanes>(s: S, row: &mut [f32], gains: &[f32], biases: &[f32], epsilon: f32) {
            let mut sum = s.splat(0.0);
            for &values in S::as_simd_f32s(row).0 {
                sum = sum + s.of(values);
            }
            let (mean, mut squares) = (sum.sum() / row.len() as f32, s.splat(0.0));
            for &values in S::as_simd_f32s(row).0 {
                let centred = s.of(values) - s.splat(mean);
                squares = centred.mul_add(centred, squares);
            }
            let factor = 1.0 / (squares.sum() / row.len() as f32 + epsilon).sqrt();
            for ((value, gain), bias) in row.iter_mut().zip(gains).zip(biases) {
                *value = (*value - mean) * factor * gain + bias;
            }
        }
        vectorize!(self, |s| run(s, row, gains, biases, epsilon))
    }
}

/// It takes a *band* of as many rows as there are lanes at a time. `best` is padded.
#[inline(always)]
fn argmax_rows<S: Lanes>(s: S, scores: &Matrix, columns: Range<usize>, best: &mut [u32]) {
    let (lanes, stride) = (S::F32_LANES, scores.stride() / S::F32_LANES);
    let (zero, lowest) = (s.splat(0.0).1, s.splat(f32::NEG_INFINITY).1);
    for (band, best) in
        S::as_simd_f32s(scores.values()).0.chunks(lanes * stride).zip(best.chunks_exact_mut(lanes))
    {
        // Per row and lane, the first largest value and its index. Indices count down from 0, so that the
        // first is the largest too.
        let (mut tops, mut indices) = ([lowest; BLOCK], [zero; BLOCK]);
        for register in columns.start / lanes..columns.end.div_ceil(lanes) {
            let own = s.splat(columns.start as f32 - (register * lanes) as f32)
                - s.of(vectors::<S>(&LANE_NUMBERS, 1)[0]);
            let is_before_end = s.less_than_f32s(s.splat(-(columns.len() as f32)).1, own.1);
            let is_inside = s.and_m32s(s.less_than_or_equal_f32s(own.1, zero), is_before_end);
            for ((row, top), index) in band.chunks_exact(stride).zip(&mut tops).zip(&mut indices) {
                let is_better = s.and_m32s(is_inside, s.less_than_f32s(*top, row[register]));
                (*top, *index) =
                    (s.select_f32s(is_better, row[register], *top), s.select_f32s(is_better, own.1, *index));
            }
        }
        let largest = [s.max_each(&tops).1];
        for (row, &largest) in bytemuck::cast_slice::<_, f32>(&largest).iter().enumerate() {
            indices[row] = s.select_f32s(s.equal_f32s(tops[row], s.splat(largest).1), indices[row], lowest);
        }
        for (best, &index) in best.iter_mut().zip(bytemuck::cast_slice::<_, f32>(&[s.max_each(&indices).1])) {
            *best = nearest(-index) as u32;
        }
    }
}

/// e^x as 2^n · e^r, with r within ±ln(2) / 2. Below -20 it is 0: subnormal floats are very slow.
#[inline(always)]
fn exp_below_zero(x: f32) -> f32 {
    let bounded = if x < -20.0 { -20.0 } else { x };
    let n = nearest(bounded * std::f32::consts::LOG2_E);
    let r = bounded - n as f32 * std::f32::consts::LN_2;
    let mut series = 1.0 / 720.0;
    for coefficient in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = series * r + coefficient;
    }
    if x < -20.0 { 0.0 } else { series * f32::from_bits((n.wrapping_add(127) as u32) << 23) }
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
