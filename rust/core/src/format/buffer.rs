//! The text that has been read and not yet cut off.

use std::io::{ErrorKind, Read};

use super::TextReader;
use crate::{Error, Result};

pub(super) struct Buffer<R> {
    reader: TextReader<R>,
    text: String,
    /// Where the rest starts in `text`.
    start: usize,
    /// Whether CR LF and CR become LF.
    unifies_line_ends: bool,
    /// The last block ended in CR, so a LF that starts the next belongs to it.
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

impl<R: Read> Buffer<R> {
    pub fn new(reader: TextReader<R>, unifies_line_ends: bool) -> Self {
        Self {
            reader,
            text: String::new(),
            start: 0,
            unifies_line_ends,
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
            if self.unifies_line_ends {
                self.unify_line_ends(length);
            }
        }
        Ok(())
    }

    fn unify_line_ends(&mut self, from: usize) {
        let added = &self.text[from..];
        if added.is_empty() || !(self.after_cr || memchr::memchr(b'\r', added.as_bytes()).is_some()) {
            return;
        }
        let added = added.strip_prefix('\n').filter(|_| self.after_cr).unwrap_or(added);
        self.after_cr = added.ends_with('\r');
        let unified = added.replace("\r\n", "\n").replace('\r', "\n");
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
