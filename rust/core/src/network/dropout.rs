//! Dropout of an encoder's activations.

use crate::kernel::Matrix;

pub(crate) struct Dropout {
    pub rate: f32,
    /// Of the state that an LSTM hands to its next step, with one mask for a whole sentence.
    pub recurrent_rate: f32,
    pub rng: fastrand::Rng,
}

/// Which values were kept, and by how much they were scaled up.
#[derive(Default)]
pub(super) struct Mask {
    draws: Vec<u8>,
    threshold: u8,
}

impl Mask {
    /// Chooses anew among `count` values.
    pub fn draw(&mut self, rate: f32, rng: &mut fastrand::Rng, count: usize) {
        self.threshold = (rate * 256.0) as u8;
        self.draws.resize(count, 0);
        rng.fill(&mut self.draws);
    }

    /// Drops values anew, if this is training.
    pub fn drop_values(&mut self, dropout: Option<&mut Dropout>, values: &mut Matrix) {
        if let Some(Dropout { rate, rng, .. }) = dropout {
            self.draw(*rate, rng, values.values().len());
            self.apply(values);
        }
    }

    /// Drops the same values again, as the backward pass needs.
    pub fn apply(&self, values: &mut Matrix) {
        let scale = 256.0 / (256.0 - f32::from(self.threshold));
        for (value, &draw) in values.values_mut().iter_mut().zip(&self.draws) {
            *value *= if draw < self.threshold { 0.0 } else { scale };
        }
    }
}
