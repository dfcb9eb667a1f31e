//! Writes JSON Lines, or one JSON array.

use std::ops::Range;

use deprs_document::view::{Rows, Value};
use deprs_document::{Check, Result};

use super::json::push_string;
use crate::io::names::WORDS;
use crate::io::page::{Encoded, Encoder, Notes, Page, Row, RowPlan};
use crate::io::payload::Payload;
use crate::io::rendered::Rendered;
use crate::io::writer::{Frame, Target, TextWriter, Writer};
use crate::io::{Compression, names};

/// A little more than a word's object takes, so that the output is seldom copied as it grows.
const USUAL_WORD_BYTES: usize = 200;

pub(in crate::io) struct JsonEncoder {
    pub is_array: bool,
}

struct Objects {
    json: Rendered,
    /// Each of the view's fields as `,"name":`.
    keys: Vec<Key>,
    is_flat: bool,
    /// Where the source row's columns lie in `json`, from the start of their line.
    opening: Range<usize>,
    /// What ends a line.
    line_end: &'static str,
    /// How many rows the view has given for the source row.
    pushed: usize,
}

/// The bytes of a key, padded. A copy of fixed length that is then cut is quicker than one of any length.
struct Key {
    padded: Vec<u8>,
    length: usize,
}

impl Key {
    fn new(name: &str, is_first: bool) -> Self {
        let mut padded = if is_first { Vec::new() } else { vec![b','] };
        push_key(&mut padded, name);
        let length = padded.len();
        padded.resize(length.max(16), 0);
        Self { padded, length }
    }

    #[inline]
    fn push_to(&self, json: &mut Vec<u8>) {
        let end = json.len() + self.length;
        match <&[u8; 16]>::try_from(&self.padded[..]) {
            Ok(short) => json.extend_from_slice(short),
            Err(_) => json.extend_from_slice(&self.padded),
        }
        json.truncate(end);
    }
}

fn push_key(json: &mut Vec<u8>, name: &str) {
    push_string(json, name);
    json.push(b':');
}

#[inline]
fn push_value(json: &mut Rendered, value: Value) {
    match value {
        Value::Null => json.push("null"),
        Value::Text(text) => push_string(&mut json.bytes, text),
        Value::Integer(number @ 0..) => json.push_number(number as usize),
        Value::Integer(number) => json.push(itoa::Buffer::new().format(number)),
        Value::Float(number) => serde_json::to_writer(&mut json.bytes, &number).expect("writing to memory"),
        Value::Boolean(truth) => json.push(if truth { "true" } else { "false" }),
    }
}

impl Rows for Objects {
    fn push(&mut self, values: &[Value]) {
        match (self.is_flat, self.pushed) {
            (false, 0) => self.json.push("{"),
            (false, _) => self.json.push(",{"),
            (true, 0) => {}
            (true, _) => self.json.repeat(self.opening.clone()),
        }
        for (key, &value) in self.keys.iter().zip(values) {
            key.push_to(&mut self.json.bytes);
            push_value(&mut self.json, value);
        }
        if self.is_flat {
            // Without a view, nothing follows the comma after the carried columns.
            if self.keys.is_empty() && self.json.bytes.ends_with(b",") {
                self.json.bytes.pop();
            }
            self.json.push(self.line_end);
        } else {
            self.json.bytes.push(b'}');
        }
        self.json.pack_if_large(self.opening.end);
        self.pushed += 1;
    }

    fn count(&self) -> usize {
        self.pushed
    }
}

/// Starts an object with the columns of `row`, with a prefix on those whose names are `added`.
fn push_members(json: &mut Rendered, row: &Row, added: &[String], notes: &mut Notes) {
    let has_clash = row.members.iter().any(|member| added.iter().any(|name| *name == member.name));
    if let Some(object) = row.spelled.as_ref().filter(|_| !has_clash) {
        json.push(object[..object.len() - 1].trim_end());
        return json.push(if row.members.is_empty() { "" } else { "," });
    }
    let renamed = has_clash.then(|| names::distinct(&row.members, added, |message| notes.warn(message)));
    json.push("{");
    for (index, member) in row.members.iter().enumerate() {
        push_key(&mut json.bytes, renamed.as_ref().map_or(&member.name, |names| &names[index]));
        json.push(&member.value);
        json.push(",");
    }
}

impl Encoder for JsonEncoder {
    fn encode(&self, plan: &RowPlan, page: &mut Page, notes: &mut Notes, check: Check) -> Result<Encoded> {
        let (added, last_fields) = (plan.added_names(), plan.last_fields());
        let columns = page.columns.as_ref().map(|columns| columns.as_json()).transpose()?.unwrap_or_default();
        let column_names = plan.names_for(&columns.iter().map(|(name, _)| name).collect::<Vec<_>>(), notes);
        let mut objects = Objects {
            json: Rendered::default(),
            keys: plan
                .pushed_fields()
                .iter()
                .enumerate()
                .map(|(index, field)| Key::new(&field.name, index == 0))
                .collect(),
            is_flat: plan.is_flat,
            opening: 0..0,
            line_end: if self.is_array { "}" } else { "}\n" },
            pushed: 0,
        };
        if !plan.selects {
            objects.json.bytes.reserve(USUAL_WORD_BYTES * page.words());
        }
        let mut written = 0;
        for (index, row) in page.rows.iter().enumerate() {
            let (json, start) = (&mut objects.json, objects.opening.end);
            json.push(if self.is_array { ",\n" } else { "" });
            push_members(json, row, &added, notes);
            for (name, (_, spell)) in column_names.iter().zip(&columns) {
                push_key(&mut json.bytes, name);
                spell(index, &mut json.bytes);
                json.push(",");
            }
            if let Some(name) = &plan.file_column {
                push_key(&mut json.bytes, name);
                push_value(json, page.file.map_or(Value::Null, Value::Text));
                json.push(",");
            }
            (objects.opening, objects.pushed) = (start..json.bytes.len(), 0);
            if plan.is_flat {
                plan.push_rows(page, index, &mut objects, notes, check)?;
                if objects.pushed == 0 {
                    objects.json.bytes.truncate(start);
                }
                written += objects.pushed;
            } else {
                push_key(&mut json.bytes, WORDS);
                json.push(if row.sentences.is_some() { "[" } else { "null" });
                plan.push_rows(page, index, &mut objects, notes, check)?;
                objects.json.push(if row.sentences.is_some() { "]" } else { "" });
                for (field, value) in last_fields.iter().zip(plan.last_values(row)) {
                    objects.json.push(",");
                    push_key(&mut objects.json.bytes, &field.name);
                    push_value(&mut objects.json, value);
                }
                objects.json.push(objects.line_end);
                written += 1;
            }
            objects.opening.end = objects.json.bytes.len();
        }
        Ok(Encoded { payload: Payload::Text(objects.json), written })
    }

    fn writer(&self, target: Box<dyn Target>, compression: Option<Compression>) -> Result<Box<dyn Writer>> {
        let array = Frame { opening: b"[".into(), separator_bytes: 1, closing: b"\n]\n" };
        TextWriter::boxed(target, compression, if self.is_array { array } else { Frame::default() })
    }
}
