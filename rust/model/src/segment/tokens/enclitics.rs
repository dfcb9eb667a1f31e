//! Pronouns that are written onto a verb, as in Spanish "dámelo" and Italian "spiegartelo".
//!
//! A news treebank has next to no orders, so it cannot teach these. The language's lists give the pronouns,
//! and its lexicon the verb forms that may carry them.

use deprs_document::spelling::{hash, lower_case};
use deprs_document::{Result, WordLists};
use unicode_normalization::UnicodeNormalization;

use super::expansion::{Expansion, Part};
use crate::perceptron::KeyTable;
use crate::segment::Casing;
use crate::store::Archive;
use crate::text_stages::Sources;

/// The values in [`Enclitics::words`].
const HOST: u32 = 1;
const WHOLE: u32 = 2;

#[derive(Clone, Debug, Default)]
pub struct Enclitics {
    /// Each spelling with its words, longest first.
    endings: Vec<(String, Expansion)>,
    /// The verb forms that take them, and the words that only look like such a verb with one: "tomate".
    words: KeyTable,
}

/// `word` without the accent that Spanish adds to keep its stress in place.
pub fn without_stress(word: &str) -> String {
    word.nfd().filter(|&c| c != '\u{301}').nfc().collect()
}

impl Enclitics {
    pub fn is_empty(&self) -> bool {
        self.endings.is_empty()
    }

    fn has(&self, word: &str, kind: u32) -> bool {
        self.words.get(hash(word)).is_some_and(|kinds| kinds & kind != 0)
    }

    fn add(&mut self, word: &str, kind: u32) {
        self.words.insert(hash(word), self.words.get(hash(word)).unwrap_or(0) | kind);
    }

    /// If the token with this normal form is a verb with pronouns, appends its words to `parts`.
    #[inline]
    pub fn split<'a>(&'a self, token: &str, parts: &mut Vec<Part<'a>>) -> bool {
        let last = token.as_bytes().last();
        let found = self.endings.iter().find_map(|(spelling, expansion)| {
            let fits = spelling.as_bytes().last() == last;
            let host = fits.then(|| token.strip_suffix(spelling))??;
            let verb = if self.has(host, HOST) {
                Part::Spelled(host.chars().count())
            } else if !host.is_ascii() && self.has(&without_stress(host), HOST) {
                Part::Unstressed(host.chars().count())
            } else {
                return None;
            };
            Some((verb, spelling, expansion))
        });
        let Some((verb, spelling, expansion)) = found.filter(|_| !self.has(token, WHOLE)) else {
            return false;
        };
        parts.push(verb);
        expansion.push_parts(spelling, parts);
        true
    }

    /// It is empty unless the language lists such pronouns, and the lexicon marks verb forms that take them.
    pub fn learn(sources: Sources, lists: &WordLists) -> Self {
        let mut enclitics = Self::default();
        for form in sources.lexicon.clitic_hosts().filter(|_| !lists.tokens.enclitics.is_empty()) {
            enclitics.add(&lower_case(form), HOST);
        }
        if enclitics.words.is_empty() {
            return enclitics;
        }
        for entry in lists.tokens.enclitics.iter() {
            let (spelling, words) = entry.split_once('=').unwrap_or((entry, entry));
            let expansion =
                Expansion { words: words.split('+').map(str::to_owned).collect(), multiword: true };
            enclitics.endings.push((spelling.replace('+', ""), expansion));
        }
        enclitics.endings.sort_by(|a, b| b.0.len().cmp(&a.0.len()).then_with(|| a.cmp(b)));
        let names = sources.counts.words().filter(|word| word.casing != Casing::Small);
        for word in sources.lexicon.forms().map(|(form, _)| form).chain(names.map(|name| name.word)) {
            let word = lower_case(word);
            if enclitics.split(&word, &mut Vec::new()) {
                enclitics.add(&word, WHOLE);
            }
        }
        enclitics
    }

    pub fn save(&self, archive: &mut Archive) {
        if !self.is_empty() {
            archive.put_json("segmenter.enclitics", &self.endings);
            self.words.save("segmenter.hosts", archive);
        }
    }

    pub fn load(archive: &Archive) -> Result<Self> {
        let endings = archive.optional_json("segmenter.enclitics")?.unwrap_or_default();
        Ok(Self { endings, words: KeyTable::load("segmenter.hosts", archive)? })
    }
}
