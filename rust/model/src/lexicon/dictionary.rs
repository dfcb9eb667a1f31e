//! A lexicon's lemmas for each form, in little space.
//!
//! It keeps the lemmas and the common rules. A form's lemmas are those that the common rules lead to,
//! unless that is wrong for the form, and only then is it listed with rules of its own.

use std::collections::{BTreeMap, BTreeSet};

use deprs_document::spelling::{hash, key, lower_case};
use deprs_document::{Check, Result};
use foldhash::HashMap;

use super::edit_rule::{EditRule, RuleId, RuleList, Spellings};
use super::known_words::class_bit;
use super::unimorph::{Entry, Lexicon};
use crate::perceptron::KeyTable;
use crate::store::Archive;
use crate::vocabulary::by_frequency;

/// A rule is common if so many forms take it.
const COMMON_RULE_FORMS: u32 = 25;
const MOST_LISTED: u64 = 3;
const USUAL_FITTING_RULES: usize = 64;
/// An ending has at most this many bytes.
const LONGEST_ENDING: usize = 24;

#[derive(Clone, Debug, Default)]
pub(super) struct Dictionary {
    /// For a lemma, a bit for each of its parts of speech. It has none if the lexicon does not say.
    lemmas: KeyTable,
    /// For a form in lower case and a rank, its rule.
    listed: KeyTable,
    common: Vec<RuleId>,
    /// The common rules, by the hash of the ending that they take off. Each end of an ending has an entry too,
    /// so that a search from a word's end stops at the first that is missing.
    by_ending: HashMap<u64, Vec<RuleId>>,
}

/// One of a form's lemmas.
pub(super) struct Reading {
    pub lemma: String,
    pub rule: RuleId,
    classes: u32,
}

/// What a dictionary says of a lemma for a word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Support {
    #[default]
    FormIsUnknown,
    /// The form is unknown, but its end is a known one, of which this is the lemma.
    FitsLastPart,
    HasOtherLemmas,
    IsOfOtherClass,
    IsOfUnstatedClass,
    IsOfClass,
}

impl Reading {
    /// `upos` is the hash of the word's tag.
    pub fn support(&self, upos: u64) -> Support {
        match self.classes {
            0 => Support::IsOfUnstatedClass,
            classes if classes & class_bit(upos) != 0 => Support::IsOfClass,
            _ => Support::IsOfOtherClass,
        }
    }
}

impl Dictionary {
    pub fn is_empty(&self) -> bool {
        self.common.is_empty()
    }

    /// Starts to load what [`Dictionary::readings`] will read first.
    pub fn prefetch(&self, lower: &str) {
        self.listed.prefetch(key([hash(lower), 0]));
    }

    /// The lemmas of a form in lower case.
    pub fn readings(&self, lower: &str, rules: &[EditRule]) -> Vec<Reading> {
        if self.is_empty() {
            return Vec::new();
        }
        let form = hash(lower);
        let listed = (0..MOST_LISTED).map_while(|rank| self.listed.get(key([form, rank])));
        let listed = self.applied(listed.map(|rule| rule as RuleId), lower, rules);
        if !listed.is_empty() {
            return listed;
        }
        let starts = [lower.len()].into_iter().chain(lower.char_indices().rev().map(|(start, _)| start));
        let endings = starts.take_while(|&start| start > 0 && lower.len() - start <= LONGEST_ENDING);
        let common: Vec<_> = endings.map_while(|start| self.by_ending.get(&hash(&lower[start..]))).collect();
        self.applied(common.into_iter().rev().flatten().copied(), lower, rules)
    }

    /// The distinct lemmas that the `chosen` rules make of a form.
    fn applied(&self, chosen: impl Iterator<Item = RuleId>, lower: &str, rules: &[EditRule]) -> Vec<Reading> {
        let mut chosen = chosen.peekable();
        if chosen.peek().is_none() {
            return Vec::new();
        }
        let (spellings, mut lemma) = (Spellings::new(lower, lower), String::with_capacity(2 * lower.len()));
        // The lemmas are looked up in a loop of their own, in which the cache misses overlap.
        let mut made = Vec::with_capacity(USUAL_FITTING_RULES);
        for rule in chosen {
            if rules[usize::from(rule)].apply_to(&spellings, &mut lemma) {
                let key = hash(&lemma);
                self.lemmas.prefetch(key);
                made.push((rule, key));
            }
        }
        let mut readings: Vec<Reading> = Vec::new();
        for (rule, key) in made {
            if let Some(classes) = self.lemmas.get(key)
                && rules[usize::from(rule)].apply_to(&spellings, &mut lemma)
                && readings.iter().all(|reading| reading.lemma != lemma)
            {
                readings.push(Reading { lemma: lemma.clone(), rule, classes });
            }
        }
        readings
    }

    pub fn learn(lexicon: &Lexicon, rules: &mut RuleList, check: Check) -> Result<Self> {
        let mut dictionary = Self::default();
        let mut lemmas_of: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
        for Entry { lemma, form, upos, .. } in lexicon.public_entries() {
            let class = if upos.is_empty() { 0 } else { class_bit(hash(upos)) };
            dictionary.lemmas.insert(hash(lemma), dictionary.lemmas.get(hash(lemma)).unwrap_or(0) | class);
            for form in [form, lemma] {
                lemmas_of.entry(lower_case(form)).or_default().insert(lemma);
            }
        }
        let mut rules_of = Vec::new();
        for (form, lemmas) in &lemmas_of {
            check()?;
            rules_of.push(lemmas.iter().filter_map(|lemma| rules.add(form, lemma)).collect::<Vec<_>>());
        }
        let counted = by_frequency(rules_of.iter().flatten().copied()).into_iter();
        let common = counted.filter(|&(rule, forms)| forms >= COMMON_RULE_FORMS || rules.keeps_letters(rule));
        dictionary.set_common(common.map(|(rule, _)| rule).collect(), &rules.rules);
        for ((form, lemmas), own_rules) in lemmas_of.iter().zip(rules_of) {
            let found = dictionary.readings(form, &rules.rules);
            if found.len() != lemmas.len() || found.iter().any(|reading| !lemmas.contains(&*reading.lemma)) {
                for (rank, rule) in (0..MOST_LISTED).zip(own_rules) {
                    dictionary.listed.insert(key([hash(form), rank]), rule.into());
                }
            }
        }
        Ok(dictionary)
    }

    fn set_common(&mut self, common: Vec<RuleId>, rules: &[EditRule]) {
        for &rule in &common {
            let ending = rules[usize::from(rule)].old_ending();
            self.by_ending.entry(hash(ending)).or_default().push(rule);
            for (start, letter) in ending.char_indices() {
                self.by_ending.entry(hash(&ending[start + letter.len_utf8()..])).or_default();
            }
        }
        self.common = common;
    }

    pub fn save(&self, archive: &mut Archive) {
        if !self.is_empty() {
            self.lemmas.save("lemmas.dictionary.lemmas", archive);
            self.listed.save("lemmas.dictionary.listed", archive);
            archive.put_json("lemmas.dictionary.common", &self.common);
        }
    }

    /// It is empty if the archive has none. None if it names a rule that is not among `rules`.
    pub fn load(archive: &Archive, rules: &[EditRule]) -> Result<Option<Self>> {
        let mut dictionary = Self::default();
        if archive.has("lemmas.dictionary.common") {
            dictionary.lemmas = KeyTable::load("lemmas.dictionary.lemmas", archive)?;
            dictionary.listed = KeyTable::load("lemmas.dictionary.listed", archive)?;
            let common: Vec<RuleId> = archive.json("lemmas.dictionary.common")?;
            let named = dictionary.listed.values().chain(common.iter().map(|&rule| rule.into()));
            if named.max().is_some_and(|rule| rule as usize >= rules.len()) {
                return Ok(None);
            }
            dictionary.set_common(common, rules);
        }
        Ok(Some(dictionary))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lemmas_of(form: &str) -> Vec<String> {
        let regular = ('a'..='z').map(|first| format!("{first}antar\t{first}anto\tV\n")).collect::<String>();
        let mut lexicon = Lexicon::default();
        let others = "hablar\thablar\tV\nir\tvoy\tV\ncasar\tcasa\tV\ncaso\tcaso\tN\n";
        lexicon.add(&format!("{regular}{others}")).unwrap();
        let mut rules = RuleList::new(Vec::new());
        let dictionary = Dictionary::learn(&lexicon, &mut rules, deprs_document::NEVER).unwrap();
        dictionary.readings(form, &rules.rules).into_iter().map(|reading| reading.lemma).collect()
    }

    #[test]
    fn a_common_rule_finds_a_form_that_the_lexicon_lacks() {
        assert_eq!(lemmas_of("hablo"), ["hablar"]);
        assert!(lemmas_of("bueno").is_empty());
    }

    #[test]
    fn a_form_that_the_common_rules_misread_is_listed() {
        assert_eq!(lemmas_of("voy"), ["ir"]);
        assert_eq!(lemmas_of("caso"), ["caso"]);
    }
}
