//! From a sentence's tables to its best tree: lists the parts, scores them and decodes.

use serde::{Deserialize, Serialize};

use super::{Params, Part, Scorer, ScorerPass};
use crate::decode::{ArcScores, ChuLiuEdmonds, Eisner, NoTree, SiblingEisner, SiblingScores, all_arcs};
use crate::kernel::{Backend, Matrix};

/// Which trees a first-order model may produce.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Decoder {
    /// Projective trees.
    Eisner,
    /// Any tree, by Chu-Liu-Edmonds.
    Mst,
}

/// One encoded sentence, and a scorer over it.
pub(crate) struct Tables<'a> {
    pub scorer: &'a Scorer,
    pub params: &'a Params,
    pub tables: &'a Matrix,
    pub pass: &'a mut ScorerPass,
    /// ROOT's row.
    pub root: usize,
    pub words: usize,
}

impl Tables<'_> {
    pub fn score(&mut self, parts: &[Part], visit: impl FnMut(usize, &mut [f32])) {
        self.scorer.score(self.params, self.tables, self.root, parts, self.pass, visit);
    }
}

/// The best label of a part: the first label is for arcs from ROOT, and for them alone.
pub(crate) fn best_label(backend: Backend, part: Part, scores: &[f32]) -> usize {
    if part.head == 0 { 0 } else { 1 + backend.argmax(&scores[1..]) }
}

/// The score of a part under its best label.
#[inline]
fn best_score(backend: Backend, part: Part, scores: &[f32]) -> f32 {
    if part.head == 0 { scores[0] } else { backend.max(&scores[1..]) }
}

#[derive(Default)]
pub(crate) struct Search {
    /// The latest first-order scores.
    pub arcs: ArcScores<f32>,
    /// The latest tree.
    pub heads: Vec<u32>,
    parts: Vec<Part>,
    part_scores: Vec<f32>,
    siblings: SiblingScores<f32>,
    /// `[head][modifier]`
    allowed: Vec<bool>,
    eisner: Eisner<f32>,
    mst: ChuLiuEdmonds<f32>,
    sibling_eisner: SiblingEisner<f32>,
}

impl Search {
    /// Fills `self.arcs`. Where parts have label scores, `adjust` may change them, and returns a cost to add.
    pub fn score_arcs(&mut self, tables: &mut Tables, adjust: impl Fn(Part, &mut [f32]) -> f32) {
        let Self { arcs, parts, .. } = self;
        arcs.reset(tables.words);
        if tables.scorer.outputs == 1 {
            return tables.scorer.score_all_arcs(
                tables.params,
                tables.tables,
                tables.root,
                tables.pass,
                arcs,
            );
        }
        parts.clear();
        all_arcs(tables.words).for_each(|(head, modifier)| parts.push(Part::arc(head, modifier)));
        let backend = tables.params.backend;
        tables.score(parts, |index, scores| {
            let part = parts[index];
            let cost = adjust(part, scores);
            arcs.set(part.head.into(), part.modifier.into(), best_score(backend, part, scores) + cost);
        });
    }

    /// Decodes `self.arcs` into `self.heads`.
    pub fn decode_arcs(&mut self, decoder: Decoder) -> Result<(), NoTree> {
        match decoder {
            Decoder::Eisner => self.eisner.decode(&self.arcs, &mut self.heads),
            Decoder::Mst => self.mst.decode(&self.arcs, &mut self.heads),
        }
    }

    /// Finds the best second-order tree. With a `beam`, only arcs within it of their modifier's best
    /// in `self.arcs` are scored, and those of `self.heads`, so that a tree always remains.
    pub fn decode_siblings(
        &mut self,
        tables: &mut Tables,
        beam: Option<f32>,
        adjust: impl Fn(Part, &mut [f32]) -> f32,
    ) -> Result<(), NoTree> {
        let Self { arcs, heads, parts, part_scores, siblings, allowed, .. } = self;
        let (size, backend) = (tables.words + 1, tables.params.backend);
        allowed.clear();
        allowed.resize(size * size, beam.is_none());
        if let Some(beam) = beam {
            for modifier in 1..size {
                let floor = backend.max(arcs.heads_of(modifier)) - beam;
                for (head, &score) in arcs.heads_of(modifier).iter().enumerate() {
                    allowed[head * size + modifier] = score >= floor || head == heads[modifier - 1] as usize;
                }
            }
        }
        siblings.reset(tables.words);
        parts.clear();
        for (head, allowed) in allowed.chunks(size).enumerate() {
            for modifier in (1..size).filter(|&modifier| modifier != head && allowed[modifier]) {
                let candidates = SiblingScores::<f32>::siblings(head, modifier);
                parts.extend(
                    candidates
                        .filter(|&sibling| sibling == head || allowed[sibling])
                        .map(|sibling| Part::new(head, sibling, modifier)),
                );
            }
            // Long sentences have millions of parts, so they are scored a few heads at a time.
            if parts.len() >= 4096 || head == tables.words {
                part_scores.resize(parts.len(), 0.0);
                tables.score(parts, |index, scores| {
                    let cost = adjust(parts[index], scores);
                    part_scores[index] = best_score(backend, parts[index], scores) + cost;
                });
                for (part, &score) in parts.drain(..).zip(part_scores.iter()) {
                    let (head, sibling, modifier) = part.positions();
                    siblings.push(head, sibling, modifier, score);
                }
            }
        }
        self.sibling_eisner.decode(siblings, heads)
    }
}
