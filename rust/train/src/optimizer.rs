//! AdaGrad and AdamW, with a moving average of the weights.
//!
//! A step touches only the rows of an embedding table that it used. What must happen to all rows
//! (decay and averaging) happens in a sweep every few steps.

use deprs_kernel::{Backend, Matrix, vectorize};
use deprs_model::vocabulary::KeyIndex;

use super::params::{Gradient, Kind, Weights};
use super::settings::{OptimizerSettings, UpdateRule};

const SWEEP_STEPS: u64 = 16;
const BETAS: (f32, f32) = (0.9, 0.95);
const EPSILON: f32 = 1e-8;
/// Moments that decay towards zero stop here, since subnormal floats are very slow.
const TINY: f32 = 1e-24;

/// One step's constants.
#[derive(Clone, Copy)]
pub(crate) struct Update {
    backend: Backend,
    settings: OptimizerSettings,
    learning_rate: f32,
    /// Scales the gradient, to clip it.
    scale: f32,
    /// Steps are counted from 1.
    step: u64,
    /// What makes up for AdamW's moments starting at zero.
    mean_factor: f32,
    square_factor: f32,
}

/// The optimiser's state for one matrix.
pub(crate) struct Moments {
    kind: Kind,
    /// AdamW's first moment. Tables have none: a rare row would get only the start of its push.
    pub mean: Matrix,
    pub square: Matrix,
    pub average: Matrix,
    /// The shards' summed gradient; for a table, of the rows in `touched`.
    sum: Matrix,
    touched: KeyIndex,
}

impl Moments {
    pub fn new(kind: Kind, weights: &Matrix, settings: &OptimizerSettings) -> Self {
        let (rows, columns) = (weights.rows(), weights.columns());
        let dense_rows = if kind == Kind::Embeddings { 0 } else { rows };
        let (mut square, sum) = (Matrix::zeros(rows, columns), Matrix::zeros(dense_rows, columns));
        let mean = match settings.rule {
            UpdateRule::AdamW => Matrix::zeros(dense_rows, columns),
            UpdateRule::AdaGrad { start } => {
                square.values_mut().fill(start);
                Matrix::zeros(0, columns)
            }
        };
        Self { kind, mean, square, average: weights.clone(), sum, touched: KeyIndex::default() }
    }

    /// Sums and clears the shards' gradients, and returns the squared norm of the sum.
    pub fn gather(&mut self, backend: Backend, mut shards: Vec<&mut Gradient>) -> f32 {
        if self.kind == Kind::Embeddings {
            self.touched.clear();
            self.sum.reshape(0, self.sum.columns());
            for Gradient { values, rows } in shards {
                for (index, row) in rows.drain(..).enumerate() {
                    let place = self.touched.add(row.into()) as usize;
                    let sum =
                        if place < self.sum.rows() { self.sum.row_mut(place) } else { self.sum.push_row() };
                    backend.add(sum, values.row(index));
                }
                values.reshape(0, values.columns());
            }
        } else {
            // Piece by piece, so that each is added and cleared while it is in the cache.
            const PIECE: usize = 2048;
            for (sum, start) in self.sum.values_mut().chunks_mut(PIECE).zip((0..).step_by(PIECE)) {
                sum.fill(0.0);
                for shard in &mut shards {
                    let piece = &mut shard.values.values_mut()[start..][..sum.len()];
                    backend.add(sum, piece);
                    piece.fill(0.0);
                }
            }
        }
        backend.squared_norm(self.sum.values())
    }

    /// The gathered gradient, as a whole matrix.
    #[cfg(test)]
    pub fn gradient(&self) -> Matrix {
        let place = |row: usize| {
            if self.kind == Kind::Embeddings { self.touched.id(row as u64) } else { Some(row as u32) }
        };
        Matrix::from_fn(self.square.rows(), self.square.columns(), |row, column| {
            place(row).map_or(0.0, |place| self.sum.row(place as usize)[column])
        })
    }

    /// Moves `weights` by the gathered gradient.
    pub fn apply(&mut self, update: &Update, weights: &mut Weights) {
        let values = &mut weights.values;
        if self.kind == Kind::Embeddings {
            let OptimizerSettings { table_rate, common_rows, .. } = update.settings;
            for (place, &row) in self.touched.keys().iter().enumerate() {
                let rarity = ((row + 1) as f32 / common_rows.max(1) as f32).min(1.0);
                let update = Update { learning_rate: update.learning_rate * table_rate * rarity, ..*update };
                let (square, values) = (self.square.row_mut(row as usize), values.row_mut(row as usize));
                update.descend(0.0, self.sum.row(place), &mut [], square, values);
            }
        } else {
            update.descend(
                update.settings.l2,
                self.sum.values(),
                self.mean.values_mut(),
                self.square.values_mut(),
                values.values_mut(),
            );
        }
        if update.step.is_multiple_of(SWEEP_STEPS) {
            if self.kind == Kind::Embeddings {
                update.decay_table(self.square.values_mut(), values.values_mut());
            }
            update.average(values.values(), self.average.values_mut());
        }
        weights.refresh();
    }
}

impl Update {
    /// For a gradient whose norm is `norm`.
    pub fn new(
        backend: Backend,
        settings: OptimizerSettings,
        learning_rate: f32,
        norm: f32,
        step: u64,
    ) -> Self {
        let scale = settings.clip_norm.map_or(1.0, |limit| (limit / norm).min(1.0));
        let unbiased = |beta: f32| 1.0 / (1.0 - beta.powi(step.min(1000) as i32));
        Self {
            backend,
            settings,
            learning_rate,
            scale,
            step,
            mean_factor: unbiased(BETAS.0),
            square_factor: unbiased(BETAS.1),
        }
    }

    /// Whether the moving average has had a sweep yet.
    pub fn has_average(settings: &OptimizerSettings, steps: u64) -> bool {
        settings.average_steps > 0 && steps >= SWEEP_STEPS
    }

    fn descend(&self, l2: f32, gradients: &[f32], mean: &mut [f32], square: &mut [f32], weights: &mut [f32]) {
        let Self { learning_rate: rate, scale, mean_factor, square_factor, .. } = *self;
        let is_adagrad = self.settings.rule != UpdateRule::AdamW;
        let cells = weights.iter_mut().zip(square).zip(gradients);
        vectorize!(self.backend, |_| if is_adagrad {
            for ((weight, square), &gradient) in cells {
                let gradient = scale * gradient + l2 * *weight;
                *square += gradient * gradient;
                *weight -= rate * gradient / (square.sqrt() + EPSILON);
            }
        } else if mean.is_empty() {
            for ((weight, square), &gradient) in cells {
                let gradient = scale * gradient;
                *square = BETAS.1 * *square + (1.0 - BETAS.1) * gradient * gradient;
                *weight -= rate * gradient / ((square_factor * *square).sqrt() + EPSILON);
            }
        } else {
            for (((weight, square), &gradient), mean) in cells.zip(mean) {
                let gradient = scale * gradient;
                let moved = BETAS.0 * *mean + (1.0 - BETAS.0) * gradient;
                *mean = if moved.abs() < TINY { 0.0 } else { moved };
                *square = BETAS.1 * *square + (1.0 - BETAS.1) * gradient * gradient + TINY;
                *weight -= rate
                    * (mean_factor * *mean / ((square_factor * *square).sqrt() + EPSILON) + l2 * *weight);
            }
        })
    }

    /// What the last few steps would have done to rows without a gradient.
    fn decay_table(&self, square: &mut [f32], weights: &mut [f32]) {
        let decay = SWEEP_STEPS as f32 * self.learning_rate * self.settings.l2;
        let (is_adagrad, forgetting) =
            (self.settings.rule != UpdateRule::AdamW, BETAS.1.powi(SWEEP_STEPS as i32));
        vectorize!(self.backend, |_| for (weight, square) in weights.iter_mut().zip(square) {
            if is_adagrad {
                *weight /= 1.0 + decay / (square.sqrt() + EPSILON);
            } else {
                *weight /= 1.0 + decay;
                *square = forgetting * *square + TINY;
            }
        })
    }

    fn average(&self, weights: &[f32], average: &mut [f32]) {
        // Early on the average spans only the last third of the steps so far.
        let span = (self.settings.average_steps as f32).min(self.step as f32 / 3.0);
        let share = (SWEEP_STEPS as f32 / span).min(1.0);
        vectorize!(self.backend, |_| for (average, weight) in average.iter_mut().zip(weights) {
            *average += share * (weight - *average);
        })
    }
}
