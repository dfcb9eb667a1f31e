//! One direction of an LSTM layer, over all sentences of a group at once.
//!
//! Sentences are sorted longest first, so those still running at a step are the first few, and one
//! product advances them all.

use std::ops::Range;

use super::Group;
use super::dropout::{Dropout, Mask};
use super::params::{Gradient, Layout, Linear, Params};
use crate::kernel::{Int8Rows, Matrix, Start};

#[derive(Clone, Debug)]
pub(super) struct Lstm {
    pub input: Linear,
    recurrent: Linear,
    units: usize,
    /// 0 reads left to right. Also which half of the layer's output is this one's.
    direction: usize,
}

/// The running sentences' state, a row each. The backward pass uses it for the gradients of the same.
#[derive(Default)]
pub(super) struct State {
    gates: Matrix,
    cells: Matrix,
    hidden: Matrix,
    room: Int8Rows,
}

/// What the backward pass needs, per row of the group.
#[derive(Default)]
pub(super) struct Tape {
    /// Activated gates; after the backward pass, the gradient at their inputs.
    pub gates: Matrix,
    cells: Matrix,
    previous_hidden: Matrix,
    /// A row per sentence.
    mask: Mask,
}

impl Lstm {
    pub fn new(layout: &mut Layout, layer: usize, direction: usize, inputs: usize, units: usize) -> Self {
        let name = format!("lstm{layer}.{}", ["forward", "backward"][direction]);
        Self {
            input: layout.affine(&format!("{name}.input"), inputs, 4 * units, true),
            recurrent: layout.projection(&format!("{name}.recurrent"), units, 4 * units, true),
            units,
            direction,
        }
    }

    fn row_at(&self, sentence: &Range<usize>, step: usize) -> usize {
        if self.direction == 0 { sentence.start + step } else { sentence.end - 1 - step }
    }

    fn running(group: &Group, step: usize) -> &[Range<usize>] {
        &group.sentences[..group.sentences.partition_point(|sentence| sentence.len() > step)]
    }

    /// Fills this direction's half of `output`. `from_input` gives a row's input times its weights.
    pub fn forward<'a>(
        &self,
        params: &Params,
        group: &Group,
        from_input: impl Fn(usize) -> &'a [f32],
        state: &mut State,
        training: Option<(&mut Tape, &mut Dropout)>,
        output: &mut Matrix,
    ) {
        let (units, State { gates, cells, hidden, room }) = (self.units, state);
        gates.reset(group.sentences.len(), 4 * units);
        cells.reset(group.sentences.len(), units);
        hidden.reset(group.sentences.len(), units);
        let mut tape = training.map(|(tape, dropout)| {
            tape.mask.draw(dropout.recurrent_rate, &mut dropout.rng, hidden.values().len());
            tape.gates.reshape(group.rows.len(), 4 * units);
            tape.cells.reshape(group.rows.len(), units);
            tape.previous_hidden.reshape(group.rows.len(), units);
            tape
        });
        for step in 0..group.sentences.first().map_or(0, Range::len) {
            let running = Self::running(group, step);
            hidden.reshape(running.len(), units);
            if step > 0 {
                tape.iter().for_each(|tape| tape.mask.apply(hidden));
                self.recurrent.forward(params, hidden, room, gates);
            }
            for (index, sentence) in running.iter().enumerate() {
                let row = self.row_at(sentence, step);
                let (gates, cell, hidden) =
                    (gates.row_mut(index), cells.row_mut(index), hidden.row_mut(index));
                if let Some(tape) = &mut tape {
                    tape.previous_hidden.row_mut(row).copy_from_slice(hidden);
                    params.backend.lstm_step_keeping_gates(from_input(row), gates, cell, hidden);
                    tape.gates.row_mut(row).copy_from_slice(gates);
                    tape.cells.row_mut(row).copy_from_slice(cell);
                } else {
                    let next = running
                        .get(index + 1)
                        .map_or(self.row_at(&running[0], (step + 1) % running[0].len()), |next| {
                            self.row_at(next, step)
                        });
                    params.backend.lstm_step([from_input(row), from_input(next)], gates, cell, hidden);
                }
                output.row_mut(row)[self.direction * units..][..units].copy_from_slice(hidden);
            }
        }
    }

    /// Turns `tape.gates` into their gradient, and learns the recurrent weights.
    pub fn backward(
        &self,
        params: &Params,
        group: &Group,
        d_output: &Matrix,
        state: &mut State,
        tape: &mut Tape,
        gradient: &mut Gradient,
    ) {
        let (units, State { gates: d_gates, cells: d_cells, hidden: d_hidden, .. }) = (self.units, state);
        d_cells.reset(group.sentences.len(), units);
        d_hidden.reshape(0, units);
        for step in (0..group.sentences.first().map_or(0, Range::len)).rev() {
            let running = Self::running(group, step);
            d_gates.reshape(running.len(), 4 * units);
            (d_hidden.rows()..running.len()).for_each(|_| _ = d_hidden.push_row());
            for (index, sentence) in running.iter().enumerate() {
                let row = self.row_at(sentence, step);
                let before = if step == 0 {
                    &params.zeros[..units]
                } else {
                    tape.cells.row(self.row_at(sentence, step - 1))
                };
                params
                    .backend
                    .add(d_hidden.row_mut(index), &d_output.row(row)[self.direction * units..][..units]);
                let gates = tape.gates.row_mut(row);
                params.backend.lstm_step_backward(
                    gates,
                    [before, tape.cells.row(row)],
                    d_hidden.row(index),
                    d_cells.row_mut(index),
                );
                d_gates.row_mut(index).copy_from_slice(gates);
            }
            if step > 0 {
                self.recurrent.backward(params, d_gates, Start::Zero, d_hidden);
                tape.mask.apply(d_hidden);
            }
        }
        self.recurrent.learn(params, &tape.previous_hidden, &tape.gates, gradient);
    }
}
