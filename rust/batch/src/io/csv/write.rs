//! Writes CSV and TSV, quoted as in RFC 4180, so that no text runs as a formula in a spreadsheet.

use std::collections::HashMap;
use std::ops::Range;

use deprs_document::view::{Rows, Value};
use deprs_document::{Check, Error, Result};

use super::guard::is_formula;
use crate::io::jsonl::json;
use crate::io::page::{Encoded, Encoder, Notes, Origin, Page, RowPlan};
use crate::io::payload::Payload;
use crate::io::rendered::Rendered;
use crate::io::writer::{Frame, Target, TextWriter, Writer};
use crate::io::{Compression, TableColumns};

pub(in crate::io) struct CsvEncoder {
    cells: Cells,
    header: Vec<u8>,
    /// The place of each carried column.
    places: HashMap<String, usize>,
}

/// Spells cells, each with the delimiter after it.
#[derive(Clone, Copy)]
struct Cells {
    delimiter: u8,
    guards_formulas: bool,
    /// How many have got an apostrophe.
    guarded: usize,
}

struct Lines {
    text: Rendered,
    cells: Cells,
    /// Where the source row's cells lie in `text`, and how many of them have an apostrophe.
    opening: Range<usize>,
    guarded_in_opening: usize,
    pushed: usize,
}

impl Cells {
    fn push_text(&mut self, line: &mut Vec<u8>, text: &str, is_carried: bool) {
        // A spreadsheet may split at another delimiter than ours, which would start a cell inside the text.
        let needs_quotes =
            text.bytes().any(|byte| matches!(byte, b'"' | b'\n' | b'\r' | b'\t' | b',' | b';'));
        line.extend(needs_quotes.then_some(b'"'));
        if self.guards_formulas && is_formula(text, is_carried) {
            line.push(b'\'');
            self.guarded += 1;
        }
        if needs_quotes {
            line.extend_from_slice(text.replace('"', "\"\"").as_bytes());
            line.push(b'"');
        } else {
            line.extend_from_slice(text.as_bytes());
        }
        line.push(self.delimiter);
    }

    fn push_value(&mut self, line: &mut Vec<u8>, value: Value) {
        match value {
            Value::Text(text) => return self.push_text(line, text, false),
            Value::Null => {}
            Value::Integer(number) => line.extend_from_slice(itoa::Buffer::new().format(number).as_bytes()),
            Value::Float(number) => line.extend_from_slice(number.to_string().as_bytes()),
            Value::Boolean(truth) => line.extend_from_slice(truth.to_string().as_bytes()),
        }
        line.push(self.delimiter);
    }

    /// A list or an object is written as its JSON.
    fn push_json(&mut self, line: &mut Vec<u8>, value: &str, is_carried: bool) {
        match value {
            _ if json::is_null(value) => line.push(self.delimiter),
            _ if value.starts_with('"') => self.push_text(line, &json::unquote_lossy(value), is_carried),
            _ => self.push_text(line, value, is_carried),
        }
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
        self.cells.guarded += self.guarded_in_opening;
        for &value in values {
            self.cells.push_value(&mut self.text.bytes, value);
        }
        end_line(&mut self.text.bytes);
        self.text.pack_if_large(self.opening.end);
        self.pushed += 1;
    }

    fn count(&self) -> usize {
        self.pushed
    }
}

impl CsvEncoder {
    pub fn new(delimiter: u8, plan: &RowPlan, columns: &TableColumns, notes: &mut Notes) -> Result<Self> {
        plan.check_flat("CSV or TSV")?;
        let cells = Cells { delimiter, guards_formulas: plan.guards_formulas, guarded: 0 };
        let carried: Vec<&String> = columns.schema.fields().iter().map(|field| field.name()).collect();
        let (mut header, mut of_header) = (Vec::new(), cells);
        for name in plan.names_for(&carried, notes).iter().chain(&plan.added_names()) {
            of_header.push_text(&mut header, name, true);
        }
        end_line(&mut header);
        Ok(Self { cells, header, places: carried.into_iter().cloned().zip(0..).collect() })
    }

    fn place(&self, name: &str) -> Result<usize> {
        self.places.get(name).copied().ok_or_else(|| Error::input(crate::io::names::CHANGED))
    }
}

impl Encoder for CsvEncoder {
    fn encode(&self, plan: &RowPlan, page: &mut Page, notes: &mut Notes, check: Check) -> Result<Encoded> {
        let columns = page.columns.as_ref().map(|columns| columns.as_json()).transpose()?.unwrap_or_default();
        let mut lines = Lines {
            text: Rendered::default(),
            cells: self.cells,
            opening: 0..0,
            guarded_in_opening: 0,
            pushed: 0,
        };
        let (mut values, mut written) = (vec![Vec::new(); self.places.len()], 0);
        // A row without words has no line here, so its columns need not be known.
        let has_lines = |index: &usize| {
            !plan.selects || page.rows[*index].error.is_some() || page.has_parsed_words(&page.rows[*index])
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
            // Outside a table, the one carried column is the sentence, which is no key.
            let (mut cells, is_carried) = (self.cells, matches!(page.origin, Origin::Table));
            for value in &values {
                cells.push_json(&mut lines.text.bytes, &String::from_utf8_lossy(value), is_carried);
            }
            if plan.file_column.is_some() {
                cells.push_text(&mut lines.text.bytes, page.file.unwrap_or_default(), true);
            }
            (lines.opening, lines.guarded_in_opening, lines.pushed) =
                (start..lines.text.bytes.len(), cells.guarded, 0);
            plan.push_rows(page, index, &mut lines, notes, check)?;
            if lines.pushed == 0 {
                lines.text.bytes.truncate(start);
            }
            written += lines.pushed;
        }
        notes.guarded_cells = lines.cells.guarded;
        Ok(Encoded { payload: Payload::Text(lines.text), written })
    }

    fn writer(&self, target: Box<dyn Target>, compression: Option<Compression>) -> Result<Box<dyn Writer>> {
        TextWriter::boxed(target, compression, Frame { opening: self.header.clone(), ..Frame::default() })
    }
}
