//! Tokens: the atoms that they are made of, the rules for where they start, and their words.

pub(super) mod atoms;
pub(super) mod clitics;
pub(super) mod dictionary;
pub(super) mod enclitics;
pub(super) mod endings;
pub(super) mod expansion;
pub(super) mod rules;
mod whole_words;
