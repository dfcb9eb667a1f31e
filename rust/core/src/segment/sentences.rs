//! Turns tokens of raw text into a batch's words, offsets, range lines and comments.

use std::fmt::Write;
use std::ops::Range;

use super::atoms::is_space;
use super::expansion::{Expansions, Match, Side};
use crate::document::{Batch, Column, Span};
use crate::spelling::{normalize_each, prefix, suffix};

const NO_SPACE: &str = "SpaceAfter=No";

/// How far a document has been read.
pub(crate) struct Place {
    /// In code points.
    pub offset: u32,
    /// What the next sentence opens.
    pub new_document: bool,
    pub new_paragraph: bool,
}

impl Place {
    pub const START: Self = Self { offset: 0, new_document: true, new_paragraph: true };
}

#[derive(Default)]
pub(super) struct SentenceWriter {
    /// Where the passage's copy starts in the batch's text.
    base: usize,
    /// The bytes of the passage that the offset has been counted over.
    counted: usize,
    /// The open sentence's bytes, and the index of its `# text` line.
    open: Option<(Range<usize>, usize)>,
    no_space: Span,
    normal: String,
    line: String,
}

/// The runs of `text` between white space. A lone no-break space is part of its run.
fn runs(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split(|c| is_space(c) && c != '\u{a0}');
    pieces.map(|run| run.trim_matches(is_space)).filter(|run| !run.is_empty())
}

/// Appends the runs of `text` with one space between them.
fn push_collapsed(target: &mut String, text: &str) {
    for (index, run) in runs(text).enumerate() {
        target.push_str(if index > 0 { " " } else { "" });
        target.push_str(run);
    }
}

impl SentenceWriter {
    pub fn begin(&mut self, text: &str, batch: &mut Batch) {
        self.base = batch.store(text).range().start;
        self.no_space = batch.store(NO_SPACE);
        (self.counted, self.open) = (0, None);
    }

    pub fn finish(&mut self, text: &str, place: &mut Place) {
        self.offset_at(text, text.len(), place);
    }

    fn offset_at(&mut self, text: &str, byte: usize, place: &mut Place) -> u32 {
        place.offset = place.offset.wrapping_add(text[self.counted..byte].chars().count() as u32);
        self.counted = byte;
        place.offset
    }

    /// A span for these bytes of the passage, with any white space inside as single spaces.
    fn form(&self, text: &str, bytes: Range<usize>, batch: &mut Batch) -> Span {
        if !text[bytes.clone()].contains(|c| is_space(c) && c != '\u{a0}') {
            return Span::new(self.base + bytes.start..self.base + bytes.end);
        }
        let start = batch.text.len();
        push_collapsed(&mut batch.text, &text[bytes]);
        Span::new(start..batch.text.len())
    }

    fn push_word(&self, form: Span, offsets: [u32; 2], no_space: bool, batch: &mut Batch) {
        let mut spans = [Span::default(); 9];
        spans[Column::Form as usize] = form;
        if no_space {
            spans[Column::Misc as usize] = self.no_space;
        }
        batch.push_spans(spans);
        batch.offsets.push(offsets);
    }

    fn push_spelled_word(
        &mut self,
        text: &str,
        bytes: Range<usize>,
        no_space: bool,
        place: &mut Place,
        batch: &mut Batch,
    ) {
        let offsets = [bytes.start, bytes.end].map(|byte| self.offset_at(text, byte, place));
        self.push_word(self.form(text, bytes, batch), offsets, no_space, batch);
    }

    pub fn push_token(
        &mut self,
        text: &str,
        bytes: Range<usize>,
        expansions: Option<&Expansions>,
        place: &mut Place,
        batch: &mut Batch,
    ) {
        let (sentence, _) = self.open.get_or_insert_with(|| {
            for (opens, comment) in
                [(&mut place.new_document, "# newdoc"), (&mut place.new_paragraph, "# newpar")]
            {
                if std::mem::take(opens) {
                    let span = batch.store(comment);
                    batch.extra_lines.push((0, span));
                }
            }
            batch.extra_lines.push((0, Span::default()));
            (bytes.clone(), batch.extra_lines.len() - 1)
        });
        sentence.end = bytes.end;
        let token = &text[bytes.clone()];
        let no_space = text[bytes.end..].starts_with(|c| !is_space(c));
        normalize_each(token, &mut self.normal);
        match expansions
            .and_then(|expansions| expansions.find(&self.normal))
            .filter(|_| !token.contains(is_space))
        {
            Some(found) => self.push_expanded(text, bytes, &found, no_space, place, batch),
            None => self.push_spelled_word(text, bytes, no_space, place, batch),
        }
    }

    fn push_expanded(
        &mut self,
        text: &str,
        bytes: Range<usize>,
        found: &Match,
        no_space: bool,
        place: &mut Place,
        batch: &mut Batch,
    ) {
        let (token, words) = (&text[bytes.clone()], &found.expansion.words);
        let is_spelled =
            found.stem.is_some() || words.iter().flat_map(|word| word.chars()).eq(self.normal.chars());
        let multiword = found.expansion.multiword || !is_spelled;
        let count = words.len() + usize::from(found.stem.is_some());
        if multiword {
            let before = batch.open_words();
            let misc = if no_space { NO_SPACE } else { "_" };
            self.line.clear();
            write!(self.line, "{}-{}\t{token}\t_\t_\t_\t_\t_\t_\t_\t{misc}", before + 1, before + count)
                .expect("a string");
            let span = batch.store(&self.line);
            batch.extra_lines.push((before, span));
        }
        if !is_spelled {
            let offsets = [bytes.start, bytes.end].map(|byte| self.offset_at(text, byte, place));
            for (index, word) in words.iter().enumerate() {
                let (initial, rest) = word.split_at(prefix(word, 1).len());
                let form = match index == 0 && token.starts_with(char::is_uppercase) {
                    true => batch.store(&(initial.to_uppercase() + rest)),
                    false => batch.store(word),
                };
                self.push_word(form, offsets, false, batch);
            }
            return;
        }
        let mut lengths = words.iter().map(|word| word.chars().count());
        let mut start = bytes.start;
        for index in 0..count {
            let rest = &text[start..bytes.end];
            let length = match found.stem {
                _ if index + 1 == count => rest.len(),
                Some(Side::First) if index == 0 => rest.len() - suffix(rest, lengths.clone().sum()).len(),
                _ => prefix(rest, lengths.next().unwrap_or(0)).len(),
            };
            self.push_spelled_word(
                text,
                start..start + length,
                !multiword && (no_space || index + 1 < count),
                place,
                batch,
            );
            start += length;
        }
    }

    pub fn end_sentence(&mut self, text: &str, batch: &mut Batch) {
        let Some((bytes, text_line)) = self.open.take() else { return };
        let start = batch.store("# text = ").range().start;
        push_collapsed(&mut batch.text, &text[bytes.clone()]);
        batch.extra_lines[text_line].1 = Span::new(start..batch.text.len());
        let sentence = batch.end_sentence();
        sentence.from_text = true;
        sentence.source = Span::new(self.base + bytes.start..self.base + bytes.end);
    }
}

/// Adds a line whose tokens stand between spaces as one sentence.
pub(crate) fn push_given_tokens(line: &str, place: &mut Place, batch: &mut Batch) {
    let mut writer = SentenceWriter::default();
    writer.begin(line, batch);
    for token in runs(line) {
        writer.push_token(line, Span::within(line, token).range(), None, place, batch);
    }
    writer.end_sentence(line, batch);
    writer.finish(line, place);
}
