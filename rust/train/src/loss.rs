//! The objectives. Each scores one sentence, returns its loss times `weight`, and leaves the parts that
//! have a gradient in [`Losses::weighted`].

use deprs_kernel::Backend;
use deprs_kernel::decode::NoTree;
use deprs_model::head::{
    ArcScorer, Decoder, LabelScorer, Part, Search, SentenceTerms, best_label, list_arcs, parts_of_tree,
};
use deprs_model::inventory::{FEATS, Inventory};

use super::example::Targets;
use super::scorer::WeightedParts;

/// Smaller gradients at an arc are not worth a backward pass.
const NEGLIGIBLE: f32 = 1e-4;

#[derive(Default)]
pub(crate) struct Losses {
    pub weighted: WeightedParts,
    search: Search,
    gold_heads: Vec<u32>,
    predicted: ScoredTree,
    gold: ScoredTree,
    probabilities: Vec<f32>,
}

/// Per word.
#[derive(Default)]
struct ScoredTree {
    parts: Vec<Part>,
    /// The label, and the score with it.
    choices: Vec<(usize, f32)>,
}

/// Turns `scores` into `weight` times the gradient of the cross-entropy with `gold`, and returns that loss.
pub(crate) fn cross_entropy(backend: Backend, scores: &mut [f32], gold: usize, weight: f32) -> f32 {
    let gold_score = scores[gold] - backend.max(scores);
    backend.softmax(scores);
    let loss = -gold_score - backend.max(scores).ln();
    scores[gold] -= 1.0;
    for score in scores {
        *score *= weight;
    }
    weight * loss
}

/// As [`cross_entropy`], where the answer is known only to be one of those that are `possible`.
pub(crate) fn marginal_cross_entropy(
    backend: Backend,
    scores: &mut [f32],
    possible: &[bool],
    weight: f32,
) -> f32 {
    backend.softmax(scores);
    let share: f32 =
        scores.iter().zip(possible).filter(|(_, is_possible)| **is_possible).map(|(own, _)| own).sum();
    let share = share.max(1e-30);
    for (score, &is_possible) in scores.iter_mut().zip(possible) {
        *score *= weight * if is_possible { 1.0 - 1.0 / share } else { 1.0 };
    }
    -weight * share.ln()
}

/// What a part costs in loss-augmented decoding: every choice costs `margin`, and the right label gets
/// it back in `scores`. A word whose head or label is unknown costs nothing for it.
fn cost(targets: &[Targets], margin: f32, part: Part, scores: &mut [f32]) -> f32 {
    match targets[usize::from(part.dependent) - 1] {
        Targets { head: None, .. } => 0.0,
        Targets { head: Some(head), .. } if head != u32::from(part.head) => margin,
        Targets { label: None, .. } => 0.0,
        Targets { label: Some(label), .. } => {
            scores[label as usize] -= margin;
            margin
        }
    }
}

impl Losses {
    /// The paper's equation 8: the best tree under scores plus costs, less the gold tree. A word
    /// with an unknown head or label keeps the predicted one.
    pub fn max_margin(
        &mut self,
        scorer: &LabelScorer,
        terms: &SentenceTerms,
        targets: &[Targets],
        margin: f32,
        weight: f32,
    ) -> Result<f32, NoTree> {
        let Self { weighted, search, gold_heads, predicted, gold, .. } = self;
        let (backend, siblings) = (scorer.hidden.backend, scorer.hidden.slots[0].sibling.is_some());
        let cost = |part: Part, scores: &mut [f32]| cost(targets, margin, part, scores);
        if siblings {
            search.decode_siblings(scorer, terms, None, cost)?;
        } else {
            search.score_labelled_arcs(scorer, terms, cost);
            search.decode_arcs(backend, Decoder::Eisner)?;
        }

        parts_of_tree(&search.heads, siblings, &mut predicted.parts);
        predicted.choices.resize(targets.len(), (0, 0.0));
        scorer.score(terms, &predicted.parts, &mut search.scorer, |word, scores| {
            let cost = cost(predicted.parts[word], scores);
            let label = best_label(backend, predicted.parts[word], scores);
            predicted.choices[word] = (label, scores[label] + cost);
        });

        gold_heads.clear();
        gold_heads.extend(targets.iter().zip(&search.heads).map(|(word, &found)| word.head.unwrap_or(found)));
        parts_of_tree(gold_heads, siblings, &mut gold.parts);
        gold.choices.resize(targets.len(), (0, 0.0));
        scorer.score(terms, &gold.parts, &mut search.scorer, |word, scores| {
            let label = match targets[word].head.and(targets[word].label) {
                Some(label) => label as usize,
                None => best_label(backend, gold.parts[word], scores),
            };
            gold.choices[word] = (label, scores[label]);
        });

        let differs = |&word: &usize| {
            predicted.parts[word] != gold.parts[word] || predicted.choices[word].0 != gold.choices[word].0
        };
        let differing = (0..targets.len()).filter(differs);
        let loss: f32 = differing.clone().map(|word| predicted.choices[word].1 - gold.choices[word].1).sum();
        weighted.reset(scorer.labels());
        // A gold tree with crossing arcs can outscore every projective tree.
        if loss <= 0.0 {
            return Ok(0.0);
        }
        for word in differing {
            weighted.push(predicted.parts[word])[predicted.choices[word].0] = weight;
            weighted.push(gold.parts[word])[gold.choices[word].0] = -weight;
        }
        Ok(weight * loss)
    }

    /// Cross-entropy over each word's heads.
    pub fn heads(
        &mut self,
        scorer: &ArcScorer,
        terms: &SentenceTerms,
        targets: &[Targets],
        weight: f32,
    ) -> f32 {
        let Self { weighted, search, probabilities, .. } = self;
        list_arcs(terms.words, |_| |_| true, &mut search.candidates);
        scorer.score(terms, &search.candidates, &mut search.scorer, &mut search.arcs);
        weighted.reset(1);
        let mut loss = 0.0;
        for (dependent, word) in (1..).zip(targets) {
            let Some(head) = word.head else { continue };
            probabilities.clear();
            probabilities.extend(search.arcs.heads_of(dependent));
            loss += cross_entropy(scorer.hidden.backend, probabilities, head as usize, 1.0);
            for (head, gradient) in probabilities.iter().enumerate() {
                if gradient.abs() > NEGLIGIBLE {
                    weighted.push(Part::arc(head, dependent))[0] = weight * gradient;
                }
            }
        }
        weight * loss
    }

    /// Cross-entropy over the labels of the gold arcs. An arc from ROOT has no choice.
    pub fn labels(
        &mut self,
        scorer: &LabelScorer,
        terms: &SentenceTerms,
        targets: &[Targets],
        weight: f32,
    ) -> f32 {
        let Self { weighted, search, gold, .. } = self;
        gold.parts.clear();
        gold.choices.clear();
        for (dependent, word) in (1..).zip(targets) {
            if let (Some(head), Some(label @ 1..)) = (word.head, word.label) {
                gold.parts.push(Part::arc(head as usize, dependent));
                gold.choices.push((label as usize, 0.0));
            }
        }
        weighted.reset(scorer.labels());
        let mut loss = 0.0;
        scorer.score(terms, &gold.parts, &mut search.scorer, |index, scores| {
            loss += cross_entropy(scorer.hidden.backend, &mut scores[1..], gold.choices[index].0 - 1, weight);
            weighted.push(gold.parts[index])[1..scores.len()].copy_from_slice(&scores[1..]);
        });
        loss
    }
}

/// The loss of FEATS: a cross-entropy for each feature, in which having no value scores 0.
pub(crate) struct FeatureLoss {
    /// Per feature, its values. It is empty if the network scores whole bundles.
    groups: Vec<Vec<u32>>,
    /// Per bundle, its values.
    bundles: Vec<Vec<u32>>,
}

impl FeatureLoss {
    pub fn new(inventory: &Inventory) -> Self {
        let bundles =
            inventory.tags[FEATS].strings().iter().map(|bundle| inventory.features_of(bundle).collect());
        Self { groups: super::vocabularies::feature_groups(inventory), bundles: bundles.collect() }
    }

    /// As [`cross_entropy`], which it is for whole bundles.
    pub fn loss(&self, backend: Backend, scores: &mut [f32], bundle: u32, weight: f32) -> f32 {
        if self.groups.is_empty() {
            return cross_entropy(backend, scores, bundle as usize, weight);
        }
        let answers = &self.bundles[bundle as usize];
        let mut loss: f32 = answers.iter().map(|&value| -scores[value as usize]).sum();
        // Most scores are far below 0, and exponentials are slow.
        for score in scores.iter_mut() {
            *score = if *score < -12.0 { 0.0 } else { score.min(60.0).exp() };
        }
        for group in &self.groups {
            let total = 1.0 + group.iter().map(|&value| scores[value as usize]).sum::<f32>();
            if total > 1.0 {
                loss += total.ln();
                for &value in group {
                    scores[value as usize] *= weight / total;
                }
            }
        }
        for &value in answers {
            scores[value as usize] -= weight;
        }
        weight * loss
    }
}
