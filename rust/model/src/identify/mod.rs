//! Language identification.
//!
//! A text's words first tell its script. Within that, a linear model gives each word a probability for each
//! language, from its hashed letter trigrams and the word itself. The words add up their logarithms, each with a
//! floor, so that one loanword cannot outweigh the rest. `scripts/train_identifier.py` makes the model.

mod document;
mod evidence;
mod ranking;
mod scores;
mod tables;
mod words;

pub use document::{common_language, heaviest, home_of, languages_at_home, rough_sentences};
pub use ranking::{Bar, Choice, Ranking};
pub use words::{Word, words_of};

use std::ops::Range;

use deprs_document::{Batch, Column, Language};
use evidence::{Expected, may_have_other_scripts};

/// Ranks the languages `among` some, or all if that is empty. The `expected` one is told from fewer words.
pub fn rank_text(text: &str, expected: Option<Language>, among: &[Language]) -> Ranking {
    let expected = Expected::of(expected, || may_have_other_scripts(text));
    evidence::rank(text.split_ascii_whitespace(), expected, among, || text.chars().take(1000).collect())
}

/// As [`rank_text`], for `tokens`, which are read only as far as is needed. They may lie in a text `around` them.
pub fn rank_tokens<'a>(
    tokens: impl Iterator<Item = &'a str> + Clone,
    around: Option<&str>,
    expected: Option<Language>,
    among: &[Language],
) -> Ranking {
    let is_mixed = || around.is_none_or(may_have_other_scripts) && tokens.clone().any(may_have_other_scripts);
    let expected = Expected::of(expected, is_mixed);
    evidence::rank(tokens.clone(), expected, among, || tokens.take(200).collect::<Vec<_>>().join(" "))
}

/// As [`rank_text`], for the forms of some `words` of a batch.
pub fn rank_words(
    batch: &Batch,
    words: Range<usize>,
    expected: Option<Language>,
    among: &[Language],
) -> Ranking {
    let around = batch.text_around(words.clone());
    rank_tokens(words.map(|word| batch.get(Column::Form, word)), around, expected, among)
}
