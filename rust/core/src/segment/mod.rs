//! Raw text to sentences, tokens and words.
//!
//! Text is cut into passages, and these into atoms by fixed rules. A perceptron says of each atom
//! whether it starts a token, starts a sentence or continues a token. Learned rules then expand
//! tokens into words.

mod atoms;
mod expansion;
mod features;
mod learn;
mod markup;
mod options;
mod passage;
mod sentences;

pub use options::{Abbreviations, Markup, Newline, TextOptions};
pub(crate) use passage::{passage_end, starts_paragraph};
pub(crate) use sentences::{Place, push_given_tokens};

use std::cell::RefCell;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::document::Batch;
use crate::perceptron::{Lattice, Perceptron};
use crate::store::{Archive, ArchiveWriter};
use crate::{Check, Result};
use atoms::Atom;
use expansion::Expansions;
use features::Features;
use sentences::SentenceWriter;

/// What an atom starts. The first is the default where nothing was learned.
const TOKEN: u32 = 0;
const SENTENCE: u32 = 1;
const NOTHING: u32 = 2;
const BOUNDARIES: usize = 3;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Rules {
    expansions: Expansions,
    /// Whether the treebank has tokens with spaces inside.
    spaces_in_tokens: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Segmenter {
    boundaries: Perceptron,
    /// For the hash of a frequent word, that of its commonest tag.
    classes: HashMap<u64, u64>,
    rules: Rules,
}

#[derive(Default)]
struct Scratch {
    atoms: Vec<Atom>,
    features: Features,
    lattice: Lattice,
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
                let end = passage::passage_end_at(rest, true, newline == Newline::Sentence);
                let (passage, after) = rest.split_at(end.unwrap_or(rest.len()));
                place.new_paragraph |= starts_paragraph(passage);
                // Concatenated files have byte-order marks in the middle. A space keeps the offsets.
                if passage.contains('\u{feff}') {
                    self.segment(&passage.replace("\n\u{feff}", "\n "), false, place, batch);
                } else {
                    self.segment(passage, false, place, batch);
                }
                rest = after;
            }
            Ok(())
        })
    }

    /// Adds `line` to `batch` as one sentence, if it has any words.
    pub fn segment_line(&self, line: &str, options: &TextOptions, place: &mut Place, batch: &mut Batch) {
        without_markup(line, options, place, batch, |line, _, place, batch| {
            self.segment(line, true, place, batch);
        });
    }

    /// Adds the sentences of `text`, a passage, to `batch`; with `one_sentence`, at most one.
    pub fn segment(&self, text: &str, one_sentence: bool, place: &mut Place, batch: &mut Batch) {
        thread_local!(static SCRATCH: RefCell<Scratch> = RefCell::default());
        SCRATCH.with_borrow_mut(|scratch| self.segment_in(text, one_sentence, place, batch, scratch));
    }

    fn segment_in(
        &self,
        text: &str,
        one_sentence: bool,
        place: &mut Place,
        batch: &mut Batch,
        scratch: &mut Scratch,
    ) {
        let Scratch { atoms, features, lattice, writer } = scratch;
        atoms::split(text, atoms);
        self.boundaries.begin(lattice);
        for (index, features) in features.of(text, atoms, &self.classes).enumerate() {
            let scores = self.boundaries.observe(&features, lattice);
            let may_join = index > 0
                && !(atoms[index].stands_alone || atoms[index - 1].stands_alone)
                && (self.rules.spaces_in_tokens || !atoms[index].after_space);
            if !may_join {
                scores[NOTHING as usize] = f32::NEG_INFINITY;
            }
            if index == 0 {
                scores[TOKEN as usize] = f32::NEG_INFINITY;
            } else if one_sentence {
                scores[TOKEN as usize] = scores[TOKEN as usize].max(scores[SENTENCE as usize]);
                scores[SENTENCE as usize] = f32::NEG_INFINITY;
            }
        }
        let starts = self.boundaries.decode(0, lattice);
        writer.begin(text, batch);
        let mut first = 0;
        for next in (1..=atoms.len()).filter(|&next| starts.get(next) != Some(&NOTHING)) {
            writer.push_token(
                text,
                atoms[first].range.start..atoms[next - 1].range.end,
                Some(&self.rules.expansions),
                place,
                batch,
            );
            if starts.get(next) != Some(&TOKEN) {
                writer.end_sentence(text, batch);
            }
            first = next;
        }
        writer.finish(text, place);
    }

    pub fn save(&self, archive: &mut ArchiveWriter) {
        let mut classes: Vec<[u64; 2]> = self.classes.iter().map(|(&word, &class)| [word, class]).collect();
        classes.sort_unstable();
        archive.put("segmenter.classes", classes.as_flattened());
        archive.put_json("segmenter.rules", &self.rules);
        self.boundaries.save("segmenter", archive);
    }

    pub fn load(archive: &Archive) -> Result<Option<Self>> {
        let Some(boundaries) = Perceptron::load("segmenter", &[BOUNDARIES], archive)? else {
            return Ok(None);
        };
        let classes =
            archive.get::<u64>("segmenter.classes")?.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect();
        Ok(Some(Self { boundaries, classes, rules: archive.json("segmenter.rules")? }))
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
