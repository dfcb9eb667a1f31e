//! Reads CSV and TSV.

use std::sync::Arc;

use deprs_document::{Error, MAX_RECORD_BYTES, Result, too_large};

use super::header::{Header, find_header, head};
use super::quoting::{SAMPLE_BYTES, judge_escapes, judge_quoting};
use super::split::{Dialect, Quoting, fit_width};
use crate::io::buffer::{Buffer, LineEnds, count_line_ends, repaired};
use crate::io::cutter::{Cutter, Framing, is_blank};
use crate::io::names::NOT_TEXT;
use crate::io::records::{Chunk, Content, Member, Reader, Reading, Record, Records, Table, TextChunk};
use crate::io::source::Source;

/// A wide table gets chunks of so many bytes per column, since each column of a chunk costs time.
const BYTES_PER_COLUMN: usize = 512;

/// `usual` is the delimiter that the format's name promises.
pub(in crate::io) fn reader<'a>(
    usual: u8,
    source: Source,
    reading: &Reading,
) -> Result<Box<dyn Reader + 'a>> {
    let rows = Rows {
        usual,
        reading: reading.clone(),
        chunk_bytes: reading.job_text_bytes,
        layout: None,
        is_quoting_open: false,
        is_escape_open: reading.options.quoting == Quoting::Auto,
        has_seen_backslashes: false,
        has_cut: false,
    };
    Cutter::reader(rows, source, reading)
}

struct Rows {
    usual: u8,
    reading: Reading,
    chunk_bytes: usize,
    /// It is there once the header has been read.
    layout: Option<(Arc<Header>, Dialect)>,
    /// Whether a quote that starts a cell has yet to show what it means, and likewise a backslash.
    is_quoting_open: bool,
    is_escape_open: bool,
    has_seen_backslashes: bool,
    has_cut: bool,
}

struct CsvChunk {
    text: TextChunk,
    header: Arc<Header>,
    dialect: Dialect,
}

impl Rows {
    /// Rows read the same in every way up to the first cell that starts with a quote, or the first quoted
    /// backslash. If `row` is such a one, the rows from there on decide, and this says so.
    fn settle(&mut self, buffer: &mut Buffer, row: std::ops::Range<usize>) -> Result<bool> {
        let Some((header, dialect)) = &mut self.layout else { return Ok(false) };
        let text = &buffer.rest()[row.clone()];
        let opens_quoting = self.is_quoting_open && dialect.has_quoted_cell(text);
        let has_escape = self.is_escape_open
            && dialect.is_quoted
            && text.contains('\\')
            && (text.contains("\\\"") || (!self.has_seen_backslashes && text.contains("\\\\")));
        if !(opens_quoting || has_escape) {
            return Ok(false);
        }
        buffer.fill(row.start + SAMPLE_BYTES + 1)?;
        let (rows, line) =
            (&buffer.rest()[row.start..], buffer.line + count_line_ends(&buffer.rest()[..row.start]));
        let at_line = |cause: &str| Error::at(line, cause);
        if self.is_escape_open
            && let Some(has_escapes) = judge_escapes(rows, *dialect, header).map_err(at_line)?
        {
            (dialect.has_escapes, self.is_escape_open) = (has_escapes, false);
        }
        self.has_seen_backslashes |= has_escape;
        if opens_quoting {
            let is_first_row = !self.has_cut && row.start == 0;
            dialect.is_quoted = judge_quoting(rows, *dialect, header, is_first_row).map_err(at_line)?;
            self.is_quoting_open = false;
        }
        Ok(true)
    }
}

impl Framing for Rows {
    const LINE_ENDS: LineEnds = LineEnds::Kept;
    const RECORD: &'static str = "a line";

    fn chunk_bytes(&self) -> usize {
        self.chunk_bytes
    }

    fn read_start(&mut self, buffer: &mut Buffer) -> Result<bool> {
        if self.layout.is_some() {
            return Ok(true);
        }
        let head_length = loop {
            let rest = buffer.rest();
            let (length, is_enough) = head(rest, buffer.is_complete);
            if length > 0 && is_blank(&rest[..length]) {
                buffer.take(length);
            } else if length == 0 && rest.len() > MAX_RECORD_BYTES {
                return Err(Error::at(buffer.line, too_large("a line")));
            } else if is_enough || buffer.is_paused || rest.len() > MAX_RECORD_BYTES {
                break length;
            } else {
                buffer.fill((rest.len() + rest.len() / 2).min(MAX_RECORD_BYTES) + 1)?;
            }
        };
        if head_length == 0 {
            return Ok(false);
        }
        let (lines, options) = (&buffer.rest()[..head_length], &self.reading.options);
        let column = (!self.reading.copies).then(|| self.reading.column());
        let found = match find_header(lines, self.usual, column, options.header, options.quoting) {
            Ok(found) => found,
            // Titles may have come, and the header not yet.
            Err(_) if buffer.is_paused && !head(lines, false).1 => return Ok(false),
            Err(error) => return Err(error),
        };
        buffer.take(found.length);
        self.is_quoting_open = options.quoting == Quoting::Auto && !found.dialect.is_quoted;
        self.chunk_bytes = self.chunk_bytes.max(found.header.names.len() * BYTES_PER_COLUMN);
        self.layout = Some((found.header.into(), found.dialect));
        Ok(true)
    }

    /// A header without rows still has columns to tell of.
    fn has_empty_chunk(&self) -> bool {
        true
    }

    fn record_length(&mut self, buffer: &mut Buffer, start: usize) -> Result<Option<usize>> {
        let length_by = |layout: &Option<(_, Dialect)>, buffer: &Buffer| {
            layout.as_ref()?.1.row_length(&buffer.rest()[start..], buffer.is_complete)
        };
        let length = length_by(&self.layout, buffer);
        // Under the wrong reading, a row with an escaped quote may seem to have no end.
        let seen = length.unwrap_or(if self.is_escape_open { buffer.rest().len() - start } else { 0 });
        Ok(if self.settle(buffer, start..start + seen)? { length_by(&self.layout, buffer) } else { length })
    }

    fn chunk(&mut self, text: TextChunk) -> Box<dyn Chunk> {
        let (header, dialect) = self.layout.clone().expect("the header comes first");
        let chunk = CsvChunk { text, header, dialect };
        if !std::mem::replace(&mut self.has_cut, true) && chunk.text.text.len() >= self.chunk_bytes {
            self.chunk_bytes =
                self.chunk_bytes.max(self.reading.chunk_bytes_like(&chunk.text, &chunk.rows()));
        }
        Box::new(chunk)
    }
}

impl Chunk for CsvChunk {
    fn decode<'a>(&'a self, reading: &'a Reading) -> Result<Records<'a>> {
        let mut table = Table::of_members(self.rows(), true, reading);
        // A row of empty cells stands for the header, whose columns are there even without rows.
        let members = self.members(|_| Some("".into()));
        let header = Table::of_members(
            vec![Record { members, ..Record::new(Ok(Content::Null), None) }],
            true,
            reading,
        );
        (table.missing, table.present) = (header.missing, header.present);
        table.declared =
            header.rows.into_iter().flat_map(|row| row.members).map(|member| member.name).collect();
        if let Some(line) = self.header.below_titles {
            table.warnings.push(format!("the header is on line {line}; the lines above it are not copied"));
        }
        Ok(Records::Table(table))
    }
}

impl CsvChunk {
    fn members<'a>(&'a self, cell: impl Fn(usize) -> Option<std::borrow::Cow<'a, str>>) -> Vec<Member<'a>> {
        let member = |(index, name): (usize, &'a String)| {
            let is_text = Some(index) == self.header.text_index;
            Member {
                is_text,
                is_bulky: is_text,
                ..Member::of_text(name, cell(index).as_deref().map(repaired).as_deref())
            }
        };
        self.header.names.iter().enumerate().map(member).collect()
    }

    fn rows(&self) -> Vec<Record<'_>> {
        let Self { text: chunk, header, dialect } = self;
        if chunk.is_oversized {
            return vec![Record::new(Err(too_large("a line")), Some(chunk.line))];
        }
        let (mut rest, mut next_line, width) = (chunk.text.as_str(), chunk.line, header.names.len());
        let (mut rows, mut cells) = (Vec::new(), Vec::new());
        // Blank lines at the end of the input are no rows.
        let trailing_blanks = rest.len() - rest.trim_end().len();
        while rest.len() > trailing_blanks {
            let split = dialect.split(rest, &mut cells);
            let (raw, line) = (&rest[..split.length], next_line);
            rest = &rest[split.length..];
            next_line += count_line_ends(raw);
            // With one column, a blank line is how an empty cell is written.
            if width > 1 && split.is_balanced && cells.iter().all(|cell| is_blank(&dialect.value(cell))) {
                continue;
            }
            let found = cells.len();
            let fits = fit_width(&mut cells, width);
            let content = if raw.contains('\0') {
                Err(NOT_TEXT.into())
            } else if !split.is_balanced {
                Err("the row's quotes are unbalanced; if the file does not quote cells, give --quoting none"
                    .into())
            } else if !fits {
                Err(format!("expected {width} cells as in the header, found {found}"))
            } else {
                Ok(header
                    .text_index
                    .map_or(Content::Null, |index| Content::Text(dialect.value(cells[index]))))
            };
            // A row that cannot be split keeps its whole line in the text column.
            let whole_line =
                |index| (Some(index) == header.text_index).then(|| raw.trim_end_matches(['\r', '\n']).into());
            let members = self
                .members(|index| if fits { Some(dialect.value(cells[index])) } else { whole_line(index) });
            rows.push(Record { members, ..Record::new(content, Some(line)) });
        }
        rows
    }
}
