//! A cell that forgets as much as it lets in (Greff et al., 2017). Its gates are laid out input, candidate, output.
//!
//! Its state stays within ±1, so it needs no tanh before the output gate.

use super::gates::{GateInput, double_sigmoid_fraction, load, row_of, tanh_fraction};
use crate::lanes::each;
use crate::{Lanes, vectors, vectors_mut};

/// The three gates share one division.
#[inline(always)]
pub(super) fn advance<S: Lanes, T: GateInput, const ROUGH: bool>(
    s: S,
    units: usize,
    from_input: &[&[T]],
    gates: &mut [f32],
    cells: &mut [f32],
) {
    let n = units / S::F32_LANES;
    let (gates, cells) = (S::as_mut_simd_f32s(gates).0, S::as_mut_simd_f32s(cells).0);
    for (row, (gates, cell)) in gates.chunks_exact_mut(3 * n).zip(cells.chunks_exact_mut(n)).enumerate() {
        let from_input = row_of(from_input, row, 3 * units);
        for i in 0..n {
            let [input, candidate, output] = each!(3, |gate| {
                load(s, from_input, gate * n + i).mul_add(s.splat(T::STEP), s.of(gates[gate * n + i]))
            });
            let [input, input_below] = double_sigmoid_fraction::<_, ROUGH>(input);
            let [candidate, candidate_below] = tanh_fraction::<_, ROUGH>(candidate);
            let [output, output_below] = double_sigmoid_fraction::<_, ROUGH>(output);
            let change_below = input_below * candidate_below;
            gates[i] = (output * change_below).1;
            gates[n + i] = (input * output_below * (candidate - s.of(cell[i]) * candidate_below)).1;
            gates[2 * n + i] = (change_below * output_below).1;
        }
    }
    // In one loop, each turn would wait so long for its division that the CPU could overlap few of them.
    for (gates, cell) in gates.chunks_exact_mut(3 * n).zip(cells.chunks_exact_mut(n)) {
        for i in 0..n {
            let share = s.splat(0.5) / s.of(gates[2 * n + i]);
            let after = s.of(gates[n + i]).mul_add(share, s.of(cell[i]));
            (cell[i], gates[i]) = (after.1, (s.of(gates[i]) * share * after).1);
        }
    }
}

#[inline(always)]
pub(super) fn forward<S: Lanes>(
    s: S,
    from_input: &[f32],
    gates: &mut [f32],
    cell: &mut [f32],
    hidden: &mut [f32],
) {
    let n = cell.len() / S::F32_LANES;
    let (from_input, gates) = (vectors::<S>(from_input, 3 * n), vectors_mut::<S>(gates, 3 * n));
    let (cell, hidden) = (vectors_mut::<S>(cell, n), vectors_mut::<S>(hidden, n));
    for i in (0..n).chain(2 * n..3 * n) {
        gates[i] = (s.of(gates[i]) + s.of(from_input[i])).sigmoid().1;
    }
    for i in 0..n {
        let candidate = (s.of(gates[n + i]) + s.of(from_input[n + i])).tanh();
        let after = s.of(gates[i]).mul_add(candidate - s.of(cell[i]), s.of(cell[i]));
        (gates[n + i], cell[i], hidden[i]) = (candidate.1, after.1, (s.of(gates[2 * n + i]) * after).1);
    }
}

#[inline(always)]
pub(super) fn backward<S: Lanes>(
    s: S,
    gates: &mut [f32],
    cells: [&[f32]; 2],
    d_hidden: &[f32],
    d_cell: &mut [f32],
) {
    let n = d_cell.len() / S::F32_LANES;
    let (gates, d_cell) = (vectors_mut::<S>(gates, 3 * n), vectors_mut::<S>(d_cell, n));
    let (before, after) = (vectors::<S>(cells[0], n), vectors::<S>(cells[1], n));
    let d_hidden = vectors::<S>(d_hidden, n);
    let one = s.splat(1.0);
    for i in 0..n {
        let (input, candidate, output) = (s.of(gates[i]), s.of(gates[n + i]), s.of(gates[2 * n + i]));
        let d_out = s.of(d_hidden[i]);
        let d_state = d_out.mul_add(output, s.of(d_cell[i]));
        gates[i] = (d_state * (candidate - s.of(before[i])) * input * (one - input)).1;
        gates[n + i] = (d_state * input * (one - candidate * candidate)).1;
        gates[2 * n + i] = (d_out * s.of(after[i]) * output * (one - output)).1;
        d_cell[i] = (d_state * (one - input)).1;
    }
}
