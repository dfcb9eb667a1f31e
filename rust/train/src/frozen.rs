//! A transformer's frozen weights as int8 products, for training its adapter on a CPU.
//!
//! Nearly all of a step's work is the product with these weights, forward and back, and in bytes that is
//! three times as fast as in floats. The noise of rounding is small beside that of a minibatch (Dettmers
//! et al., QLoRA, 2023; Wortsman et al., SwitchBack, 2023).

use deprs_kernel::{Backend, Matrix};
use deprs_model::encoder::transformer::{SmoothedLinear, SmoothedScratch, Smoothing};
use deprs_model::layer::{Arithmetic, Precision};

/// Rows are multiplied so many at a time, so that their copies stay in the cache.
const BAND_ROWS: usize = 192;

/// `input · weights`, in int8.
pub struct FrozenLinear {
    linear: SmoothedLinear,
    shape: [usize; 2],
}

impl FrozenLinear {
    /// `weights` are `[input][output]`. `centres` and `peaks` are one row each, and describe usual inputs.
    pub fn new(weights: Matrix, centres: &Matrix, peaks: &Matrix) -> Self {
        let shape = [weights.rows(), weights.columns()];
        let smoothing = Smoothing::new(weights, Matrix::zeros(1, shape[1]), centres, peaks);
        let arithmetic = Arithmetic { backend: Backend::best(), precision: Precision::Int8 };
        Self { linear: SmoothedLinear::new(smoothing, centres.clone(), arithmetic), shape }
    }

    /// The numbers of inputs and outputs.
    pub fn shape(&self) -> [usize; 2] {
        self.shape
    }

    /// Both hold whole rows, without padding.
    pub fn multiply(&self, input: &[f32], output: &mut [f32]) {
        let [inputs, outputs] = self.shape;
        let (mut scratch, mut product) = (SmoothedScratch::default(), Matrix::default());
        for (input, output) in input.chunks(BAND_ROWS * inputs).zip(output.chunks_mut(BAND_ROWS * outputs)) {
            self.linear.forward_rows(input.chunks_exact(inputs), &mut scratch, &mut product);
            for (row, output) in output.chunks_exact_mut(outputs).enumerate() {
                output.copy_from_slice(&product.row(row)[..outputs]);
            }
        }
    }
}
