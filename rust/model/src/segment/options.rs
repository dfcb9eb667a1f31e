//! What a user says about how raw text is to be read.

use std::sync::Arc;

use deprs_document::spelling::{normalize, visible};
use foldhash::HashMap;
use serde::Deserialize;

use crate::segment::sentences::passage::passage_end;
use crate::segment::tokens::atoms::{Atom, Start};

/// An abbreviation has at most this many atoms.
const MOST_ATOMS: usize = 12;

/// A language of tags or marks around the text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Markup {
    /// Everything is text.
    #[default]
    None,
    /// A page, or any fragment of one.
    Html,
    /// CommonMark, with GitHub's extensions.
    Markdown,
    /// HTML's tags or character references, in a text that plainly has them.
    #[serde(skip)]
    HtmlIfPlain,
}

impl Markup {
    /// Whether the text is known to have markup.
    pub fn is_stated(self) -> bool {
        matches!(self, Self::Html | Self::Markdown)
    }
}

/// What a single line break means. A blank line always ends a paragraph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Newline {
    /// No more than a space, as in wrapped text.
    #[default]
    Space,
    /// The end of a sentence.
    Sentence,
}

/// Words that keep their full stop, which then ends no sentence.
#[derive(Clone, Debug, Default)]
pub struct Abbreviations {
    /// For a normal form without its last stop, whether it counts only with a capital.
    needs_capital: Arc<HashMap<String, bool>>,
}

impl Abbreviations {
    /// From the lines of a list, with or without their last stop, and with commas between several on a
    /// line. Blank lines, `#` comments and all that follows a tab are skipped.
    pub fn new(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let (mut words, mut normal) = (HashMap::default(), String::new());
        for line in lines {
            let entries = line.as_ref().trim().split(['#', '\t']).next().unwrap_or_default();
            for entry in entries.split([',', ';']) {
                let parts: Vec<_> = entry.split_whitespace().map(|part| part.trim_matches('"')).collect();
                // In "z. B." both parts count, and in "et al." only the last.
                for (index, part) in parts.iter().enumerate() {
                    if part.ends_with('.') || index + 1 == parts.len() {
                        let word = visible(part.trim_end_matches('.'));
                        normalize(&word, &mut normal);
                        *words.entry(normal.clone()).or_insert(true) &= word.starts_with(char::is_uppercase);
                    }
                }
            }
        }
        Self { needs_capital: Arc::new(words) }
    }

    /// Makes one token of each of these words and its stop, and goes on with its sentence.
    pub(super) fn keep_whole(&self, text: &str, atoms: &[Atom], starts: &mut [Start]) {
        if self.needs_capital.is_empty() {
            return;
        }
        let mut normal = String::new();
        for stop in (1..atoms.len()).filter(|&at| text[atoms[at].range.clone()].starts_with('.')) {
            let touching =
                (0..stop).rev().take(MOST_ATOMS).take_while(|&first| !atoms[first + 1].after_space);
            let listed = touching.filter(|&first| {
                let word = visible(&text[atoms[first].range.start..atoms[stop].range.start]);
                normalize(&word, &mut normal);
                let needs_capital = self.needs_capital.get(&normal);
                needs_capital
                    .is_some_and(|&needs_capital| !needs_capital || word.starts_with(char::is_uppercase))
            });
            let Some(first) = listed.last() else { continue };
            starts[first + 1..=stop].fill(Start::Nothing);
            if let Some(next @ Start::Sentence) = starts.get_mut(stop + 1) {
                *next = Start::Token;
            }
        }
    }
}

/// How raw text is read.
#[derive(Clone, Debug, Default)]
pub struct TextOptions {
    /// What to strip first. Offsets still point into the text as it was given.
    pub markup: Markup,
    /// What a line break means.
    pub newline: Newline,
    /// Beside those that the model knows.
    pub abbreviations: Abbreviations,
}

impl TextOptions {
    /// The first place where running text may be cut without changing its sentences. Unless the text
    /// is `complete`, the answer may need more of it. Markup is never cut.
    pub fn passage_end(&self, text: &str, complete: bool) -> Option<usize> {
        if self.markup.is_stated() {
            return complete.then_some(text.len());
        }
        passage_end(text, complete, self.newline == Newline::Sentence)
    }
}
