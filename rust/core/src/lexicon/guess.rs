//! The lemma of a word that the treebank lacks: the likeliest rule whose result is a word.

use super::edit_rule::{EditRule, RuleId};
use super::endings::Endings;
use super::known_words::{Knowledge, KnownWords};
use super::query::Query;
use crate::perceptron::KeyTable;
use crate::spelling::{hash, key, lower};

// Scores are in bits, and add to the logarithm of a rule's probability.
/// For a lemma of the word's part of speech, of another, and per doubling of its count in raw text.
const LEMMA: f32 = 6.0;
const OTHER_LEMMA: f32 = 1.5;
const PER_DOUBLING: f32 = 0.6;
/// For a form that is a lemma too, per doubling of its lead over the other lemmas that it may have.
const PER_DOUBLING_OF_LEAD: f32 = 3.0;
/// For a rule that is listed for the form, if its tags are those of inflected words and if not.
const LISTED_INFLECTED: f32 = 7.0;
const LISTED_UNINFLECTED: f32 = 2.5;
/// The probability that a listed rule has at least.
const LISTED_PROBABILITY: f32 = 0.05;
/// Tags are those of uninflected words if this share of their words are their own lemmas.
const UNINFLECTED_SHARE: f32 = 0.8;
const MOST_LISTED: u64 = 3;

#[derive(Clone, Debug, Default)]
pub(super) struct Guesser {
    pub endings: Endings,
    pub known: KnownWords,
    /// For a form in lower case, a UPOS and a rank, a rule that the lexicon or the treebank gives it.
    pub listed: KeyTable,
}

struct Candidate {
    lemma: String,
    rule: RuleId,
    probability: f32,
    is_listed: bool,
    is_form: bool,
    knowledge: Knowledge,
}

fn listed_key(query: &Query, rank: u64) -> u64 {
    key([hash(&query.lower), query.upos, rank])
}

impl Guesser {
    fn listed_rules(&self, query: &Query) -> impl Iterator<Item = RuleId> {
        (0..MOST_LISTED).map_while(|rank| self.listed.get(listed_key(query, rank))).map(|rule| rule as RuleId)
    }

    pub fn list(&mut self, query: &Query, rule: RuleId) {
        let listed: Vec<_> = self.listed_rules(query).collect();
        if !listed.contains(&rule) && (listed.len() as u64) < MOST_LISTED {
            self.listed.insert(listed_key(query, listed.len() as u64), rule.into());
        }
    }

    fn candidates(&self, query: &Query, rules: &[EditRule]) -> Vec<Candidate> {
        let by_ending =
            self.endings.rules(query).into_iter().map(|(rule, probability)| (rule, probability, false));
        let listed = self.listed_rules(query).map(|rule| (rule, LISTED_PROBABILITY, true));
        let (mut candidates, mut lemma): (Vec<Candidate>, _) = (Vec::new(), String::new());
        for (rule, probability, is_listed) in by_ending.chain(listed) {
            if !rules[usize::from(rule)].apply(&query.form, &mut lemma) {
                continue;
            }
            if let Some(same) = candidates.iter_mut().find(|candidate| candidate.lemma == lemma) {
                same.probability += probability;
                same.is_listed |= is_listed;
                continue;
            }
            let small: String = lemma.chars().map(lower).collect();
            let (is_form, knowledge) = (small == query.lower, self.known.get(&small));
            candidates.push(Candidate {
                lemma: lemma.clone(),
                rule,
                probability,
                is_listed,
                is_form,
                knowledge,
            });
        }
        candidates
    }

    /// Whether a common rule for the word's ending leads to `lemma` and to no other lemma, so that it needs no listing.
    pub fn is_regular(&self, query: &Query, lemma: &str, rules: &[EditRule]) -> bool {
        let mut candidates = self.candidates(query, rules);
        candidates.retain(|candidate| !candidate.is_form && candidate.knowledge.is_lemma_of(query.upos));
        let is_common = |rule| {
            self.endings.rules_of_tags(query).iter().any(|&(other, share)| other == rule && share >= 0.005)
        };
        matches!(&candidates[..], [only] if only.lemma == lemma && only.probability >= 0.2 && is_common(only.rule))
    }

    pub fn guess(&self, query: &Query, rules: &[EditRule]) -> Option<RuleId> {
        let mut of_tags = self.endings.rules_of_tags(query);
        of_tags.retain(|&(rule, _)| rules[usize::from(rule)].keeps_letters());
        let is_inflected = of_tags.iter().map(|(_, share)| share).sum::<f32>() < UNINFLECTED_SHARE;
        let candidates = self.candidates(query, rules);
        let other_lemmas =
            candidates.iter().filter(|other| !other.is_form && other.knowledge.is_lemma_of(query.upos));
        let highest_count = other_lemmas.map(|other| other.knowledge.log_count()).fold(0.0, f32::max);
        let score = |candidate: &Candidate| {
            let Candidate { knowledge, is_form, .. } = *candidate;
            let as_lemma = if knowledge.is_lemma_of(query.upos) {
                LEMMA
            } else if is_form && !is_inflected {
                LEMMA / 2.0
            } else {
                OTHER_LEMMA * f32::from(knowledge.is_lemma())
            };
            let as_common = if !is_inflected {
                0.0
            } else if !is_form {
                PER_DOUBLING * knowledge.log_count()
            } else if knowledge.is_lemma_of(query.upos) {
                // "statistics" is a lemma, and far commoner than "statistic".
                PER_DOUBLING * highest_count
                    + PER_DOUBLING_OF_LEAD * (knowledge.log_count() - highest_count - 1.0).max(0.0)
            } else {
                // That the form itself is in the text says nothing.
                0.0
            };
            let as_listed = if is_inflected { LISTED_INFLECTED } else { LISTED_UNINFLECTED };
            candidate.probability.log2() + as_lemma + as_common + as_listed * f32::from(candidate.is_listed)
        };
        candidates.iter().max_by(|a, b| score(a).total_cmp(&score(b))).map(|best| best.rule)
    }
}
