//! A learned choice among the lemmas that a word may have (after Müller et al., Lemming, 2015).
//!
//! It weighs a rule with the word's features and ending, and its result with how raw text uses that string.

use super::edit_rule::EditRule;
use super::guess::{Candidate, Guesser};
use super::query::Query;
use crate::perceptron::Classifier;
use crate::spelling::{hash, key, prefix, suffix};

/// Further candidates are seldom right, and each costs time.
const MOST_CANDIDATES: usize = 7;

#[derive(Clone, Debug, Default)]
pub(super) struct Ranker(pub Classifier);

/// The candidates that are worth ranking: those that are listed or known as words, and the likeliest others.
pub(super) fn shortlist(guesser: &Guesser, query: &Query, rules: &[EditRule]) -> Vec<Candidate> {
    let mut candidates = guesser.candidates(query, rules);
    let promise = |candidate: &Candidate| {
        let is_known = candidate.is_listed || candidate.knowledge.casing().is_some();
        candidate.probability * if is_known { 50.0 } else { 1.0 }
    };
    candidates.sort_by(|a, b| promise(b).total_cmp(&promise(a)));
    candidates.truncate(MOST_CANDIDATES);
    if let Some(by_tail) = guesser.by_tail(query, rules)
        && candidates.iter().all(|candidate| candidate.lemma != by_tail.lemma)
    {
        candidates.push(by_tail);
    }
    candidates
}

pub(super) fn features(
    guesser: &Guesser,
    query: &Query,
    candidate: &Candidate,
    rules: &[EditRule],
    out: &mut Vec<u64>,
) {
    let Candidate { lemma, knowledge, .. } = candidate;
    let (edit, case) = rules[usize::from(candidate.rule)].keys();
    let (upos, is_form, of_form) =
        (query.upos, u64::from(candidate.is_form), guesser.known.get(&query.lower));
    let count = (knowledge.log_count() / 1.5).ceil() as u64;
    let lead = ((knowledge.log_count() - of_form.log_count()) / 2.0).round().clamp(-3.0, 3.0) as i64 as u64;
    let as_lemma = u64::from(knowledge.is_lemma_of(upos)) + u64::from(knowledge.is_lemma());
    let usual_casing = knowledge.casing().map_or(3, |casing| casing as u64);
    let casing = key([
        query.casing(),
        u64::from(lemma.starts_with(char::is_uppercase)),
        u64::from(*lemma == query.form),
    ]);
    out.clear();
    out.extend([
        key([0, (-candidate.probability.log2()).min(12.0) as u64]),
        key([1, as_lemma, is_form]),
        key([2, count.min(6), is_form]),
        key([3, upos, count.min(3), as_lemma, is_form]),
        key([4, upos, lead, count.min(1)]),
        key([5, u64::from(candidate.is_listed), u64::from(candidate.lacks_double)]),
        key([18, candidate.tail.min(7) as u64, count.min(1)]),
        key([6, upos, casing]),
        key([7, upos, casing, usual_casing, case]),
        key([8, upos, edit]),
        key([9, edit, query.tags, query.feats]),
        key([10, is_form, query.tags, query.feats]),
        key([11, upos, edit, hash(suffix(&query.lower, 3))]),
        key([12, upos, edit, hash(prefix(&query.lower, 2))]),
        key([13, upos, hash(suffix(lemma, 2))]),
        key([14, upos, hash(suffix(lemma, 3))]),
        key([15, upos, hash(suffix(lemma, 4))]),
    ]);
    for &feature in &query.features {
        out.extend([
            key([16, upos, edit, feature]),
            key([17, upos, hash(suffix(lemma, 1)), is_form, feature]),
        ]);
    }
}

impl Ranker {
    pub fn best(&self, guesser: &Guesser, query: &Query, rules: &[EditRule]) -> Option<Candidate> {
        let (mut candidates, mut scratch) = (shortlist(guesser, query, rules), Vec::new());
        if candidates.len() < 2 {
            return candidates.pop();
        }
        let scored = candidates.into_iter().map(|candidate| {
            features(guesser, query, &candidate, rules, &mut scratch);
            (self.0.score(&scratch), candidate)
        });
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, candidate)| candidate)
    }
}
