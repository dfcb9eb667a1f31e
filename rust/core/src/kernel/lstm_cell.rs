//! One step of an LSTM, forwards and backwards. Gates are laid out input, forget, candidate, output.

use bytemuck::{Pod, Zeroable};

use super::activation::{rough_tanh_fraction, tanh_fractions};
use super::lanes::{Vector, each, nearest};
use super::matrix::BLOCK;
use super::{Backend, Lanes, Matrix, prefetch, vectorize, vectors, vectors_mut};

/// A gate's input in 16 bits, which halves a cache of them. It ends at ±32, far into saturation.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct Fixed(i16);

impl Fixed {
    const STEP: f32 = 1.0 / 1024.0;
}

/// A type in which the products of an LSTM's input are kept.
pub trait GateInput: Copy {
    /// What a value of 1 stands for.
    const STEP: f32;
    /// The value, in steps.
    fn steps(self) -> f32;
}

impl GateInput for f32 {
    const STEP: f32 = 1.0;
    #[inline(always)]
    fn steps(self) -> f32 {
        self
    }
}

impl GateInput for Fixed {
    const STEP: f32 = Fixed::STEP;
    #[inline(always)]
    fn steps(self) -> f32 {
        f32::from(self.0)
    }
}

/// The inputs of so many rows ahead are fetched into the cache.
const LOOKAHEAD: usize = 3;

impl Backend {
    /// Rounds `values` into `target`.
    pub fn round_to_fixed(self, values: &[f32], target: &mut [Fixed]) {
        vectorize!(self, |_| for (cell, value) in target.iter_mut().zip(values) {
            *cell = Fixed(nearest(value.clamp(-31.9, 31.9) / Fixed::STEP) as i16);
        })
    }

    /// Advances each row of `gates` and of `cells`. A row's gates take the sum of it and its `from_input`,
    /// and its first quarter then holds the hidden state. Any further rows of `from_input` are those of
    /// the next step. With `rough`, the result is good enough to be rounded to bytes.
    pub fn lstm_step<T: GateInput>(
        self,
        from_input: &[&[T]],
        gates: &mut Matrix,
        cells: &mut Matrix,
        rough: bool,
    ) {
        let (units, gates, cells) = (cells.columns(), gates.values_mut(), cells.values_mut());
        vectorize!(self, |s| match (rough, units) {
            // Constants let the bundled models' sizes unroll their loops and drop their checks.
            (true, 48) => advance::<_, _, true>(s, 48, from_input, gates, cells),
            (true, 96) => advance::<_, _, true>(s, 96, from_input, gates, cells),
            (true, _) => advance::<_, _, true>(s, units, from_input, gates, cells),
            (false, _) => advance::<_, _, false>(s, units, from_input, gates, cells),
        })
    }

    /// One row of [`Backend::lstm_step`], which leaves the activated `gates` for the backward pass.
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

/// The `index`th register of `values`, in steps.
#[inline(always)]
fn load<S: Lanes, T: GateInput>(s: S, values: &[T], index: usize) -> Vector<S> {
    let (values, mut lanes) = (&values[index * S::F32_LANES..][..S::F32_LANES], [0.0; BLOCK]);
    for lane in 0..S::F32_LANES {
        lanes[lane] = values[lane].steps();
    }
    s.of(vectors::<S>(&lanes, 1)[0])
}

/// tanh(x) as `[above, below]`.
#[inline(always)]
fn tanh_fraction<S: Lanes, const ROUGH: bool>(x: Vector<S>) -> [Vector<S>; 2] {
    if ROUGH {
        let [x, factor, below] = rough_tanh_fraction(x, 1.0);
        return [x * factor, below];
    }
    let [[above], [below]] = tanh_fractions([x]);
    [above, below]
}

/// 2 · sigmoid(x), which is 1 + tanh(x / 2), as `[above, below]`.
#[inline(always)]
fn double_sigmoid_fraction<S: Lanes, const ROUGH: bool>(x: Vector<S>) -> [Vector<S>; 2] {
    if ROUGH {
        let [x, factor, below] = rough_tanh_fraction(x, 2.0);
        return [x.mul_add(factor, below), below];
    }
    let [[above], [below]] = tanh_fractions([x * x.0.splat(0.5)]);
    [above + below, below]
}

/// Division is the slow instruction, so the gates stay fractions and are put over common denominators:
/// two divisions instead of five. Each loop runs over all rows, since the CPU overlaps the turns of a
/// loop only where none waits for another.
#[inline(always)]
fn advance<S: Lanes, T: GateInput, const ROUGH: bool>(
    s: S,
    units: usize,
    from_input: &[&[T]],
    gates: &mut [f32],
    cells: &mut [f32],
) {
    let n = units / S::F32_LANES;
    let (gates, cells) = (S::as_mut_simd_f32s(gates).0, S::as_mut_simd_f32s(cells).0);
    for (row, (gates, cell)) in gates.chunks_exact_mut(4 * n).zip(cells.chunks_exact_mut(n)).enumerate() {
        if let Some(upcoming) = from_input.get(row + LOOKAHEAD) {
            for line in upcoming[..4 * units].chunks_exact(64 / size_of::<T>()) {
                prefetch(&line[0]);
            }
        }
        let from_input = &from_input[row][..4 * units];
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
