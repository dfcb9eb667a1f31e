//! Training a lemmatiser.

use deprs_document::spelling::{hash, is_personal, lower_case};
use deprs_document::{Batch, Column};
use deprs_document::{Check, Result, WordLists};
use foldhash::{HashMap, HashSet};

use super::auxiliaries::Role;
use super::compounds;
use super::dictionary::Dictionary;
use super::edit_rule::{EditRule, RuleId, RuleList};
use super::guess::Guesser;
use super::lemmatizer::{Lemmatizer, word_keys};
use super::query::Query;
use super::ranker::{self, Ranker};
use super::unimorph::{Entry, Lexicon};
use crate::perceptron::Choices;
use crate::segment::{FRESH_START_WORDS, is_typo};
use crate::text_stages::Sources;
use crate::vocabulary::by_frequency;

/// The ranker learns on each part of the words with tables that lack that part, as they will lack new words.
const FOLDS: usize = 5;
/// With fewer distinct words, fixed weights choose better than learned ones.
const FEWEST_RANKED_WORDS: usize = 500;
const COMMON_RULE_FORMS: u32 = 12;

/// A distinct word of the treebanks.
struct Example<'a> {
    query: Query,
    lemma: &'a str,
    /// The lemma without the seams of a compound, and the rule that makes that.
    plain: String,
    rule: RuleId,
}

/// Whether a word is a clitic that lacks only its apostrophe, as in "dont": no other word is spelled so.
fn is_bare_clitic(batch: &Batch, word: usize) -> bool {
    let correct =
        batch.get(Column::Misc, word).split('|').find_map(|entry| entry.strip_prefix("CorrectForm="));
    matches!(batch.get(Column::Upos, word), "AUX" | "PART")
        && correct.is_some_and(|correct| correct.replace(['\'', '’'], "") == batch.get(Column::Form, word))
}

/// The words whose lemmas may be learned, with those lemmas.
fn teaching_words(batch: &Batch) -> impl Iterator<Item = (usize, &str)> {
    let spelled_right = batch.sentences().iter().flat_map(move |sentence| {
        sentence
            .words
            .clone()
            .filter(move |&word| !is_typo(batch, sentence, word) || is_bare_clitic(batch, word))
    });
    spelled_right.filter_map(|word| {
        let (form, lemma) = (batch.get(Column::Form, word), batch.get(Column::Lemma, word));
        // Some treebanks put a placeholder such as "[PUNCT]" where a lemma should be.
        let is_placeholder = lemma.len() > 2 && lemma.starts_with('[') && lemma.ends_with(']');
        let is_usable = !(lemma.is_empty() || is_personal(form) || is_personal(lemma));
        is_usable.then_some((word, if is_placeholder { form } else { lemma }))
    })
}

impl Lemmatizer {
    /// Learns from `sources`, going on from `start`. None if there are no lemmas to learn from.
    ///
    /// A treebank that `follows_guidelines` has a closed class of auxiliaries.
    pub fn learn(
        sources: Sources,
        follows_guidelines: bool,
        start: Option<&Self>,
        check: Check,
    ) -> Result<Option<Self>> {
        let words = teaching_words(sources.treebank).count();
        let start = start.filter(|start| start.format1.is_none() || words < FRESH_START_WORDS);
        let mut lemmatizer = start.cloned().unwrap_or_default();
        lemmatizer.forget_personal_rules();
        let mut rules = RuleList::new(std::mem::take(&mut lemmatizer.rules));
        // The leading treebank comes last, so that its lemmas replace the others'.
        for batch in sources.others.iter().rev().chain([sources.treebank]) {
            lemmatizer.learn_words(batch, &mut rules);
        }
        let (examples, has_seams) = examples(sources, &mut rules);
        for word in sources.counts.words() {
            lemmatizer.guesser.known.add_count(word, sources.counts.total());
        }
        // Penn's tags tell English inflections well, and the fixed weights are made for those.
        let is_ranked = match start {
            Some(start) => start.ranker.is_some(),
            None => {
                examples.len() >= FEWEST_RANKED_WORDS && sources.language != deprs_document::Language::ENGLISH
            }
        };
        let has_new_ranker = is_ranked && start.is_none();
        if has_new_ranker && sources.lexicon.public_entries().any(|entry| entry.form != entry.lemma) {
            lemmatizer.guesser.dictionary = Dictionary::learn(sources.lexicon, &mut rules, check)?;
        }
        let without_treebank = lemmatizer.guesser.clone();
        lemmatizer.guesser.learn(examples.iter(), is_ranked);
        if follows_guidelines {
            lemmatizer.learn_auxiliaries(sources);
        } else {
            lemmatizer.auxiliaries = Default::default();
        }
        if !has_new_ranker {
            lemmatizer.guesser.learn_lemmas(sources.lexicon);
            for (query, rule) in lemmatizer.guesser.irregular(sources.lexicon, &mut rules, check)? {
                lemmatizer.guesser.list(&query, rule);
            }
        } else {
            lemmatizer.ranker = Some(learn_ranker(&without_treebank, &examples, &rules.rules, check)?);
            if has_seams {
                let lemmas: Vec<_> =
                    examples.iter().map(|word| (word.plain.clone(), word.lemma, word.query.upos)).collect();
                lemmatizer.compounds.learn(&lemmas, &lemmatizer.guesser.known, check)?;
            }
        }
        lemmatizer.rules = rules.rules;
        Ok((!lemmatizer.rules.is_empty()).then_some(lemmatizer))
    }

    /// The leading treebank and the language's lists say which lemmas are auxiliaries. All sources give forms.
    fn learn_auxiliaries(&mut self, sources: Sources) {
        self.auxiliaries.learn_lemmas(sources.treebank);
        if self.auxiliaries.lemmas.is_empty() {
            return;
        }
        for lemma in WordLists::of(sources.language).iter().flat_map(|lists| lists.auxiliaries.iter()) {
            self.auxiliaries.add_lemma(lemma, Role::Auxiliary);
        }
        for batch in [sources.treebank].into_iter().chain(sources.others) {
            for word in (0..batch.words()).filter(|&word| !is_personal(batch.get(Column::Form, word))) {
                self.auxiliaries.add_form(batch.get(Column::Form, word), batch.get(Column::Lemma, word));
            }
        }
        for Entry { lemma, form, .. } in sources.lexicon.public_entries() {
            self.auxiliaries.add_form(form, lemma);
        }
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

    /// Gives each key of a word its commonest rule. The most exact key is kept only where it makes a difference.
    fn learn_words(&mut self, batch: &Batch, rules: &mut RuleList) {
        let (mut query, mut rule_of_pair, mut votes) = (Query::default(), HashMap::default(), Vec::new());
        for (word, lemma) in teaching_words(batch) {
            query.set(batch, word, true);
            let pair = (batch.get(Column::Form, word), lemma);
            let rule = *rule_of_pair.entry(pair).or_insert_with(|| rules.add(&query.form, lemma));
            votes.extend(rule.map(|rule| (word_keys(&query), rule)));
        }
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
}

/// The distinct words of all treebanks, and whether their lemmas mark the seams of compounds.
fn examples<'a>(sources: Sources<'a>, rules: &mut RuleList) -> (Vec<Example<'a>>, bool) {
    let (mut seen, mut words) = (HashSet::default(), Vec::new());
    for batch in [sources.treebank].into_iter().chain(sources.others) {
        for (word, lemma) in teaching_words(batch) {
            let [form, upos, xpos] =
                [Column::Form, Column::Upos, Column::Xpos].map(|column| batch.get(column, word));
            if seen.insert((form, upos, xpos, lemma)) {
                let mut query = Query::default();
                query.set(batch, word, true);
                words.push((query, lemma));
            }
        }
    }
    let has_seams = compounds::are_marked(words.iter().map(|(query, lemma)| (&*query.form, *lemma)));
    let example = |(query, lemma): (Query, &'a str)| {
        let plain = compounds::without_seams(&query.form, lemma)
            .filter(|_| has_seams)
            .unwrap_or_else(|| lemma.into());
        Some(Example { rule: rules.add(&query.form, &plain)?, query, lemma, plain })
    };
    (words.into_iter().filter_map(example).collect(), has_seams)
}

fn learn_ranker(base: &Guesser, examples: &[Example], rules: &[EditRule], check: Check) -> Result<Ranker> {
    let (mut choices, mut features) = (Choices::default(), Vec::new());
    let fold_of = |example: &Example| hash(&example.query.lower) as usize % FOLDS;
    for fold in 0..FOLDS {
        check()?;
        let mut guesser = base.clone();
        guesser.learn(examples.iter().filter(|example| fold_of(example) != fold), true);
        for Example { query, plain, .. } in examples.iter().filter(|example| fold_of(example) == fold) {
            let candidates = ranker::shortlist(&guesser, query, rules);
            let Some(answer) = candidates.iter().position(|candidate| candidate.lemma == *plain) else {
                continue;
            };
            let options = candidates.iter().map(|candidate| {
                features.clear();
                ranker::features(&guesser, query, candidate, rules, &mut features);
                features.clone()
            });
            choices.push(options, answer);
        }
    }
    let mut ranker = Ranker::default();
    ranker.0.learn_choices(&choices, check)?;
    Ok(ranker)
}

impl Guesser {
    /// Takes in the lemmas and the endings of `examples`.
    fn learn<'a>(&mut self, examples: impl Iterator<Item = &'a Example<'a>> + Clone, is_ranked: bool) {
        // A rule that one word alone takes, such as that from "b/c" to "because", says nothing of endings.
        let forms: HashSet<_> =
            examples.clone().map(|example| (example.rule, &example.query.lower)).collect();
        let forms_of_rule: HashMap<RuleId, u32> =
            by_frequency(forms.iter().map(|(rule, _)| *rule)).into_iter().collect();
        let mut votes = Vec::new();
        for Example { query, plain, rule, .. } in examples {
            let lemma = lower_case(plain);
            self.known.add_lemma(&lemma, &query.lower, query.upos);
            // A ranker finds a common rule by the word's ending.
            if lemma != query.lower && (!is_ranked || forms_of_rule[rule] < COMMON_RULE_FORMS) {
                self.list(query, *rule);
            }
            // Unseen words resemble rare ones, so for endings each distinct word votes once.
            if forms_of_rule[rule] >= 2 {
                votes.extend(super::endings::keys(query).map(|ending| (ending, *rule)));
            }
        }
        self.endings.learn(votes);
    }

    fn learn_lemmas(&mut self, lexicon: &Lexicon) {
        for Entry { lemma, form, upos, .. } in lexicon.public_entries() {
            self.known.add_lemma(&lower_case(lemma), &lower_case(form), hash(upos));
        }
    }

    /// The forms of `lexicon` whose lemma no common rule finds, each with its own rule.
    fn irregular(
        &self,
        lexicon: &Lexicon,
        rules: &mut RuleList,
        check: Check,
    ) -> Result<Vec<(Query, RuleId)>> {
        let mut found = Vec::new();
        for Entry { lemma, form, upos, .. } in
            lexicon.public_entries().filter(|entry| entry.form != entry.lemma)
        {
            check()?;
            let mut query = Query::default();
            query.spell(form, upos);
            if !self.is_regular(&query, lemma, &rules.rules) {
                found.extend(rules.add(&query.form, lemma).map(|rule| (query, rule)));
            }
        }
        Ok(found)
    }
}
