//! Reads a JSON array of objects, without holding all of it. A file named `.json` may also be JSON Lines, as Spark's are.

use std::sync::OnceLock;

use deprs_document::{Error, Result};

use super::read::read_rows;
use crate::io::buffer::{Buffer, LineEnds};
use crate::io::cutter::{Cutter, Framing};
use crate::io::records::{Chunk, Reader, Reading, Records, Table, TextChunk};
use crate::io::source::Source;

pub(in crate::io) fn reader<'a>(source: Source, reading: &Reading) -> Result<Box<dyn Reader + 'a>> {
    // An item that is too large has no line's end at which to go on.
    let whole = Reading { marks_faults: false, ..reading.clone() };
    Cutter::reader(Items { chunk_bytes: 2 * reading.job_text_bytes, is_open: false }, source, &whole)
}

struct Items {
    chunk_bytes: usize,
    /// Whether the items so far are in an array that has not ended.
    is_open: bool,
}

/// The items are kept without their layout, each with its first line.
struct ItemsChunk(TextChunk, OnceLock<Vec<(u64, String)>>);

/// The length of what stands before the next item of `text`, and whether an array is open after that.
fn skip_gap(text: &str, mut is_open: bool) -> (usize, bool) {
    let is_gap = |c: char| match c {
        '[' | ']' => std::mem::replace(&mut is_open, c == '[') != (c == '['),
        _ => c.is_whitespace() || matches!(c, ',' | '\u{feff}'),
    };
    let length = text.len() - text.trim_start_matches(is_gap).len();
    (length, is_open)
}

/// Goes through the item that `text` starts with, and gives `keep` each byte that is no layout. Returns its length,
/// unless it may go on.
fn scan_item(text: &str, mut keep: impl FnMut(u8)) -> Option<usize> {
    let (mut depth, mut is_in_string, mut is_escaped) = (0, false, false);
    for (at, byte) in text.bytes().enumerate() {
        if is_in_string {
            // No string holds a line break, so one that lacks its quote spoils no more than its line.
            if byte == b'\n' {
                return Some(at);
            }
            (is_in_string, is_escaped) = (is_escaped || byte != b'"', !is_escaped && byte == b'\\');
        } else if depth == 0 && at > 0 && matches!(byte, b',' | b']' | b'\n') {
            return Some(at);
        } else if byte.is_ascii_whitespace() {
            continue;
        } else {
            is_in_string = byte == b'"';
            depth += i32::from(matches!(byte, b'{' | b'[')) - i32::from(matches!(byte, b'}' | b']'));
        }
        keep(byte);
        if depth <= 0 && !is_in_string && matches!(byte, b'}' | b']') {
            return Some(at + 1);
        }
    }
    None
}

impl Framing for Items {
    const LINE_ENDS: LineEnds = LineEnds::Unified;
    const RECORD: &'static str = "an item";

    fn chunk_bytes(&self) -> usize {
        self.chunk_bytes
    }

    /// A record is an item and the gap after it, so that the last one shows whether the array has ended.
    fn record_length(&mut self, buffer: &mut Buffer, start: usize) -> Result<Option<usize>> {
        let text = &buffer.rest()[start..];
        let (first, is_open) = skip_gap(text, self.is_open);
        let end = scan_item(&text[first..], |_| {}).map_or(text.len(), |length| first + length);
        let (gap, is_open) = skip_gap(&text[end..], is_open);
        if end + gap == text.len() && !buffer.is_complete {
            return Ok(None);
        }
        if end + gap == text.len() && is_open {
            return Err(Error::input("the file ends before its array does"));
        }
        self.is_open = is_open;
        Ok(Some(end + gap))
    }

    fn chunk(&mut self, text: TextChunk) -> Box<dyn Chunk> {
        Box::new(ItemsChunk(text, OnceLock::new()))
    }
}

impl ItemsChunk {
    fn items(&self) -> Vec<(u64, String)> {
        let (mut rest, mut line, mut items) = (self.0.text.as_str(), self.0.line, Vec::new());
        let lines_in = |text: &str| memchr::memchr_iter(b'\n', text.as_bytes()).count() as u64;
        let mut is_open = !self.0.first;
        loop {
            let (gap, mut item);
            ((gap, is_open), item) = (skip_gap(rest, is_open), Vec::new());
            let Some(text) = rest.get(gap..).filter(|text| !text.is_empty()) else { return items };
            let end = gap + scan_item(text, |byte| item.push(byte)).unwrap_or(text.len());
            items.push((line + lines_in(&rest[..gap]), String::from_utf8_lossy(&item).into_owned()));
            line += lines_in(&rest[..end]);
            rest = &rest[end..];
        }
    }
}

impl Chunk for ItemsChunk {
    fn decode<'a>(&'a self, reading: &'a Reading) -> Result<Records<'a>> {
        let items = self.1.get_or_init(|| self.items()).iter().map(|(line, item)| (*line, item.as_str()));
        let (rows, has_column) = read_rows(items, reading);
        Ok(Records::Table(Table::of_members(rows, has_column, reading)))
    }
}
