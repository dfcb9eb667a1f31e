//! One step of an LSTM, forwards and backwards. Gates are laid out input, forget, candidate, output.

use super::{Backend, Lanes, vectorize, vectors, vectors_mut};

impl Backend {
    /// Adds `from_input` to `gates` and activates them in place, advances `cell`, writes `hidden`.
    pub fn lstm_step(self, from_input: &[f32], gates: &mut [f32], cell: &mut [f32], hidden: &mut [f32]) {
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
