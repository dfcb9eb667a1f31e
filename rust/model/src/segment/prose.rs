//! A text as a reader sees it: without its markup, and in passages.

use deprs_document::Batch;

use super::markup::{self, PlainText};
use super::options::{Newline, TextOptions};
use super::sentences::passage::passage_end;

pub struct Prose<'a> {
    source: &'a str,
    /// None if there was nothing to strip.
    plain: Option<PlainText<'a>>,
    ends_at_each_line: bool,
}

impl<'a> Prose<'a> {
    pub fn new(source: &'a str, options: &TextOptions) -> Self {
        let plain = markup::strip(source, options.markup, options.newline);
        Self { source, ends_at_each_line: plain.is_some() || options.newline == Newline::Sentence, plain }
    }

    pub fn has_markup(&self) -> bool {
        self.plain.is_some()
    }

    pub fn text(&self) -> &str {
        self.plain.as_ref().map_or(self.source, |plain| &plain.text)
    }

    /// All of the text, in parts that no sentence crosses.
    pub fn passages(&self) -> impl Iterator<Item = &str> {
        let mut rest = self.text();
        std::iter::from_fn(move || {
            let passage;
            (passage, rest) =
                rest.split_at(passage_end(rest, true, self.ends_at_each_line).unwrap_or(rest.len()));
            Some(passage).filter(|passage| !passage.is_empty())
        })
    }

    /// Points the offsets of the words from `first_word` on, which count in [`Self::text`], into the source.
    pub fn restore_offsets(&self, batch: &mut Batch, first_word: usize) {
        if let Some(plain) = &self.plain {
            batch.offsets[first_word..]
                .iter_mut()
                .for_each(|offsets| *offsets = plain.source_offsets(*offsets));
        }
    }
}
