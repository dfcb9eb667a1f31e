//! The output layers over a [`Hidden`] layer: one score for an arc, or a score per label for a part.

use deprs_document::Result;
use deprs_kernel::decode::ArcScores;
use deprs_kernel::{Activation, Backend, Int8Rows, Lanes, Matrix, padded, vectorize, vectors, vectors_mut};

use super::candidates::{Candidates, STRETCH};
use super::hidden::{DISTANCES, Hidden, SentenceTerms, between, distance_bucket};
use super::parts::Part;
use crate::layer::{Arithmetic, Input, Linear, Precision};
use crate::store::Archive;

/// Parts at a time: their hidden rows stay in the first-level cache.
const BLOCK: usize = 24;
/// Arcs wait until there are so many. A word's heads may then add a stretch more.
const WAITING_ARCS: usize = 48;
const MOST_WAITING: usize = padded(WAITING_ARCS + STRETCH);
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
    /// Per distance, its bucket and the share of each word of the infix.
    by_distance: Vec<(u8, f32)>,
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

    /// Sets the scores of `arcs`, and forbids all others.
    pub fn score(
        &self,
        terms: &SentenceTerms,
        arcs: &Candidates,
        scratch: &mut ScorerScratch,
        scores: &mut ArcScores<f32>,
    ) {
        let ScorerScratch { hidden: sums, scaled_weights, by_distance, .. } = scratch;
        let hidden = &self.hidden;
        scores.reset(terms.words);
        sums.reshape(MOST_WAITING, 1);
        // Without an infix, any term times zero will do.
        let has_infix = f32::from(hidden.slots[0].infix.is_some());
        by_distance.clear();
        by_distance.extend((0..=terms.words).map(|distance| {
            (distance_bucket(distance) as u8, between(0, distance.max(1)).share * has_infix)
        }));
        for direction in 0..2 {
            let weights = self.weights[direction].iter().zip(&hidden.unit_scales);
            scaled_weights.clear();
            scaled_weights.extend(weights.map(|(weight, scale)| weight * scale));
            let job = ArcJob { scorer: self, terms, arcs, direction, weights: scaled_weights, by_distance };
            let sums = sums.values_mut();
            // Constants let the usual cases unroll their loops and drop their checks.
            match (self.is_rough, hidden.width()) {
                (true, 32) => job.run::<true, 32>(sums, scores),
                (true, 48) => job.run::<true, 48>(sums, scores),
                (true, 64) => job.run::<true, 64>(sums, scores),
                (true, _) => job.run::<true, 0>(sums, scores),
                (false, _) => job.run::<false, 0>(sums, scores),
            }
        }
    }
}

/// The arcs of one direction.
struct ArcJob<'a> {
    scorer: &'a ArcScorer,
    terms: &'a SentenceTerms<'a>,
    arcs: &'a Candidates,
    direction: usize,
    weights: &'a [f32],
    by_distance: &'a [(u8, f32)],
}

impl ArcJob<'_> {
    /// `WIDTH` is that of the hidden layer, or 0 for any.
    fn run<const ROUGH: bool, const WIDTH: usize>(&self, sums: &mut [f32], scores: &mut ArcScores<f32>) {
        let hidden = &self.scorer.hidden;
        vectorize!(hidden.backend, |s| {
            let width = if WIDTH == 0 { hidden.width() } else { WIDTH };
            match self.direction {
                0 => self.score::<_, ROUGH, 0>(s, width, sums, scores),
                _ => self.score::<_, ROUGH, 1>(s, width, sums, scores),
            }
        })
    }

    /// Each arc leaves one register in `sums`. Their lanes are added for many arcs at a time.
    #[inline(always)]
    fn score<S: Lanes, const ROUGH: bool, const DIRECTION: usize>(
        &self,
        s: S,
        width: usize,
        sums: &mut [f32],
        scores: &mut ArcScores<f32>,
    ) {
        let (hidden, by_distance) = (&self.scorer.hidden, self.by_distance);
        let (count, terms, slots) = (width / S::F32_LANES, *self.terms, hidden.slots[DIRECTION]);
        let distances = &vectors::<S>(hidden.distances.values(), DISTANCES * 2 * count)[DIRECTION * count..];
        let (weights, sums) = (vectors::<S>(self.weights, count), vectors_mut::<S>(sums, MOST_WAITING));
        let [of_heads, of_dependents, infixes] = [
            terms.column::<S>(slots.head, count),
            terms.column::<S>(slots.dependent, count),
            terms.column::<S>(slots.infix.unwrap_or(0), count),
        ];
        let (mut places, mut waiting) = ([0_u32; MOST_WAITING], 0);
        for (dependent, first, set) in self.arcs.sets(DIRECTION) {
            // An infix is the prefix sum before the later word, less that of the earlier one.
            let (dependents, near) = (of_dependents.at(dependent), infixes.at(dependent - DIRECTION));
            let (first_place, arcs) = (scores.place(0, dependent), set.count_ones() as usize);
            let mut rest = set;
            for (total, place) in sums[waiting..][..arcs].iter_mut().zip(&mut places[waiting..][..arcs]) {
                let head = first + rest.trailing_zeros() as usize;
                rest &= rest.wrapping_sub(1);
                let (heads, far) = (of_heads.at(head), infixes.at(head + DIRECTION - 1));
                let (bucket, share) =
                    by_distance[if DIRECTION == 0 { head - dependent } else { dependent - head }];
                let distances = &distances[usize::from(bucket) * 2 * count..][..count];
                let (starts, ends) = if DIRECTION == 0 { (near, far) } else { (far, near) };
                let mut sum = s.splat(0.0);
                for i in 0..count {
                    let outer = s.of(heads[i]) + s.of(dependents[i]) + s.of(distances[i]);
                    let x = (s.of(ends[i]) - s.of(starts[i])).mul_add(s.splat(share), outer);
                    let output = if ROUGH { x.rough_tanh_cube() } else { hidden.activation.value(x) };
                    sum = output.mul_add(s.of(weights[i]), sum);
                }
                (*total, *place) = (sum.1, (first_place + head) as u32);
            }
            waiting += arcs;
            if waiting >= WAITING_ARCS {
                self.finish(s, sums, &places[..waiting], scores);
                waiting = 0;
            }
        }
        self.finish(s, sums, &places[..waiting], scores);
    }

    /// Turns the first `sums` into the scores at `places`.
    #[inline(always)]
    fn finish<S: Lanes>(&self, s: S, sums: &[S::f32s], places: &[u32], scores: &mut ArcScores<f32>) {
        for (sums, places) in sums.chunks_exact(S::F32_LANES).zip(places.chunks(S::F32_LANES)) {
            let totals = [(s.sum_each(sums) + s.splat(self.scorer.biases[self.direction])).1];
            for (&place, &total) in places.iter().zip(bytemuck::cast_slice::<_, f32>(&totals)) {
                scores.set_at(place as usize, total);
            }
        }
    }
}

/// Gives a part a score per label.
pub struct LabelScorer {
    pub hidden: Hidden,
    /// Per direction.
    pub outputs: [Linear; 2],
    /// Whether to use the quicker, rougher tanh-cube, as a network in int8 may.
    pub(super) is_rough: bool,
}

/// The best label of a part: the first label is for arcs from ROOT, and for them alone.
pub fn best_label(backend: Backend, part: Part, scores: &[f32]) -> usize {
    if part.head == 0 { 0 } else { 1 + backend.argmax(&scores[1..]) }
}

/// Replaces `labels` by the best for each of `parts`, whose scores are `[part][label]`.
pub fn best_labels(backend: Backend, parts: &[Part], scores: &Matrix, labels: &mut Vec<u32>) {
    backend.argmax_rows(scores, 1..scores.columns(), labels);
    for (label, part) in labels.iter_mut().zip(parts) {
        *label = if part.head == 0 { 0 } else { 1 + *label };
    }
}

impl LabelScorer {
    pub fn new(hidden: Hidden, outputs: [Linear; 2]) -> Self {
        Self { hidden, outputs, is_rough: false }
    }

    pub fn load(hidden: Hidden, archive: &Archive, labels: usize, arithmetic: Arithmetic) -> Result<Self> {
        let [left, right] =
            OUTPUTS.map(|name| Linear::affine(archive, name, [hidden.units, labels], arithmetic));
        Ok(Self::new(hidden, [left?, right?]))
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
        self.score_padded(terms, parts, scratch, |index, scores| visit(index, &mut scores[..self.labels()]));
    }

    fn score_padded(
        &self,
        terms: &SentenceTerms,
        parts: &[Part],
        scratch: &mut ScorerScratch,
        mut visit: impl FnMut(usize, &mut [f32]),
    ) {
        let ScorerScratch { indices, parts: chosen, hidden, rounded, scores, .. } = scratch;
        for (direction, output) in self.outputs.iter().enumerate() {
            // Each index is written and then kept or not, since a branch here is mispredicted all the time.
            indices.resize(parts.len(), 0);
            let mut kept = 0;
            for (index, part) in parts.iter().enumerate() {
                indices[kept] = index;
                kept += usize::from(part.direction() == direction);
            }
            chosen.clear();
            chosen.extend(indices[..kept].iter().map(|&index| parts[index]));
            for (indices, parts) in indices[..kept].chunks(BLOCK).zip(chosen.chunks(BLOCK)) {
                self.hidden.inputs(terms, parts, hidden);
                if self.is_rough {
                    self.hidden.activate_to_bytes(hidden, rounded);
                    output.forward(Input::Bytes(rounded), &mut Int8Rows::default(), scores);
                } else {
                    self.hidden.activate(hidden);
                    output.forward(Input::Floats(hidden), rounded, scores);
                }
                for (row, &index) in indices.iter().enumerate() {
                    visit(index, scores.row_mut(row));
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
        self.score_padded(terms, parts, scratch, |index, scores| {
            target.row_mut(index).copy_from_slice(scores)
        });
    }
}
