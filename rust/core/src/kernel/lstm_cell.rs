//! One step of an LSTM, forwards and backwards. Gates are laid out input, forget, candidate, output.

use super::activation::tanh_fractions;
use super::matrix::BLOCK;
use super::{Backend, Lanes, each, prefetch, vectorize, vectors, vectors_mut};

impl Backend {
    /// Advances `cell` and writes `hidden`. The gates' inputs are the sums of `from_input[0]` and `gates`,
    /// which are spoiled. Meanwhile `from_input[1]`, the next call's, is fetched into the cache.
    pub fn lstm_step(self, from_input: [&[f32]; 2], gates: &mut [f32], cell: &mut [f32], hidden: &mut [f32]) {
        vectorize!(self, |s| advance(s, from_input, gates, cell, hidden))
    }

    /// As [`Backend::lstm_step`], but slower, since it leaves the activated `gates` for the backward pass.
    pub fn lstm_step_keeping_gates(
        self,
        from_input: &[f32],
        gates: &mut [f32],
        cell: &mut [f32],
        hidden: &mut [f32],
    ) {
        vectorize!(self, |s| forward(s, from_input, gates, cell, hidden))
    }

    /// Replaces activated `gates` by the gradient at their inputs, and `d_cell` by the gradient at
    /// the previous cell. `cells` is the state before and after the step.
    pub fn lstm_step_backward(
        self,
        gates: &mut [f32],
        cells: [&[f32]; 2],
        d_hidden: &[f32],
        d_cell: &mut [f32],
    ) {
        vectorize!(self, |s| backward(s, gates, cells, d_hidden, d_cell))
    }
}

/// Division is the slow instruction, so the gates stay fractions and are put over common denominators:
/// two divisions instead of five. With tanh(x / 2) = a / b, sigmoid(x) = (a + b) / 2b.
#[inline(always)]
fn advance<S: Lanes>(
    s: S,
    [from_input, upcoming]: [&[f32]; 2],
    gates: &mut [f32],
    cell: &mut [f32],
    hidden: &mut [f32],
) {
    let n = cell.len() / S::F32_LANES;
    let (from_input, upcoming) = (vectors::<S>(from_input, 4 * n), vectors::<S>(upcoming, 4 * n));
    let (gates, cell, hidden) =
        (vectors_mut::<S>(gates, 4 * n), vectors_mut::<S>(cell, n), vectors_mut::<S>(hidden, n));
    let half = s.splat(0.5);
    for i in 0..n {
        for line in upcoming[4 * i..][..4].iter().step_by(BLOCK / S::F32_LANES) {
            prefetch(line);
        }
        let x = each!(4, |gate| s.of(gates[gate * n + i]) + s.of(from_input[gate * n + i]));
        let [above, below] = tanh_fractions([x[0] * half, x[1] * half, x[2], x[3] * half]);
        let [input, forget, _, output] = each!(4, |gate| above[gate] + below[gate]);
        let added = (input * above[2], below[0] * below[2]);
        // Cells wait in `cell` over `gates[i]`, and output gates in `hidden` over `gates[n + i]`.
        cell[i] = (forget * s.of(cell[i])).mul_add(added.1, added.0 * below[1]).1;
        gates[i] = (added.1 * (below[1] + below[1])).1;
        (hidden[i], gates[n + i]) = (output.1, (below[3] + below[3]).1);
    }
    for i in 0..n {
        cell[i] = (s.of(cell[i]) / s.of(gates[i])).1;
    }
    for i in 0..n {
        let [[above], [below]] = tanh_fractions([s.of(cell[i])]);
        (hidden[i], gates[i]) = ((s.of(hidden[i]) * above).1, (s.of(gates[n + i]) * below).1);
    }
    for i in 0..n {
        hidden[i] = (s.of(hidden[i]) / s.of(gates[i])).1;
    }
}

#[inline(always)]
fn forward<S: Lanes>(s: S, from_input: &[f32], gates: &mut [f32], cell: &mut [f32], hidden: &mut [f32]) {
    let n = cell.len() / S::F32_LANES;
    let (from_input, gates) = (vectors::<S>(from_input, 4 * n), vectors_mut::<S>(gates, 4 * n));
    let (cell, hidden) = (vectors_mut::<S>(cell, n), vectors_mut::<S>(hidden, n));
    // Short independent loops keep more divisions in flight than one long dependent chain.
    for i in (0..2 * n).chain(3 * n..4 * n) {
        gates[i] = (s.of(gates[i]) + s.of(from_input[i])).sigmoid().1;
    }
    for i in 0..n {
        let candidate = (s.of(gates[2 * n + i]) + s.of(from_input[2 * n + i])).tanh();
        gates[2 * n + i] = candidate.1;
        cell[i] = s.of(gates[n + i]).mul_add(s.of(cell[i]), s.of(gates[i]) * candidate).1;
    }
    for i in 0..n {
        hidden[i] = (s.of(gates[3 * n + i]) * s.of(cell[i]).tanh()).1;
    }
}

#[inline(always)]
fn backward<S: Lanes>(s: S, gates: &mut [f32], cells: [&[f32]; 2], d_hidden: &[f32], d_cell: &mut [f32]) {
    let n = d_cell.len() / S::F32_LANES;
    let (gates, d_cell) = (vectors_mut::<S>(gates, 4 * n), vectors_mut::<S>(d_cell, n));
    let (before, after) = (vectors::<S>(cells[0], n), vectors::<S>(cells[1], n));
    let d_hidden = vectors::<S>(d_hidden, n);
    let one = s.splat(1.0);
    for i in 0..n {
        let (input, forget) = (s.of(gates[i]), s.of(gates[n + i]));
        let (candidate, output) = (s.of(gates[2 * n + i]), s.of(gates[3 * n + i]));
        let (squashed, d_out) = (s.of(after[i]).tanh(), s.of(d_hidden[i]));
        let d_state = (d_out * output).mul_add(one - squashed * squashed, s.of(d_cell[i]));
        gates[i] = (d_state * candidate * input * (one - input)).1;
        gates[n + i] = (d_state * s.of(before[i]) * forget * (one - forget)).1;
        gates[2 * n + i] = (d_state * input * (one - candidate * candidate)).1;
        gates[3 * n + i] = (d_out * squashed * output * (one - output)).1;
        d_cell[i] = (d_state * forget).1;
    }
}
