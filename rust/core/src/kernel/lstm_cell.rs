//! One step of an LSTM, forwards and backwards. Gates are laid out input, forget, candidate, output.

use bytemuck::{Pod, Zeroable};

use super::activation::{ROUGH_FACTOR, rough_tanh_fractions, tanh_fractions};
use super::lanes::{Vector, each, nearest};
use super::matrix::BLOCK;
use super::{Backend, Int8Rows, Lanes, prefetch, vectorize, vectors, vectors_mut};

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

/// Where a step writes its hidden state.
pub enum HiddenRow<'a> {
    /// As it is.
    Floats(&'a mut [f32]),
    /// Ready for an integer product, at the scale [`Int8Rows::UNIT_SCALE`].
    Bytes(&'a mut [u8]),
}

impl Backend {
    /// Rounds `values` into `target`.
    pub fn round_to_fixed(self, values: &[f32], target: &mut [Fixed]) {
        vectorize!(self, |_| for (cell, value) in target.iter_mut().zip(values) {
            *cell = Fixed(nearest(value.clamp(-31.9, 31.9) / Fixed::STEP) as i16);
        })
    }

    /// Advances `cell` and writes `hidden`. The gates' inputs are the sums of `from_input` and `gates`,
    /// which are spoiled. Meanwhile `upcoming`, the next call's `from_input`, is fetched into the cache.
    pub fn lstm_step<T: GateInput>(
        self,
        from_input: &[T],
        upcoming: &[T],
        gates: &mut [f32],
        cell: &mut [f32],
        hidden: HiddenRow,
    ) {
        match hidden {
            HiddenRow::Floats(row) => {
                vectorize!(self, |s| advance::<_, _, false>(s, from_input, upcoming, gates, cell));
                row.copy_from_slice(&gates[..cell.len()]);
            }
            HiddenRow::Bytes(row) => vectorize!(self, |s| {
                advance::<_, _, true>(s, from_input, upcoming, gates, cell);
                for (bytes, block) in row.as_chunks_mut().0.iter_mut().zip(gates.as_chunks().0) {
                    *bytes = s.round_to_bytes(block, ROUGH_FACTOR / Int8Rows::UNIT_SCALE);
                }
            }),
        }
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

/// The `index`th register of `values`, in steps.
#[inline(always)]
fn load<S: Lanes, T: GateInput>(s: S, values: &[T], index: usize) -> Vector<S> {
    let (values, mut lanes) = (&values[index * S::F32_LANES..][..S::F32_LANES], [0.0; BLOCK]);
    for lane in 0..S::F32_LANES {
        lanes[lane] = values[lane].steps();
    }
    s.of(vectors::<S>(&lanes, 1)[0])
}

/// Leaves the hidden state in the first quarter of `gates`; if `ROUGH`, over [`ROUGH_FACTOR`].
///
/// Division is the slow instruction, so the gates stay fractions and are put over common denominators:
/// two divisions instead of five. With tanh(x / 2) = a / b, sigmoid(x) = (a + b) / 2b. Short loops let
/// the CPU overlap more turns than one long loop would.
#[inline(always)]
fn advance<S: Lanes, T: GateInput, const ROUGH: bool>(
    s: S,
    from_input: &[T],
    upcoming: &[T],
    gates: &mut [f32],
    cell: &mut [f32],
) {
    let (units, n) = (cell.len(), cell.len() / S::F32_LANES);
    for line in upcoming[..4 * units].chunks_exact(64 / size_of::<T>()) {
        prefetch(&line[0]);
    }
    let from_input = each!(4, |gate| &from_input[gate * units..][..n * S::F32_LANES]);
    let (inputs, gates) = vectors_mut::<S>(gates, 4 * n).split_at_mut(n);
    let (forgets, gates) = gates.split_at_mut(n);
    let (candidates, outputs) = gates.split_at_mut(n);
    let (outputs, cell) = (&mut outputs[..n], vectors_mut::<S>(cell, n));
    let (half, factor) = (s.splat(0.5), s.splat(if ROUGH { ROUGH_FACTOR } else { 1.0 }));
    for i in 0..n {
        let recurrent = [inputs[i], forgets[i], candidates[i], outputs[i]];
        let x =
            each!(4, |gate| load(s, from_input[gate], i).mul_add(s.splat(T::STEP), s.of(recurrent[gate])));
        let x = [x[0] * half, x[1] * half, x[2], x[3] * half];
        let [above, below] = if ROUGH { rough_tanh_fractions(x) } else { tanh_fractions(x) };
        let [input, forget, _, output] = each!(4, |gate| above[gate].mul_add(factor, below[gate]));
        let (added_above, added_below) = (input * (above[2] * factor), below[0] * below[2]);
        // The new cell waits as `cell / inputs`, and the output gate as `outputs / forgets`.
        cell[i] = (forget * s.of(cell[i])).mul_add(added_below, added_above * below[1]).1;
        inputs[i] = (added_below * (below[1] + below[1])).1;
        (outputs[i], forgets[i]) = (output.1, (below[3] + below[3]).1);
    }
    for i in 0..n {
        cell[i] = (s.of(cell[i]) / s.of(inputs[i])).1;
    }
    for i in 0..n {
        let x = [s.of(cell[i])];
        let [[above], [below]] = if ROUGH { rough_tanh_fractions(x) } else { tanh_fractions(x) };
        inputs[i] = (s.of(outputs[i]) * above / (s.of(forgets[i]) * below)).1;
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
