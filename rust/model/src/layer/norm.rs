//! Layer normalisation (Ba, Kiros and Hinton, 2016).

use deprs_document::Result;
use deprs_kernel::{Backend, Matrix};

use crate::store::Archive;

pub struct Norm {
    gains: Matrix,
    biases: Matrix,
    epsilon: f32,
}

impl Norm {
    /// `width` must be a multiple of 16, so that rows have no padding.
    pub fn load(archive: &Archive, name: &str, width: usize, epsilon: f32) -> Result<Self> {
        Ok(Self {
            gains: archive.matrix(&format!("{name}.gain"), 1, width)?,
            biases: archive.matrix(&format!("{name}.bias"), 1, width)?,
            epsilon,
        })
    }

    pub fn apply(&self, backend: Backend, rows: &mut Matrix) {
        for row in 0..rows.rows() {
            backend.normalize(rows.row_mut(row), self.gains.row(0), self.biases.row(0), self.epsilon);
        }
    }
}
