//! The BiLSTM encoder in training. Matrices have a row per row of the shard's group.

use std::sync::Arc;

use deprs_kernel::Matrix;
use deprs_model::encoder::{BiLstmSpec, Forms};
use deprs_model::layer::Direction;

use super::dropout::Mask;
use super::lstm::{Lstm, LstmTape, State};
use super::params::{Kind, Layout, Param, Pass};
use super::step::Shard;
use super::vocabularies::Pretrained;
use super::words::{Words, WordsTape};

pub(crate) struct BiLstm {
    pub words: Words,
    affixes: Param,
    layers: Vec<[Lstm; 2]>,
    width: usize,
}

#[derive(Default)]
pub(crate) struct BiLstmTape {
    words: WordsTape,
    input_mask: Mask,
    outputs: Vec<Matrix>,
    layers: Vec<LayerTape>,
    layer_sum: Matrix,
    state: State,
    d_input: Matrix,
}

#[derive(Default)]
struct LayerTape {
    output_mask: Mask,
    directions: [LstmTape; 2],
}

impl BiLstmTape {
    pub fn states_for_arcs(&self) -> &Matrix {
        &self.outputs[self.outputs.len() - 1]
    }

    pub fn states_for_tags(&self) -> &Matrix {
        &self.layer_sum
    }
}

/// The gradients at an encoder's states.
#[derive(Default)]
pub(crate) struct StateGradients {
    pub for_arcs: Matrix,
    pub for_tags: Matrix,
}

impl BiLstm {
    pub fn new(
        layout: &mut Layout,
        spec: BiLstmSpec,
        forms: &Forms,
        pretrained: Option<&Arc<Pretrained>>,
    ) -> Self {
        let words = Words::new(layout, spec.embedding_size, forms, pretrained);
        let affixes = layout.add("affixes", forms.affix_rows(), spec.embedding_size, Kind::Embeddings);
        let mut layers = Vec::new();
        for layer in 0..spec.layers {
            layers.push(Direction::BOTH.map(|direction| Lstm::new(layout, &spec, layer, direction)));
        }
        Self { words, affixes, layers, width: 2 * spec.units }
    }

    pub fn forward(&self, pass: &mut Pass, shard: &mut Shard, tape: &mut BiLstmTape) {
        let (backend, rate) = (pass.backend(), shard.step.settings.encoder_dropout);
        self.words.forward(
            pass,
            shard.inputs.iter().map(|inputs| (inputs.word, inputs.vector)),
            &mut tape.words,
        );
        let embedded = &mut tape.words.embedded;
        for (row, inputs) in shard.inputs.iter().enumerate() {
            for affix in inputs.affixes {
                backend.add(embedded.row_mut(row), pass.params[self.affixes].row(affix as usize));
            }
        }
        tape.input_mask.draw(rate, &mut shard.rng, embedded);
        tape.input_mask.apply(backend, embedded);

        tape.outputs.resize_with(self.layers.len(), Matrix::default);
        tape.layers.resize_with(self.layers.len(), LayerTape::default);
        tape.layer_sum.reset(shard.inputs.len(), self.width);
        let mut input = &*embedded;
        for ((lstms, layer), output) in self.layers.iter().zip(&mut tape.layers).zip(&mut tape.outputs) {
            output.reshape(input.rows(), self.width);
            for (lstm, lstm_tape) in lstms.iter().zip(&mut layer.directions) {
                lstm.forward(pass, shard, input, &mut tape.state, lstm_tape, output);
            }
            layer.output_mask.draw(rate, &mut shard.rng, output);
            layer.output_mask.apply(backend, output);
            backend.add(tape.layer_sum.values_mut(), output.values());
            input = output;
        }
    }

    /// Spoils `d_states`.
    pub fn backward(
        &self,
        pass: &mut Pass,
        shard: &Shard,
        tape: &mut BiLstmTape,
        d_states: &mut StateGradients,
    ) {
        let (backend, d_output) = (pass.backend(), &mut d_states.for_arcs);
        for (index, (lstms, layer)) in self.layers.iter().zip(&mut tape.layers).enumerate().rev() {
            let input = if index == 0 { &tape.words.embedded } else { &tape.outputs[index - 1] };
            backend.add(d_output.values_mut(), d_states.for_tags.values());
            layer.output_mask.apply(backend, d_output);
            tape.d_input.reset(input.rows(), input.columns());
            for (lstm, lstm_tape) in lstms.iter().zip(&mut layer.directions) {
                lstm.backward(pass, &shard.group.sentences, d_output, &mut tape.state, lstm_tape);
                lstm.backward_to_input(pass, input, lstm_tape, &mut tape.d_input);
            }
            std::mem::swap(d_output, &mut tape.d_input);
        }
        let d_embedded = d_output;
        tape.input_mask.apply(backend, d_embedded);
        self.words.backward(pass, &tape.words, d_embedded);
        for (row, inputs) in shard.inputs.iter().enumerate() {
            for affix in inputs.affixes {
                pass.add_to_embedding(self.affixes, affix, d_embedded.row(row));
            }
        }
    }
}
