//! Cuts a stream of text into chunks of whole records, by a format's rule for where a record ends.

use std::io::Read;

use deprs_document::{Error, MAX_RECORD_BYTES, Result, too_large};
use deprs_kernel::bytes::places_of;

use super::TextReader;
use super::buffer::{Buffer, LineEnds};
use super::records::{Chunk, Cut, Reader, Reading, TextChunk};
use super::source::Source;

/// So much of a document's start tells its language.
pub(super) const DOCUMENT_START_BYTES: usize = 8 << 10;

/// A format's rule for cutting.
pub(super) trait Framing {
    const LINE_ENDS: LineEnds;
    /// What a record is called, in the refusal of one that is too large.
    const RECORD: &'static str;

    /// The size at which a chunk ends.
    fn chunk_bytes(&self) -> usize;

    /// Reads what comes before the first record, and says whether it is all there.
    fn read_start(&mut self, _: &mut Buffer) -> Result<bool> {
        Ok(true)
    }

    /// Whether an input that has ended without records still gives one chunk.
    fn has_empty_chunk(&self) -> bool {
        false
    }

    /// The length of the record that starts at `start` of the buffer's rest, if all of it is there.
    fn record_length(&mut self, buffer: &mut Buffer, start: usize) -> Result<Option<usize>>;

    fn chunk(&mut self, text: TextChunk) -> Box<dyn Chunk>;
}

pub(super) struct Cutter<F> {
    buffer: Buffer,
    pub framing: F,
    /// Whether a line that is too large fails alone.
    skips_oversized: bool,
    is_first: bool,
    is_after_blank: bool,
    has_cut: bool,
    /// Whether the rest starts inside a line that is too large.
    is_in_oversized_line: bool,
}

/// Whether a line holds nothing.
#[inline]
pub(crate) fn is_blank(line: &str) -> bool {
    !line.as_bytes().first().is_some_and(u8::is_ascii_graphic)
        && line.chars().all(|c| c.is_whitespace() || c == '\u{feff}')
}

/// As `split_terminator('\n')`, whose search is slow on short lines.
pub(crate) fn lines_of(text: &str) -> impl Iterator<Item = &str> + Clone {
    let unterminated = (!text.is_empty() && !text.ends_with('\n')).then_some(text.len());
    let mut start = 0;
    places_of(b'\n', text.as_bytes()).chain(unterminated).map(move |end| {
        let line = &text[start..end];
        start = end + 1;
        line
    })
}

/// The rule of formats with a record on each line.
pub(super) fn line_length(buffer: &Buffer, start: usize) -> Option<usize> {
    let text = &buffer.rest()[start..];
    memchr::memchr(b'\n', text.as_bytes()).map(|at| at + 1).or(buffer.is_complete.then_some(text.len()))
}

/// At most [`DOCUMENT_START_BYTES`] of `text`.
pub(super) fn start_of(text: &str) -> &str {
    let end = (0..=DOCUMENT_START_BYTES.min(text.len())).rfind(|&end| text.is_char_boundary(end));
    &text[..end.unwrap_or(0)]
}

impl<F: Framing + 'static> Cutter<F> {
    pub fn new(framing: F, bytes: Box<dyn Read + Send>, encoding: &str, marks_faults: bool) -> Result<Self> {
        Ok(Self {
            buffer: Buffer::new(TextReader::new(bytes, encoding)?.marking_faults(marks_faults), F::LINE_ENDS),
            framing,
            skips_oversized: marks_faults,
            is_first: true,
            is_after_blank: false,
            has_cut: false,
            is_in_oversized_line: false,
        })
    }

    pub fn reader<'a>(framing: F, source: Source, reading: &Reading) -> Result<Box<dyn Reader + 'a>> {
        let encoding = reading.options.encoding.as_deref().unwrap_or("utf-8");
        Ok(Box::new(Self::new(framing, source.stream()?, encoding, reading.marks_faults)?))
    }

    /// The next chunk's text or, if the input pauses, the whole records that have come.
    pub fn cut_text(&mut self) -> Result<Option<TextChunk>> {
        self.buffer.is_paused = false;
        self.leave_oversized_line()?;
        if !self.framing.read_start(&mut self.buffer)? {
            return Ok(None);
        }
        let mut end = 0;
        while end < self.framing.chunk_bytes() {
            let unseen = self.buffer.rest().len() - end;
            let length =
                if unseen == 0 { None } else { self.framing.record_length(&mut self.buffer, end)? };
            match length {
                _ if length.unwrap_or(unseen) > MAX_RECORD_BYTES && end == 0 => {
                    return self.oversized().map(Some);
                }
                _ if length.unwrap_or(unseen) > MAX_RECORD_BYTES => break,
                Some(length) => end += length,
                None if self.buffer.is_paused || (self.buffer.is_complete && unseen == 0) => break,
                None => self.buffer.fill(end + (unseen + unseen / 2).min(MAX_RECORD_BYTES) + 1)?,
            }
        }
        let is_empty_input = !self.has_cut && self.buffer.is_complete && self.framing.has_empty_chunk();
        Ok((end > 0 || is_empty_input).then(|| self.take(end)))
    }

    fn take(&mut self, length: usize) -> TextChunk {
        let (line, first, after_blank) = (self.buffer.line, self.is_first, self.is_after_blank);
        let text = self.buffer.take(length).to_owned();
        self.is_first &= is_blank(&text);
        self.is_after_blank = text.lines().next_back().is_some_and(is_blank);
        self.has_cut = true;
        TextChunk { text, line, first, after_blank, ..TextChunk::default() }
    }

    fn oversized(&mut self) -> Result<TextChunk> {
        if !self.skips_oversized {
            return Err(Error::at(self.buffer.line, too_large(F::RECORD)));
        }
        let rest = self.buffer.rest();
        self.buffer.take(rest.len() - rest.trim_start().len());
        self.is_in_oversized_line = true;
        Ok(TextChunk { is_oversized: true, ..self.take(0) })
    }

    fn leave_oversized_line(&mut self) -> Result<()> {
        while self.is_in_oversized_line && !self.buffer.is_paused {
            let rest = self.buffer.rest();
            let end = super::buffer::line_end(rest, 0, self.buffer.is_complete);
            self.is_in_oversized_line = end.is_none();
            self.buffer.take(end.unwrap_or(rest.trim_end_matches('\r').len()));
            self.buffer.fill(if self.is_in_oversized_line { self.buffer.rest().len() + 1 } else { 0 })?;
        }
        Ok(())
    }
}

impl<F: Framing + 'static> Reader for Cutter<F> {
    fn cut(&mut self) -> Result<Cut> {
        Ok(match self.cut_text()? {
            Some(text) => {
                let weight = (text.text.len() / self.framing.chunk_bytes()).max(1);
                Cut::Chunk(self.framing.chunk(text), weight)
            }
            None if self.buffer.is_complete => Cut::End,
            None => Cut::Paused,
        })
    }
}
