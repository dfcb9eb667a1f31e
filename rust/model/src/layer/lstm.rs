//! One direction of an LSTM layer, over all sentences of a group at once.
//!
//! Sentences come longest first, so those still running at a step are the first few, and one product
//! advances them all. In int8 a step writes bytes, which the next step and the next layer read as they are.

use std::ops::Range;

use deprs_document::Result;
use deprs_kernel::{
    Backend, GateInput, Int8Rows, Lanes, LstmCell, Matrix, TILE_ROWS, prefetch_all, vectorize,
};

use super::{Arithmetic, Linear, Rows};
use crate::store::Archive;

/// The order in which an LSTM reads. Its number is its half of the layer's output.
#[derive(Clone, Copy, Debug)]
pub enum Direction {
    Forward,
    Backward,
}

impl Direction {
    pub const BOTH: [Self; 2] = [Self::Forward, Self::Backward];

    /// The name of this direction's tensors in `layer`.
    pub fn name(self, layer: usize) -> String {
        match self {
            Self::Forward => format!("lstm{layer}.forward"),
            Self::Backward => format!("lstm{layer}.backward"),
        }
    }

    /// The row of `sentence` that is read at `step`.
    #[inline]
    pub fn row_at(self, sentence: &Range<usize>, step: usize) -> usize {
        match self {
            Self::Forward => sentence.start + step,
            Self::Backward => sentence.end - 1 - step,
        }
    }
}

/// The sentences that are longer than `step`.
pub fn running(sentences: &[Range<usize>], step: usize) -> &[Range<usize>] {
    &sentences[..sentences.partition_point(|sentence| sentence.len() > step)]
}

pub struct Lstm {
    /// From the layer's input to the gates. The caller applies it, or looks its result up.
    pub input: Linear,
    recurrent: Linear,
    backend: Backend,
    units: usize,
    cell: LstmCell,
    direction: Direction,
}

#[derive(Default)]
pub struct LstmScratch {
    /// The group's rows, in the order in which they are read.
    order: Vec<usize>,
    /// Per step, the number of sentences that are still running.
    counts: Vec<usize>,
    /// These have a row per running sentence.
    gates: Matrix,
    cells: Matrix,
    hidden: Rows,
    rounded: Int8Rows,
}

impl Lstm {
    pub fn load(
        archive: &Archive,
        layer: usize,
        direction: Direction,
        [inputs, units]: [usize; 2],
        cell: LstmCell,
        arithmetic: Arithmetic,
    ) -> Result<Self> {
        let (name, gates) = (direction.name(layer), cell.gates() * units);
        Ok(Self {
            input: Linear::affine(archive, &format!("{name}.input"), [inputs, gates], arithmetic)?,
            recurrent: Linear::projection(archive, &format!("{name}.recurrent"), [units, gates], arithmetic)?,
            backend: arithmetic.backend,
            units,
            cell,
            direction,
        })
    }

    /// Fills this direction's half of `output`, `[row][2 · units]`, which the caller has shaped.
    /// `from_input` gives a row's input times [`Lstm::input`].
    pub fn forward<'a, T: GateInput + 'a>(
        &self,
        sentences: &[Range<usize>],
        from_input: impl Fn(usize) -> &'a [T],
        scratch: &mut LstmScratch,
        output: &mut Rows,
    ) {
        let LstmScratch { order, counts, gates, cells, hidden, rounded } = scratch;
        counts.clear();
        for (index, sentence) in sentences.iter().enumerate().rev() {
            counts.resize(sentence.len(), index + 1);
        }
        order.clear();
        for (step, &count) in counts.iter().enumerate() {
            order.extend(sentences[..count].iter().map(|rows| self.direction.row_at(rows, step)));
        }
        let inputs: Vec<_> = order.iter().map(|&row| from_input(row)).collect();
        // A step fetches the inputs of the later ones.
        inputs.iter().take(TILE_ROWS).for_each(|row| prefetch_all(&row[..self.input.outputs()]));
        gates.reset(sentences.len(), self.cell.gates() * self.units);
        cells.reset(sentences.len(), self.units);
        let mut done = 0;
        for (step, &count) in counts.iter().enumerate() {
            let rows = &order[done..][..count];
            match output {
                Rows::Floats(_) => hidden.floats().reshape(rows.len(), self.units),
                Rows::Bytes(_) => hidden.bytes().reshape(rows.len(), self.units, Int8Rows::UNIT_SCALE),
            }
            if step > 0 {
                self.recurrent.forward(hidden.as_input(), rounded, gates);
            }
            self.backend.lstm_step(
                self.cell,
                &inputs[done..],
                gates,
                cells,
                matches!(output, Rows::Bytes(_)),
            );
            match output {
                Rows::Floats(output) => self.keep_floats(gates, rows, hidden.floats(), output),
                Rows::Bytes(output) => self.keep_bytes(gates, rows, hidden.bytes(), output),
            }
            done += rows.len();
        }
    }

    /// Copies the states that a step has left in `gates` to `hidden`, and to these `rows` of `output`.
    fn keep_floats(&self, gates: &Matrix, rows: &[usize], hidden: &mut Matrix, output: &mut Matrix) {
        for (index, &row) in rows.iter().enumerate() {
            let state = &gates.row(index)[..self.units];
            hidden.row_mut(index).copy_from_slice(state);
            output.row_mut(row)[self.direction as usize * self.units..][..self.units].copy_from_slice(state);
        }
    }

    /// As [`Lstm::keep_floats`], and rounds them.
    fn keep_bytes(&self, gates: &Matrix, rows: &[usize], hidden: &mut Int8Rows, output: &mut Int8Rows) {
        let half = self.direction as usize * self.units;
        vectorize!(self.backend, |s| for (index, &row) in rows.iter().enumerate() {
            let state = gates.row(index)[..self.units].as_chunks().0;
            let hidden = hidden.row_mut(index).as_chunks_mut().0;
            let output = output.row_mut(row)[half..].as_chunks_mut().0;
            for ((block, hidden), output) in state.iter().zip(hidden).zip(output) {
                let bytes = s.round_to_bytes(block, 1.0 / Int8Rows::UNIT_SCALE);
                (*hidden, *output) = (bytes, bytes);
            }
        })
    }
}
