//! Turns tokens of raw text into a batch's words, offsets, range lines and comments.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;

use deprs_document::spelling::{composed, is_invisible, normalize_each, prefix};
use deprs_document::variants::Variants;
use deprs_document::{Batch, Column, NO_SPACE, Span};

use super::passage::starts_paragraph;
use crate::segment::tokens::atoms::is_space;
use crate::segment::tokens::enclitics::without_stress;
use crate::segment::tokens::expansion::{Expander, Part};

/// How far a document has been read.
pub struct Place {
    /// The offset is counted in code points.
    pub offset: u32,
    /// What the next sentence opens.
    pub new_document: bool,
    pub new_paragraph: bool,
}

impl Place {
    pub const START: Self = Self { offset: 0, new_document: true, new_paragraph: true };
}

#[derive(Default)]
pub struct SentenceWriter {
    /// Where the passage's copy starts in the batch's text.
    base: usize,
    /// The bytes of the passage that the offset has been counted over.
    counted: usize,
    /// From there up to this byte, the passage is known to be ASCII.
    ascii_until: usize,
    is_ascii: bool,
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
    // Most text needs no change, which a loop without branches tells quickly.
    let (is_plain, last) = text.bytes().fold((true, b' '), |(is_plain, last), byte| {
        (is_plain & (byte >= b' ') & ((byte != b' ') | (last != b' ')), byte)
    });
    // These are the first bytes of the other spaces, but for the Ogham one.
    let has_other_space = || {
        let mut starts = memchr::memchr3_iter(0xc2, 0xe2, 0xe3, text.as_bytes());
        starts.any(|start| text[start..].starts_with(is_space)) || text.contains('\u{1680}')
    };
    if is_plain && last != b' ' && (text.is_ascii() || !has_other_space()) {
        return target.push_str(text);
    }
    for (index, run) in runs(text).enumerate() {
        target.push_str(if index > 0 { " " } else { "" });
        target.push_str(run);
    }
}

/// Whether `c` plays no part in how a token expands. Persian spells its clitics with U+200C.
fn is_hidden(c: char) -> bool {
    is_invisible(c) && c != '\u{200c}'
}

/// The start of `rest`, a token's end, that stands for `part`. Parts count characters of the standard spelling.
fn spelling_of<'a>(part: &Part, rest: &'a str, variants: Option<Variants>) -> &'a str {
    let (Part::Spelled(characters) | Part::Unstressed(characters) | Part::Implied(_, characters)) = *part;
    let mut counted = 0;
    let end = rest.find(|c| {
        let is_plain = c < '\u{300}';
        counted += variants.filter(|_| !is_plain).map_or(1, |own| own.width(c)) * usize::from(!is_hidden(c));
        counted > characters
    });
    &rest[..end.unwrap_or(rest.len())]
}

impl SentenceWriter {
    pub fn begin(&mut self, text: &str, batch: &mut Batch) {
        self.base = batch.store(text).range().start;
        self.no_space = batch.store(NO_SPACE);
        (self.counted, self.is_ascii, self.open) = (0, text.is_ascii(), None);
        self.ascii_until = if self.is_ascii { text.len() } else { 0 };
    }

    pub fn finish(&mut self, text: &str, place: &mut Place) {
        self.offset_at(text, text.len(), place);
    }

    #[inline]
    fn offset_at(&mut self, text: &str, byte: usize, place: &mut Place) -> u32 {
        let characters = if byte <= self.ascii_until.max(self.counted + 1) {
            byte - self.counted
        } else {
            let rest = &text.as_bytes()[byte..];
            self.ascii_until = byte + rest.iter().take_while(|byte| byte.is_ascii()).count();
            text[self.counted..byte].chars().count()
        };
        place.offset = place.offset.wrapping_add(characters as u32);
        self.counted = byte;
        place.offset
    }

    #[inline]
    fn offsets_of(&mut self, text: &str, bytes: Range<usize>, place: &mut Place) -> [u32; 2] {
        [self.offset_at(text, bytes.start, place), self.offset_at(text, bytes.end, place)]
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

    #[inline]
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
        let offsets = self.offsets_of(text, bytes.clone(), place);
        self.push_word(self.form(text, bytes, batch), offsets, no_space, batch);
    }

    /// Lets the open sentence take in these bytes, or opens one. Returns whether the next token touches them.
    #[inline(always)]
    fn extend_sentence(
        &mut self,
        text: &str,
        bytes: &Range<usize>,
        place: &mut Place,
        batch: &mut Batch,
    ) -> bool {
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
        text[bytes.end..].starts_with(|c| !is_space(c))
    }

    /// Adds a token that is one word, and has no white space inside. Most are such.
    #[inline]
    pub fn push_whole_token(
        &mut self,
        text: &str,
        bytes: Range<usize>,
        place: &mut Place,
        batch: &mut Batch,
    ) {
        let no_space = self.extend_sentence(text, &bytes, place, batch);
        let form = Span::new(self.base + bytes.start..self.base + bytes.end);
        let offsets = self.offsets_of(text, bytes, place);
        self.push_word(form, offsets, no_space, batch);
    }

    pub fn push_token(
        &mut self,
        text: &str,
        bytes: Range<usize>,
        expansions: Option<Expander>,
        place: &mut Place,
        batch: &mut Batch,
    ) {
        let (token, no_space) = (&text[bytes.clone()], self.extend_sentence(text, &bytes, place, batch));
        let mut parts = Vec::new();
        let variants = expansions.and_then(|expansions| expansions.variants).filter(|_| !self.is_ascii);
        let multiword = expansions.and_then(|expansions| {
            normalize_each(&variants.map_or(token.into(), |own| own.standard(token)), &mut self.normal);
            if !token.is_ascii() {
                self.normal.retain(|c| !is_hidden(c));
            }
            expansions.expand(&self.normal, &mut parts).filter(|_| !token.contains(is_space))
        });
        // A ligature may stand for the end of one word and the start of the next, and cannot be cut.
        let is_uncut = variants.is_some_and(|own| !parts.is_empty() && token.contains(|c| own.width(c) > 1));
        if let Some(own) = variants.filter(|_| is_uncut && multiword.is_some()) {
            self.push_range_line(token, parts.len(), no_space, batch);
            let offsets = self.offsets_of(text, bytes, place);
            return self.push_implied_words(&own.standard(token), offsets, &parts, None, batch);
        }
        let Some(multiword) = multiword else {
            if let Some(expansions) = expansions.filter(|expansions| expansions.composes())
                && let Cow::Owned(composed) = composed(token)
            {
                normalize_each(&composed, &mut self.normal);
                if expansions.expand(&self.normal, &mut parts).is_some() && !token.contains(is_space) {
                    self.push_range_line(token, parts.len(), no_space, batch);
                    let offsets = self.offsets_of(text, bytes, place);
                    return self.push_implied_words(&composed, offsets, &parts, None, batch);
                }
            }
            return self.push_spelled_word(text, bytes, no_space, place, batch);
        };
        let is_spelled = parts.iter().all(|part| matches!(part, Part::Spelled(_)));
        if multiword || !is_spelled {
            self.push_range_line(token, parts.len(), no_space, batch);
        }
        if !is_spelled {
            let offsets = self.offsets_of(text, bytes, place);
            return self.push_implied_words(token, offsets, &parts, variants, batch);
        }
        let mut start = bytes.start;
        for (index, part) in parts.iter().enumerate() {
            let is_last = index + 1 == parts.len();
            let end = if is_last {
                bytes.end
            } else {
                start + spelling_of(part, &text[start..bytes.end], variants).len()
            };
            self.push_spelled_word(text, start..end, !multiword && (no_space || !is_last), place, batch);
            start = end;
        }
    }

    fn push_range_line(&mut self, token: &str, words: usize, no_space: bool, batch: &mut Batch) {
        let before = batch.open_words();
        let misc = if no_space { NO_SPACE } else { "_" };
        self.line.clear();
        write!(self.line, "{}-{}\t{token}\t_\t_\t_\t_\t_\t_\t_\t{misc}", before + 1, before + words)
            .expect("a string");
        let span = batch.store(&self.line);
        batch.extra_lines.push((before, span));
    }

    /// Words that do not spell their token all have its offsets.
    fn push_implied_words(
        &self,
        token: &str,
        offsets: [u32; 2],
        parts: &[Part],
        variants: Option<Variants>,
        batch: &mut Batch,
    ) {
        let mut rest = token;
        for (index, part) in parts.iter().enumerate() {
            let spelling = spelling_of(part, rest, variants);
            let form = match *part {
                Part::Spelled(_) => batch.store(spelling),
                Part::Unstressed(_) => batch.store(&without_stress(spelling)),
                Part::Implied(word, _) if index == 0 && rest.starts_with(char::is_uppercase) => {
                    let (initial, others) = word.split_at(prefix(word, 1).len());
                    batch.store(&(initial.to_uppercase() + others))
                }
                Part::Implied(word, _) => batch.store(word),
            };
            self.push_word(form, offsets, false, batch);
            rest = &rest[spelling.len()..];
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
pub fn push_given_tokens(line: &str, place: &mut Place, batch: &mut Batch) {
    let mut writer = SentenceWriter::default();
    writer.begin(line, batch);
    for token in runs(line) {
        writer.push_token(line, Span::within(line, token).range(), None, place, batch);
    }
    writer.end_sentence(line, batch);
    writer.finish(line, place);
}

/// Adds a passage that no model can read as one sentence, so that CoNLL-U can still carry its text.
pub fn push_unparsed(passage: &str, place: &mut Place, batch: &mut Batch) {
    place.new_paragraph |= starts_paragraph(passage);
    push_given_tokens(passage, place, batch);
}
