//! The languages that a text may be in, and the choice among them.

use deprs_document::Language;

use super::tables::{TABLES, UNIT};

/// A language that is this far behind the best one is ruled out.
const FAR: i16 = 32 * UNIT;
/// A language needs this lead to take a text from the usual one: more for one word in ASCII, and more again for
/// a name, or for a few such words in a rare language.
const MARGIN: i16 = 13;
const WORD_MARGIN: i16 = 18;
const NAME_MARGIN: i16 = 28;
const RARE_MARGIN: i16 = 36;
/// Languages that are no further behind than this are a close call.
const CLOSE: i16 = 24;
/// A text that fits so many languages about as well as the usual one tells nothing.
const MANY: usize = 12;

/// The languages that a text may be in.
#[derive(Clone, Debug, Default)]
pub struct Ranking {
    /// Each with how far it is behind the best, which is the first. A text without words has none.
    candidates: Vec<(Language, i16)>,
    /// The words that are neither names nor quoted.
    pub(super) plain_words: usize,
    /// Whether it is several capitalised words in Latin letters, or a salutation.
    pub(super) may_be_name: bool,
    /// Whether it is in Latin letters, but not all of it. Text in any script may hold a long stretch of those.
    pub(super) has_other_script: bool,
    pub(super) is_ascii: bool,
    /// Whether the best language is one that many users have.
    pub(super) is_common: bool,
    /// How far behind a language is that the model lacks, such as one that a user has trained.
    pub(super) unknown_behind: i16,
}

/// The language that a text is read in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    pub language: Language,
    /// Whether the text tells nothing, so that it only has the usual language.
    pub is_guess: bool,
}

/// What it takes for a sentence to leave the language of the text around it.
#[derive(Clone, Copy, Debug)]
pub struct Bar {
    plain_words: usize,
    lead: i16,
    /// The plain words that it takes where hardly any other sentence leaves.
    pub words_alone: usize,
}

impl Bar {
    /// In a table's cell, which may well join a message and its answer.
    pub const CELL: Self = Self { plain_words: 3, lead: 14 * UNIT, words_alone: 3 };
    /// In a text file.
    pub const TEXT: Self = Self { plain_words: 5, lead: 20 * UNIT, words_alone: 5 };
    /// For a whole document of a treebank.
    pub const DOCUMENT: Self = Self { plain_words: 14, lead: 24 * UNIT, words_alone: 14 };
    /// In a treebank, whose quotations and references must get trees like all the rest.
    pub const TREEBANK: Self = Self { plain_words: 6, lead: 24 * UNIT, words_alone: 20 };
}

impl Ranking {
    pub(super) fn of_one(language: Language, plain_words: usize) -> Self {
        Self { candidates: vec![(language, 0)], plain_words, unknown_behind: FAR, ..Self::default() }
    }

    pub(super) fn of_scores(scores: impl Iterator<Item = (Language, i16)> + Clone) -> Self {
        let best = scores.clone().map(|(_, score)| score).max().unwrap_or(0);
        let behind = scores.map(|(language, score)| (language, best - score));
        let mut candidates: Vec<_> = behind.filter(|&(_, behind)| behind < FAR).collect();
        if let Some(first) = candidates.iter().position(|&(_, behind)| behind == 0) {
            candidates.swap(0, first);
        }
        Self { candidates, ..Self::default() }
    }

    /// The language that fits best, if the text has any words.
    pub fn best(&self) -> Option<Language> {
        self.candidates.first().map(|&(language, _)| language)
    }

    fn behind(&self, language: Language) -> i16 {
        let own = self.candidates.iter().filter(|&&(own, _)| own == language);
        own.map(|&(_, behind)| behind).min().unwrap_or_else(|| match self.best() {
            None => 0,
            Some(_) if TABLES.iter().any(|table| table.languages.contains(&language)) => FAR,
            Some(_) => self.unknown_behind,
        })
    }

    /// The language of a text that stands alone, which is the `usual` one if it is too short to tell.
    pub fn choose(&self, usual: Language) -> Choice {
        let margin = match self.plain_words {
            0..=2 if self.is_ascii && !self.is_common => RARE_MARGIN,
            _ if self.may_be_name => NAME_MARGIN,
            0 | 1 if self.is_ascii => WORD_MARGIN,
            _ => MARGIN,
        };
        let behind = self.behind(usual);
        match self.best() {
            Some(language) if behind > margin => Choice { language, is_guess: false },
            Some(best) => {
                let fits_many =
                    self.candidates.iter().filter(|&&(_, behind)| behind <= CLOSE).count() >= MANY;
                Choice { language: usual, is_guess: best != usual || (fits_many && self.plain_words <= 1) }
            }
            None => Choice { language: usual, is_guess: true },
        }
    }

    /// The best language, if the text has the words of a whole sentence to show it.
    pub fn of_sentence(&self) -> Option<Language> {
        self.best().filter(|_| self.plain_words >= Bar::CELL.plain_words)
    }

    /// The language that the text is clearly in, if that is not its `home`.
    pub fn leaves(&self, home: Language, bar: Bar) -> Option<Language> {
        let is_whole = self.plain_words >= bar.plain_words && !self.has_other_script;
        self.best().filter(|_| is_whole && self.behind(home) >= bar.lead)
    }

    /// Whether `language` fits about as well as `other` does, or better.
    pub fn allows(&self, language: Language, other: Language) -> bool {
        self.behind(language) <= self.behind(other) + CLOSE
    }

    /// The other languages that a text may well be in, if it is read in `chosen`. If that is the language of the
    /// text around it, they must fit clearly better.
    pub fn rivals(&self, chosen: Language, stands_alone: bool) -> impl Iterator<Item = Language> {
        let bar = self.behind(chosen) + if stands_alone { CLOSE } else { -CLOSE };
        let close = self
            .candidates
            .iter()
            .filter(move |&&(own, behind)| own != chosen && behind <= bar.min(2 * CLOSE));
        close.map(|&(language, _)| language)
    }
}
