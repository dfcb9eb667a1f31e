//! How likely each lemma rule is for a word, by the rules of the treebank's words that end as it does.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use deprs_document::spelling::{hash, key, prefix};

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

/// So many of a word's endings, from the empty one on, have the most rules and are shared by many words.
const SHORT_ENDINGS: usize = 3;
const SLOTS_PER_LENGTH: usize = 1 << 12;

#[derive(Clone, Debug, Default)]
pub(super) struct Endings {
    /// For an ending and a rank, a rule in the high half and its number of words in the low half.
    pub table: KeyTable,
    /// What the short endings of some words have come to. A slot is written once, and only a table that
    /// was loaded has any.
    remembered: Vec<OnceLock<Box<Smoothed>>>,
}

/// The rules after the short endings, of which the longest has `key`.
#[derive(Clone, Debug)]
struct Smoothed {
    key: u64,
    rules: Vec<(RuleId, f32)>,
    /// Whether all those endings had votes, so that longer ones count too.
    goes_on: bool,
}

/// The hashes of a word's endings, from the empty one on.
#[derive(Clone, Copy)]
struct Suffixes {
    hashes: [u64; LONGEST_FOR_TAGS + 1],
    count: usize,
}

impl Suffixes {
    fn of(query: &Query) -> Self {
        let (mut hashes, mut count) = ([hash(""); LONGEST_FOR_TAGS + 1], 1);
        for (start, _) in query.lower.char_indices().rev().take(LONGEST_FOR_TAGS) {
            hashes[count] = hash(&query.lower[start..]);
            count += 1;
        }
        Self { hashes, count }
    }

    /// The keys of the first `count`, under this casing and these tags.
    fn keys(self, casing: u64, tags: u64, count: usize) -> impl Iterator<Item = u64> {
        (0..self.count.min(count)).map(move |length| key([self.hashes[length], casing, tags]))
    }

    /// Their keys for the word's tags, for its UPOS alone and, if it has a capital, for the same in small letters.
    fn sources(self, query: &Query) -> [impl Iterator<Item = u64> + use<>; 3] {
        let (casing, all) = (query.casing(), LONGEST_FOR_TAGS + 1);
        [
            self.keys(casing, query.tags, all),
            self.keys(casing, query.upos, LONGEST_FOR_UPOS + 1),
            self.keys(0, query.tags, if casing == 0 { 0 } else { all }),
        ]
    }
}

/// The keys under which a word votes for its rule.
pub(super) fn keys(query: &Query) -> impl Iterator<Item = u64> {
    let [by_tags, by_upos, _] = Suffixes::of(query).sources(query);
    by_tags.chain(by_upos)
}

impl Endings {
    pub fn loaded(table: KeyTable) -> Self {
        Self { table, remembered: vec![OnceLock::new(); SHORT_ENDINGS * SLOTS_PER_LENGTH] }
    }

    fn votes(&self, ending: u64) -> impl Iterator<Item = (RuleId, u16)> + Clone {
        let entries = (0..RULES_PER_ENDING).map_while(move |rank| self.table.get(key([ending, rank])));
        entries.map(|entry| ((entry >> 16) as RuleId, entry as u16))
    }

    /// Adds votes, each an ending's key and a rule.
    pub fn learn(&mut self, mut votes: Vec<(u64, RuleId)>) {
        self.remembered.clear();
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
                self.table.insert(key([ending, rank]), u32::from(rule) << 16 | u32::from(count));
            }
        }
    }

    /// Starts to load the long endings that [`Endings::rules`] will read.
    pub fn prefetch(&self, query: &Query) {
        for ending in Suffixes::of(query).sources(query).into_iter().flat_map(|keys| keys.skip(SHORT_ENDINGS))
        {
            (0..USUAL_RULES).for_each(|rank| self.table.prefetch(key([ending, rank])));
        }
    }

    /// The rules that the word may take, with their probabilities. A rule may come twice.
    pub fn rules(&self, query: &Query) -> Vec<(RuleId, f32)> {
        let [by_tags, by_upos, as_small] = Suffixes::of(query).sources(query);
        let mut rules = Vec::with_capacity(4 * RULES_PER_ENDING as usize);
        self.push_smoothed(by_tags, 1.0, &mut rules);
        self.push_smoothed(by_upos, if rules.is_empty() { 1.0 } else { UPOS_SHARE }, &mut rules);
        self.push_smoothed(as_small, SMALL_SHARE, &mut rules);
        rules
    }

    /// The rules of all words with the word's tags and casing, with their shares.
    pub fn rules_of_tags(&self, query: &Query) -> Vec<(RuleId, f32)> {
        let mut rules = Vec::with_capacity(RULES_PER_ENDING as usize);
        for tags in [query.tags, query.upos] {
            if rules.is_empty() {
                self.push_smoothed([key([hash(""), query.casing(), tags])].into_iter(), 1.0, &mut rules);
            }
        }
        rules
    }

    /// Whether `rule`, which takes `ending` off, does so only where the ending's first letter is doubled.
    pub fn undoubles(&self, query: &Query, rule: RuleId, ending: &str) -> bool {
        let words = |ending: &str| {
            let mut votes = self.votes(key([hash(ending), 0, query.tags]));
            votes.find(|&(other, _)| other == rule).map_or(0, |(_, count)| count)
        };
        let all = if ending.chars().count() >= 2 { words(ending) } else { 0 };
        all > 0 && words(&[prefix(ending, 1), ending].concat()) == all
    }

    /// Appends the rules of ever longer `endings`, with their probabilities times `share`.
    fn push_smoothed(
        &self,
        mut endings: impl Iterator<Item = u64>,
        share: f32,
        rules: &mut Vec<(RuleId, f32)>,
    ) {
        let (first, mut short) = (rules.len(), [0; SHORT_ENDINGS]);
        let count = short.iter_mut().zip(&mut endings).map(|(slot, ending)| *slot = ending).count();
        if self.smooth_short(&short[..count], rules, first) {
            self.smooth(endings, rules, first);
        }
        for (_, probability) in &mut rules[first..] {
            *probability *= share;
        }
    }

    /// As [`Endings::smooth`], from the longest of the short `endings` that is remembered.
    fn smooth_short(&self, endings: &[u64], rules: &mut Vec<(RuleId, f32)>, first: usize) -> bool {
        let Some((&key, shorter)) = endings.split_last() else { return true };
        let slot = self.remembered.get(shorter.len() * SLOTS_PER_LENGTH + key as usize % SLOTS_PER_LENGTH);
        if let Some(known) = slot.and_then(OnceLock::get).filter(|known| known.key == key) {
            rules.extend_from_slice(&known.rules);
            return known.goes_on;
        }
        let goes_on =
            self.smooth_short(shorter, rules, first) && self.smooth([key].into_iter(), rules, first);
        if let Some(slot) = slot {
            slot.get_or_init(|| Smoothed { key, rules: rules[first..].to_vec(), goes_on }.into());
        }
        goes_on
    }

    /// Takes the votes of `endings` into `rules[first..]`, up to one that has none. Whether all had some.
    fn smooth(
        &self,
        endings: impl Iterator<Item = u64>,
        rules: &mut Vec<(RuleId, f32)>,
        first: usize,
    ) -> bool {
        let mut buffer = [(0, 0); RULES_PER_ENDING as usize];
        for ending in endings {
            let found = buffer.iter_mut().zip(self.votes(ending)).map(|(slot, vote)| *slot = vote).count();
            if found == 0 {
                return false;
            }
            let (votes, inherited) = (&buffer[..found], if rules.len() == first { 0.0 } else { SMOOTHING });
            let total = inherited + votes.iter().map(|&(_, count)| f32::from(count)).sum::<f32>();
            for (_, probability) in &mut rules[first..] {
                *probability *= inherited / total;
            }
            for &(rule, count) in votes {
                match rules[first..].iter_mut().find(|(known, _)| *known == rule) {
                    Some((_, probability)) => *probability += f32::from(count) / total,
                    None => rules.push((rule, f32::from(count) / total)),
                }
            }
        }
        true
    }

    pub fn rule_ids(&self) -> impl Iterator<Item = u32> {
        self.table.values().map(|entry| entry >> 16)
    }
}
