//! Lemmas: the treebank's for the words that it has, and a guess for the rest.

use std::borrow::Cow;
use std::ops::Range;

use deprs_document::spelling::{hash, is_personal, is_plain, key};
use deprs_document::{Batch, Column, Error, Result, Span};

use super::auxiliaries::{Auxiliaries, Role};
use super::backoff::Backoff;
use super::cache::{Cache, Recipe};
use super::compounds::Compounds;
use super::dictionary::Dictionary;
use super::edit_rule::EditRule;
use super::endings::Endings;
use super::guess::{Guess, Guesser};
use super::known_words::KnownWords;
use super::query::Query;
use super::ranker::{Ranker, shortlist};
use crate::perceptron::{Classifier, KeyTable};
use crate::store::Archive;

/// So many new words get their lemmas together.
const LOT: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Lemmatizer {
    pub(super) rules: Vec<EditRule>,
    /// The rules of the treebank's words, under their [`word_keys`].
    pub(super) words: KeyTable,
    /// The whole choice of rule in a format-1 model, and in one that went on from it.
    pub(super) format1: Option<Backoff>,
    pub(super) guesser: Guesser,
    /// Chooses among the guesser's candidates. Without it, the guesser's fixed weights do.
    pub(super) ranker: Option<Ranker>,
    pub(super) compounds: Compounds,
    /// Empty unless the treebank has a closed class of them.
    pub(super) auxiliaries: Auxiliaries,
    cache: Cache,
}

/// A word with all its tags, in lower case with UPOS and XPOS, and in lower case alone.
pub(super) fn word_keys(query: &Query) -> [u64; 3] {
    let lower = hash(&query.lower);
    [key([0, hash(&query.form), query.tags, query.feats]), key([1, lower, query.tags]), key([2, lower])]
}

impl Lemmatizer {
    /// Gives a lemma to each word in `runs` that lacks one or, with `replace`, to every word in them.
    pub fn fill(&self, batch: &mut Batch, runs: &[Range<usize>], replace: bool) {
        let (mut queries, mut lemma): ([Query; LOT], _) = (Default::default(), String::new());
        let mut lot = Vec::with_capacity(LOT);
        for (word, key) in self.cache.prefetch(batch, runs) {
            if (replace || batch.lacks(Column::Lemma, word)) && !self.recall(batch, word, key, &mut lemma) {
                lot.push((word, key));
                if lot.len() == LOT {
                    self.fill_lot(batch, &mut lot, &mut queries, &mut lemma);
                }
            }
        }
        self.fill_lot(batch, &mut lot, &mut queries, &mut lemma);
    }

    /// Gives the word its lemma if the cache has it under `key`. `lemma` is scratch.
    #[inline]
    fn recall(&self, batch: &mut Batch, word: usize, key: u64, lemma: &mut String) -> bool {
        let form = batch.get(Column::Form, word);
        match self.cache.get(key) {
            Some(Recipe::Prefix(bytes)) if form.is_char_boundary(bytes) => {
                let start = Span::within(&batch.text, form).range().start;
                batch.columns[Column::Lemma as usize][word] = Span::new(start..start + bytes);
                return true;
            }
            Some(Recipe::Rule(rule)) if is_plain(form) && self.rules[rule].apply(form, lemma) => {}
            Some(Recipe::Rule(rule)) => {
                let mut query = Query::default();
                query.spell(form, "");
                self.rules[rule].apply(&query.form, lemma);
            }
            _ => return false,
        }
        batch.set(Column::Lemma, word, lemma);
        true
    }

    /// Empties a `lot` of words that the cache lacks, each with its key. Waiting for the tables takes most of a new
    /// word's time, so each step's entries start to load for the whole lot.
    fn fill_lot(
        &self,
        batch: &mut Batch,
        lot: &mut Vec<(usize, u64)>,
        queries: &mut [Query],
        lemma: &mut String,
    ) {
        let queries = &mut queries[..lot.len()];
        for (query, &(word, _)) in queries.iter_mut().zip(&*lot) {
            query.set(batch, word, true);
            word_keys(query)[..2].iter().for_each(|&key| self.words.prefetch(key));
        }
        for query in queries.iter().filter(|query| self.words.get(word_keys(query)[1]).is_none()) {
            self.guesser.prefetch(query);
        }
        for (query, (word, key)) in queries.iter().zip(lot.drain(..)) {
            let rule = self.lemma(query, lemma);
            if batch.get(Column::Form, word).starts_with(&*lemma) {
                self.cache.put(key, Recipe::Prefix(lemma.len()));
            } else if let Some(rule) = rule {
                self.cache.put(key, Recipe::Rule(rule));
            }
            batch.set(Column::Lemma, word, lemma);
        }
    }

    pub fn knows_auxiliaries(&self) -> bool {
        !self.auxiliaries.lemmas.is_empty()
    }

    /// What a word with this form may be, if it may be an auxiliary.
    pub fn role_of(&self, form: &str) -> Option<Role> {
        self.auxiliaries.lemmas.get(&*self.auxiliary_lemma(form)?).copied()
    }

    /// The auxiliary that `form` is known to belong to, or that a rule for verbs leads to.
    fn auxiliary_lemma(&self, form: &str) -> Option<Cow<'_, str>> {
        let by_rule = |upos| {
            let mut query = Query::default();
            query.spell(form, upos);
            let mut lemmas =
                shortlist(&self.guesser, &query, &self.rules).into_iter().map(|found| found.lemma);
            lemmas.find(|lemma| self.auxiliaries.lemmas.contains_key(lemma)).map(Cow::Owned)
        };
        self.auxiliaries
            .lemma_of(form)
            .map(Cow::Borrowed)
            .or_else(|| by_rule("AUX"))
            .or_else(|| by_rule("VERB"))
    }

    /// Writes the word's lemma, and returns the rule that makes it, if one does.
    fn lemma(&self, query: &Query, lemma: &mut String) -> Option<usize> {
        let rule = self.likeliest_lemma(query, lemma);
        let is_stray = self.knows_auxiliaries()
            && query.upos == hash("AUX")
            && !self.auxiliaries.lemmas.contains_key(lemma);
        let Some(auxiliary) = is_stray.then(|| self.auxiliary_lemma(&query.form)).flatten() else {
            return rule;
        };
        *lemma = auxiliary.into_owned();
        None
    }

    fn likeliest_lemma(&self, query: &Query, lemma: &mut String) -> Option<usize> {
        let [exact, tagged, bare] = word_keys(query);
        let seen = [exact, tagged].into_iter().filter_map(|key| self.words.get(key));
        let released = self.format1.iter().flat_map(|format1| format1.classes(query));
        let mut rules = seen.chain(released).map(|rule| rule as usize);
        if let Some(rule) = rules.find(|&rule| self.rules[rule].apply(&query.form, lemma)) {
            return Some(rule);
        }
        // The bare form is for a word whose tags are missing or foreign.
        let by_bare_form = |lemma: &mut String| {
            self.words.get(bare).is_some_and(|rule| self.rules[rule as usize].apply(&query.form, lemma))
        };
        if !is_personal(&query.form) {
            match self.guess(query) {
                Some(guess) => {
                    *lemma = guess.lemma;
                    return guess.rule.map(usize::from);
                }
                None if by_bare_form(lemma) => return None,
                None => {}
            }
        }
        lemma.clone_from(&query.form);
        None
    }

    fn guess(&self, query: &Query) -> Option<Guess> {
        let Some(ranker) = &self.ranker else { return self.guesser.guess(query, &self.rules) };
        let best = ranker.best(&self.guesser, query, &self.rules)?;
        Some(match self.compounds.marked(&best.lemma, query.upos, &self.guesser.known) {
            Some(lemma) => Guess { lemma, rule: None },
            None => {
                // The rule of a word's last part mostly gives the same for the whole word, which the cache can use.
                let mut whole = String::new();
                let fits = best.tail == 0
                    || (self.rules[usize::from(best.rule)].apply(&query.form, &mut whole)
                        && whole == best.lemma);
                Guess { lemma: best.lemma, rule: fits.then_some(best.rule) }
            }
        })
    }

    pub fn save(&self, archive: &mut Archive) {
        archive.put_json("lemmas.rules", &self.rules);
        if let Some(format1) = &self.format1 {
            format1.save("lemmas", archive);
        }
        self.words.save("lemmas.words", archive);
        self.guesser.endings.table.save("lemmas.endings", archive);
        self.guesser.known.0.save("lemmas.known", archive);
        self.guesser.listed.save("lemmas.listed", archive);
        self.guesser.dictionary.save(archive);
        archive.put_json("lemmas.auxiliaries", &self.auxiliaries);
        if let Some(ranker) = &self.ranker {
            ranker.0.save("lemmas.ranker", archive);
            self.compounds.0.save("lemmas.compounds", archive);
        }
    }

    pub fn load(archive: &Archive) -> Result<Option<Self>> {
        if !archive.has("lemmas.rules") {
            return Ok(None);
        }
        let rules: Vec<EditRule> = archive.json("lemmas.rules")?;
        let format1 = Backoff::load("lemmas", rules.len(), archive)?;
        if format1.is_some() && !archive.has("lemmas.words") {
            return Ok(Some(Self { rules, format1, ..Self::default() }));
        }
        let words = KeyTable::load("lemmas.words", archive)?;
        let stray_rule = || Error::damaged("the lemmas' tables name a rule that is not there");
        let guesser = Guesser {
            dictionary: Dictionary::load(archive, &rules)?.ok_or_else(stray_rule)?,
            endings: Endings::loaded(KeyTable::load("lemmas.endings", archive)?),
            known: KnownWords(KeyTable::load("lemmas.known", archive)?),
            listed: KeyTable::load("lemmas.listed", archive)?,
        };
        let highest = words.values().chain(guesser.listed.values()).chain(guesser.endings.rule_ids()).max();
        if highest.is_some_and(|rule| rule as usize >= rules.len()) {
            return Err(stray_rule());
        }
        let ranker =
            archive.has("lemmas.ranker").then(|| Classifier::load("lemmas.ranker", archive)).transpose()?;
        let (ranker, compounds) =
            (ranker.map(Ranker), Compounds(Classifier::load("lemmas.compounds", archive)?));
        let auxiliaries = archive.optional_json("lemmas.auxiliaries")?.unwrap_or_default();
        Ok(Some(Self {
            rules,
            words,
            format1,
            guesser,
            ranker,
            compounds,
            auxiliaries,
            cache: Cache::default(),
        }))
    }
}
