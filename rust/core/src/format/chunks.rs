//! Cuts a stream into chunks of whole records. This is the serial part of a run, so it only looks
//! for line breaks.

use std::io::Read;

use super::{Format, TextReader};
use crate::document::{MAX_RECORD_BYTES, too_large};
use crate::segment::passage_end;
use crate::{Error, Result};

/// Both come to some thousands of words.
const TREEBANK_CHUNK_BYTES: usize = 96 << 10;
const TEXT_CHUNK_BYTES: usize = 24 << 10;

/// Whole records of one input.
#[derive(Debug, Default)]
pub struct Chunk {
    /// With LF for all line ends, except in running text.
    pub text: String,
    /// The number of its first line.
    pub line: u64,
    /// Whether it starts its input.
    pub first: bool,
    /// In running text, where each passage ends.
    pub passages: Vec<usize>,
}

/// An iterator over an input's chunks.
pub struct Chunks<R> {
    reader: TextReader<R>,
    format: Format,
    buffer: String,
    more: bool,
    /// The last block ended in CR, so a LF that starts the next belongs to it.
    after_cr: bool,
    line: u64,
    first: bool,
}

/// The end of a block of lines is a line that holds nothing.
pub(super) fn is_blank(line: &str) -> bool {
    line.chars().all(|c| c.is_whitespace() || c == '\u{feff}')
}

impl<R: Read> Chunks<R> {
    /// The chunks of `reader`.
    pub fn new(reader: TextReader<R>, format: Format) -> Self {
        Self { reader, format, buffer: String::new(), more: true, after_cr: false, line: 1, first: true }
    }

    /// The format of the input.
    pub fn format(&self) -> Format {
        self.format
    }

    fn fill(&mut self, bytes: usize) -> Result<()> {
        while self.more && self.buffer.len() < bytes {
            let start = self.buffer.len();
            self.more = self.reader.read_into(&mut self.buffer)?;
            let added = &self.buffer[start..];
            let has_cr = memchr::memchr(b'\r', added.as_bytes()).is_some();
            if self.format != Format::Text && !added.is_empty() && (has_cr || self.after_cr) {
                let added = added.strip_prefix('\n').filter(|_| self.after_cr).unwrap_or(added);
                self.after_cr = added.ends_with('\r');
                let unified = added.replace("\r\n", "\n").replace('\r', "\n");
                self.buffer.replace_range(start.., &unified);
            }
        }
        Ok(())
    }

    /// The end of the first record that reaches `wanted` bytes, if the buffer holds it.
    fn cut(&self, wanted: usize, passages: &mut Vec<usize>) -> Option<usize> {
        if self.format == Format::Text {
            let mut end = passages.last().copied().unwrap_or(0);
            while end < wanted.min(self.buffer.len()) {
                end += passage_end(&self.buffer[end..], !self.more)?;
                passages.push(end);
            }
            return Some(end);
        }
        let tail = self.buffer.as_bytes().get(wanted..).unwrap_or_default();
        let mut breaks = memchr::memchr_iter(b'\n', tail).map(|at| wanted + at + 1);
        let mut start = breaks.next();
        let end = match self.format.is_treebank() {
            true => {
                breaks.find(|&end| start.replace(end).is_some_and(|start| is_blank(&self.buffer[start..end])))
            }
            // Before a line with text, so that a blank line stays with the paragraph that it opens.
            false => start.map(|end| match self.buffer[..end].trim_end().len() {
                0 => end,
                text_end => text_end + self.buffer[text_end..].find('\n').map_or(0, |at| at + 1),
            }),
        };
        end.or((!self.more).then_some(self.buffer.len()))
    }

    fn next_chunk(&mut self) -> Result<Option<Chunk>> {
        let wanted = if self.format.is_treebank() { TREEBANK_CHUNK_BYTES } else { TEXT_CHUNK_BYTES };
        let limit = wanted + MAX_RECORD_BYTES;
        let mut passages = Vec::new();
        self.fill(wanted + 1)?;
        let end = loop {
            match self.cut(wanted, &mut passages) {
                Some(end) => break end,
                None if self.buffer.len() < limit => self.fill(limit.min(self.buffer.len() * 3 / 2))?,
                None => return Err(self.oversized()),
            }
        };
        if end == 0 {
            return Ok(None);
        }
        let chunk =
            Chunk { text: self.buffer[..end].to_owned(), line: self.line, first: self.first, passages };
        self.buffer.drain(..end);
        self.line += memchr::memchr_iter(b'\n', chunk.text.as_bytes()).count() as u64;
        self.first = false;
        Ok(Some(chunk))
    }

    fn oversized(&self) -> Error {
        let (separator, record) = match self.format.is_treebank() {
            true => ("\n\n", "a sentence (the lines up to a blank one)"),
            false => ("\n", "a line"),
        };
        let start = self.buffer.rfind(separator).map_or(0, |at| at + separator.len());
        Error::at(self.line + self.buffer[..start].matches('\n').count() as u64, too_large(record))
    }
}

impl<R: Read> Iterator for Chunks<R> {
    type Item = Result<Chunk>;

    fn next(&mut self) -> Option<Result<Chunk>> {
        self.next_chunk().transpose()
    }
}
