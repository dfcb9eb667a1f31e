//! One step of an LSTM, forwards and backwards.

mod coupled;
mod gates;
mod standard;

pub use gates::{Fixed, GateInput};

use serde::{Deserialize, Serialize};

use super::{Backend, Matrix, vectorize};

/// The kind of an LSTM's cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LstmCell {
    /// Four gates. A model that names no cell has this one.
    #[default]
    Standard,
    /// Three gates, which take a quarter less work.
    Coupled,
}

impl LstmCell {
    /// The number of gates, the candidate among them.
    pub fn gates(self) -> usize {
        match self {
            Self::Standard => 4,
            Self::Coupled => 3,
        }
    }
}

impl Backend {
    /// Advances each row of `gates` and of `cells`. A row's gates take the sum of it and its `from_input`,
    /// and its first gate's place then holds the hidden state. Any further rows of `from_input` are those of
    /// the next step. With `rough`, the result is good enough to be rounded to bytes.
    pub fn lstm_step<T: GateInput>(
        self,
        kind: LstmCell,
        from_input: &[&[T]],
        gates: &mut Matrix,
        cells: &mut Matrix,
        rough: bool,
    ) {
        use LstmCell::{Coupled, Standard};
        let (units, gates, cells) = (cells.columns(), gates.values_mut(), cells.values_mut());
        vectorize!(self, |s| match (kind, rough, units) {
            // Constants let the bundled models' sizes unroll their loops and drop their checks.
            (Coupled, true, 48) => coupled::advance::<_, _, true>(s, 48, from_input, gates, cells),
            (Coupled, true, 64) => coupled::advance::<_, _, true>(s, 64, from_input, gates, cells),
            (Coupled, true, 80) => coupled::advance::<_, _, true>(s, 80, from_input, gates, cells),
            (Coupled, true, 96) => coupled::advance::<_, _, true>(s, 96, from_input, gates, cells),
            (Coupled, true, _) => coupled::advance::<_, _, true>(s, units, from_input, gates, cells),
            (Coupled, false, _) => coupled::advance::<_, _, false>(s, units, from_input, gates, cells),
            (Standard, true, _) => standard::advance::<_, _, true>(s, units, from_input, gates, cells),
            (Standard, false, _) => standard::advance::<_, _, false>(s, units, from_input, gates, cells),
        })
    }

    /// One row of [`Backend::lstm_step`], which leaves the activated `gates` for the backward pass.
    pub fn lstm_step_keeping_gates(
        self,
        kind: LstmCell,
        from_input: &[f32],
        gates: &mut [f32],
        cell: &mut [f32],
        hidden: &mut [f32],
    ) {
        vectorize!(self, |s| match kind {
            LstmCell::Standard => standard::forward(s, from_input, gates, cell, hidden),
            LstmCell::Coupled => coupled::forward(s, from_input, gates, cell, hidden),
        })
    }

    /// Replaces activated `gates` by the gradient at their inputs, and `d_cell` by the gradient at
    /// the previous cell. `cells` is the state before and after the step.
    pub fn lstm_step_backward(
        self,
        kind: LstmCell,
        gates: &mut [f32],
        cells: [&[f32]; 2],
        d_hidden: &[f32],
        d_cell: &mut [f32],
    ) {
        vectorize!(self, |s| match kind {
            LstmCell::Standard => standard::backward(s, gates, cells, d_hidden, d_cell),
            LstmCell::Coupled => coupled::backward(s, gates, cells, d_hidden, d_cell),
        })
    }
}
