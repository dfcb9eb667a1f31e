//! `output = input · weights + bias`, for `[row][input]` and `[input][output]`.

use deprs_document::Result;
use deprs_kernel::{Backend, Int8Matrix, Int8Rows, Left, Matrix, Start};

use super::{Arithmetic, Input, Precision};
use crate::store::Archive;

#[derive(Clone, Debug)]
enum Weights {
    Floats(Matrix),
    Packed(Int8Matrix),
}

#[derive(Clone, Debug)]
pub struct Linear {
    backend: Backend,
    weights: Weights,
    /// One row, of zeros for a layer without a bias.
    bias: Matrix,
}

impl Linear {
    pub fn new(arithmetic: Arithmetic, weights: Matrix, bias: Matrix) -> Self {
        let weights = match arithmetic.precision {
            Precision::Floats => Weights::Floats(weights),
            Precision::Int8 => Weights::Packed(Int8Matrix::new(&weights)),
        };
        Self { backend: arithmetic.backend, weights, bias }
    }

    /// The layer without a bias whose weights are the tensor `name`.
    pub fn projection(
        archive: &Archive,
        name: &str,
        shape: [usize; 2],
        arithmetic: Arithmetic,
    ) -> Result<Self> {
        let [inputs, outputs] = shape;
        let weights = match arithmetic.precision {
            Precision::Floats => Weights::Floats(archive.matrix(name, inputs, outputs)?),
            Precision::Int8 => Weights::Packed(archive.packed(name, inputs, outputs)?),
        };
        Ok(Self { backend: arithmetic.backend, weights, bias: Matrix::zeros(1, outputs) })
    }

    /// The layer of the tensors `name` and `name.bias`.
    pub fn affine(archive: &Archive, name: &str, shape: [usize; 2], arithmetic: Arithmetic) -> Result<Self> {
        let bias = archive.matrix(&format!("{name}.bias"), 1, shape[1])?;
        Ok(Self { bias, ..Self::projection(archive, name, shape, arithmetic)? })
    }

    pub fn outputs(&self) -> usize {
        self.bias.columns()
    }

    /// `rounded` is scratch, for packed weights and an input of floats.
    pub fn forward(&self, input: Input, rounded: &mut Int8Rows, output: &mut Matrix) {
        let (backend, bias) = (self.backend, self.bias.row(0));
        match (&self.weights, input) {
            (Weights::Packed(weights), Input::Bytes(input)) => {
                backend.int8_product(input, weights, bias, output)
            }
            (Weights::Packed(weights), Input::Floats(input)) => {
                backend.round_rows(input, rounded);
                backend.int8_product(rounded, weights, bias, output);
            }
            (Weights::Floats(weights), Input::Floats(input)) => {
                backend.product(Left::Plain(input), weights, Start::Bias(bias), output);
            }
            (Weights::Floats(_), Input::Bytes(_)) => unreachable!("only a model in int8 has bytes"),
        }
    }
}
