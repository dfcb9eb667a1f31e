//! Writes CSV and TSV, quoted as in RFC 4180, so that no text runs as a formula in a spreadsheet.

use std::collections::HashMap;
use std::ops::Range;

use deprs_document::view::{Rows, Value};
use deprs_document::{Check, Error, Result};

use crate::io::jsonl::json;
use crate::io::page::{Encoded, Encoder, Notes, Page, Payload, RowPlan};
use crate::io::rendered::Rendered;
use crate::io::writer::{Frame, Target, TextWriter, Writer};
use crate::io::{Compression, TableColumns};

pub(in crate::io) struct CsvEncoder {
    delimiter: u8,
    header: Vec<u8>,
    /// The place of each carried column.
    places: HashMap<String, usize>,
}

struct Lines {
    text: Rendered,
    delimiter: u8,
    /// Where the source row's cells lie in `text`, and what follows the view's cells in a line.
    opening: Range<usize>,
    closing: Vec<u8>,
    pushed: usize,
}

/// Whether a spreadsheet would take `text` for a formula. A negative number is only a number.
fn is_formula(text: &str) -> bool {
    let is_number =
        |digits: &str| digits.starts_with(|c: char| c.is_ascii_digit()) && digits.parse::<f64>().is_ok();
    let starts = text.starts_with(['\t', '\r'])
        || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    starts && !text.strip_prefix('-').is_some_and(is_number)
}

/// Adds a cell of text and the delimiter after it. A formula gets a `'` in front, as OWASP advises.
fn push_text(line: &mut Vec<u8>, text: &str, delimiter: u8) {
    // A spreadsheet may split at another delimiter than ours, which would start a cell inside the text.
    let needs_quotes = text.bytes().any(|byte| matches!(byte, b'"' | b'\n' | b'\r' | b'\t' | b',' | b';'));
    line.extend(needs_quotes.then_some(b'"'));
    line.extend(is_formula(text).then_some(b'\''));
    if needs_quotes {
        line.extend_from_slice(text.replace('"', "\"\"").as_bytes());
        line.push(b'"');
    } else {
        line.extend_from_slice(text.as_bytes());
    }
    line.push(delimiter);
}

fn push_value(line: &mut Vec<u8>, value: Value, delimiter: u8) {
    match value {
        Value::Text(text) => return push_text(line, text, delimiter),
        Value::Null => {}
        Value::Integer(number) => line.extend_from_slice(itoa::Buffer::new().format(number).as_bytes()),
        Value::Float(number) => line.extend_from_slice(number.to_string().as_bytes()),
        Value::Boolean(truth) => line.extend_from_slice(truth.to_string().as_bytes()),
    }
    line.push(delimiter);
}

/// A list or an object is written as its JSON.
fn push_json(line: &mut Vec<u8>, value: &str, delimiter: u8) {
    match value {
        "null" => line.push(delimiter),
        _ if value.starts_with('"') => push_text(line, &json::unquote_lossy(value), delimiter),
        _ => push_text(line, value, delimiter),
    }
}

/// Turns the delimiter after a line's last cell into its end.
fn end_line(line: &mut Vec<u8>) {
    line.pop();
    line.push(b'\n');
}

impl Rows for Lines {
    fn push(&mut self, values: &[Value]) {
        if self.pushed > 0 {
            self.text.repeat(self.opening.clone());
        }
        for &value in values {
            push_value(&mut self.text.bytes, value, self.delimiter);
        }
        self.text.bytes.extend_from_slice(&self.closing);
        end_line(&mut self.text.bytes);
        self.pushed += 1;
    }

    fn count(&self) -> usize {
        self.pushed
    }
}

impl CsvEncoder {
    pub fn new(delimiter: u8, plan: &RowPlan, columns: &TableColumns, notes: &mut Notes) -> Result<Self> {
        if !plan.is_flat {
            let cause = "a cell of CSV or TSV cannot hold a list of words: add --explode for a row per word, or write JSONL or Parquet";
            return Err(Error::Argument(cause.into()));
        }
        let carried: Vec<&String> = columns.schema.fields().iter().map(|field| field.name()).collect();
        let mut header = Vec::new();
        for name in plan.names_for(&carried, notes).iter().chain(&plan.added_names()) {
            push_text(&mut header, name, delimiter);
        }
        end_line(&mut header);
        Ok(Self { delimiter, header, places: carried.into_iter().cloned().zip(0..).collect() })
    }

    fn place(&self, name: &str) -> Result<usize> {
        self.places.get(name).copied().ok_or_else(|| Error::input(crate::io::names::CHANGED))
    }
}

impl Encoder for CsvEncoder {
    fn encode(&self, plan: &RowPlan, page: &mut Page, notes: &mut Notes, check: Check) -> Result<Encoded> {
        let delimiter = self.delimiter;
        let columns = page.columns.as_ref().map(|columns| columns.as_json()).transpose()?.unwrap_or_default();
        let mut lines =
            Lines { text: Rendered::default(), delimiter, opening: 0..0, closing: Vec::new(), pushed: 0 };
        let (mut values, mut written) = (vec![Vec::new(); self.places.len()], 0);
        // A row without words has no line here, so its columns need not be known.
        let has_lines = |index: &usize| {
            !plan.selects
                || page.rows[*index].error.is_some()
                || page.located(&page.rows[*index]).next().is_some()
        };
        for index in (0..page.rows.len()).filter(has_lines) {
            let (row, start) = (&page.rows[index], lines.text.bytes.len());
            values.iter_mut().for_each(Vec::clear);
            for member in &row.members {
                member.value.as_bytes().clone_into(&mut values[self.place(&member.name)?]);
            }
            for (name, spell) in &columns {
                spell(index, &mut values[self.place(name)?]);
            }
            for value in &values {
                push_json(&mut lines.text.bytes, &String::from_utf8_lossy(value), delimiter);
            }
            if plan.file_column.is_some() {
                push_text(&mut lines.text.bytes, page.file.unwrap_or_default(), delimiter);
            }
            (lines.opening, lines.pushed) = (start..lines.text.bytes.len(), 0);
            lines.closing.clear();
            for value in plan.last_values(row) {
                push_value(&mut lines.closing, value, delimiter);
            }
            plan.push_rows(page, index, &mut lines, notes, check)?;
            if lines.pushed == 0 {
                lines.text.bytes.truncate(start);
            }
            written += lines.pushed;
        }
        Ok(Encoded { payload: Payload::Text(lines.text), written })
    }

    fn writer(&self, target: Box<dyn Target>, compression: Option<Compression>) -> Result<Box<dyn Writer>> {
        TextWriter::boxed(target, compression, Frame { opening: self.header.clone(), ..Frame::default() })
    }
}
