//! From a sentence's terms to its best tree: lists the parts, scores them and decodes.

use deprs_kernel::decode::{
    ArcScores, ChuLiuEdmonds, Eisner, NoTree, SiblingEisner, SiblingScores, all_arcs, move_to_better_heads,
};
use deprs_kernel::{Backend, vectorize};
use serde::{Deserialize, Serialize};

use super::candidates::Candidates;
use super::hidden::SentenceTerms;
use super::parts::Part;
use super::scorer::{LabelScorer, ScorerScratch};

/// Long sentences have millions of sibling parts, so they are scored about so many at a time.
const PARTS_AT_A_TIME: usize = 4096;

/// A word leaves Eisner's tree for a head whose score is higher by so much: about four times as likely.
const CROSSING_MARGIN: f32 = 1.5;

/// Which trees a first-order model may produce.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Decoder {
    /// Projective trees.
    Eisner,
    /// Any tree, by Chu-Liu-Edmonds.
    Mst,
    /// Eisner's tree, in which a word then moves to a head that is far likelier, even if the arc crosses.
    Crossing,
}

/// The score of a part under its best label.
#[inline]
fn best_score(backend: Backend, part: Part, scores: &[f32]) -> f32 {
    if part.head == 0 { scores[0] } else { backend.max(&scores[1..]) }
}

#[derive(Default)]
pub struct Search {
    /// The latest first-order scores.
    pub arcs: ArcScores<f32>,
    /// The latest tree.
    pub heads: Vec<u32>,
    /// Whether it is known to have no crossing arcs.
    pub is_projective: bool,
    pub scorer: ScorerScratch,
    pub candidates: Candidates,
    parts: Vec<Part>,
    part_scores: Vec<f32>,
    siblings: SiblingScores<f32>,
    /// `[head][dependent]`
    allowed: Vec<bool>,
    probabilities: Vec<f32>,
    eisner: Eisner<f32>,
    mst: ChuLiuEdmonds<f32>,
    sibling_eisner: SiblingEisner<f32>,
}

impl Search {
    /// Fills `self.arcs` with each arc's best label's score. `adjust` may change the labels' scores, and
    /// returns a cost to add.
    pub fn score_labelled_arcs(
        &mut self,
        scorer: &LabelScorer,
        terms: &SentenceTerms,
        adjust: impl Fn(Part, &mut [f32]) -> f32,
    ) {
        let Self { arcs, parts, scorer: scratch, .. } = self;
        arcs.reset(terms.words);
        parts.clear();
        parts.extend(all_arcs(terms.words).map(|(head, dependent)| Part::arc(head, dependent)));
        scorer.score(terms, parts, scratch, |index, scores| {
            let (part, backend) = (parts[index], scorer.hidden.backend);
            let cost = adjust(part, scores);
            arcs.set(part.head.into(), part.dependent.into(), best_score(backend, part, scores) + cost);
        });
    }

    /// Decodes `self.arcs` into `self.heads`.
    pub fn decode_arcs(&mut self, backend: Backend, decoder: Decoder) -> Result<(), NoTree> {
        self.is_projective = false;
        if decoder == Decoder::Mst {
            return vectorize!(backend, |_| self.mst.decode(&self.arcs, &mut self.heads));
        }
        vectorize!(backend, |_| self.eisner.decode(&self.arcs, &mut self.heads))?;
        self.is_projective = decoder == Decoder::Eisner || self.eisner.is_greedy;
        if !self.is_projective {
            move_to_better_heads(&self.arcs, &mut self.heads, CROSSING_MARGIN);
        }
        Ok(())
    }

    /// The probability of the head that `self.heads` gives `dependent`, by `self.arcs` over `temperature`.
    pub fn head_probability(&mut self, backend: Backend, dependent: usize, temperature: f32) -> f32 {
        self.probabilities.clear();
        self.probabilities.extend(self.arcs.heads_of(dependent).iter().map(|score| score / temperature));
        backend.softmax(&mut self.probabilities);
        self.probabilities[self.heads[dependent - 1] as usize]
    }

    /// Finds the best second-order tree. With a `beam`, only arcs within it of their dependent's best
    /// in `self.arcs` are scored, and those of `self.heads`, so that a tree always remains.
    pub fn decode_siblings(
        &mut self,
        scorer: &LabelScorer,
        terms: &SentenceTerms,
        beam: Option<f32>,
        adjust: impl Fn(Part, &mut [f32]) -> f32,
    ) -> Result<(), NoTree> {
        let Self { arcs, heads, parts, part_scores, siblings, allowed, scorer: scratch, .. } = self;
        let (size, backend) = (terms.words + 1, scorer.hidden.backend);
        allowed.clear();
        allowed.resize(size * size, beam.is_none());
        if let Some(beam) = beam {
            for dependent in 1..size {
                let floor = backend.max(arcs.heads_of(dependent)) - beam;
                for (head, &score) in arcs.heads_of(dependent).iter().enumerate() {
                    allowed[head * size + dependent] =
                        score >= floor || head == heads[dependent - 1] as usize;
                }
            }
        }
        siblings.reset(terms.words);
        parts.clear();
        for (head, allowed) in allowed.chunks(size).enumerate() {
            for dependent in (1..size).filter(|&dependent| dependent != head && allowed[dependent]) {
                for sibling in SiblingScores::<f32>::siblings(head, dependent) {
                    if sibling == head || allowed[sibling] {
                        parts.push(Part::new(head, sibling, dependent));
                    }
                }
            }
            if parts.len() >= PARTS_AT_A_TIME || head == terms.words {
                part_scores.resize(parts.len(), 0.0);
                scorer.score(terms, parts, scratch, |index, scores| {
                    let cost = adjust(parts[index], scores);
                    part_scores[index] = best_score(backend, parts[index], scores) + cost;
                });
                for (part, &score) in parts.drain(..).zip(part_scores.iter()) {
                    let (head, sibling, dependent) = part.positions();
                    siblings.push(head, sibling, dependent, score);
                }
            }
        }
        self.sibling_eisner.decode(siblings, heads)
    }
}
