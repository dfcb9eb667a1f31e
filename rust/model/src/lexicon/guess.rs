//! The lemma of a word that the treebank lacks: the likeliest rule whose result is a word.

use deprs_document::spelling::{
    has_inner_capital, hash, key, lower, lower_case, prefix, push_lower_case, suffix,
};

use super::dictionary::{Dictionary, Support};
use super::edit_rule::{EditRule, RuleId, Spellings};
use super::endings::Endings;
use super::known_words::{Knowledge, KnownWords, starts_doubled};
use super::query::Query;
use crate::perceptron::KeyTable;
use crate::segment::Casing;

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
/// Against "star" for "staring", since its form is "starring".
const LACKS_DOUBLE: f32 = -8.0;
/// The probability that a rule has at least if it leads to a lemma of the word's part of speech.
const LEAST_PROBABILITY: f32 = 0.004;
/// Beyond so many doublings, the count of a word of another part of speech is no more evidence.
const MOST_OTHER_DOUBLINGS: f32 = 8.0;
const MOST_LISTED: u64 = 3;
const USUAL_CANDIDATES: usize = 12;
/// A word's tail has at least this many letters.
const SHORTEST_TAIL: usize = 3;
const LONGEST_TAIL: usize = 13;

#[derive(Clone, Debug, Default)]
pub(super) struct Guesser {
    pub endings: Endings,
    pub known: KnownWords,
    /// For a form in lower case, a UPOS and a rank, a rule that the lexicon or the treebank gives it.
    pub listed: KeyTable,
    /// The lexicon, for a lemmatiser with a ranker. Without one, the lexicon is in `known` and `listed`.
    pub dictionary: Dictionary,
}

pub(super) struct Guess {
    pub lemma: String,
    /// The rule that makes it, unless it was corrected.
    pub rule: Option<RuleId>,
}

pub(super) struct Candidate {
    pub lemma: String,
    pub rule: RuleId,
    pub probability: f32,
    pub is_listed: bool,
    /// If the rule is that of a listed word that the form ends with, the letters of that word; else 0.
    pub tail: usize,
    pub is_form: bool,
    /// Whether the lemma doubles its last letter before endings, as this form does not.
    pub lacks_double: bool,
    pub knowledge: Knowledge,
    pub support: Support,
}

fn listed_key(lower: &str, upos: u64, rank: u64) -> u64 {
    key([hash(lower), upos, rank])
}

impl Guesser {
    fn listed_rules(&self, query: &Query) -> impl Iterator<Item = RuleId> {
        (0..MOST_LISTED)
            .map_while(|rank| self.listed.get(listed_key(&query.lower, query.upos, rank)))
            .map(|rule| rule as RuleId)
    }

    /// Starts to load what a guess for the word will read first.
    pub fn prefetch(&self, query: &Query) {
        self.listed.prefetch(listed_key(&query.lower, query.upos, 0));
        self.known.0.prefetch(hash(&query.lower));
        self.dictionary.prefetch(&query.lower);
        self.endings.prefetch(query);
    }

    pub fn list(&mut self, query: &Query, rule: RuleId) {
        let listed: Vec<_> = self.listed_rules(query).collect();
        if !listed.contains(&rule) && (listed.len() as u64) < MOST_LISTED {
            self.listed.insert(listed_key(&query.lower, query.upos, listed.len() as u64), rule.into());
        }
    }

    pub fn candidates(&self, query: &Query, rules: &[EditRule]) -> Vec<Candidate> {
        let by_ending =
            self.endings.rules(query).into_iter().map(|(rule, probability)| (rule, probability, false));
        let listed = self.listed_rules(query).map(|rule| (rule, LISTED_PROBABILITY, true));
        let (spellings, mut lemma, mut small) =
            (Spellings::new(&query.form, &query.lower), String::new(), String::new());
        let mut candidates: Vec<Candidate> = Vec::with_capacity(USUAL_CANDIDATES);
        // Per candidate, the hash of its lemma in lower case. They are looked up last, so that the misses overlap.
        let mut keys = Vec::with_capacity(USUAL_CANDIDATES);
        for (rule, probability, is_listed) in by_ending.chain(listed) {
            if let Some(same) = candidates.iter_mut().find(|own| own.rule == rule && !own.is_listed) {
                same.probability += probability;
                same.is_listed = is_listed;
                continue;
            }
            if !rules[usize::from(rule)].apply_to(&spellings, &mut lemma) {
                continue;
            }
            small.clear();
            push_lower_case(&lemma, &mut small);
            let ending = query.lower.strip_prefix(&small);
            let (is_form, ending) = (ending.is_some_and(str::is_empty), ending.unwrap_or_default());
            let is_doubled = starts_doubled(&small, ending);
            // The rule of "potting" does not fit "doting".
            if !(is_doubled || is_listed) && self.endings.undoubles(query, rule, ending) {
                continue;
            }
            if let Some(same) = candidates.iter_mut().find(|candidate| candidate.lemma == lemma) {
                same.probability += probability;
                same.is_listed |= is_listed;
                continue;
            }
            keys.push(hash(&small));
            self.known.0.prefetch(keys[candidates.len()]);
            candidates.push(Candidate {
                lemma: lemma.clone(),
                rule,
                probability,
                is_listed,
                tail: 0,
                is_form,
                lacks_double: !is_doubled && ending.chars().nth(1).is_some(),
                knowledge: Knowledge::default(),
                support: Support::default(),
            });
        }
        for (candidate, key) in candidates.iter_mut().zip(keys) {
            candidate.knowledge = self.known.of_hash(key);
            candidate.lacks_double &= candidate.knowledge.doubles();
        }
        candidates
    }

    /// The lemma that follows from the longest listed word that the form ends with: "vorgelegt" goes as
    /// "gelegt" does.
    pub fn by_tail(&self, query: &Query, rules: &[EditRule]) -> Option<Candidate> {
        let (letters, mut lemma) = (query.lower.chars().count(), String::new());
        (SHORTEST_TAIL..letters.saturating_sub(1).min(LONGEST_TAIL)).rev().find_map(|tail| {
            let end = suffix(&query.lower, tail);
            let rule = self.listed.get(listed_key(end, query.upos, 0))? as RuleId;
            rules[usize::from(rule)].apply(end, &mut lemma).then_some(())?;
            // The rule gives a noun its capital, which belongs on the whole word.
            let start = if lemma.starts_with(char::is_uppercase) { &query.form } else { &query.lower };
            let lemma = format!("{}{}", prefix(start, letters - tail), lower_case(&lemma));
            let (is_form, knowledge) = (lemma == query.form, self.known.get(&lower_case(&lemma)));
            let probability = LISTED_PROBABILITY;
            Some(Candidate {
                lemma,
                rule,
                probability,
                is_listed: false,
                tail,
                is_form,
                lacks_double: false,
                knowledge,
                support: Support::default(),
            })
        })
    }

    /// Whether a common rule for the word's ending leads to `lemma` and to no other lemma, so that it
    /// needs no listing.
    pub fn is_regular(&self, query: &Query, lemma: &str, rules: &[EditRule]) -> bool {
        let mut candidates = self.candidates(query, rules);
        candidates.retain(|candidate| !candidate.is_form && candidate.knowledge.is_lemma_of(query.upos));
        let is_common = |rule| {
            self.endings.rules_of_tags(query).iter().any(|&(other, share)| other == rule && share >= 0.005)
        };
        let [only] = &candidates[..] else { return false };
        only.lemma == lemma && only.probability >= 0.2 && is_common(only.rule)
    }

    /// The likeliest lemma, if any rule fits.
    pub fn guess(&self, query: &Query, rules: &[EditRule]) -> Option<Guess> {
        let best = self.best_candidate(query, rules)?;
        let of_form = self.known.get(&query.lower);
        // "unscathed" and "Athens" are words, and "unscath" and "Athen" are not.
        let is_whole = of_form.log_count() > 0.0
            && (of_form.is_lemma() || of_form.casing() == Some(Casing::Capitalized))
            && best.knowledge.casing().is_none()
            && !best.is_listed;
        let (mut lemma, usual) = if is_whole {
            (query.lower.clone(), of_form.casing())
        } else {
            (best.lemma.clone(), best.knowledge.casing())
        };
        // Treebanks may write the lemma of "UFOs" small, and some write all lemmas so.
        let is_small_acronym = usual != Some(Casing::Capitalized) && !best.lemma.contains(char::is_uppercase);
        if query.form != query.lower && !is_small_acronym && rules.iter().any(EditRule::keeps_case) {
            restore_capitals(&query.form, usual, &mut lemma);
        }
        Some(Guess { rule: (lemma == best.lemma).then_some(best.rule), lemma })
    }

    fn best_candidate(&self, query: &Query, rules: &[EditRule]) -> Option<Candidate> {
        let mut of_tags = self.endings.rules_of_tags(query);
        of_tags.retain(|&(rule, _)| rules[usize::from(rule)].keeps_letters());
        let is_inflected = of_tags.iter().map(|(_, share)| share).sum::<f32>() < UNINFLECTED_SHARE;
        let candidates = self.candidates(query, rules);
        let other_lemmas =
            candidates.iter().filter(|other| !other.is_form && other.knowledge.is_lemma_of(query.upos));
        // "traveled" has no better reading than "travel".
        let has_rival = other_lemmas.clone().any(|other| !other.lacks_double);
        let highest_count = other_lemmas.map(|other| other.knowledge.log_count()).fold(0.0, f32::max);
        let score = |candidate: &Candidate| {
            let Candidate { knowledge, is_form, .. } = *candidate;
            let fits = knowledge.is_lemma_of(query.upos);
            let as_lemma = if fits {
                LEMMA
            } else if is_form && !is_inflected {
                LEMMA / 2.0
            } else {
                OTHER_LEMMA * f32::from(knowledge.is_lemma())
            };
            let as_common = if !is_inflected {
                0.0
            } else if !is_form && fits {
                PER_DOUBLING * knowledge.log_count()
            } else if !is_form {
                let is_name_for_word = knowledge.casing() != Some(Casing::Small) && query.casing() == 0;
                PER_DOUBLING
                    * knowledge.log_count().min(if is_name_for_word { 0.0 } else { MOST_OTHER_DOUBLINGS })
            } else if fits {
                // "statistics" is a lemma, and far commoner than "statistic".
                PER_DOUBLING * highest_count
                    + PER_DOUBLING_OF_LEAD * (knowledge.log_count() - highest_count - 1.0).max(0.0)
            } else {
                // That the form itself is in the text says nothing.
                0.0
            };
            let as_listed = if is_inflected { LISTED_INFLECTED } else { LISTED_UNINFLECTED };
            let least = if fits && is_inflected && !is_form { LEAST_PROBABILITY } else { 0.0 };
            candidate.probability.max(least).log2()
                + LACKS_DOUBLE * f32::from(candidate.lacks_double && has_rival)
                + as_lemma
                + as_common
                + as_listed * f32::from(candidate.is_listed)
        };
        candidates.into_iter().max_by(|a, b| score(a).total_cmp(&score(b)))
    }
}

/// Gives `lemma` back the capitals of `form`, as far as its `usual` casing has them.
fn restore_capitals(form: &str, usual: Option<Casing>, lemma: &mut String) {
    let shared = form.chars().zip(lemma.chars()).take_while(|&(a, b)| lower(a) == lower(b)).count();
    let stem = prefix(form, shared);
    let letters = match usual {
        None | Some(Casing::InnerCapitals) if has_inner_capital(stem) => shared,
        Some(Casing::Capitalized | Casing::InnerCapitals) => shared.min(1),
        None | Some(Casing::Small) => 0,
    };
    lemma.replace_range(..prefix(lemma, letters).len(), prefix(form, letters));
}
