//! How likely each lemma rule is for a word, by the rules of the treebank's words that end as it does.

use std::collections::BTreeMap;

use deprs_document::spelling::{hash, key, prefix, suffix};

use super::edit_rule::RuleId;
use super::query::Query;
use crate::perceptron::KeyTable;

/// The most letters in an ending, for a word's UPOS and XPOS, and for its UPOS alone.
const LONGEST_FOR_TAGS: usize = 5;
const LONGEST_FOR_UPOS: usize = 3;
/// How much the UPOS alone counts: the XPOS may be wrong.
const UPOS_SHARE: f32 = 0.05;
/// How much words in small letters count for one with a capital, whose like are few.
const SMALL_SHARE: f32 = 0.2;
/// An ending counts as much as the next shorter one when this many words have it.
const SMOOTHING: f32 = 2.0;
const RULES_PER_ENDING: u64 = 16;
/// So many of each ending's rules are fetched ahead.
const USUAL_RULES: u64 = 4;

/// For an ending and a rank, a rule in the high half and its number of words in the low half.
#[derive(Clone, Debug, Default)]
pub(super) struct Endings(pub KeyTable);

/// The keys of a word's endings under these tags, from the empty one on.
fn endings(query: &Query, tags: u64, longest: usize) -> impl Iterator<Item = u64> {
    endings_in_casing(query, query.casing(), tags, longest)
}

fn endings_in_casing(query: &Query, casing: u64, tags: u64, longest: usize) -> impl Iterator<Item = u64> {
    let lengths = 0..=longest.min(query.lower.chars().count());
    lengths.map(move |length| key([hash(suffix(&query.lower, length)), casing, tags]))
}

/// The keys under which a word votes for its rule.
pub(super) fn keys(query: &Query) -> impl Iterator<Item = u64> {
    endings(query, query.tags, LONGEST_FOR_TAGS).chain(endings(query, query.upos, LONGEST_FOR_UPOS))
}

impl Endings {
    fn votes(&self, ending: u64) -> impl Iterator<Item = (RuleId, u16)> + Clone {
        let entries = (0..RULES_PER_ENDING).map_while(move |rank| self.0.get(key([ending, rank])));
        entries.map(|entry| ((entry >> 16) as RuleId, entry as u16))
    }

    /// Adds votes, each an ending's key and a rule.
    pub fn learn(&mut self, mut votes: Vec<(u64, RuleId)>) {
        votes.sort_unstable();
        for votes in votes.chunk_by(|a, b| a.0 == b.0) {
            let ending = votes[0].0;
            let mut counts: BTreeMap<RuleId, u16> = self.votes(ending).collect();
            if counts.is_empty() && votes.len() == 1 {
                continue;
            }
            for &(_, rule) in votes {
                let count = counts.entry(rule).or_default();
                *count = count.saturating_add(1);
            }
            let mut ranked: Vec<_> = counts.into_iter().collect();
            ranked.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
            for (rank, (rule, count)) in (0..RULES_PER_ENDING).zip(ranked) {
                self.0.insert(key([ending, rank]), u32::from(rule) << 16 | u32::from(count));
            }
        }
    }

    /// The rules that the word may take, with their probabilities. A rule may come twice.
    pub fn rules(&self, query: &Query) -> Vec<(RuleId, f32)> {
        let mut rules = self.smoothed(endings(query, query.tags, LONGEST_FOR_TAGS));
        let upos_share = if rules.is_empty() { 1.0 } else { UPOS_SHARE };
        let by_upos = self.smoothed(endings(query, query.upos, LONGEST_FOR_UPOS));
        rules.extend(by_upos.into_iter().map(|(rule, probability)| (rule, probability * upos_share)));
        if query.casing() != 0 {
            let as_small = self.smoothed(endings_in_casing(query, 0, query.tags, LONGEST_FOR_TAGS));
            rules.extend(as_small.into_iter().map(|(rule, probability)| (rule, probability * SMALL_SHARE)));
        }
        rules
    }

    /// The rules of all words with the word's tags and casing, with their shares.
    pub fn rules_of_tags(&self, query: &Query) -> Vec<(RuleId, f32)> {
        let rules = self.smoothed(endings(query, query.tags, 0));
        if rules.is_empty() { self.smoothed(endings(query, query.upos, 0)) } else { rules }
    }

    /// Whether `rule`, which takes `ending` off, does so only where the ending's first letter is doubled.
    pub fn undoubles(&self, query: &Query, rule: RuleId, ending: &str) -> bool {
        let words = |ending: &str| {
            let mut votes = self.votes(key([hash(ending), 0, query.tags]));
            votes.find(|&(other, _)| other == rule).map_or(0, |(_, count)| count)
        };
        let all = if ending.chars().count() >= 2 { words(ending) } else { 0 };
        all > 0 && words(&format!("{}{ending}", prefix(ending, 1))) == all
    }

    fn smoothed(&self, endings: impl Iterator<Item = u64>) -> Vec<(RuleId, f32)> {
        let endings: Vec<_> = endings.collect();
        for &ending in &endings {
            (0..USUAL_RULES).for_each(|rank| self.0.prefetch(key([ending, rank])));
        }
        let mut rules: Vec<(RuleId, f32)> = Vec::new();
        for ending in endings {
            let votes: Vec<_> = self.votes(ending).collect();
            if votes.is_empty() {
                break;
            }
            let inherited = if rules.is_empty() { 0.0 } else { SMOOTHING };
            let total = inherited + votes.iter().map(|&(_, count)| f32::from(count)).sum::<f32>();
            for (_, probability) in &mut rules {
                *probability *= inherited / total;
            }
            for (rule, count) in votes {
                match rules.iter_mut().find(|(known, _)| *known == rule) {
                    Some((_, probability)) => *probability += f32::from(count) / total,
                    None => rules.push((rule, f32::from(count) / total)),
                }
            }
        }
        rules
    }

    pub fn rule_ids(&self) -> impl Iterator<Item = u32> {
        self.0.values().map(|entry| entry >> 16)
    }
}
