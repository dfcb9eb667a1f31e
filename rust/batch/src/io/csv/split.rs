//! Splits rows into cells. Unlike `csv-core`, which reads any bytes as some table, this tells when
//! quotes do not pair up, so that one stray quote cannot swallow the rows after it.

use std::borrow::Cow;

use deprs_document::MAX_RECORD_BYTES;
use serde::Deserialize;

use crate::io::buffer::line_end;

/// What a quote that starts a cell means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Quoting {
    /// Whichever of the others the file shows. Only between tabs may that be `None`.
    #[default]
    Auto,
    /// It opens the cell, as in RFC 4180.
    Csv,
    /// It opens the cell, inside which a backslash escapes a quote, as Spark writes it.
    Backslash,
    /// It is text.
    None,
}

/// How a file spells its rows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dialect {
    pub delimiter: u8,
    /// Whether spaces after a delimiter are layout.
    pub is_spaced: bool,
    /// Whether a quote that starts a cell opens it, as in RFC 4180, or is a character like any other.
    pub is_quoted: bool,
    /// Whether a quote inside a quoted cell has a backslash before it, and is not doubled.
    pub has_escapes: bool,
}

/// The extent of a row.
pub(crate) struct Split {
    /// The length includes the line end.
    pub length: usize,
    /// If its quotes do not pair up, the row is its first line, and has no cells.
    pub is_balanced: bool,
}

/// Drops the blank cells past `width`, as spreadsheets leave them, and says whether `width` remain.
pub(crate) fn fit_width(cells: &mut Vec<&str>, width: usize) -> bool {
    while cells.len() > width && cells.last().is_some_and(|cell| matches!(cell.trim(), "" | "\"\"")) {
        cells.pop();
    }
    cells.len() == width
}

/// Where the quoted cell that opens at `start` ends.
fn closing_quote(bytes: &[u8], start: usize, has_escapes: bool) -> Option<usize> {
    let mut at = start + 1;
    let escape = if has_escapes { b'\\' } else { b'"' };
    loop {
        at += memchr::memchr2(b'"', escape, &bytes[at..])? + 1;
        let is_escape =
            bytes[at - 1] == escape && bytes.get(at).is_some_and(|next| [b'"', escape].contains(next));
        if is_escape {
            at += 1;
        } else if bytes[at - 1] == b'"' {
            return Some(at);
        }
    }
}

impl Dialect {
    /// Gives `cell` each cell of the first row of `text`, with its quotes. None if the row may go on.
    fn visit<'a>(self, text: &'a str, is_complete: bool, mut cell: impl FnMut(&'a str)) -> Option<Split> {
        let bytes = text.as_bytes();
        let unbalanced = || Some(Split { length: line_end(text, 0, is_complete)?, is_balanced: false });
        // Concatenated files have byte-order marks in the middle.
        let mut at = text.len() - text.trim_start_matches('\u{feff}').len();
        loop {
            while self.is_spaced && bytes.get(at) == Some(&b' ') {
                at += 1;
            }
            let start = at;
            if self.is_quoted && bytes.get(at) == Some(&b'"') {
                match closing_quote(bytes, start, self.has_escapes) {
                    Some(end) => at = end,
                    None if is_complete || text.len() > MAX_RECORD_BYTES => return unbalanced(),
                    None => return None,
                }
            } else {
                at += memchr::memchr3(self.delimiter, b'\n', b'\r', &bytes[at..]).unwrap_or(text.len() - at);
            }
            cell(&text[start..at]);
            match bytes.get(at) {
                Some(&byte) if byte == self.delimiter => at += 1,
                None | Some(b'\n' | b'\r') => {
                    return Some(Split { length: line_end(text, at, is_complete)?, is_balanced: true });
                }
                Some(_) => return unbalanced(),
            }
        }
    }

    /// Puts the cells of the first row of `text`, which is complete, in `cells`, with their quotes.
    pub fn split<'a>(self, text: &'a str, cells: &mut Vec<&'a str>) -> Split {
        cells.clear();
        let split = self.visit(text, true, |cell| cells.push(cell)).expect("the text is complete");
        if !split.is_balanced {
            cells.clear();
        }
        split
    }

    /// The length of the first row and of the blank lines before it, so that only an input's last
    /// chunk ends in blank lines.
    pub fn row_length(self, text: &str, is_complete: bool) -> Option<usize> {
        let blank = &text[..text.len() - text.trim_start().len()];
        let start = blank.rfind(['\n', '\r']).map_or(0, |at| at + 1);
        Some(start + self.visit(&text[start..], is_complete, |_| {})?.length)
    }

    /// Whether a cell of `row` starts with a quote.
    pub fn has_quoted_cell(self, row: &str) -> bool {
        memchr::memchr_iter(b'"', row.as_bytes()).any(|at| {
            let before = row[..at].trim_end_matches(|c| c == '\u{feff}' || (c == ' ' && self.is_spaced));
            before.bytes().next_back().is_none_or(|byte| [self.delimiter, b'\n', b'\r'].contains(&byte))
        })
    }

    /// What a cell from [`Self::split`] holds.
    pub fn value(self, cell: &str) -> Cow<'_, str> {
        if !(self.is_quoted && cell.starts_with('"')) {
            return cell.into();
        }
        let inner = &cell[1..cell.len() - 1];
        if self.has_escapes && inner.contains('\\') {
            let pieces: Vec<_> = inner.split("\\\\").map(|piece| piece.replace("\\\"", "\"")).collect();
            return pieces.join("\\").into();
        }
        if inner.contains('"') { inner.replace("\"\"", "\"").into() } else { inner.into() }
    }
}
