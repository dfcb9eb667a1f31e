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

/// As [`rank_text`], for the forms of some `words` of a batch.
pub fn rank_words(
    batch: &Batch,
    words: Range<usize>,
    expected: Option<Language>,
    among: &[Language],
) -> Ranking {
    let forms = || words.clone().map(|word| batch.get(Column::Form, word));
    let around = batch.text_around(words.clone());
    let is_mixed = || around.is_none_or(may_have_other_scripts) && forms().any(may_have_other_scripts);
    let expected = Expected::of(expected, is_mixed);
    evidence::rank(forms(), expected, among, || forms().take(200).collect::<Vec<_>>().join(" "))
}
