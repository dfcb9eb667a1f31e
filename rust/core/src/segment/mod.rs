//! Raw text to sentences, tokens and words.
//!
//! Text is stripped of its markup and cut into passages, and these into atoms by fixed rules. The
//! model says of each atom whether it starts a sentence, starts a token or continues one. Learned
//! rules then expand tokens into words.

mod atoms;
mod boundaries;
mod context;
mod conventions;
mod counts;
mod dictionary;
mod expansion;
mod features;
mod format1;
mod list_marker;
mod markup;
mod options;
mod passage;
mod profile;
mod questions;
mod seen;
mod sentence_rules;
mod sentences;
mod token_rules;
mod treebank_text;

pub use counts::TextCounts;
pub(crate) use counts::{Casing, WordCount};
pub use options::{Abbreviations, Markup, Newline, TextOptions};
pub(crate) use sentences::{Place, push_given_tokens};
pub(crate) use treebank_text::is_typo;

use std::cell::RefCell;

use serde::{Deserialize, Serialize};

use crate::document::Batch;
use crate::store::Archive;
use crate::{Check, Result};
use atoms::{Atom, Start};
use boundaries::{Boundaries, Text};
use expansion::Expansions;
use format1::{Format1Boundaries, Limits};
use passage::{passage_end, starts_paragraph};
use questions::Findings;
use sentences::SentenceWriter;
use treebank_text::Paragraph;

/// A treebank of this many words teaches more than a stage of format 1 knows, so training replaces that.
pub(crate) const FRESH_START_WORDS: usize = 50_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Rules {
    expansions: Expansions,
    /// Whether the treebank has tokens with spaces inside.
    spaces_in_tokens: bool,
}

#[derive(Clone, Debug)]
enum Finder {
    Current(Boundaries),
    Format1(Format1Boundaries),
}

#[derive(Clone, Debug)]
pub(crate) struct Segmenter {
    finder: Finder,
    rules: Rules,
}

#[derive(Default)]
struct Scratch {
    atoms: Vec<Atom>,
    current: boundaries::Scratch,
    format1: format1::Scratch,
    findings: Findings,
    writer: SentenceWriter,
}

impl Segmenter {
    /// Adds the sentences of `text`, which is a whole record or whole passages, to `batch`.
    pub fn segment_text(
        &self,
        text: &str,
        options: &TextOptions,
        place: &mut Place,
        batch: &mut Batch,
        check: Check,
    ) -> Result<()> {
        without_markup(text, options, place, batch, |text, newline, place, batch| {
            let mut rest = text;
            while !rest.is_empty() {
                check()?;
                let end = passage_end(rest, true, newline == Newline::Sentence);
                let (passage, after) = rest.split_at(end.unwrap_or(rest.len()));
                place.new_paragraph |= starts_paragraph(passage);
                // Concatenated files have byte-order marks in the middle. A space keeps the offsets.
                if passage.contains('\u{feff}') {
                    self.segment_passage(&passage.replace("\n\u{feff}", "\n "), false, options, place, batch);
                } else {
                    self.segment_passage(passage, false, options, place, batch);
                }
                rest = after;
            }
            Ok(())
        })
    }

    /// Adds `line` to `batch` as one sentence, if it has any words.
    pub fn segment_line(&self, line: &str, options: &TextOptions, place: &mut Place, batch: &mut Batch) {
        without_markup(line, options, place, batch, |line, _, place, batch| {
            self.segment_passage(line, true, options, place, batch);
        });
    }

    /// Adds the sentences of a passage to `batch`; with `one_sentence`, at most one.
    fn segment_passage(
        &self,
        text: &str,
        one_sentence: bool,
        options: &TextOptions,
        place: &mut Place,
        batch: &mut Batch,
    ) {
        thread_local!(static SCRATCH: RefCell<Scratch> = RefCell::default());
        SCRATCH.with_borrow_mut(|scratch| {
            self.find_starts(text, one_sentence, scratch);
            let Scratch { atoms, findings, writer, .. } = scratch;
            options.abbreviations.keep_whole(text, atoms, &mut findings.starts);
            writer.begin(text, batch);
            let mut first = 0;
            for next in 1..=atoms.len() {
                let start = findings.starts.get(next);
                if start == Some(&Start::Nothing) {
                    continue;
                }
                let expansions =
                    findings.unexpanded.binary_search(&first).is_err().then_some(&self.rules.expansions);
                writer.push_token(
                    text,
                    atoms[first].range.start..atoms[next - 1].range.end,
                    expansions,
                    place,
                    batch,
                );
                if start.is_none() || (start == Some(&Start::Sentence) && !one_sentence) {
                    writer.end_sentence(text, batch);
                }
                first = next;
            }
            writer.finish(text, place);
        });
    }

    /// Fills the scratch's atoms and findings.
    fn find_starts(&self, text: &str, one_sentence: bool, scratch: &mut Scratch) {
        let Scratch { atoms, current, format1, findings, .. } = scratch;
        let spaces_in_tokens = self.rules.spaces_in_tokens;
        match &self.finder {
            Finder::Current(boundaries) => {
                atoms::split(text, atoms);
                boundaries.find(Text { text, atoms, spaces_in_tokens }, current, findings);
            }
            Finder::Format1(boundaries) => {
                atoms::split_as_written(text, atoms);
                findings.unexpanded.clear();
                boundaries.find(
                    text,
                    atoms,
                    Limits { one_sentence, spaces_in_tokens },
                    format1,
                    &mut findings.starts,
                );
            }
        }
    }

    /// Learns from the treebank in `batch` and the `counts` of other text, going on from `start`.
    pub fn learn(
        batch: &Batch,
        counts: &TextCounts,
        start: Option<&Self>,
        seed: u64,
        check: Check,
    ) -> Result<Self> {
        let paragraphs = treebank_text::paragraphs(batch);
        let mut rules = start.map(|start| start.rules.clone()).unwrap_or_default();
        rules.spaces_in_tokens |= paragraphs.iter().any(Paragraph::has_spaces_in_tokens);
        let mut finder = match start.map(|start| &start.finder) {
            Some(Finder::Format1(_)) if batch.words() >= FRESH_START_WORDS => {
                Finder::Current(Boundaries::default())
            }
            Some(finder) => finder.clone(),
            None => Finder::Current(Boundaries::default()),
        };
        let examples = paragraphs.iter().flat_map(|paragraph| &paragraph.expansions);
        match &mut finder {
            Finder::Current(boundaries) => {
                boundaries.learn(&paragraphs, counts, rules.spaces_in_tokens, seed, check)?;
                rules.expansions.learn(examples, |token| boundaries.sometimes_expands(token));
            }
            Finder::Format1(boundaries) => {
                boundaries.learn(&paragraphs, seed, check)?;
                rules.expansions.learn(examples, |_| false);
            }
        }
        Ok(Self { finder, rules })
    }

    pub fn save(&self, archive: &mut Archive) {
        archive.put_json("segmenter.rules", &self.rules);
        match &self.finder {
            Finder::Current(boundaries) => boundaries.save(archive),
            Finder::Format1(boundaries) => boundaries.save(archive),
        }
    }

    pub fn load(archive: &Archive) -> Result<Option<Self>> {
        let finder = match Boundaries::load(archive)? {
            Some(boundaries) => Some(Finder::Current(boundaries)),
            None => Format1Boundaries::load(archive)?.map(Finder::Format1),
        };
        finder.map(|finder| Ok(Self { finder, rules: archive.json("segmenter.rules")? })).transpose()
    }
}

/// Runs `segment` on the plain text of `text`, and points the new words' offsets back into `text`.
fn without_markup<T>(
    text: &str,
    options: &TextOptions,
    place: &mut Place,
    batch: &mut Batch,
    segment: impl FnOnce(&str, Newline, &mut Place, &mut Batch) -> T,
) -> T {
    let Some(markup) = options.markup else { return segment(text, options.newline, place, batch) };
    let plain = markup::strip(text, markup, options.newline);
    let (first_word, start) = (batch.offsets.len(), place.offset);
    place.offset = 0;
    let result = segment(&plain.text, Newline::Sentence, place, batch);
    for offsets in &mut batch.offsets[first_word..] {
        *offsets = plain.source_offsets(*offsets).map(|offset| start.wrapping_add(offset));
    }
    place.offset = start.wrapping_add(text.chars().count() as u32);
    result
}
