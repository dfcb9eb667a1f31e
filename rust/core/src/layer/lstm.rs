//! One direction of an LSTM layer, over all sentences of a group at once.
//!
//! Sentences come longest first, so those still running at a step are the first few, and one product
//! advances them all. In int8 a step writes bytes, which the next step and the next layer read as they are.

use std::ops::Range;

use super::{Arithmetic, Linear, Rows};
use crate::Result;
use crate::kernel::{Backend, GateInput, HiddenRow, Int8Rows, Matrix};
use crate::store::Archive;

/// The order in which an LSTM reads. Its number is its half of the layer's output.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Direction {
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
pub(crate) fn running(sentences: &[Range<usize>], step: usize) -> &[Range<usize>] {
    &sentences[..sentences.partition_point(|sentence| sentence.len() > step)]
}

pub(crate) struct Lstm {
    /// From the layer's input to the gates. The caller applies it, or looks its result up.
    pub input: Linear,
    recurrent: Linear,
    backend: Backend,
    units: usize,
    direction: Direction,
}

/// A row per running sentence.
#[derive(Default)]
pub(crate) struct LstmScratch {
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
        arithmetic: Arithmetic,
    ) -> Result<Self> {
        let name = direction.name(layer);
        Ok(Self {
            input: Linear::affine(archive, &format!("{name}.input"), [inputs, 4 * units], arithmetic)?,
            recurrent: Linear::projection(
                archive,
                &format!("{name}.recurrent"),
                [units, 4 * units],
                arithmetic,
            )?,
            backend: arithmetic.backend,
            units,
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
        let LstmScratch { gates, cells, hidden, rounded } = scratch;
        let (units, direction) = (self.units, self.direction);
        let half = direction as usize * units..(direction as usize + 1) * units;
        gates.reset(sentences.len(), 4 * units);
        cells.reset(sentences.len(), units);
        for step in 0..sentences.first().map_or(0, Range::len) {
            let running = running(sentences, step);
            match output {
                Rows::Floats(_) => hidden.floats().reshape(running.len(), units),
                Rows::Bytes(_) => hidden.bytes().reshape(running.len(), units, Int8Rows::UNIT_SCALE),
            }
            if step > 0 {
                self.recurrent.forward(hidden.as_input(), rounded, gates);
            }
            for (index, sentence) in running.iter().enumerate() {
                let row = direction.row_at(sentence, step);
                let next_row = match running.get(index + 1) {
                    Some(next) => direction.row_at(next, step),
                    None => direction.row_at(&running[0], (step + 1).min(running[0].len() - 1)),
                };
                let mut advance = |hidden: HiddenRow| {
                    let (gates, cell) = (gates.row_mut(index), cells.row_mut(index));
                    self.backend.lstm_step(from_input(row), from_input(next_row), gates, cell, hidden);
                };
                match output {
                    Rows::Floats(output) => {
                        let state = hidden.floats().row_mut(index);
                        advance(HiddenRow::Floats(state));
                        output.row_mut(row)[half.clone()].copy_from_slice(state);
                    }
                    Rows::Bytes(output) => {
                        let state = hidden.bytes().row_mut(index);
                        advance(HiddenRow::Bytes(state));
                        output.row_mut(row)[half.clone()].copy_from_slice(state);
                    }
                }
            }
        }
    }
}
