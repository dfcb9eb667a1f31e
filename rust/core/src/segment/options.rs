//! What a user says about how raw text is to be read.

use std::str::FromStr;
use std::sync::Arc;

use foldhash::HashSet;

use super::passage::passage_end_at;
use crate::spelling::normalize;
use crate::{Error, Result};

/// A language of tags or marks around the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Markup {
    /// A page, or any fragment of one.
    Html,
    /// CommonMark, with GitHub's extensions.
    Markdown,
}

impl FromStr for Markup {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "html" => Ok(Self::Html),
            "markdown" => Ok(Self::Markdown),
            _ => Err(Error::Argument(format!("markup must be one of html, markdown, not {name:?}"))),
        }
    }
}

/// What a single line break means. A blank line always ends a paragraph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Newline {
    /// No more than a space, as in wrapped text.
    #[default]
    Space,
    /// The end of a sentence.
    Sentence,
}

impl FromStr for Newline {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "space" => Ok(Self::Space),
            "sentence" => Ok(Self::Sentence),
            _ => Err(Error::Argument(format!("newline must be one of space, sentence, not {name:?}"))),
        }
    }
}

/// Words that keep their full stop, which ends no sentence.
#[derive(Clone, Debug, Default)]
pub struct Abbreviations(Arc<HashSet<String>>);

impl Abbreviations {
    /// From the lines of a list, with or without their last stop. Blank lines and `#` comments are skipped.
    pub fn new(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut words = HashSet::default();
        for line in lines {
            // In "et al." and "z. B.", each part counts.
            for word in line.as_ref().split_whitespace().take_while(|word| !word.starts_with('#')) {
                let mut normal = String::new();
                normalize(word.trim_end_matches([',', ';']).trim_end_matches('.'), &mut normal);
                if !normal.is_empty() {
                    words.insert(normal);
                }
            }
        }
        Self(Arc::new(words))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether `normal`, a normal form without its last stop, is listed.
    pub(super) fn contains(&self, normal: &str) -> bool {
        self.0.contains(normal)
    }
}

/// How raw text is read.
#[derive(Clone, Debug, Default)]
pub struct TextOptions {
    /// What to strip first. Offsets still point into the text as it was given.
    pub markup: Option<Markup>,
    /// What a line break means.
    pub newline: Newline,
    /// Beside those that the model knows.
    pub abbreviations: Abbreviations,
}

impl TextOptions {
    /// The first place where running text may be cut without changing its sentences. Unless the text
    /// is `complete`, the answer may need more of it. Markup is never cut.
    pub fn passage_end(&self, text: &str, complete: bool) -> Option<usize> {
        if self.markup.is_some() {
            return complete.then_some(text.len());
        }
        passage_end_at(text, complete, self.newline == Newline::Sentence)
    }
}
