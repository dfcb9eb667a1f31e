//! A scorer in training: its weights, the inference types made from them, and the backward pass.

use std::ops::Range;

use deprs_kernel::{Activation, Matrix, padded};
use deprs_model::encoder::window::Slots;
use deprs_model::head::{
    ArcScorer, DISTANCES, Hidden, LabelScorer, Part, SentenceTerms, between, distance_bucket,
};
use deprs_model::layer::{Arithmetic, Linear, Precision};

use super::params::{Kind, Layer, Layout, Param, Params, Pass};

/// Distance embeddings are as wide as the others, up to this.
const DISTANCE_SIZE: usize = 50;

/// A scorer's sizes.
#[derive(Clone, Copy)]
pub(crate) struct ScorerShape {
    pub slots: [Slots; 2],
    pub activation: Activation,
    pub embedding_size: usize,
    pub units: usize,
    pub outputs: usize,
}

pub(crate) struct Scorer {
    shape: ScorerShape,
    distance_embeddings: Param,
    /// To both directions' hidden units. Its bias is the hidden layer's.
    distance_projection: Layer,
    output_layers: [Layer; 2],
}

/// Parts with the gradient at their scores: what a loss hands to the backward pass.
#[derive(Default)]
pub(crate) struct WeightedParts {
    /// The parts, and `[part][output]`.
    by_direction: [(Vec<Part>, Matrix); 2],
}

impl WeightedParts {
    pub fn reset(&mut self, outputs: usize) {
        for (parts, d_scores) in &mut self.by_direction {
            parts.clear();
            d_scores.reshape(0, outputs);
        }
    }

    /// Adds `part`, and returns zeros in which to write its gradient.
    pub fn push(&mut self, part: Part) -> &mut [f32] {
        let (parts, d_scores) = &mut self.by_direction[part.direction()];
        parts.push(part);
        d_scores.push_row()
    }
}

#[derive(Default)]
pub(crate) struct ScorerTape {
    /// `[row][column]`, for the whole shard.
    pub terms: Matrix,
    pub d_terms: Matrix,
    d_distances: Matrix,
    /// `[part][unit]`, for one sentence and direction.
    inputs: Matrix,
    outputs: Matrix,
    d_hidden: Matrix,
}

impl Scorer {
    pub fn new(layout: &mut Layout, name: &str, shape: ScorerShape) -> Self {
        let (size, units) = (shape.embedding_size.min(DISTANCE_SIZE), shape.units);
        let precision = if shape.outputs > 1 { Precision::Int8 } else { Precision::Floats };
        Self {
            distance_embeddings: layout.add(&format!("{name}.distances"), DISTANCES, size, Kind::Plain),
            distance_projection: layout.affine(
                &format!("{name}.hidden.distance"),
                size,
                2 * padded(units),
                Precision::Floats,
            ),
            output_layers: ["left", "right"]
                .map(|side| layout.affine(&format!("{name}.output.{side}"), units, shape.outputs, precision)),
            shape,
        }
    }

    /// Readies `tape`, whose terms are filled, and returns the hidden layer as it stands.
    pub fn begin(&self, pass: &mut Pass, sentences: &[Range<usize>], tape: &mut ScorerTape) -> Hidden {
        let (ScorerShape { slots, activation, units, .. }, mut distances) = (self.shape, Matrix::default());
        pass.forward(self.distance_projection, &pass.params[self.distance_embeddings], &mut distances);
        tape.d_distances.reset(distances.rows(), distances.columns());
        tape.d_terms.reset(tape.terms.rows(), tape.terms.columns());
        let hidden = Hidden::new(pass.backend(), slots, activation, units, distances);
        hidden.sum_infixes(sentences, &mut tape.terms);
        hidden
    }

    /// Per direction, the output layer's weights and its bias.
    pub fn outputs<'a>(&self, params: &'a Params) -> [[&'a Matrix; 2]; 2] {
        self.output_layers
            .map(|layer| [layer.weights, layer.bias.expect("an affine layer")].map(|param| &params[param]))
    }

    pub fn for_arcs(&self, params: &Params, hidden: Hidden) -> ArcScorer {
        let [left, right] = self.outputs(params);
        ArcScorer::new(hidden, [left[0], right[0]], [left[1], right[1]])
    }

    pub fn for_labels(&self, params: &Params, hidden: Hidden) -> LabelScorer {
        let arithmetic = Arithmetic { backend: params.backend, precision: Precision::Floats };
        let outputs = self
            .outputs(params)
            .map(|[weights, bias]| Linear::new(arithmetic, weights.clone(), bias.clone()));
        LabelScorer::new(hidden, outputs)
    }

    /// Takes the gradient of the `weighted` parts of the sentence in `rows` back to the terms.
    pub fn backward(
        &self,
        pass: &mut Pass,
        hidden: &Hidden,
        rows: &Range<usize>,
        weighted: &WeightedParts,
        tape: &mut ScorerTape,
    ) {
        let ScorerTape { terms, d_terms, d_distances, inputs, outputs, d_hidden } = tape;
        let backend = pass.backend();
        for (direction, (parts, d_scores)) in weighted.by_direction.iter().enumerate() {
            if parts.is_empty() {
                continue;
            }
            hidden.inputs(&SentenceTerms::new(terms, rows), parts, inputs);
            outputs.reshape(parts.len(), hidden.units);
            outputs.values_mut().copy_from_slice(inputs.values());
            hidden.activate(outputs);
            pass.learn(self.output_layers[direction], outputs, d_scores);
            pass.backward(self.output_layers[direction], d_scores, d_hidden);
            backend.chain_activation(hidden.activation, inputs, &hidden.unit_scales, d_hidden);

            let slots = self.shape.slots[direction];
            for (index, part) in parts.iter().enumerate() {
                let (d_input, (head, sibling, dependent)) = (d_hidden.row(index), part.positions());
                let bucket = distance_bucket(head.abs_diff(dependent));
                backend.add(&mut d_distances.row_mut(bucket)[direction * hidden.width()..], d_input);
                let mut add = |position: usize, column: usize, factor: f32| {
                    backend.add_scaled(
                        &mut d_terms.row_mut(rows.start + position)[column..],
                        factor,
                        d_input,
                    );
                };
                add(head, slots.head, 1.0);
                add(dependent, slots.dependent, 1.0);
                let mut infixes = [(head, slots.infix), (sibling, None)];
                if let Some(column) = slots.sibling
                    && sibling != head
                {
                    add(sibling, column, 1.0);
                    infixes[1].1 = slots.sibling_infix;
                }
                for (position, column) in infixes {
                    let infix = between(position, dependent);
                    if let Some(column) = column
                        && infix.end > infix.start
                    {
                        add(infix.end, column, infix.share);
                        add(infix.start, column, -infix.share);
                    }
                }
            }
        }
    }

    /// The backward pass of [`Scorer::begin`]. After it, `tape.d_terms` is complete.
    pub fn finish(
        &self,
        pass: &mut Pass,
        hidden: &Hidden,
        sentences: &[Range<usize>],
        tape: &mut ScorerTape,
    ) {
        for sentence in sentences {
            for row in (sentence.start + 1..sentence.end).rev() {
                let [before, here] = tape.d_terms.rows_mut(row - 1, row);
                for column in hidden.infix_columns() {
                    pass.backend().add(&mut before[column..], &here[column..][..hidden.width()]);
                }
            }
        }
        pass.learn(self.distance_projection, &pass.params[self.distance_embeddings], &tape.d_distances);
        pass.backward(self.distance_projection, &tape.d_distances, &mut tape.d_hidden);
        pass.backend().add(pass.gradient(self.distance_embeddings).values_mut(), tape.d_hidden.values());
    }
}
