//! The usual LSTM cell. Its gates are laid out input, forget, candidate, output.

use super::gates::{GateInput, double_sigmoid_fraction, load, row_of, tanh_fraction};
use crate::lanes::each;
use crate::{Lanes, vectors, vectors_mut};

/// Division is the slow instruction, so the gates stay fractions and are put over common denominators:
/// two divisions instead of five. Each loop runs over all rows, since the CPU overlaps the turns of a
/// loop only where none waits for another.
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
    for (row, (gates, cell)) in gates.chunks_exact_mut(4 * n).zip(cells.chunks_exact_mut(n)).enumerate() {
        let from_input = row_of(from_input, row, 4 * units);
        for i in 0..n {
            let [input, forget, candidate, output] = each!(4, |gate| {
                load(s, from_input, gate * n + i).mul_add(s.splat(T::STEP), s.of(gates[gate * n + i]))
            });
            let [input, input_below] = double_sigmoid_fraction::<_, ROUGH>(input);
            let [forget, forget_below] = double_sigmoid_fraction::<_, ROUGH>(forget);
            let [candidate, candidate_below] = tanh_fraction::<_, ROUGH>(candidate);
            let [output, output_below] = double_sigmoid_fraction::<_, ROUGH>(output);
            let (added, added_below) = (input * candidate, input_below * candidate_below);
            let above = (forget * s.of(cell[i])).mul_add(added_below, added * forget_below);
            cell[i] = (above / (added_below * (forget_below + forget_below))).1;
            (gates[i], gates[n + i]) = (output.1, (output_below + output_below).1);
        }
    }
    for (gates, cell) in gates.chunks_exact_mut(4 * n).zip(cells.chunks_exact(n)) {
        for i in 0..n {
            let [above, below] = tanh_fraction::<_, ROUGH>(s.of(cell[i]));
            gates[i] = (s.of(gates[i]) * above / (s.of(gates[n + i]) * below)).1;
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
pub(super) fn backward<S: Lanes>(
    s: S,
    gates: &mut [f32],
    cells: [&[f32]; 2],
    d_hidden: &[f32],
    d_cell: &mut [f32],
) {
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
