//! Multi-head self-attention (Vaswani et al., 2017), in floats: it is a hundredth of a transformer's work.

use std::ops::Range;

use deprs_kernel::{Backend, Left, Matrix, Start};

/// One head over one window.
#[derive(Default)]
pub struct AttentionScratch {
    queries: Matrix,
    keys: Matrix,
    /// `[unit][piece]`
    transposed_keys: Matrix,
    values: Matrix,
    /// `[query][key]`
    shares: Matrix,
    mixed: Matrix,
}

/// Takes `[piece][query, key or value][head][unit]` and writes `[piece][head][unit]`. A piece attends
/// only to those of its window.
pub fn attend(
    backend: Backend,
    joined: &Matrix,
    heads: usize,
    windows: &[Range<usize>],
    scratch: &mut AttentionScratch,
    output: &mut Matrix,
) {
    let AttentionScratch { queries, keys, transposed_keys, values, shares, mixed } = scratch;
    let width = joined.columns() / 3;
    let units = width / heads;
    output.reshape(joined.rows(), width);
    for window in windows {
        for first in (0..width).step_by(units) {
            for (part, matrix) in [&mut *queries, &mut *keys, &mut *values].into_iter().enumerate() {
                matrix.reset(window.len(), units);
                for (row, piece) in window.clone().enumerate() {
                    matrix.row_mut(row)[..units]
                        .copy_from_slice(&joined.row(piece)[part * width + first..][..units]);
                }
            }
            for query in queries.values_mut() {
                *query /= (units as f32).sqrt();
            }
            transposed_keys.reset(units, window.len());
            keys.transpose_into(transposed_keys);
            backend.product(Left::Plain(queries), transposed_keys, Start::Zero, shares);
            for row in 0..window.len() {
                backend.softmax(&mut shares.row_mut(row)[..window.len()]);
            }
            backend.product(Left::Plain(shares), values, Start::Zero, mixed);
            for (row, piece) in window.clone().enumerate() {
                output.row_mut(piece)[first..][..units].copy_from_slice(&mixed.row(row)[..units]);
            }
        }
    }
}
