//! Dropout of activations.

use deprs_kernel::{Backend, Matrix, vectorize};

/// Which values were kept, and by how much they were scaled up.
#[derive(Default)]
pub(crate) struct Mask {
    draws: Vec<u8>,
    threshold: u8,
}

impl Mask {
    /// Chooses anew among the values of a matrix of this shape.
    pub fn draw(&mut self, rate: f32, rng: &mut fastrand::Rng, values: &Matrix) {
        self.threshold = (rate * 256.0) as u8;
        self.draws.resize(values.values().len(), 0);
        rng.fill(&mut self.draws);
    }

    /// Drops the chosen values. The backward pass drops the same ones again.
    pub fn apply(&self, backend: Backend, values: &mut Matrix) {
        let (threshold, scale) = (self.threshold, 256.0 / (256.0 - f32::from(self.threshold)));
        vectorize!(backend, |_| for (value, &draw) in values.values_mut().iter_mut().zip(&self.draws) {
            *value *= if draw < threshold { 0.0 } else { scale };
        })
    }
}
