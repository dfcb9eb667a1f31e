//! The text that has been read and not yet cut off.

use std::borrow::Cow;
use std::io::{ErrorKind, Read};

use deprs_document::{Error, Result};

use super::TextReader;

/// What becomes of a CR.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LineEnds {
    Kept,
    /// CR LF and CR become LF.
    Unified,
    /// The same, but in a file that has LF, a lone CR is a space.
    OfFile,
}

pub(super) struct Buffer {
    reader: TextReader<Box<dyn Read + Send>>,
    text: String,
    /// Where the rest starts in `text`.
    start: usize,
    line_ends: LineEnds,
    /// Whether the file's lines end in LF, once a line's end has shown it.
    has_line_feeds: Option<bool>,
    /// The last block ended in a CR that ended a line, so a LF that starts the next belongs to it.
    after_cr: bool,
    /// Whether the input has ended.
    pub is_complete: bool,
    /// Whether the reader has said that nothing more has come. Nothing is read until this is cleared.
    pub is_paused: bool,
    /// The line at which the rest starts.
    pub line: u64,
}

/// LF, CR LF and CR each end a line.
pub(super) fn count_line_ends(text: &str) -> u64 {
    let bytes = text.as_bytes();
    let lone_crs = memchr::memchr_iter(b'\r', bytes).filter(|&at| bytes.get(at + 1) != Some(&b'\n'));
    (memchr::memchr_iter(b'\n', bytes).count() + lone_crs.count()) as u64
}

/// Where the line after the one at `from` starts, if `text` shows it.
pub(super) fn line_end(text: &str, from: usize, is_complete: bool) -> Option<usize> {
    let bytes = text.as_bytes();
    let Some(at) = memchr::memchr2(b'\n', b'\r', &bytes[from..]).map(|at| from + at) else {
        return is_complete.then_some(text.len());
    };
    match (bytes[at], bytes.get(at + 1)) {
        (b'\r', Some(b'\n')) => Some(at + 2),
        (b'\r', None) if !is_complete => None,
        _ => Some(at + 1),
    }
}

/// `text` with U+FFFD where the reader has marked bytes that are not text.
pub(super) fn repaired(text: &str) -> Cow<'_, str> {
    if text.contains('\0') { text.replace('\0', "\u{fffd}").into() } else { text.into() }
}

impl Buffer {
    pub fn new(reader: TextReader<Box<dyn Read + Send>>, line_ends: LineEnds) -> Self {
        Self {
            reader,
            text: String::new(),
            start: 0,
            line_ends,
            has_line_feeds: None,
            after_cr: false,
            is_complete: false,
            is_paused: false,
            line: 1,
        }
    }

    pub fn rest(&self) -> &str {
        &self.text[self.start..]
    }

    /// Reads until the rest has `bytes`, or the input ends or pauses.
    pub fn fill(&mut self, bytes: usize) -> Result<()> {
        while !self.is_complete && !self.is_paused && self.rest().len() < bytes {
            self.text.drain(..self.start);
            self.start = 0;
            let length = self.text.len();
            match self.reader.read_into(&mut self.text) {
                Ok(has_more) => self.is_complete = !has_more,
                Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => self.is_paused = true,
                Err(error) => return Err(error),
            }
            if self.line_ends != LineEnds::Kept {
                self.unify_line_ends(length);
            }
        }
        Ok(())
    }

    fn unify_line_ends(&mut self, from: usize) {
        let added = &self.text[from..];
        let has_cr = memchr::memchr(b'\r', added.as_bytes()).is_some();
        if self.has_line_feeds.is_none()
            && (added.contains('\n') || added.trim_end_matches('\r').contains('\r'))
        {
            self.has_line_feeds = Some(added.contains('\n'));
        }
        if added.is_empty() || !(self.after_cr || has_cr) {
            return;
        }
        let is_space = self.line_ends == LineEnds::OfFile && self.has_line_feeds == Some(true);
        let added = added.strip_prefix('\n').filter(|_| self.after_cr).unwrap_or(added);
        self.after_cr = added.ends_with('\r') && !is_space;
        let unified = added.replace("\r\n", "\n").replace('\r', if is_space { " " } else { "\n" });
        self.text.replace_range(from.., &unified);
    }

    /// Passes over the first `length` bytes of the rest, and returns them.
    pub fn take(&mut self, length: usize) -> &str {
        let taken = &self.text[self.start..self.start + length];
        self.start += length;
        self.line += count_line_ends(taken);
        taken
    }
}
