//! The output layers over a [`Hidden`] layer: one score for an arc, or a score per label for a part.

use deprs_document::Result;
use deprs_kernel::decode::ArcScores;
use deprs_kernel::{Activation, Backend, Int8Rows, Lanes, Matrix, vectorize, vectors};

use super::hidden::{DISTANCES, Hidden, SentenceTerms, between, distance_bucket};
use super::parts::Part;
use crate::layer::{Arithmetic, Input, Linear, Precision};
use crate::store::Archive;

/// Parts at a time: their hidden rows stay in the first-level cache.
const BLOCK: usize = 24;
/// The names of the two directions' output layers.
pub(super) const OUTPUTS: [&str; 2] = ["output.left", "output.right"];

#[derive(Default)]
pub struct ScorerScratch {
    indices: Vec<usize>,
    parts: Vec<Part>,
    hidden: Matrix,
    rounded: Int8Rows,
    scores: Matrix,
    scaled_weights: Vec<f32>,
}

/// Gives an arc one score.
pub struct ArcScorer {
    pub hidden: Hidden,
    /// Per direction, a weight per padded unit, and a bias.
    weights: [Vec<f32>; 2],
    biases: [f32; 2],
    /// Whether to use the quicker, rougher tanh-cube, as a network in int8 may.
    is_rough: bool,
}

impl ArcScorer {
    /// Takes each direction's `[unit][1]` weights and `[1][1]` bias.
    pub fn new(hidden: Hidden, weights: [&Matrix; 2], biases: [&Matrix; 2]) -> Self {
        let weights = weights.map(|weights| weights.transposed().row(0).to_vec());
        Self { hidden, weights, biases: biases.map(|bias| bias.row(0)[0]), is_rough: false }
    }

    pub fn load(hidden: Hidden, archive: &Archive, precision: Precision) -> Result<Self> {
        let is_rough = precision == Precision::Int8 && hidden.activation == Activation::TanhCube;
        let [left, right] = OUTPUTS.map(|name| archive.matrix(name, hidden.units, 1));
        let [left_bias, right_bias] = OUTPUTS.map(|name| archive.matrix(&format!("{name}.bias"), 1, 1));
        Ok(Self { is_rough, ..Self::new(hidden, [&left?, &right?], [&left_bias?, &right_bias?]) })
    }

    /// Sets the scores of `arcs`, left and right, and forbids all others.
    pub fn score(
        &self,
        terms: &SentenceTerms,
        arcs: &[Vec<Part>; 2],
        scratch: &mut ScorerScratch,
        scores: &mut ArcScores<f32>,
    ) {
        let hidden = &self.hidden;
        scores.reset(terms.words);
        scratch.hidden.reshape(BLOCK, hidden.units);
        for (direction, arcs) in arcs.iter().enumerate() {
            let weights = self.weights[direction].iter().zip(&hidden.unit_scales);
            scratch.scaled_weights.clear();
            scratch.scaled_weights.extend(weights.map(|(weight, scale)| weight * scale));
            let job = ArcJob {
                hidden,
                terms,
                arcs,
                direction,
                weights: &scratch.scaled_weights,
                bias: self.biases[direction],
            };
            let rows = scratch.hidden.values_mut();
            vectorize!(hidden.backend, |s| match (self.is_rough, hidden.width()) {
                // Constants let the usual cases unroll their loops and drop their checks.
                (true, 32) => job.run::<_, true>(s, 32, rows, scores),
                (true, 48) => job.run::<_, true>(s, 48, rows, scores),
                (true, 64) => job.run::<_, true>(s, 64, rows, scores),
                (true, width) => job.run::<_, true>(s, width, rows, scores),
                (false, width) => job.run::<_, false>(s, width, rows, scores),
            })
        }
    }
}

/// The arcs of one direction.
struct ArcJob<'a> {
    hidden: &'a Hidden,
    terms: &'a SentenceTerms<'a>,
    arcs: &'a [Part],
    direction: usize,
    weights: &'a [f32],
    bias: f32,
}

impl ArcJob<'_> {
    /// In three loops: the CPU overlaps many turns of a short loop, but not of a long one.
    #[inline(always)]
    fn run<S: Lanes, const ROUGH: bool>(
        &self,
        s: S,
        width: usize,
        rows: &mut [f32],
        scores: &mut ArcScores<f32>,
    ) {
        let (count, terms, slots) = (width / S::F32_LANES, *self.terms, self.hidden.slots[self.direction]);
        let (weights, rows) = (vectors::<S>(self.weights, count), S::as_mut_simd_f32s(rows).0);
        let distances =
            &vectors::<S>(self.hidden.distances.values(), DISTANCES * 2 * count)[self.direction * count..];
        // Without an infix, any term times zero will do.
        let (infix_column, has_infix) = (slots.infix.unwrap_or(0), f32::from(slots.infix.is_some()));
        for arcs in self.arcs.chunks(BLOCK) {
            let rows = &mut rows[..arcs.len() * count];
            for (row, arc) in rows.chunks_exact_mut(count).zip(arcs) {
                let (head, _, dependent) = arc.positions();
                let (heads, dependents) = (
                    terms.at::<S>(head, slots.head, count),
                    terms.at::<S>(dependent, slots.dependent, count),
                );
                let infix = between(head, dependent);
                let (starts, ends) = (
                    terms.at::<S>(infix.start, infix_column, count),
                    terms.at::<S>(infix.end, infix_column, count),
                );
                let distances =
                    &distances[distance_bucket(infix.end + 1 - infix.start) * 2 * count..][..count];
                let share = s.splat(infix.share * has_infix);
                for i in 0..count {
                    let outer = s.of(heads[i]) + s.of(dependents[i]) + s.of(distances[i]);
                    row[i] = (s.of(ends[i]) - s.of(starts[i])).mul_add(share, outer).1;
                }
            }
            for row in rows.chunks_exact_mut(count) {
                let mut sum = s.splat(0.0);
                for i in 0..count {
                    let x = s.of(row[i]);
                    let output = if ROUGH { x.rough_tanh_cube() } else { self.hidden.activation.value(x) };
                    sum = output.mul_add(s.of(weights[i]), sum);
                }
                row[0] = sum.1;
            }
            for (row, arc) in rows.chunks_exact(count).zip(arcs) {
                scores.set(arc.head.into(), arc.dependent.into(), s.of(row[0]).sum() + self.bias);
            }
        }
    }
}

/// Gives a part a score per label.
pub struct LabelScorer {
    pub hidden: Hidden,
    /// Per direction.
    pub outputs: [Linear; 2],
}

/// The best label of a part: the first label is for arcs from ROOT, and for them alone.
pub fn best_label(backend: Backend, part: Part, scores: &[f32]) -> usize {
    if part.head == 0 { 0 } else { 1 + backend.argmax(&scores[1..]) }
}

/// Replaces `labels` by the best for each of `parts`, whose scores are `[part][label]`.
pub fn best_labels(backend: Backend, parts: &[Part], scores: &Matrix, labels: &mut Vec<u32>) {
    labels.clear();
    for (index, &part) in parts.iter().enumerate() {
        labels.push(best_label(backend, part, &scores.row(index)[..scores.columns()]) as u32);
    }
}

impl LabelScorer {
    pub fn load(hidden: Hidden, archive: &Archive, labels: usize, arithmetic: Arithmetic) -> Result<Self> {
        let [left, right] =
            OUTPUTS.map(|name| Linear::affine(archive, name, [hidden.units, labels], arithmetic));
        Ok(Self { hidden, outputs: [left?, right?] })
    }

    pub fn labels(&self) -> usize {
        self.outputs[0].outputs()
    }

    /// Calls `visit` with the index and the scores of each of `parts`, in no fixed order.
    pub fn score(
        &self,
        terms: &SentenceTerms,
        parts: &[Part],
        scratch: &mut ScorerScratch,
        mut visit: impl FnMut(usize, &mut [f32]),
    ) {
        let ScorerScratch { indices, parts: chosen, hidden, rounded, scores, .. } = scratch;
        for (direction, output) in self.outputs.iter().enumerate() {
            indices.clear();
            indices.extend((0..parts.len()).filter(|&index| parts[index].direction() == direction));
            chosen.clear();
            chosen.extend(indices.iter().map(|&index| parts[index]));
            for (indices, parts) in indices.chunks(BLOCK).zip(chosen.chunks(BLOCK)) {
                self.hidden.inputs(terms, parts, hidden);
                self.hidden.activate(hidden);
                output.forward(Input::Floats(hidden), rounded, scores);
                for (row, &index) in indices.iter().enumerate() {
                    visit(index, &mut scores.row_mut(row)[..self.labels()]);
                }
            }
        }
    }

    /// Writes `[part][label]`.
    pub fn score_into(
        &self,
        terms: &SentenceTerms,
        parts: &[Part],
        scratch: &mut ScorerScratch,
        target: &mut Matrix,
    ) {
        target.reshape(parts.len(), self.labels());
        self.score(terms, parts, scratch, |index, scores| {
            target.row_mut(index)[..scores.len()].copy_from_slice(scores)
        });
    }
}
