//! Lemmas: the treebank's for the words that it has, and a guess for the rest.

use foldhash::{HashMap, HashSet};

use super::backoff::Backoff;
use super::cache::{Cache, Recipe};
use super::edit_rule::{EditRule, RuleId, RuleList};
use super::endings::{self, Endings};
use super::guess::Guesser;
use super::known_words::KnownWords;
use super::query::Query;
use super::unimorph::{Entry, Lexicon};
use crate::document::{Batch, Column, Span};
use crate::perceptron::KeyTable;
use crate::segment::{FRESH_START_WORDS, TextCounts, is_typo};
use crate::spelling::{hash, is_personal, key, lower_case};
use crate::store::Archive;
use crate::vocabulary::by_frequency;
use crate::{Check, Error, Result};

#[derive(Clone, Debug, Default)]
pub(crate) struct Lemmatizer {
    rules: Vec<EditRule>,
    /// The rules of the treebank's words, under their [`word_keys`].
    words: KeyTable,
    /// The whole choice of rule in a format-1 model, and in one that went on from it.
    format1: Option<Backoff>,
    guesser: Guesser,
    cache: Cache,
}

/// A word with all its tags, in lower case with UPOS and XPOS, and in lower case alone.
fn word_keys(query: &Query) -> [u64; 3] {
    let lower = hash(&query.lower);
    [key([0, hash(&query.form), query.tags, query.feats]), key([1, lower, query.tags]), key([2, lower])]
}

/// Whether a word is a clitic that lacks only its apostrophe, as in "dont": no other word is spelled so.
fn is_bare_clitic(batch: &Batch, word: usize) -> bool {
    let correct =
        batch.get(Column::Misc, word).split('|').find_map(|entry| entry.strip_prefix("CorrectForm="));
    matches!(batch.get(Column::Upos, word), "AUX" | "PART")
        && correct.is_some_and(|correct| correct.replace(['\'', '’'], "") == batch.get(Column::Form, word))
}

/// The words whose lemmas may be learned.
fn teaching_words(batch: &Batch) -> impl Iterator<Item = usize> {
    let spelled_right = batch.sentences().iter().flat_map(move |sentence| {
        sentence
            .words
            .clone()
            .filter(move |&word| !is_typo(batch, sentence, word) || is_bare_clitic(batch, word))
    });
    spelled_right.filter(|&word| !batch.get(Column::Lemma, word).is_empty())
}

impl Lemmatizer {
    /// Learns from a treebank, the `counts` of raw text and a `lexicon`, going on from `start`. None if
    /// there are no lemmas to learn from.
    pub fn learn(
        batch: &Batch,
        counts: &TextCounts,
        lexicon: &Lexicon,
        start: Option<&Self>,
        check: Check,
    ) -> Result<Option<Self>> {
        let is_outdone =
            |start: &&Self| start.format1.is_some() && teaching_words(batch).count() >= FRESH_START_WORDS;
        let mut lemmatizer = start.filter(|start| !is_outdone(start)).cloned().unwrap_or_default();
        lemmatizer.forget_personal_rules();
        let mut rules = RuleList::new(std::mem::take(&mut lemmatizer.rules));
        lemmatizer.learn_treebank(batch, &mut rules);
        for word in counts.words() {
            lemmatizer.guesser.known.add_count(word);
        }
        lemmatizer.learn_lexicon(lexicon, &mut rules, check)?;
        lemmatizer.rules = rules.rules;
        Ok((!lemmatizer.rules.is_empty()).then_some(lemmatizer))
    }

    /// Only a lemmatiser that is all of format 1 has any.
    fn forget_personal_rules(&mut self) {
        let Some(format1) = self.format1.as_mut().filter(|_| self.words.is_empty()) else { return };
        let mut numbers = Vec::new();
        for rule in std::mem::take(&mut self.rules) {
            numbers.push((!rule.is_personal()).then_some(self.rules.len() as u32));
            self.rules.extend(Some(rule).filter(|rule| !rule.is_personal()));
        }
        format1.renumber(&numbers);
    }

    fn learn_treebank(&mut self, batch: &Batch, rules: &mut RuleList) {
        let (mut query, mut rule_of_pair) = (Query::default(), HashMap::default());
        let (mut word_votes, mut distinct, mut seen) = (Vec::new(), Vec::new(), HashSet::default());
        for word in teaching_words(batch) {
            let (form, lemma) = (batch.get(Column::Form, word), batch.get(Column::Lemma, word));
            query.set(batch, word, true);
            let rule = *rule_of_pair.entry((form, lemma)).or_insert_with(|| {
                if is_personal(form) || is_personal(lemma) { None } else { rules.add(&query.form, lemma) }
            });
            let Some(rule) = rule else { continue };
            word_votes.push((word_keys(&query), rule));
            if seen.insert((form, query.tags, rule)) {
                distinct.push((word, rule));
            }
        }
        self.learn_words(&word_votes);

        // A rule that one word alone takes, such as that from "b/c" to "because", says nothing of endings.
        let forms = distinct.iter().map(|&(word, rule)| (rule, lower_case(batch.get(Column::Form, word))));
        let forms: HashSet<_> = forms.collect();
        let forms_of_rule: HashMap<RuleId, u32> =
            by_frequency(forms.iter().map(|(rule, _)| *rule)).into_iter().collect();
        let mut ending_votes = Vec::new();
        for (word, rule) in distinct {
            query.set(batch, word, true);
            let lemma = lower_case(batch.get(Column::Lemma, word));
            self.guesser.known.add_lemma(&lemma, &query.lower, query.upos);
            if lemma != query.lower {
                self.guesser.list(&query, rule);
            }
            // Unseen words resemble rare ones, so for endings each distinct word votes once.
            if forms_of_rule[&rule] >= 2 {
                ending_votes.extend(endings::keys(&query).map(|ending| (ending, rule)));
            }
        }
        self.guesser.endings.learn(ending_votes);
    }

    /// Gives each key its commonest rule. The most exact key is kept only where it makes a difference.
    fn learn_words(&mut self, votes: &[([u64; 3], RuleId)]) {
        let general = votes.iter().flat_map(|&([_, tagged, bare], rule)| [(tagged, rule), (bare, rule)]);
        for ((key, rule), _) in by_frequency(general).into_iter().rev() {
            self.words.insert(key, rule.into());
        }
        let exact = votes.iter().map(|&([exact, tagged, _], rule)| (exact, tagged, rule));
        for ((exact, tagged, rule), _) in by_frequency(exact).into_iter().rev() {
            if self.words.get(tagged) == Some(rule.into()) {
                self.words.remove(exact);
            } else {
                self.words.insert(exact, rule.into());
            }
        }
    }

    fn learn_lexicon(&mut self, lexicon: &Lexicon, rules: &mut RuleList, check: Check) -> Result<()> {
        let entries =
            lexicon.entries.iter().filter(|entry| !(is_personal(&entry.form) || is_personal(&entry.lemma)));
        for Entry { lemma, form, upos } in entries.clone() {
            self.guesser.known.add_lemma(&lower_case(lemma), &lower_case(form), hash(upos));
        }
        let mut query = Query::default();
        for Entry { lemma, form, upos } in entries.filter(|entry| entry.form != entry.lemma) {
            check()?;
            query.spell(form, upos);
            if !self.guesser.is_regular(&query, lemma, &rules.rules)
                && let Some(rule) = rules.add(&query.form, lemma)
            {
                self.guesser.list(&query, rule);
            }
        }
        Ok(())
    }

    /// Gives a lemma to each word that lacks one or, with `replace`, to every word.
    pub fn fill(&self, batch: &mut Batch, replace: bool) {
        let (mut query, mut lemma) = (Query::default(), String::new());
        for (word, key) in self.cache.prefetch(batch).into_iter().enumerate() {
            if !(replace || batch.get(Column::Lemma, word).is_empty()) {
                continue;
            }
            let form = batch.get(Column::Form, word);
            match self.cache.get(key) {
                Some(Recipe::Prefix(bytes)) if form.is_char_boundary(bytes) => {
                    let start = Span::within(&batch.text, form).range().start;
                    batch.columns[Column::Lemma as usize][word] = Span::new(start..start + bytes);
                    continue;
                }
                Some(Recipe::Rule(rule)) if form.is_ascii() && self.rules[rule].apply(form, &mut lemma) => {}
                Some(Recipe::Rule(rule)) => {
                    query.set(batch, word, true);
                    self.rules[rule].apply(&query.form, &mut lemma);
                }
                _ => {
                    query.set(batch, word, true);
                    let rule = self.lemma(&query, &mut lemma);
                    if form.starts_with(&lemma) {
                        self.cache.put(key, Recipe::Prefix(lemma.len()));
                    } else if let Some(rule) = rule {
                        self.cache.put(key, Recipe::Rule(rule));
                    }
                }
            }
            batch.set(Column::Lemma, word, &lemma);
        }
    }

    /// Writes the word's lemma, and returns the rule that makes it, if one does.
    fn lemma(&self, query: &Query, lemma: &mut String) -> Option<usize> {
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
            match self.guesser.guess(query, &self.rules) {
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

    pub fn save(&self, archive: &mut Archive) {
        archive.put_json("lemmas.rules", &self.rules);
        if let Some(format1) = &self.format1 {
            format1.save("lemmas", archive);
        }
        self.words.save("lemmas.words", archive);
        self.guesser.endings.0.save("lemmas.endings", archive);
        self.guesser.known.0.save("lemmas.known", archive);
        self.guesser.listed.save("lemmas.listed", archive);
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
        let guesser = Guesser {
            endings: Endings(KeyTable::load("lemmas.endings", archive)?),
            known: KnownWords(KeyTable::load("lemmas.known", archive)?),
            listed: KeyTable::load("lemmas.listed", archive)?,
        };
        let highest = words.values().chain(guesser.listed.values()).chain(guesser.endings.rule_ids()).max();
        if highest.is_some_and(|rule| rule as usize >= rules.len()) {
            return Err(Error::damaged("the lemmas' tables name a rule that is not there"));
        }
        Ok(Some(Self { rules, words, format1, guesser, cache: Cache::default() }))
    }
}
