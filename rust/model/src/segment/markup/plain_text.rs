//! Plain text in the making, with a map back to its source.

use std::ops::Range;

use crate::segment::options::Newline;
use crate::segment::sentences::passage::is_line_break;

/// A stretch of the plain text. All places are in code points.
struct Piece {
    plain_start: u32,
    source: Range<u32>,
    /// Whether it has the source's characters one for one. If not, it stands for all of them.
    is_copy: bool,
}

pub(in crate::segment) struct PlainText<'a> {
    pub text: String,
    pub(super) source: &'a str,
    newline: Newline,
    pieces: Vec<Piece>,
    /// The code points of `text`.
    length: u32,
    /// How far the source has been counted, in bytes and in code points.
    counted: (usize, u32),
}

impl<'a> PlainText<'a> {
    pub(super) fn new(source: &'a str, newline: Newline) -> Self {
        Self { text: String::new(), source, newline, pieces: Vec::new(), length: 0, counted: (0, 0) }
    }

    fn code_point_at(&mut self, byte: usize) -> u32 {
        let (from, before) = self.counted;
        if byte > from {
            self.counted = (byte, before + self.source[from..byte].chars().count() as u32);
        }
        self.counted.1
    }

    /// Adds these bytes of the source.
    pub(super) fn copy(&mut self, bytes: Range<usize>) {
        self.push(&self.source[bytes.clone()], bytes, true);
    }

    /// Adds `text`, which these bytes of the source stand for.
    pub(super) fn replace(&mut self, bytes: Range<usize>, text: &str) {
        self.push(text, bytes, false);
    }

    fn push(&mut self, text: &str, bytes: Range<usize>, is_copy: bool) {
        if text.is_empty() {
            return;
        }
        let source = self.code_point_at(bytes.start)..self.code_point_at(bytes.end);
        self.pieces.push(Piece { plain_start: self.length, source, is_copy });
        for c in text.chars() {
            let is_space = c == '\0' || (is_line_break(c) && self.newline == Newline::Space);
            self.text.push(if is_space { ' ' } else { c });
            self.length += 1;
        }
    }

    /// Adds ASCII white space that stands for nothing in the source.
    fn separate(&mut self, space: &str) {
        self.text.push_str(space);
        self.length += space.len() as u32;
    }

    pub(super) fn end_word(&mut self) {
        self.separate(" ");
    }

    pub(super) fn end_line(&mut self) {
        self.separate("\n");
    }

    pub(super) fn end_block(&mut self) {
        self.separate("\n\n");
    }

    /// Where a word at `start..end` of the plain text stands in the source.
    pub fn source_offsets(&self, [start, end]: [u32; 2]) -> [u32; 2] {
        [self.source_of(start).start, self.source_of(end.max(start + 1) - 1).end]
    }

    fn source_of(&self, character: u32) -> Range<u32> {
        let piece = &self.pieces[self.pieces.partition_point(|piece| piece.plain_start <= character) - 1];
        if !piece.is_copy {
            return piece.source.clone();
        }
        let start = piece.source.start + (character - piece.plain_start);
        start..start + 1
    }
}
