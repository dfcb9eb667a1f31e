//! A linear layer that is quantised after SmoothQuant (Xiao et al., 2023).
//!
//! RoBERTa has a few huge input columns, beside which the others would round to nothing. So inputs are
//! centred, and multiplied by `factors` = √(peak weight / peak input). The weights and the bias make up
//! for both.

use deprs_document::Result;
use deprs_kernel::{Backend, Int8Rows, Left, Matrix, Start, vectorize};

use super::spec::LinearPlan;
use crate::layer::{Arithmetic, Input, Linear, Precision};
use crate::store::Archive;

/// A column that was constant in the sample must not be blown up.
const SMALLEST_PEAK: f32 = 1e-2;

/// A layer's weights and bias for smoothed inputs, and the row of factors that smooths them.
pub struct Smoothing {
    pub weights: Matrix,
    pub bias: Matrix,
    pub factors: Matrix,
}

impl Smoothing {
    /// Per input column, `centres` has its mean and `peaks` its largest distance from that.
    pub fn new(mut weights: Matrix, mut bias: Matrix, centres: &Matrix, peaks: &Matrix) -> Self {
        Backend::best().product(Left::Plain(centres), &weights, Start::Target, &mut bias);
        let factors = Matrix::from_fn(1, weights.rows(), |_, input| {
            let peak_weight =
                weights.row(input).iter().fold(SMALLEST_PEAK, |peak, weight| weight.abs().max(peak));
            (peak_weight / peaks.row(0)[input].max(SMALLEST_PEAK)).sqrt()
        });
        for (input, factor) in factors.row(0)[..factors.columns()].iter().enumerate() {
            for weight in weights.row_mut(input) {
                *weight /= factor;
            }
        }
        Self { weights, bias, factors }
    }
}

pub struct SmoothedLinear {
    arithmetic: Arithmetic,
    /// One row each.
    centres: Matrix,
    factors: Matrix,
    linear: Linear,
}

#[derive(Default)]
pub struct SmoothedScratch {
    smoothed: Matrix,
    quantized: Int8Rows,
}

impl SmoothedLinear {
    pub fn new(
        Smoothing { weights, bias, factors }: Smoothing,
        centres: Matrix,
        arithmetic: Arithmetic,
    ) -> Self {
        Self { arithmetic, centres, factors, linear: Linear::new(arithmetic, weights, bias) }
    }

    pub(super) fn load(weights: &Archive, plan: &LinearPlan, arithmetic: Arithmetic) -> Result<Self> {
        let row = |part: &str| weights.matrix(&format!("{}.{part}", plan.name), 1, plan.shape[0]);
        let linear = Linear::affine(weights, &format!("{}.merged", plan.name), plan.shape, arithmetic)?;
        Ok(Self { arithmetic, centres: row("centres")?, factors: row("factors")?, linear })
    }

    pub fn forward(&self, input: &Matrix, scratch: &mut SmoothedScratch, output: &mut Matrix) {
        self.forward_rows((0..input.rows()).map(|row| input.row(row)), scratch, output);
    }

    pub fn forward_rows<'a>(
        &self,
        rows: impl ExactSizeIterator<Item = &'a [f32]>,
        scratch: &mut SmoothedScratch,
        output: &mut Matrix,
    ) {
        let (SmoothedScratch { smoothed, quantized }, columns) = (scratch, self.factors.columns());
        match self.arithmetic.precision {
            Precision::Floats => {
                smoothed.reshape(rows.len(), columns);
                for (row, values) in rows.enumerate() {
                    self.smooth(values, smoothed.row_mut(row));
                }
                self.linear.forward(Input::Floats(smoothed), quantized, output);
            }
            Precision::Int8 => {
                // A row is quantised while it is in the first-level cache. All of them would outgrow the second.
                smoothed.reshape(1, columns);
                quantized.reshape(rows.len(), columns, 0.0);
                for (row, values) in rows.enumerate() {
                    self.smooth(values, smoothed.row_mut(0));
                    self.arithmetic.backend.round_row(smoothed.row(0), quantized, row);
                }
                self.linear.forward(Input::Bytes(quantized), &mut Int8Rows::default(), output);
            }
        }
    }

    fn smooth(&self, values: &[f32], target: &mut [f32]) {
        let terms = values.iter().zip(self.centres.row(0)).zip(self.factors.row(0));
        vectorize!(self.arithmetic.backend, |_| {
            for (cell, ((value, centre), factor)) in target.iter_mut().zip(terms) {
                *cell = (value - centre) * factor;
            }
        })
    }
}
