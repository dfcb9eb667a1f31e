//! Cuts a stream into chunks of whole records. This is the serial part of a run, so it only looks
//! for the ends of records. Unless the input pauses, the cuts depend on the text alone.

use std::io::Read;
use std::sync::Arc;

use super::buffer::Buffer;
use super::chunk::{Chunk, is_blank};
use super::delimited::{self, Quoting};
use super::{Format, TextReader, dialects, table};
use crate::document::{MAX_RECORD_BYTES, too_large};
use crate::{Error, Result};

/// A treebank spends about so many bytes on a byte of its text.
const TREEBANK_BYTES_PER_BYTE: usize = 4;
/// A wide table gets chunks of so many bytes per column, since each column of a chunk costs the sink time.
const BYTES_PER_COLUMN: usize = 512;

/// Where the first passage of a running text ends, given whether the text is complete.
pub type PassageEnd = Box<dyn Fn(&str, bool) -> Option<usize> + Send + Sync>;

/// What cutting needs to know besides the format.
pub struct CutOptions {
    /// For running text.
    pub passage_end: PassageEnd,
    /// A table's column of texts.
    pub column: String,
    /// Whether CSV or TSV starts with the names of its columns.
    pub has_header: bool,
    /// For CSV and TSV.
    pub quoting: Quoting,
    /// Whether a table's row that is too large fails alone.
    pub skips_oversized: bool,
    /// The text in a chunk, without what its format adds.
    pub job_text_bytes: usize,
}

impl Default for CutOptions {
    fn default() -> Self {
        Self {
            passage_end: Box::new(|text, is_complete| is_complete.then_some(text.len())),
            column: "text".into(),
            has_header: true,
            quoting: Quoting::Auto,
            skips_oversized: false,
            job_text_bytes: table::JOB_TEXT_BYTES,
        }
    }
}

/// What cutting gives next.
pub enum Cut {
    /// Records, and their size in usual chunks.
    Chunk(Chunk, usize),
    /// No whole record has come yet: the reader failed with `WouldBlock`.
    Paused,
    /// The input has ended.
    End,
}

/// An iterator over an input's chunks.
pub struct Chunks<R> {
    buffer: Buffer<R>,
    format: Format,
    options: CutOptions,
    chunk_bytes: usize,
    /// The next chunk, but for its text and line.
    next: Chunk,
    chunks_cut: usize,
    /// Whether a quote that starts a cell has yet to show what it means.
    is_quoting_open: bool,
    /// Whether the rest starts inside a line that is too large.
    is_in_oversized_line: bool,
}

fn line_end(text: &str, is_complete: bool) -> Option<usize> {
    memchr::memchr(b'\n', text.as_bytes()).map(|at| at + 1).or(is_complete.then_some(text.len()))
}

/// A block ends with its first blank line.
fn block_end(text: &str, is_complete: bool) -> Option<usize> {
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', text.as_bytes()) {
        if !text.as_bytes()[start].is_ascii_graphic() && is_blank(&text[start..end]) {
            return Some(end + 1);
        }
        start = end + 1;
    }
    is_complete.then_some(text.len())
}

impl<R: Read> Chunks<R> {
    /// The chunks of `reader`, for formats that need no options.
    pub fn new(reader: TextReader<R>, format: Format) -> Self {
        Self::with_options(reader, format, CutOptions::default())
    }

    /// The chunks of `reader`.
    pub fn with_options(reader: TextReader<R>, format: Format, options: CutOptions) -> Self {
        Self {
            buffer: Buffer::new(reader, !matches!(format, Format::Text | Format::Csv | Format::Tsv)),
            format,
            chunk_bytes: options.job_text_bytes
                * if format.is_treebank() { TREEBANK_BYTES_PER_BYTE } else { 1 },
            options,
            next: Chunk { first: true, ..Chunk::default() },
            chunks_cut: 0,
            is_quoting_open: false,
            is_in_oversized_line: false,
        }
    }

    /// The format of the input.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The next chunk or, if the input pauses, the whole records that have come.
    pub fn cut(&mut self) -> Result<Cut> {
        self.buffer.is_paused = false;
        self.leave_oversized_line()?;
        if matches!(self.format, Format::Csv | Format::Tsv) && self.next.layout.is_none() {
            self.read_header()?;
            if self.next.layout.is_none() {
                return Ok(if self.buffer.is_complete { Cut::End } else { Cut::Paused });
            }
        }
        let mut end = 0;
        while end < self.chunk_bytes {
            let unseen = self.buffer.rest().len() - end;
            let length = if unseen == 0 { None } else { self.record_length(end)? };
            match length {
                _ if length.unwrap_or(unseen) > MAX_RECORD_BYTES && end == 0 => return self.oversized(),
                _ if length.unwrap_or(unseen) > MAX_RECORD_BYTES => break,
                Some(length) => end += length,
                None if self.buffer.is_paused || (self.buffer.is_complete && unseen == 0) => break,
                None => self.buffer.fill(end + (unseen + unseen / 2).min(MAX_RECORD_BYTES) + 1)?,
            }
        }
        // A header without rows still has columns to tell of.
        let is_bare_header = self.next.layout.is_some() && self.chunks_cut == 0 && self.buffer.is_complete;
        if end == 0 && !is_bare_header {
            return Ok(if self.buffer.is_complete { Cut::End } else { Cut::Paused });
        }
        let weight = (end / self.chunk_bytes).max(1);
        Ok(Cut::Chunk(self.take_chunk(end), weight))
    }

    /// The length of the record that starts at `start`, if the buffer holds all of it.
    fn record_length(&mut self, start: usize) -> Result<Option<usize>> {
        let (text, is_complete) = (&self.buffer.rest()[start..], self.buffer.is_complete);
        if let Some((_, dialect)) = &self.next.layout {
            let length = dialect.row_length(text, is_complete);
            if self.is_quoting_open && length.is_some_and(|length| dialect.has_quoted_cell(&text[..length])) {
                self.settle_quoting(start)?;
                return self.record_length(start);
            }
            return Ok(length);
        }
        Ok(match self.format {
            Format::Text => (self.options.passage_end)(text, is_complete),
            format if format.is_treebank() => block_end(text, is_complete),
            _ => line_end(text, is_complete),
        })
    }

    fn take_chunk(&mut self, length: usize) -> Chunk {
        let (line, next) = (self.buffer.line, &mut self.next);
        let chunk = Chunk {
            text: self.buffer.take(length).to_owned(),
            line,
            declaration: next.declaration.clone(),
            layout: next.layout.clone(),
            ..*next
        };
        let text = chunk.text.as_str();
        next.first &= is_blank(text);
        next.after_blank = text.lines().next_back().is_some_and(is_blank);
        match self.format {
            Format::Text => next.offset += text.chars().count() as u64,
            Format::Conllu => {
                next.declaration =
                    dialects::last_declaration(text).map(str::to_owned).or(next.declaration.take());
            }
            format if format.is_table() && self.chunks_cut == 0 && length >= self.chunk_bytes => {
                let CutOptions { column, job_text_bytes, .. } = &self.options;
                self.chunk_bytes = self.chunk_bytes.max(table::job_bytes(&chunk, column, *job_text_bytes));
            }
            _ => {}
        }
        self.chunks_cut += 1;
        chunk
    }

    fn read_header(&mut self) -> Result<()> {
        let head_length = loop {
            let rest = self.buffer.rest();
            let (length, is_enough) = delimited::head(rest, self.buffer.is_complete);
            if length > 0 && is_blank(&rest[..length]) {
                self.buffer.take(length);
            } else if length == 0 && rest.len() > MAX_RECORD_BYTES {
                return Err(Error::at(self.buffer.line, too_large("a line")));
            } else if is_enough || self.buffer.is_paused || rest.len() > MAX_RECORD_BYTES {
                break length;
            } else {
                self.buffer.fill((rest.len() + rest.len() / 2).min(MAX_RECORD_BYTES) + 1)?;
            }
        };
        if head_length == 0 {
            return Ok(());
        }
        let head = &self.buffer.rest()[..head_length];
        let usual = if self.format == Format::Tsv { b'\t' } else { b',' };
        let CutOptions { column, has_header, quoting, .. } = &self.options;
        let found = match delimited::find_header(head, usual, column, *has_header, *quoting) {
            Ok(found) => found,
            // Titles may have come, and the header not yet.
            Err(_) if self.buffer.is_paused && !delimited::head(head, false).1 => return Ok(()),
            Err(error) => return Err(error),
        };
        self.buffer.take(found.length);
        self.is_quoting_open = *quoting == Quoting::Auto && !found.dialect.is_quoted;
        self.chunk_bytes = self.chunk_bytes.max(found.header.names.len() * BYTES_PER_COLUMN);
        self.next.layout = Some((Arc::new(found.header), found.dialect));
        Ok(())
    }

    /// Rows read the same with and without quoting up to the first cell that starts with a quote, which
    /// is in the row at `start`. The rows from there on decide.
    fn settle_quoting(&mut self, start: usize) -> Result<()> {
        self.buffer.fill(start + delimited::SAMPLE_BYTES + 1)?;
        let is_first_row = self.chunks_cut == 0 && start == 0;
        if let Some((header, dialect)) = &mut self.next.layout {
            let rows = &self.buffer.rest()[start..];
            let verdict = delimited::judge_quoting(rows, *dialect, header, is_first_row);
            dialect.is_quoted = verdict.is_quoted;
            self.next.is_quoting_doubtful = verdict.is_doubtful;
        }
        self.is_quoting_open = false;
        Ok(())
    }

    fn oversized(&mut self) -> Result<Cut> {
        let record = match self.format {
            Format::Text => "a text with markup, or a run of white space,",
            format if format.is_treebank() => "a sentence (the lines up to a blank one)",
            _ => "a line",
        };
        if !(self.format.is_table() && self.options.skips_oversized) {
            return Err(Error::at(self.buffer.line, too_large(record)));
        }
        let rest = self.buffer.rest();
        self.buffer.take(rest.len() - rest.trim_start().len());
        self.is_in_oversized_line = true;
        Ok(Cut::Chunk(Chunk { is_oversized: true, ..self.take_chunk(0) }, 1))
    }

    fn leave_oversized_line(&mut self) -> Result<()> {
        while self.is_in_oversized_line && !self.buffer.is_paused {
            let rest = self.buffer.rest();
            let end = delimited::line_end(rest, 0, self.buffer.is_complete);
            self.is_in_oversized_line = end.is_none();
            self.buffer.take(end.unwrap_or(rest.trim_end_matches('\r').len()));
            self.buffer.fill(if self.is_in_oversized_line { self.buffer.rest().len() + 1 } else { 0 })?;
        }
        Ok(())
    }
}

impl<R: Read> Iterator for Chunks<R> {
    type Item = Result<Chunk>;

    fn next(&mut self) -> Option<Result<Chunk>> {
        loop {
            match self.cut() {
                Ok(Cut::Chunk(chunk, _)) => return Some(Ok(chunk)),
                Ok(Cut::Paused) => {}
                Ok(Cut::End) => return None,
                Err(error) => return Some(Err(error)),
            }
        }
    }
}
