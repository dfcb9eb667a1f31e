//! The losses. Each scores one sentence, and returns the parts that have a gradient.

use super::corpus::Gold;
use crate::decode::NoTree;
use crate::kernel::{Backend, Matrix};
use crate::network::{Decoder, Part, Search, Tables, WeightedParts, best_label, parts_of_tree};

/// Smaller gradients at an arc are not worth a backward pass.
const NEGLIGIBLE: f32 = 1e-4;

#[derive(Default)]
pub(super) struct Losses {
    pub weighted: WeightedParts,
    search: Search,
    gold_heads: Vec<u32>,
    /// The predicted tree's and the gold tree's.
    parts: [Vec<Part>; 2],
    labels: [Vec<(usize, f32)>; 2],
    probabilities: Vec<f32>,
}

/// Turns `scores` into `weight` times the gradient of the cross-entropy with `gold`, and returns that loss.
fn cross_entropy(backend: Backend, scores: &mut [f32], gold: usize, weight: f32) -> f32 {
    let gold_score = scores[gold] - backend.max(scores);
    backend.softmax(scores);
    let loss = -gold_score - backend.max(scores).ln();
    scores[gold] -= 1.0;
    scores.iter_mut().for_each(|score| *score *= weight);
    loss
}

/// Replaces the tag scores of the sentence whose ROOT is row `root` by their gradient.
pub(super) fn tag_loss(
    backend: Backend,
    tag_scores: &mut [Matrix; 3],
    root: usize,
    gold: &[Gold],
    weight: f32,
) -> f32 {
    let mut loss = 0.0;
    for (column, scores) in tag_scores.iter_mut().enumerate() {
        let tags = scores.columns();
        for (row, tag) in (root..).zip([None].into_iter().chain(gold.iter().map(|gold| gold.tags[column]))) {
            match tag.filter(|_| tags > 0) {
                Some(tag) => {
                    loss += weight
                        * cross_entropy(backend, &mut scores.row_mut(row)[..tags], tag as usize, weight)
                }
                None => scores.row_mut(row).fill(0.0),
            }
        }
    }
    loss
}

impl Losses {
    /// The paper's equation 8: the best tree under scores plus costs, less the gold tree. A word
    /// with an unknown head or label keeps the predicted one, at no cost.
    pub fn max_margin(
        &mut self,
        tables: &mut Tables,
        gold: &[Gold],
        siblings: bool,
        margin: f32,
        weight: f32,
    ) -> Result<f32, NoTree> {
        // Every choice costs the margin, and the right one gets it back.
        let cost = |part: Part, scores: &mut [f32]| match gold[usize::from(part.modifier) - 1] {
            Gold { head: None, .. } => 0.0,
            Gold { head: Some(head), .. } if head != u32::from(part.head) => margin,
            Gold { label: None, .. } => 0.0,
            Gold { label: Some(label), .. } => {
                scores[label as usize] -= margin;
                margin
            }
        };
        if siblings {
            self.search.decode_siblings(tables, None, cost)?;
        } else {
            self.search.score_arcs(tables, cost);
            self.search.decode_arcs(Decoder::Eisner)?;
        }
        self.gold_heads.clear();
        self.gold_heads.extend(
            gold.iter().zip(&self.search.heads).map(|(gold, &predicted)| gold.head.unwrap_or(predicted)),
        );

        let backend = tables.params.backend;
        for (side, heads) in [&self.search.heads, &self.gold_heads].into_iter().enumerate() {
            let (parts, labels) = (&mut self.parts[side], &mut self.labels[side]);
            parts_of_tree(heads, siblings, parts);
            labels.resize(parts.len(), (0, 0.0));
            tables.score(parts, |word, scores| {
                let cost = if side == 0 { cost(parts[word], scores) } else { 0.0 };
                let known = gold[word].head.and(gold[word].label).filter(|_| side == 1);
                let label =
                    known.map_or_else(|| best_label(backend, parts[word], scores), |label| label as usize);
                labels[word] = (label, scores[label] + cost);
            });
        }
        let labelled_part = |side: usize, word: usize| (self.parts[side][word], self.labels[side][word].0);
        let differing = (0..gold.len()).filter(|&word| labelled_part(0, word) != labelled_part(1, word));
        let loss: f32 = differing.clone().map(|word| self.labels[0][word].1 - self.labels[1][word].1).sum();
        self.weighted.reset(tables.scorer.outputs);
        // A gold tree with crossing arcs can outscore every projective tree.
        if loss <= 0.0 {
            return Ok(0.0);
        }
        for word in differing {
            for (side, sign) in [(0, 1.0), (1, -1.0)] {
                let (part, label) = labelled_part(side, word);
                self.weighted.push(part)[label] = sign * weight;
            }
        }
        Ok(weight * loss)
    }

    /// Cross-entropy over each word's heads.
    pub fn heads(&mut self, tables: &mut Tables, gold: &[Gold], weight: f32) -> f32 {
        self.search.score_arcs(tables, |_, _| 0.0);
        self.weighted.reset(1);
        let mut loss = 0.0;
        for (modifier, head) in (1..).zip(gold).filter_map(|(modifier, gold)| Some((modifier, gold.head?))) {
            self.probabilities.clear();
            self.probabilities.extend(self.search.arcs.heads_of(modifier));
            loss += cross_entropy(tables.params.backend, &mut self.probabilities, head as usize, 1.0);
            for (head, &slope) in
                self.probabilities.iter().enumerate().filter(|(_, slope)| slope.abs() > NEGLIGIBLE)
            {
                self.weighted.push(Part::arc(head, modifier))[0] = weight * slope;
            }
        }
        weight * loss
    }

    /// Cross-entropy over the labels of the gold arcs. An arc from ROOT has no choice.
    pub fn labels(&mut self, tables: &mut Tables, gold: &[Gold], weight: f32) -> f32 {
        let [parts, _] = &mut self.parts;
        parts.clear();
        let labelled = (1..).zip(gold).filter(|(_, gold)| gold.label.is_some_and(|label| label > 0));
        parts.extend(labelled.filter_map(|(modifier, gold)| Some(Part::arc(gold.head? as usize, modifier))));
        self.weighted.reset(tables.scorer.outputs);
        let (backend, mut loss) = (tables.params.backend, 0.0);
        tables.score(parts, |index, scores| {
            let label = gold[usize::from(parts[index].modifier) - 1].label.unwrap_or(1) as usize;
            loss += cross_entropy(backend, &mut scores[1..], label - 1, weight);
            self.weighted.push(parts[index])[1..scores.len()].copy_from_slice(&scores[1..]);
        });
        weight * loss
    }
}
