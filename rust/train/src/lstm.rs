//! One direction of an LSTM layer in training: a forward pass that keeps a tape, and the backward pass.

use std::ops::Range;

use deprs_kernel::{LstmCell, Matrix};
use deprs_model::encoder::BiLstmSpec;
use deprs_model::layer::{Direction, Precision, running};

use super::dropout::Mask;
use super::params::{Layer, Layout, Pass};
use super::step::Shard;

pub(crate) struct Lstm {
    input: Layer,
    recurrent: Layer,
    units: usize,
    cell: LstmCell,
    direction: Direction,
}

/// A row per running sentence. The backward pass uses it for the gradients of the same.
#[derive(Default)]
pub(crate) struct State {
    gates: Matrix,
    cells: Matrix,
    hidden: Matrix,
}

/// A row per row of the group.
#[derive(Default)]
pub(crate) struct LstmTape {
    /// First the input's products, then the activated gates, then the gradient at their inputs.
    gates: Matrix,
    cells: Matrix,
    previous_hidden: Matrix,
    /// Of the state that is handed to the next step, with one row for a whole sentence.
    mask: Mask,
}

impl Lstm {
    pub fn new(layout: &mut Layout, spec: &BiLstmSpec, layer: usize, direction: Direction) -> Self {
        let (name, units, gates) = (direction.name(layer), spec.units, spec.gate_columns());
        Self {
            input: layout.affine(&format!("{name}.input"), spec.inputs(layer), gates, Precision::Int8),
            recurrent: layout.projection(&format!("{name}.recurrent"), units, gates, Precision::Int8),
            units,
            cell: spec.cell,
            direction,
        }
    }

    /// This direction's columns in the layer's output.
    fn half(&self) -> Range<usize> {
        self.direction as usize * self.units..(self.direction as usize + 1) * self.units
    }

    /// Fills this direction's half of `output`.
    pub fn forward(
        &self,
        pass: &mut Pass,
        shard: &mut Shard,
        input: &Matrix,
        state: &mut State,
        tape: &mut LstmTape,
        output: &mut Matrix,
    ) {
        let (State { gates, cells, hidden }, sentences) = (state, &shard.group.sentences);
        gates.reset(sentences.len(), self.cell.gates() * self.units);
        cells.reset(sentences.len(), self.units);
        hidden.reset(sentences.len(), self.units);
        tape.mask.draw(shard.step.settings.recurrent_dropout, &mut shard.rng, hidden);
        tape.cells.reshape(input.rows(), self.units);
        tape.previous_hidden.reshape(input.rows(), self.units);
        pass.forward(self.input, input, &mut tape.gates);
        for step in 0..sentences.first().map_or(0, Range::len) {
            let running = running(sentences, step);
            hidden.reshape(running.len(), self.units);
            if step > 0 {
                tape.mask.apply(pass.backend(), hidden);
                pass.forward(self.recurrent, hidden, gates);
            }
            for (index, sentence) in running.iter().enumerate() {
                let row = self.direction.row_at(sentence, step);
                let (cell, hidden) = (cells.row_mut(index), hidden.row_mut(index));
                tape.previous_hidden.row_mut(row).copy_from_slice(hidden);
                pass.backend().lstm_step_keeping_gates(
                    self.cell,
                    gates.row(index),
                    tape.gates.row_mut(row),
                    cell,
                    hidden,
                );
                tape.cells.row_mut(row).copy_from_slice(cell);
                output.row_mut(row)[self.half()].copy_from_slice(hidden);
            }
        }
    }

    /// Runs back through time, and learns the recurrent weights.
    pub fn backward(
        &self,
        pass: &mut Pass,
        sentences: &[Range<usize>],
        d_output: &Matrix,
        state: &mut State,
        tape: &mut LstmTape,
    ) {
        let (State { gates: d_gates, cells: d_cells, hidden: d_hidden }, backend) = (state, pass.backend());
        d_cells.reset(sentences.len(), self.units);
        d_hidden.reshape(0, self.units);
        for step in (0..sentences.first().map_or(0, Range::len)).rev() {
            let running = running(sentences, step);
            d_gates.reshape(running.len(), self.cell.gates() * self.units);
            while d_hidden.rows() < running.len() {
                d_hidden.push_row();
            }
            for (index, sentence) in running.iter().enumerate() {
                let row = self.direction.row_at(sentence, step);
                let before = match step {
                    0 => &pass.params.zeros[..self.units],
                    _ => tape.cells.row(self.direction.row_at(sentence, step - 1)),
                };
                backend.add(d_hidden.row_mut(index), &d_output.row(row)[self.half()]);
                let (gates, cells) = (tape.gates.row_mut(row), [before, tape.cells.row(row)]);
                backend.lstm_step_backward(
                    self.cell,
                    gates,
                    cells,
                    d_hidden.row(index),
                    d_cells.row_mut(index),
                );
                d_gates.row_mut(index).copy_from_slice(gates);
            }
            if step > 0 {
                pass.backward(self.recurrent, d_gates, d_hidden);
                tape.mask.apply(backend, d_hidden);
            }
        }
        pass.learn(self.recurrent, &tape.previous_hidden, &tape.gates);
    }

    /// After [`Lstm::backward`]: learns the input's weights, and adds to `d_input`.
    pub fn backward_to_input(&self, pass: &mut Pass, input: &Matrix, tape: &LstmTape, d_input: &mut Matrix) {
        pass.learn(self.input, input, &tape.gates);
        pass.add_backward(self.input, &tape.gates, d_input);
    }
}
