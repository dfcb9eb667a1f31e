//! Lemmas, and FEATS for models without a network for them, from a word's spelling and tags.

mod edit_rule;

use foldhash::HashMap;

use crate::document::{Batch, Column};
use crate::spelling::{composed, hash, key, lower, straight, suffix};
use crate::store::{Archive, ArchiveWriter};
use crate::vocabulary::{Vocabulary, by_frequency};
use crate::{Error, Result};
use edit_rule::EditRule;

const LEVELS: usize = 14;
/// The levels whose key is a word's ending, not all of it.
const ENDINGS: std::ops::Range<usize> = 3..13;

/// A word as the look-up sees it.
#[derive(Default)]
pub(crate) struct Query {
    /// With straight quotes.
    form: String,
    lower: String,
    upos: u64,
    /// UPOS and XPOS.
    tags: u64,
    feats: u64,
}

impl Query {
    pub fn set(&mut self, batch: &Batch, word: usize, with_feats: bool) {
        let form = batch.get(Column::Form, word);
        self.form.clear();
        self.lower.clear();
        if form.is_ascii() {
            self.form.push_str(form);
            self.lower.push_str(form);
            self.lower.make_ascii_lowercase();
        } else {
            self.form.extend(composed(form).chars().map(straight));
            self.lower.extend(self.form.chars().map(lower));
        }
        self.upos = hash(batch.get(Column::Upos, word));
        self.tags = key([self.upos, hash(batch.get(Column::Xpos, word))]);
        self.feats = hash(if with_feats { batch.get(Column::Feats, word) } else { "" });
    }

    fn casing(&self) -> u64 {
        let mut letters = self.form.chars();
        let initial = letters.next().is_some_and(char::is_uppercase);
        let (capitals, small) = (letters.clone().any(char::is_uppercase), letters.any(char::is_lowercase));
        if capitals { 2 + u64::from(small) } else { u64::from(initial) }
    }

    /// Keys from the most specific to the most general, computed as they are needed.
    fn keys(&self) -> impl Iterator<Item = u64> {
        (0..LEVELS).map(|level| {
            let ending =
                |length, tags| key([level as u64, hash(suffix(&self.lower, length)), self.casing(), tags]);
            match level {
                0 => key([0, hash(&self.form), self.tags, self.feats]),
                1 => key([1, hash(&self.lower), self.tags]),
                2 => key([2, hash(&self.lower), self.upos]),
                3..=8 => ending(8 - level, self.tags),
                9..=12 => ending(12 - level, self.upos),
                // For a word whose tags are missing or foreign.
                _ => key([13, hash(&self.lower)]),
            }
        })
    }
}

/// The commonest class under each key of the training words.
#[derive(Clone, Debug, Default)]
pub(crate) struct Backoff {
    classes: HashMap<u64, u32>,
}

impl Backoff {
    /// Adds the words for which `class_of` has a class. New keys replace old ones.
    pub fn learn(
        &mut self,
        batch: &Batch,
        with_feats: bool,
        mut class_of: impl FnMut(usize, &Query) -> Option<u32>,
    ) {
        let (mut query, mut votes, mut seen) = (Query::default(), Vec::new(), foldhash::HashSet::default());
        for word in 0..batch.words() {
            query.set(batch, word, with_feats);
            let Some(class) = class_of(word, &query) else { continue };
            // Unseen words resemble rare ones, so for endings each distinct word votes once.
            let is_new = seen.insert((query.keys().next(), class));
            let keys = query.keys().enumerate().map(|(level, key)| (key, class, !ENDINGS.contains(&level)));
            votes.extend(keys.filter(|&(_, _, is_whole)| is_whole || is_new));
        }
        for ((key, class, is_whole), count) in by_frequency(votes).into_iter().rev() {
            if is_whole || count > 1 {
                self.classes.insert(key, class);
            }
        }
    }

    /// The classes of a word, most trusted first.
    pub fn classes<'a>(&'a self, query: &'a Query) -> impl Iterator<Item = u32> + 'a {
        query.keys().filter_map(|key| self.classes.get(&key).copied())
    }

    pub fn save(&self, name: &str, archive: &mut ArchiveWriter) {
        let mut entries: Vec<_> = self.classes.iter().map(|(&key, &class)| (key, class)).collect();
        entries.sort_unstable();
        let (keys, classes): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
        archive.put(&format!("{name}.keys"), &keys);
        archive.put(&format!("{name}.classes"), &classes);
    }

    pub fn load(name: &str, class_count: usize, archive: &Archive) -> Result<Option<Self>> {
        if !archive.has(&format!("{name}.keys")) {
            return Ok(None);
        }
        let (keys, classes) =
            (archive.get::<u64>(&format!("{name}.keys"))?, archive.get::<u32>(&format!("{name}.classes"))?);
        if keys.len() != classes.len() || classes.iter().any(|&class| class as usize >= class_count) {
            return Err(Error::damaged(format!("the parts of the {name} table do not fit together")));
        }
        Ok(Some(Self { classes: keys.into_iter().zip(classes).collect() }))
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Lemmatizer {
    rules: Vec<EditRule>,
    choice: Backoff,
}

impl Lemmatizer {
    /// Learns from `batch`, going on from `start`. None if there are no lemmas to learn from.
    pub fn learn(batch: &Batch, start: Option<&Self>) -> Option<Self> {
        let Self { mut rules, mut choice } = start.cloned().unwrap_or_default();
        let mut ids: HashMap<EditRule, u32> = rules.iter().cloned().zip(0..).collect();
        let mut known_pairs = HashMap::default();
        choice.learn(batch, true, |word, query| {
            let pair = (batch.get(Column::Form, word), batch.get(Column::Lemma, word));
            *known_pairs.entry(pair).or_insert_with(|| {
                let rule = EditRule::between(&query.form, pair.1)?;
                Some(*ids.entry(rule).or_insert_with_key(|rule| {
                    rules.push(rule.clone());
                    rules.len() as u32 - 1
                }))
            })
        });
        (!rules.is_empty()).then_some(Self { rules, choice })
    }

    /// Gives a lemma to each word that lacks one or, with `replace`, to every word.
    pub fn fill(&self, batch: &mut Batch, replace: bool) {
        let (mut query, mut lemma) = (Query::default(), String::new());
        for word in 0..batch.words() {
            if replace || batch.get(Column::Lemma, word).is_empty() {
                query.set(batch, word, true);
                self.lemma(&query, &mut lemma);
                batch.set(Column::Lemma, word, &lemma);
            }
        }
    }

    /// Writes the word's lemma: its form, if no rule applies.
    pub fn lemma(&self, query: &Query, lemma: &mut String) {
        if !self.choice.classes(query).any(|rule| self.rules[rule as usize].apply(&query.form, lemma)) {
            lemma.clone_from(&query.form);
        }
    }

    pub fn save(&self, archive: &mut ArchiveWriter) {
        archive.put_json("lemmas.rules", &self.rules);
        self.choice.save("lemmas", archive);
    }

    pub fn load(archive: &Archive) -> Result<Option<Self>> {
        if !archive.has("lemmas.rules") {
            return Ok(None);
        }
        let rules: Vec<EditRule> = archive.json("lemmas.rules")?;
        Ok(Backoff::load("lemmas", rules.len(), archive)?.map(|choice| Self { rules, choice }))
    }
}

/// A table from words to the FEATS in `bundles`, going on from `start`.
pub(crate) fn learn_feats(batch: &Batch, bundles: &Vocabulary, start: Option<&Backoff>) -> Backoff {
    let mut table = start.cloned().unwrap_or_default();
    table.learn(batch, false, |word, _| bundles.id(batch.get(Column::Feats, word)));
    table
}
