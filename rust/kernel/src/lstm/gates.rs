//! The inputs of an LSTM's gates, and their activations as fractions, which let a step share its divisions.

use bytemuck::{Pod, Zeroable};

use crate::activation::{rough_tanh_fraction, tanh_fractions};
use crate::lanes::{Vector, nearest};
use crate::matrix::BLOCK;
use crate::{Backend, Lanes, Matrix, prefetch_all, vectorize, vectors};

/// The inputs of so many rows ahead are fetched into the cache.
const LOOKAHEAD: usize = 8;

/// A gate's input in 16 bits, which halves a cache of them. It ends at ±32, far into saturation.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct Fixed(i16);

impl Fixed {
    const STEP: f32 = 1.0 / 1024.0;
}

/// A type in which the products of an LSTM's input are kept.
pub trait GateInput: Copy {
    /// What a value of 1 stands for.
    const STEP: f32;
    /// The value, in steps.
    fn steps(self) -> f32;
}

impl GateInput for f32 {
    const STEP: f32 = 1.0;
    #[inline(always)]
    fn steps(self) -> f32 {
        self
    }
}

impl GateInput for Fixed {
    const STEP: f32 = Fixed::STEP;
    #[inline(always)]
    fn steps(self) -> f32 {
        f32::from(self.0)
    }
}

impl Backend {
    /// Rounds each row of `values` into the start of one of `targets`.
    pub fn round_to_fixed<'a>(self, values: &Matrix, targets: impl Iterator<Item = &'a mut [Fixed]>) {
        vectorize!(self, |_| for (row, target) in targets.enumerate() {
            for (cell, value) in target.iter_mut().zip(values.row(row)) {
                *cell = Fixed(nearest(value.clamp(-31.9, 31.9) / Fixed::STEP) as i16);
            }
        })
    }
}

/// The first `columns` of one row of `inputs`. A later row starts to load.
#[inline(always)]
pub(super) fn row_of<'a, T>(inputs: &[&'a [T]], row: usize, columns: usize) -> &'a [T] {
    if let Some(upcoming) = inputs.get(row + LOOKAHEAD) {
        prefetch_all(&upcoming[..columns]);
    }
    &inputs[row][..columns]
}

/// The `index`th register of `values`, in steps.
#[inline(always)]
pub(super) fn load<S: Lanes, T: GateInput>(s: S, values: &[T], index: usize) -> Vector<S> {
    let (values, mut lanes) = (&values[index * S::F32_LANES..][..S::F32_LANES], [0.0; BLOCK]);
    for lane in 0..S::F32_LANES {
        lanes[lane] = values[lane].steps();
    }
    s.of(vectors::<S>(&lanes, 1)[0])
}

/// tanh(x) as `[above, below]`.
#[inline(always)]
pub(super) fn tanh_fraction<S: Lanes, const ROUGH: bool>(x: Vector<S>) -> [Vector<S>; 2] {
    if ROUGH {
        let [x, factor, below] = rough_tanh_fraction(x, 1.0);
        return [x * factor, below];
    }
    let [[above], [below]] = tanh_fractions([x]);
    [above, below]
}

/// 2 · sigmoid(x), which is 1 + tanh(x / 2), as `[above, below]`.
#[inline(always)]
pub(super) fn double_sigmoid_fraction<S: Lanes, const ROUGH: bool>(x: Vector<S>) -> [Vector<S>; 2] {
    if ROUGH {
        let [x, factor, below] = rough_tanh_fraction(x, 2.0);
        return [x.mul_add(factor, below), below];
    }
    let [[above], [below]] = tanh_fractions([x * x.0.splat(0.5)]);
    [above + below, below]
}
