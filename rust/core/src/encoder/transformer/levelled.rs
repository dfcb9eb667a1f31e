//! A linear layer whose inputs are first brought to a like size: see [`super::merge`].

use super::spec::LinearPlan;
use crate::Result;
use crate::kernel::{Int8Rows, Matrix, vectorize};
use crate::layer::{Arithmetic, Input, Linear, Precision};
use crate::store::Archive;

pub(super) struct Levelled {
    arithmetic: Arithmetic,
    /// One row each.
    centres: Matrix,
    factors: Matrix,
    linear: Linear,
}

#[derive(Default)]
pub(super) struct LevelledScratch {
    levelled: Matrix,
    rounded: Int8Rows,
}

impl Levelled {
    pub fn load(weights: &Archive, plan: &LinearPlan, arithmetic: Arithmetic) -> Result<Self> {
        let row = |part: &str| weights.matrix(&format!("{}.{part}", plan.name), 1, plan.shape[0]);
        let linear = Linear::affine(weights, &format!("{}.merged", plan.name), plan.shape, arithmetic)?;
        Ok(Self { arithmetic, centres: row("centres")?, factors: row("factors")?, linear })
    }

    pub fn forward(&self, input: &Matrix, scratch: &mut LevelledScratch, output: &mut Matrix) {
        let LevelledScratch { levelled, rounded } = scratch;
        match self.arithmetic.precision {
            Precision::Floats => {
                levelled.reshape(input.rows(), input.columns());
                for row in 0..input.rows() {
                    self.level(input.row(row), levelled.row_mut(row));
                }
                self.linear.forward(Input::Floats(levelled), rounded, output);
            }
            Precision::Int8 => {
                // A row is rounded while it is in the first-level cache. All of them would outgrow the second.
                levelled.reshape(1, input.columns());
                rounded.reshape(input.rows(), input.columns(), 0.0);
                for row in 0..input.rows() {
                    self.level(input.row(row), levelled.row_mut(0));
                    self.arithmetic.backend.round_row(levelled.row(0), rounded, row);
                }
                self.linear.forward(Input::Bytes(rounded), &mut Int8Rows::default(), output);
            }
        }
    }

    fn level(&self, values: &[f32], target: &mut [f32]) {
        let terms = values.iter().zip(self.centres.row(0)).zip(self.factors.row(0));
        vectorize!(self.arithmetic.backend, |_| {
            for (cell, ((value, centre), factor)) in target.iter_mut().zip(terms) {
                *cell = (value - centre) * factor;
            }
        })
    }
}
