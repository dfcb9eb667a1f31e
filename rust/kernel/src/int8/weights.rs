//! The right factor: weights rounded to bytes, in the order in which the product reads them.

use super::{QUAD, QUADS_PER_BLOCK, SMALLEST_SCALE, ZERO_POINT};
use crate::lanes::nearest;
use crate::matrix::BLOCK;
use crate::{Backend, Matrix, Shared, padded, vectorize};

/// Rounding eight weights adds at most 4.
const LARGEST_RUN: f32 = 124.0;

/// Weights rounded to bytes, with a scale per column.
#[derive(Clone, Debug)]
pub struct Int8Matrix {
    /// `[column / 16][row / 4][column % 16]`, each with the bytes of four rows, the first lowest.
    quads: Shared<i32>,
    /// Per padded column, what cancels the inputs' zero point.
    offsets: Shared<i32>,
    scales: Shared<f32>,
    rows: usize,
    columns: usize,
}

impl Int8Matrix {
    /// Rounds and packs `weights`.
    pub fn new(weights: &Matrix) -> Self {
        let (rows, stride, backend) = (weights.rows(), weights.stride(), Backend::best());
        let scales = Shared::build(stride, |scales| vectorize!(backend, |_| find_scales(weights, scales)));
        let mut offsets = vec![0; stride];
        let quads = Shared::build(padded(rows) / QUAD * stride, |quads| {
            vectorize!(backend, |_| pack(weights, &scales, quads, &mut offsets))
        });
        Self { quads, offsets: Shared::copy_of(&offsets), scales, rows, columns: weights.columns() }
    }

    /// A matrix from what [`Self::quads`], [`Self::offsets`] and [`Self::scales`] gave, if their sizes fit.
    pub fn from_parts(
        [rows, columns]: [usize; 2],
        quads: Shared<i32>,
        offsets: Shared<i32>,
        scales: Shared<f32>,
    ) -> Option<Self> {
        let stride = padded(columns);
        let fits = Some(quads.len()) == (padded(rows) / QUAD).checked_mul(stride)
            && offsets.len() == stride
            && scales.len() == stride
            && scales.iter().all(|scale| scale.is_finite());
        fits.then_some(Self { quads, offsets, scales, rows, columns })
    }

    /// The packed bytes.
    pub fn quads(&self) -> &Shared<i32> {
        &self.quads
    }

    /// Per padded column, what cancels the inputs' zero point.
    pub fn offsets(&self) -> &Shared<i32> {
        &self.offsets
    }

    /// Per padded column, what a byte of 1 stands for.
    pub fn scales(&self) -> &Shared<f32> {
        &self.scales
    }

    /// The numbers of rows and columns.
    pub fn shape(&self) -> [usize; 2] {
        [self.rows, self.columns]
    }

    /// The floats that the bytes stand for.
    pub fn unpack(&self) -> Matrix {
        let (quads, scales, depth) = (&*self.quads, &*self.scales, padded(self.rows) / QUAD);
        Matrix::from_fn(self.rows, self.columns, |row, column| {
            let quad = quads[(column / BLOCK * depth + row / QUAD) * BLOCK + column % BLOCK];
            f32::from((quad >> (8 * (row % QUAD))) as i8) * scales[column]
        })
    }
}

/// Per column, the smallest scale at which no run's positive or negative weights exceed the limit.
#[inline(always)]
fn find_scales(weights: &Matrix, scales: &mut [f32]) {
    scales.fill(SMALLEST_SCALE);
    for first in (0..weights.rows()).step_by(BLOCK) {
        for (panel, scales) in scales.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
            for pair in [0, 2] {
                let (mut positive, mut negative) = ([0.0_f32; BLOCK], [0.0_f32; BLOCK]);
                for member in 0..2 * QUADS_PER_BLOCK {
                    let row = first + member / 2 * QUAD + pair + member % 2;
                    if row < weights.rows() {
                        let block = &weights.row(row).as_chunks::<BLOCK>().0[panel];
                        for lane in 0..BLOCK {
                            positive[lane] += block[lane].max(0.0);
                            negative[lane] -= block[lane].min(0.0);
                        }
                    }
                }
                for lane in 0..BLOCK {
                    scales[lane] = scales[lane].max(positive[lane].max(negative[lane]) / LARGEST_RUN);
                }
            }
        }
    }
}

#[inline(always)]
fn pack(weights: &Matrix, scales: &[f32], quads: &mut [i32], offsets: &mut [i32]) {
    let (depth, quads) = (padded(weights.rows()) / QUAD, quads.as_chunks_mut::<BLOCK>().0);
    let (scales, offsets) = (scales.as_chunks::<BLOCK>().0, offsets.as_chunks_mut::<BLOCK>().0);
    for row in 0..weights.rows() {
        for (panel, &block) in weights.row(row).as_chunks::<BLOCK>().0.iter().enumerate() {
            let target = &mut quads[panel * depth + row / QUAD];
            let (scales, mut packed, mut offset) = (scales[panel], *target, offsets[panel]);
            for lane in 0..BLOCK {
                let rounded = i32::from(nearest(block[lane] / scales[lane]) as i8);
                packed[lane] |= (rounded & 0xff) << (8 * (row % QUAD));
                offset[lane] -= ZERO_POINT * rounded;
            }
            (*target, offsets[panel]) = (packed, offset);
        }
    }
}
