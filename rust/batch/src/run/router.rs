//! Which language a text is in, and whether the run can do anything with that.

use std::ops::Range;

use deprs_document::language::WordClass;
use deprs_document::spelling::key;
use deprs_document::{Batch, Column, Language, Result, Sentence, Span, WordLists};
use deprs_model::identify::{self, Bar, Choice, Ranking, rank_text, rank_words, rough_sentences};
use deprs_model::segment::{Prose, Segmenter};

use super::models::Models;

/// So many of a file's first sentences or lines tell its language.
const FIRST_SENTENCES: usize = 32;
/// Among so many sentences, a sample tells whether any leaves their language.
const FEWEST_TO_SAMPLE: usize = 192;
const NEGATIONS: [WordClass; 2] = [WordClass::Negation, WordClass::NegativeVerb];

#[derive(Clone, Copy)]
pub(super) struct Router<'a> {
    pub models: &'a Models,
    /// The languages that the user has named.
    among: &'a [Language],
    /// The language of everything, if there is no identification.
    fixed: Option<Language>,
    /// The language of what is too short to tell, and has no document.
    pub usual: Language,
    needs_word_lists: bool,
}

/// A passage, or a part of one, that is in one language.
pub(super) struct Stretch<'t> {
    pub text: &'t str,
    pub choice: Choice,
    /// The other languages that it may be in.
    pub rivals: Vec<Language>,
}

/// A language that was named, or that a text clearly has.
pub(super) fn sure(language: Language) -> Choice {
    Choice { language, is_guess: false }
}

impl<'a> Router<'a> {
    pub fn new(models: &'a Models, among: &'a [Language], needs_word_lists: bool) -> Self {
        // Rules must know the language, even if a model does not say what it has learned.
        let own = models.only_language().filter(|&own| own != Language::UNDETERMINED || !needs_word_lists);
        let fixed = match among {
            [] => own,
            [only] => Some(*only),
            _ => None,
        };
        let of_models = if models.covers(Language::ENGLISH) { None } else { models.languages().next() };
        let usual = among.first().copied().or(of_models).unwrap_or(Language::ENGLISH);
        Self { models, among, fixed, usual, needs_word_lists }
    }

    pub fn identifies(&self) -> bool {
        self.fixed.is_none()
    }

    /// Whether the user has not ruled `language` out.
    pub fn allows(&self, language: Language) -> bool {
        language != Language::UNDETERMINED && (self.among.is_empty() || self.among.contains(&language))
    }

    /// A `text` that stands alone, as one stretch. It is in `usual` if it is too short to tell.
    pub fn alone<'t>(&self, text: &'t str, usual: Language) -> Stretch<'t> {
        if let Some(language) = self.fixed {
            return Stretch::of(text, language);
        }
        let ranking = rank_text(text, Some(usual), self.among);
        let choice = ranking.choose(usual);
        Stretch { text, choice, rivals: ranking.rivals(choice.language, true).collect() }
    }

    /// The language of a file of running text that begins with `start`.
    pub fn language_of_file(&self, start: &str) -> Language {
        let first = rough_sentences(start).take(FIRST_SENTENCES);
        let home = self.fixed.or_else(|| identify::home_of(first, self.usual, self.among));
        home.unwrap_or_else(|| self.alone(start, self.usual).choice.language)
    }

    /// The language of a file with a sentence on each line, unless its `first_lines` are in several or tell nothing.
    pub fn language_of_lines<'t>(&self, first_lines: impl Iterator<Item = &'t str>) -> Option<Language> {
        self.fixed.or_else(|| {
            let rankings =
                first_lines.take(FIRST_SENTENCES).map(|line| rank_text(line, Some(self.usual), self.among));
            identify::common_language(&rankings.collect::<Vec<_>>())
        })
    }

    /// The stretches of a table's cell, whose language may be `stated`.
    pub fn stretches_of_cell<'t>(&self, prose: &'t Prose, stated: Option<Language>) -> Vec<Stretch<'t>> {
        let whole = match stated {
            Some(language) => Stretch::of(prose.text(), language),
            None => self.alone(prose.text(), self.usual),
        };
        let is_one_sentence = || rough_sentences(prose.text()).nth(1).is_none();
        if stated.or(self.fixed).is_some() || is_one_sentence() {
            return prose
                .passages()
                .map(|text| Stretch { text, rivals: whole.rivals.clone(), ..whole })
                .collect();
        }
        let mut stretches = self.stretches_of_text(prose, whole.choice.language, Bar::CELL);
        for stretch in stretches.iter_mut().filter(|own| own.choice.language == whole.choice.language) {
            stretch.choice = whole.choice;
            stretch.add_rivals(whole.rivals.iter().copied());
        }
        stretches
    }

    /// The stretches of a text whose own language is `home`.
    pub fn stretches_of_text<'t>(&self, prose: &'t Prose, home: Language, bar: Bar) -> Vec<Stretch<'t>> {
        if let Some(language) = self.fixed {
            return prose.passages().map(|passage| Stretch::of(passage, language)).collect();
        }
        let numbered = |passage| rough_sentences(passage).enumerate();
        let (numbers, sentences): (Vec<_>, Vec<_>) = prose.passages().flat_map(numbered).unzip();
        let mut stretches: Vec<Stretch> = Vec::new();
        for (next, number) in self.at_home(&sentences, home, bar).into_iter().zip(numbers) {
            match stretches.last_mut() {
                Some(last) if number > 0 && last.choice == next.choice => {
                    let [first, second] =
                        [last.text, next.text].map(|text| Span::within(prose.text(), text).range());
                    last.text = &prose.text()[first.start..second.end];
                    last.add_rivals(next.rivals);
                }
                _ => stretches.push(next),
            }
        }
        stretches
    }

    /// A stretch for each of the `sentences` of a text whose own language is `home`.
    pub fn at_home<'t>(&self, sentences: &[&'t str], home: Language, bar: Bar) -> Vec<Stretch<'t>> {
        if let Some(language) = self.fixed {
            return sentences.iter().map(|text| Stretch::of(text, language)).collect();
        }
        let rankings: Vec<_> = sentences.iter().map(|text| rank_text(text, Some(home), self.among)).collect();
        let languages = identify::languages_at_home(&rankings, home, bar);
        let stretch = |((&text, ranking), language): ((&&'t str, &Ranking), Language)| Stretch {
            text,
            choice: sure(language),
            rivals: ranking.rivals(language, false).collect(),
        };
        sentences.iter().zip(&rankings).zip(languages).map(stretch).collect()
    }

    /// Gives languages to the sentences of given words with these `indices`. A language that a sentence states is
    /// trusted, unless the user has named others. A sentence without a document stands alone.
    pub fn route_words(&self, batch: &mut Batch, indices: Range<usize>) {
        let mut open = Vec::new();
        for index in indices {
            let home = batch.document_of(index).language;
            let sentence = &mut batch.sentences[index];
            if sentence.language.is_none_or(|stated| !self.allows(stated)) {
                (sentence.language, sentence.is_guess, sentence.is_doubtful) = (self.fixed, false, false);
                open.extend(self.fixed.is_none().then_some((index, home)));
            }
        }
        for same in open.chunk_by(|first, second| first.1 == second.1) {
            let home = same[0].1.map(|home| if self.allows(home) { home } else { self.usual });
            let rank = |&(index, _): &(usize, _)| {
                rank_words(batch, batch.sentences[index].words.clone(), home.or(Some(self.usual)), self.among)
            };
            if let Some(home) = home
                && same.len() >= FEWEST_TO_SAMPLE
                && let mut sample = same.iter().filter(|&&(index, _)| is_sampled(&batch.sentences[index]))
                && sample.all(|sentence| rank(sentence).leaves(home, Bar::TREEBANK).is_none())
            {
                same.iter().for_each(|&(index, _)| set_language(batch, index, sure(home), &[]));
                continue;
            }
            let rankings: Vec<_> = same.iter().map(rank).collect();
            let choices: Vec<_> = match home {
                Some(home) => identify::languages_at_home(&rankings, home, Bar::TREEBANK)
                    .into_iter()
                    .map(sure)
                    .collect(),
                None => rankings.iter().map(|ranking| ranking.choose(self.usual)).collect(),
            };
            for ((&(index, _), ranking), choice) in same.iter().zip(&rankings).zip(choices) {
                let rivals: Vec<_> =
                    ranking.rivals(choice.language, true).filter(|_| home.is_none()).collect();
                set_language(batch, index, choice, &rivals);
            }
        }
    }

    /// Whether the run leaves a sentence in `language` alone. One that `has_tree` needs no model.
    pub fn is_unsupported(&self, language: Language, has_tree: bool) -> bool {
        !(has_tree || self.models.covers(language))
            || (self.needs_word_lists && !WordLists::can_tell_negation(language))
    }

    /// None if the run leaves text in `language` alone.
    pub fn segmenter(&self, language: Language) -> Result<Option<&'a Segmenter>> {
        if self.is_unsupported(language, false) {
            return Ok(None);
        }
        let (parser, language) = self.models.parser(language)?;
        parser.segmenter(language).map(Some)
    }
}

impl<'t> Stretch<'t> {
    fn of(text: &'t str, language: Language) -> Self {
        Self { text, choice: sure(language), rivals: Vec::new() }
    }

    fn add_rivals(&mut self, rivals: impl IntoIterator<Item = Language>) {
        self.rivals.extend(rivals);
        self.rivals.sort_unstable();
        self.rivals.dedup();
    }
}

/// A long sentence may leave its treebank's language alone. Shorter ones leave only where many do, which a quarter of
/// them shows. The choice has no period, as the languages of a parallel corpus may.
fn is_sampled(sentence: &Sentence) -> bool {
    sentence.words.len() >= Bar::TREEBANK.words_alone || key([sentence.words.start as u64]).is_multiple_of(4)
}

/// Gives a sentence its language, and marks it if one of the `rivals` would read a negation in it.
pub(super) fn set_language(batch: &mut Batch, index: usize, choice: Choice, rivals: &[Language]) {
    let is_doubtful =
        !rivals.is_empty() && has_rival_negation(batch, &batch.sentences[index], choice.language, rivals);
    let sentence = &mut batch.sentences[index];
    (sentence.language, sentence.is_guess, sentence.is_doubtful) =
        (Some(choice.language), choice.is_guess, is_doubtful);
}

fn has_rival_negation(batch: &Batch, sentence: &Sentence, language: Language, rivals: &[Language]) -> bool {
    let negates = |language: Language, word: &str| {
        WordLists::of(language)
            .is_some_and(|lists| NEGATIONS.iter().any(|&class| lists.classes.contains(word, class)))
    };
    // Portuguese takes "no" apart, so the tokens count too.
    let tokens = batch.multiword_tokens(sentence).map(|token| token.form);
    let mut words = sentence.words.clone().map(|word| batch.get(Column::Form, word)).chain(tokens);
    words.any(|word| rivals.iter().any(|&rival| negates(rival, word)) && !negates(language, word))
}
