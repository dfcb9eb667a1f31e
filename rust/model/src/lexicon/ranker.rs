//! A learned choice among the lemmas that a word may have (after Müller et al., Lemming, 2015).
//!
//! It weighs a rule with the word's features and ending, and its result with how raw text uses that string.

use deprs_document::characters::is_uppercase;
use deprs_document::spelling::{hash, key, lower_case, prefix, suffix};

use super::dictionary::Support;
use super::edit_rule::{EditRule, RuleId};
use super::guess::{Candidate, Guesser};
use super::query::Query;
use crate::perceptron::Classifier;

/// Further candidates are seldom right, and each costs time.
const MOST_CANDIDATES: usize = 7;
const USUAL_FEATURES: usize = 36;
/// A compound's last part has at least this many letters.
const SHORTEST_LAST_PART: usize = 5;
const LONGEST_LAST_PART: usize = 16;
/// A lemma must lead by so much, in nats, where the dictionary has another for the form, and where it is no
/// known word.
const AGAINST_DICTIONARY: f32 = 10.0;
const MADE_UP: f32 = 1.5;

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
    add_readings(guesser, query, rules, &mut candidates);
    if candidates.iter().all(|candidate| candidate.support == Support::FormIsUnknown) {
        add_last_part(guesser, query, rules, &mut candidates);
    }
    candidates
}

impl Candidate {
    fn of_dictionary(
        lemma: String,
        rule: RuleId,
        support: Support,
        guesser: &Guesser,
        query: &Query,
    ) -> Self {
        let small = lower_case(&lemma);
        Self {
            lemma,
            rule,
            probability: 0.0,
            is_listed: false,
            tail: 0,
            is_form: small == query.lower,
            lacks_double: false,
            knowledge: guesser.known.get(&small),
            support,
        }
    }
}

/// Adds the dictionary's lemmas for the word, and tells each candidate what the dictionary says of it.
fn add_readings(guesser: &Guesser, query: &Query, rules: &[EditRule], candidates: &mut Vec<Candidate>) {
    for reading in guesser.dictionary.readings(&query.lower, rules) {
        let (small, support) = (lower_case(&reading.lemma), reading.support(query.upos));
        for candidate in candidates.iter_mut() {
            let is_same = lower_case(&candidate.lemma) == small;
            candidate.support =
                candidate.support.max(if is_same { support } else { Support::HasOtherLemmas });
        }
        if candidates.iter().all(|candidate| candidate.lemma != reading.lemma) {
            candidates.push(Candidate::of_dictionary(reading.lemma, reading.rule, support, guesser, query));
        }
    }
}

/// Adds the lemma that follows from the longest word of the dictionary that the form ends with:
/// "Druckerpatronen" goes as "Patronen" does.
fn add_last_part(guesser: &Guesser, query: &Query, rules: &[EditRule], candidates: &mut Vec<Candidate>) {
    let letters = if guesser.dictionary.is_empty() { 0 } else { query.lower.chars().count() };
    let tails = (SHORTEST_LAST_PART..letters.saturating_sub(1).min(LONGEST_LAST_PART)).rev();
    let tails: Vec<_> = tails.map(|tail| (tail, suffix(&query.lower, tail))).collect();
    tails.iter().for_each(|(_, part)| guesser.dictionary.prefetch(part));
    let found = tails.into_iter().find_map(|(tail, part)| {
        let mut readings = guesser.dictionary.readings(part, rules).into_iter();
        Some((tail, readings.find(|reading| reading.support(query.upos) >= Support::IsOfUnstatedClass)?))
    });
    let Some((tail, reading)) = found else { return };
    let start = if reading.lemma.starts_with(is_uppercase) { &query.form } else { &query.lower };
    let lemma = format!("{}{}", prefix(start, letters - tail), lower_case(&reading.lemma));
    match candidates.iter_mut().find(|candidate| candidate.lemma == lemma) {
        Some(same) => same.support = Support::FitsLastPart,
        None => candidates.push(Candidate {
            tail,
            ..Candidate::of_dictionary(lemma, reading.rule, Support::FitsLastPart, guesser, query)
        }),
    }
}

/// Appends the features of a candidate to `out`.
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
    let casing =
        key([query.casing(), u64::from(lemma.starts_with(is_uppercase)), u64::from(*lemma == query.form)]);
    let last_letter = hash(suffix(lemma, 1));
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
    if !guesser.dictionary.is_empty() {
        let support = candidate.support as u64;
        out.extend([
            key([19, support, is_form]),
            key([20, support, is_form, upos]),
            key([21, support, upos, hash(suffix(lemma, 2))]),
        ]);
    }
    for &feature in &query.features {
        out.extend([key([16, upos, edit, feature]), key([17, upos, last_letter, is_form, feature])]);
    }
}

impl Ranker {
    /// The best of the word's candidates. In doubt, its form is a better lemma than a made-up word.
    pub fn best(&self, guesser: &Guesser, query: &Query, rules: &[EditRule]) -> Option<Candidate> {
        let mut candidates = shortlist(guesser, query, rules);
        if candidates.len() < 2 {
            return candidates.pop();
        }
        // Each candidate has as many features, and all start to load before any is read.
        let mut all = Vec::with_capacity(USUAL_FEATURES * candidates.len());
        for candidate in &candidates {
            let first = all.len();
            features(guesser, query, candidate, rules, &mut all);
            self.0.prefetch(&all[first..]);
        }
        let mut scores: Vec<_> =
            all.chunks(all.len() / candidates.len()).map(|own| self.0.sum(own)).zip(0..).collect();
        scores.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let best_support = candidates.iter().map(|candidate| candidate.support).max().unwrap_or_default();
        // Doubt takes long to find and only lowers a score, so a candidate that is behind needs none.
        let mut best = (f32::NEG_INFINITY, 0);
        for (score, index) in scores {
            if score >= best.0 {
                let own = (score - doubt(guesser, query, &candidates[index], best_support, rules), index);
                best = if own > best { own } else { best };
            }
        }
        Some(candidates.swap_remove(best.1))
    }
}

/// How far a candidate must lead, in nats. `best_support` is the most that the dictionary gives to any.
fn doubt(
    guesser: &Guesser,
    query: &Query,
    candidate: &Candidate,
    best_support: Support,
    rules: &[EditRule],
) -> f32 {
    if guesser.dictionary.is_empty() || candidate.is_form || candidate.support == Support::IsOfClass {
        return 0.0;
    }
    let is_word = || {
        candidate.support == Support::FitsLastPart
            || candidate.knowledge.casing().is_some()
            || !guesser.dictionary.readings(&lower_case(&candidate.lemma), rules).is_empty()
    };
    match best_support {
        Support::IsOfClass => AGAINST_DICTIONARY,
        _ if is_word() => 0.0,
        // The text would have the lemma of a form that it has often.
        Support::FormIsUnknown | Support::FitsLastPart => {
            MADE_UP + guesser.known.get(&query.lower).log_count()
        }
        _ => AGAINST_DICTIONARY,
    }
}
