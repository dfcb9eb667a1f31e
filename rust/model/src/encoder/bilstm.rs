//! The BiLSTM encoder: the sum of a word's and its affixes' embeddings in; the top layer's states out for
//! arcs, and the sum of all layers' for tags.

use std::ops::Range;
use std::sync::Arc;

use deprs_document::{Batch, Error, Result};
use deprs_kernel::{Int8Rows, LstmCell, Matrix};
use serde::{Deserialize, Serialize};

use super::first_layer::{FirstLayer, FirstLayerScratch};
use super::forms::Forms;
use super::group::{Group, States};
use crate::layer::{Arithmetic, Direction, Lstm, LstmScratch, Precision, Rows, check_sizes};
use crate::store::Archive;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BiLstmSpec {
    pub embedding_size: usize,
    pub layers: usize,
    /// Per direction.
    pub units: usize,
    #[serde(default)]
    pub cell: LstmCell,
}

impl BiLstmSpec {
    pub fn check(&self) -> Result<()> {
        check_sizes(&[self.embedding_size, self.units])?;
        if !self.units.is_multiple_of(16) || !(1..=8).contains(&self.layers) {
            return Err(Error::Argument(
                "the LSTM takes 1 to 8 layers, and a size that is a multiple of 16".into(),
            ));
        }
        Ok(())
    }

    /// The columns of one direction's gates.
    pub fn gate_columns(&self) -> usize {
        self.cell.gates() * self.units
    }

    /// The columns of a layer's input.
    pub fn inputs(&self, layer: usize) -> usize {
        if layer == 0 { self.embedding_size } else { 2 * self.units }
    }
}

pub struct BiLstm {
    arithmetic: Arithmetic,
    spec: BiLstmSpec,
    first_layer: FirstLayer,
    layers: Vec<[Lstm; 2]>,
}

#[derive(Default)]
pub(super) struct Scratch {
    first_layer: FirstLayerScratch,
    /// A later layer's input, times one direction's weights.
    from_input: Matrix,
    rounded: Int8Rows,
    lstm: LstmScratch,
    /// Per layer, `[row][direction][unit]`.
    outputs: Vec<Rows>,
    layer_sum: Rows,
}

impl BiLstm {
    pub fn load(
        spec: &BiLstmSpec,
        weights: &Archive,
        forms: &Arc<Forms>,
        arithmetic: Arithmetic,
        caches: bool,
    ) -> Result<Self> {
        let mut layers = Vec::new();
        for layer in 0..spec.layers {
            let load = |direction| {
                Lstm::load(weights, layer, direction, [spec.inputs(layer), spec.units], spec.cell, arithmetic)
            };
            layers.push([load(Direction::Forward)?, load(Direction::Backward)?]);
        }
        let first_weights = layers[0].each_ref().map(|lstm| lstm.input.clone());
        let first_layer = FirstLayer::load(spec, weights, forms, first_weights, arithmetic, caches)?;
        Ok(Self { arithmetic, spec: *spec, first_layer, layers })
    }

    pub(super) fn look_up(&self, batch: &Batch, runs: &[Range<usize>], scratch: &mut Scratch) {
        self.first_layer.look_up(batch, runs, &mut scratch.first_layer);
    }

    pub(super) fn encode<'a>(&self, batch: &Batch, group: &Group, scratch: &'a mut Scratch) -> States<'a> {
        let Scratch { first_layer, from_input, rounded, lstm: state, outputs, layer_sum } = scratch;
        let (first_inputs, gates) =
            (self.first_layer.forward(batch, group, first_layer), self.spec.gate_columns());
        outputs.resize_with(self.layers.len(), Rows::default);
        for output in outputs.iter_mut() {
            match self.arithmetic.precision {
                Precision::Floats => output.floats().reshape(group.rows(), 2 * self.spec.units),
                Precision::Int8 => {
                    output.bytes().reshape(group.rows(), 2 * self.spec.units, Int8Rows::UNIT_SCALE)
                }
            }
        }
        for (direction, lstm) in self.layers[0].iter().enumerate() {
            let from_input = |row: usize| &first_inputs[row][direction * gates..];
            lstm.forward(&group.sentences, from_input, state, &mut outputs[0]);
        }
        for layer in 1..self.layers.len() {
            let (below, above) = outputs.split_at_mut(layer);
            for lstm in &self.layers[layer] {
                lstm.input.forward(below[layer - 1].as_input(), rounded, from_input);
                lstm.forward(&group.sentences, |row| from_input.row(row), state, &mut above[0]);
            }
        }
        self.sum_layers(outputs, layer_sum);
        States { for_arcs: outputs[self.layers.len() - 1].as_input(), for_tags: layer_sum.as_input() }
    }

    fn sum_layers(&self, outputs: &mut [Rows], sum: &mut Rows) {
        let backend = self.arithmetic.backend;
        match self.arithmetic.precision {
            Precision::Int8 => {
                let terms: Vec<_> = outputs.iter_mut().map(|output| &*output.bytes()).collect();
                backend.sum_unit_rows(&terms, sum.bytes());
            }
            Precision::Floats => {
                sum.floats().reset(outputs[0].floats().rows(), 2 * self.spec.units);
                for output in outputs {
                    backend.add(sum.floats().values_mut(), output.floats().values());
                }
            }
        }
    }
}
