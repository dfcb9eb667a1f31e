//! The direction-specific scorer of parts (Pei, Ge and Chang, sections 2.3 to 2.5).
//!
//! hidden = g(head + modifier + distance + infix average [+ sibling + sibling infix average])
//! scores = W · hidden + b
//!
//! Each term but the distance is a slot of the encoder's tables. Infix slots are turned into prefix
//! sums, so an average is one difference.

use std::ops::Range;

use super::params::{Gradient, Kind, Layout, Linear, Param, Params};
use super::parts::{Part, WeightedParts};
use super::terms::{DISTANCES, Output, Slots, Terms, between, distance_bucket};
use super::thinned::Thinned;
use super::{Group, Spec};
use crate::decode::ArcScores;
use crate::kernel::{Activation, Int8Rows, Left, Matrix, Start, padded};

/// Parts per product: their hidden rows stay in the first-level cache.
const BLOCK: usize = 24;

#[derive(Clone, Debug)]
pub(crate) struct Scorer {
    slots: [Slots; 2],
    distance_embeddings: Param,
    /// To both directions' hidden units. Its bias is the hidden layer's.
    distance_projection: Linear,
    output_layers: [Linear; 2],
    activation: Activation,
    units: usize,
    dropout: f32,
    pub outputs: usize,
}

#[derive(Default)]
pub(crate) struct ScorerPass {
    /// `[bucket][direction][unit]`
    distances: Matrix,
    d_distances: Matrix,
    /// A factor per hidden unit: the dropout mask, or its mean. Zero for padding.
    keep: Vec<f32>,
    /// The present sentence without its dropped units, if there are any.
    thinned: Option<Thinned>,
    /// With one output, `keep` times its weights.
    kept_weights: Vec<f32>,
    indices: Vec<usize>,
    parts: Vec<Part>,
    hidden: Matrix,
    slopes: Matrix,
    scores: Matrix,
    d_hidden: Matrix,
    room: Int8Rows,
}

impl Scorer {
    pub(super) fn new(
        layout: &mut Layout,
        name: &str,
        spec: &Spec,
        slots: [Slots; 2],
        outputs: usize,
        int8: bool,
    ) -> Self {
        let (units, size) = (spec.hidden_size, spec.embedding_size.min(50));
        Self {
            slots,
            distance_embeddings: layout.add(&format!("{name}.distances"), DISTANCES, size, Kind::Plain),
            distance_projection: layout.affine(
                &format!("{name}.hidden.distance"),
                size,
                2 * padded(units),
                false,
            ),
            output_layers: ["left", "right"]
                .map(|side| layout.affine(&format!("{name}.output.{side}"), units, outputs, int8)),
            activation: spec.activation,
            units,
            dropout: spec.hidden_dropout,
            outputs,
        }
    }

    fn infix_columns(&self) -> impl Iterator<Item = usize> {
        self.slots.into_iter().flat_map(|slots| [slots.infix, slots.sibling_infix]).flatten()
    }

    /// Readies a group for scoring, without dropout.
    pub(super) fn begin(&self, params: &Params, group: &Group, tables: &mut Matrix, pass: &mut ScorerPass) {
        let width = padded(self.units);
        for row in group.sentences.iter().flat_map(|sentence| sentence.start + 1..sentence.end) {
            let [before, here] = tables.rows_mut(row - 1, row);
            self.infix_columns()
                .for_each(|column| params.backend.add(&mut here[column..], &before[column..][..width]));
        }
        self.distance_projection.forward(
            params,
            &params[self.distance_embeddings],
            &mut pass.room,
            &mut pass.distances,
        );
        pass.d_distances.reset(DISTANCES, 2 * width);
        pass.keep.clear();
        pass.keep.resize(self.units, 1.0 - self.dropout);
        pass.keep.resize(width, 0.0);
    }

    /// Draws the dropout mask for the search and the gradient of the sentence in `rows`.
    pub fn drop_units(
        &self,
        params: &Params,
        tables: &Matrix,
        rows: Range<usize>,
        rng: &mut fastrand::Rng,
        pass: &mut ScorerPass,
    ) {
        pass.keep[..self.units].fill_with(|| f32::from(rng.f32() >= self.dropout));
        if self.dropout > 0.0 && self.outputs > 1 {
            let weights = self.output_layers.map(|layer| &params[layer.weights]);
            pass.thinned.get_or_insert_default().fill(&pass.keep, tables, rows, &pass.distances, weights);
        }
    }

    fn terms<'a>(
        &self,
        params: &'a Params,
        tables: &'a Matrix,
        root: usize,
        direction: usize,
        distances: &'a Matrix,
    ) -> Terms<'a> {
        let (stride, width) = (tables.stride(), padded(self.units));
        let (tables, distances) =
            (&tables.values()[root * stride..], &distances.values()[direction * width..]);
        Terms { tables, stride, slots: self.slots[direction], distances, zeros: &params.zeros, width }
    }

    /// Fills `arcs`, for a scorer with one output and the sentence whose ROOT is row `root`.
    pub fn score_all_arcs(
        &self,
        params: &Params,
        tables: &Matrix,
        root: usize,
        pass: &mut ScorerPass,
        arcs: &mut ArcScores<f32>,
    ) {
        pass.hidden.reshape(arcs.words(), self.units);
        for (direction, layer) in self.output_layers.iter().enumerate() {
            let weights = &params[layer.weights];
            pass.kept_weights.clone_from(&pass.keep);
            let column = weights.values().chunks_exact(weights.stride());
            pass.kept_weights.iter_mut().zip(column).for_each(|(keep, row)| *keep *= row[0]);
            let output = Output { direction, weights: &pass.kept_weights, bias: layer.bias_row(params)[0] };
            let terms = self.terms(params, tables, root, direction, &pass.distances);
            terms.score_all_arcs(params, self.activation, output, pass.hidden.values_mut(), arcs);
        }
    }

    /// Calls `visit` with the index and the scores of each of `parts`, in no fixed order. They belong
    /// to the sentence whose ROOT is row `root`.
    pub fn score(
        &self,
        params: &Params,
        tables: &Matrix,
        root: usize,
        parts: &[Part],
        pass: &mut ScorerPass,
        mut visit: impl FnMut(usize, &mut [f32]),
    ) {
        for (direction, layer) in self.output_layers.iter().enumerate() {
            pass.indices.clear();
            pass.indices.extend((0..parts.len()).filter(|&index| parts[index].direction() == direction));
            pass.parts.clear();
            pass.parts.extend(pass.indices.iter().map(|&index| parts[index]));
            let terms = self.terms(params, tables, root, direction, &pass.distances);
            for (indices, parts) in pass.indices.chunks(BLOCK).zip(pass.parts.chunks(BLOCK)) {
                if let Some(thinned) = &pass.thinned {
                    let (weights, bias) = (&thinned.weights[direction], layer.bias_row(params));
                    pass.hidden.reshape(parts.len(), weights.rows());
                    thinned.terms(&terms, direction).activate(
                        params,
                        self.activation,
                        parts,
                        &thinned.ones,
                        &mut pass.hidden,
                        None,
                    );
                    params.backend.product(
                        Left::Plain(&pass.hidden),
                        weights,
                        Start::Bias(bias),
                        &mut pass.scores,
                    );
                } else {
                    pass.hidden.reshape(parts.len(), self.units);
                    terms.activate(params, self.activation, parts, &pass.keep, &mut pass.hidden, None);
                    layer.forward(params, &pass.hidden, &mut pass.room, &mut pass.scores);
                }
                for (row, &index) in indices.iter().enumerate() {
                    visit(index, &mut pass.scores.row_mut(row)[..self.outputs]);
                }
            }
        }
    }

    /// Adds the gradient of one sentence's `weighted` parts to `gradient` and `d_tables`.
    pub fn backward(
        &self,
        params: &Params,
        (tables, d_tables): (&Matrix, &mut Matrix),
        root: usize,
        weighted: &WeightedParts,
        pass: &mut ScorerPass,
        gradient: &mut Gradient,
    ) {
        let (backend, width) = (params.backend, padded(self.units));
        for (direction, (parts, d_scores)) in
            weighted.by_direction.iter().enumerate().filter(|(_, (parts, _))| !parts.is_empty())
        {
            let (layer, slots) = (self.output_layers[direction], self.slots[direction]);
            pass.hidden.reshape(parts.len(), self.units);
            pass.slopes.reshape(parts.len(), self.units);
            let terms = self.terms(params, tables, root, direction, &pass.distances);
            terms.activate(
                params,
                self.activation,
                parts,
                &pass.keep,
                &mut pass.hidden,
                Some(&mut pass.slopes),
            );
            layer.learn(params, &pass.hidden, d_scores, gradient);
            layer.backward(params, d_scores, Start::Zero, &mut pass.d_hidden);
            pass.d_hidden
                .values_mut()
                .iter_mut()
                .zip(pass.slopes.values())
                .for_each(|(d, slope)| *d *= slope);
            for (row, part) in parts.iter().enumerate() {
                let (d_input, (head, sibling, modifier)) = (pass.d_hidden.row(row), part.positions());
                backend.add(
                    &mut pass.d_distances.row_mut(distance_bucket(head.abs_diff(modifier)))
                        [direction * width..],
                    d_input,
                );
                let mut add = |position: usize, column: Option<usize>, factor: f32| {
                    column.inspect(|&column| {
                        backend.add_scaled(&mut d_tables.row_mut(root + position)[column..], factor, d_input)
                    });
                };
                add(modifier, Some(slots.modifier), 1.0);
                let ends =
                    [(head, Some(slots.head), slots.infix), (sibling, slots.sibling, slots.sibling_infix)];
                for &(position, column, infix) in &ends[..1 + usize::from(sibling != head)] {
                    add(position, column, 1.0);
                    let (end, start, share) = between(position, modifier);
                    if end > start {
                        add(end, infix, share);
                        add(start, infix, -share);
                    }
                }
            }
        }
    }

    /// The backward pass of [`Scorer::begin`].
    pub(super) fn finish_backward(
        &self,
        params: &Params,
        group: &Group,
        pass: &mut ScorerPass,
        d_tables: &mut Matrix,
        gradient: &mut Gradient,
    ) {
        for row in group.sentences.iter().flat_map(|sentence| (sentence.start + 1..sentence.end).rev()) {
            let [before, here] = d_tables.rows_mut(row - 1, row);
            self.infix_columns().for_each(|column| {
                params.backend.add(&mut before[column..], &here[column..][..padded(self.units)])
            });
        }
        self.distance_projection.learn(
            params,
            &params[self.distance_embeddings],
            &pass.d_distances,
            gradient,
        );
        self.distance_projection.backward(
            params,
            &pass.d_distances,
            Start::Target,
            gradient.dense(self.distance_embeddings),
        );
    }
}
