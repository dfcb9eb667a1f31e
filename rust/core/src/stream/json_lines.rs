//! Renders rows as JSON Lines.

use std::borrow::Cow;
use std::ops::Range;

use super::decode::{Decoded, Row};
use super::piece::Counts;
use super::plan::{ERROR, Plan, WORDS};
use crate::format::view::{Rows, Value};
use crate::format::{Gap, Rendered, push_json_string};

/// Carried columns up to this size are copied beside each word by the worker, and larger ones by the sink.
const MOST_COPIED_BYTES: usize = 512;
/// A little more than a word's object takes, so that the output is seldom copied as it grows.
const USUAL_WORD_BYTES: usize = 200;

struct Writer<'a> {
    json: Rendered,
    counts: &'a mut Counts,
    /// Each of the view's fields as `"name":`.
    keys: Vec<Vec<u8>>,
    is_flat: bool,
    /// Where the source row's columns lie in `json`, from the opening brace.
    opening: Range<usize>,
    /// What follows the view's fields in a line.
    closing: Vec<u8>,
    /// How many rows the view has given for the source row.
    pushed: usize,
}

fn push_key(json: &mut Vec<u8>, name: &str) {
    push_json_string(json, name);
    json.push(b':');
}

fn push_value(json: &mut Vec<u8>, value: Value) {
    match value {
        Value::Null => json.extend(b"null"),
        Value::Text(text) => push_json_string(json, text),
        Value::Integer(number) => json.extend(itoa::Buffer::new().format(number).as_bytes()),
        Value::Float(number) => serde_json::to_writer(json, &number).expect("writing to memory"),
        Value::Boolean(truth) => json.extend(if truth { "true" } else { "false" }.as_bytes()),
    }
}

impl Rows for Writer<'_> {
    fn push(&mut self, values: &[Value]) {
        match (self.is_flat, self.pushed) {
            (false, 0) => self.json.push("{"),
            (false, _) => self.json.push(",{"),
            (true, 0) => {}
            (true, _) if self.opening.len() > MOST_COPIED_BYTES => {
                self.json.push_gap(Gap::Copy(self.opening.clone()))
            }
            (true, _) => self.json.bytes.extend_from_within(self.opening.clone()),
        }
        let bytes = &mut self.json.bytes;
        for (index, (key, &value)) in self.keys.iter().zip(values).enumerate() {
            if index > 0 {
                bytes.push(b',');
            }
            bytes.extend(key);
            push_value(bytes, value);
        }
        bytes.extend(if self.is_flat { &self.closing[..] } else { b"}" });
        self.pushed += 1;
    }

    fn warn(&mut self, message: &str) {
        self.counts.warn(message);
    }
}

impl Writer<'_> {
    /// Starts an object with the columns of `row`, with a prefix on those whose names are `added`.
    fn push_carried(&mut self, row: &Row, added: &[&str]) {
        let is_added = |name: &str| added.contains(&name);
        if let Some(object) = &row.spelled
            && !row.members.iter().any(|member| is_added(&member.name))
        {
            self.json.push(object[..object.len() - 1].trim_end());
            self.json.push(if row.members.is_empty() { "" } else { "," });
            return;
        }
        self.json.push("{");
        for member in &row.members {
            let mut name = Cow::from(&*member.name);
            while is_added(&name)
                || (name != member.name && row.members.iter().any(|other| other.name == name))
            {
                name = format!("input_{name}").into();
            }
            if name != member.name {
                self.counts.warn(&format!("the input's column '{}' is kept as '{name}'", member.name));
            }
            push_key(&mut self.json.bytes, &name);
            self.json.push(&member.value);
            self.json.push(",");
        }
    }
}

/// The lines, and how many they are.
pub(super) fn render(plan: &Plan, file: Option<&str>, decoded: &mut Decoded) -> (Rendered, usize) {
    let view = plan.view_or_words();
    let fields = view.fields();
    let mut added: Vec<&str> =
        if plan.is_flat() { fields.iter().map(|field| field.name.as_str()).collect() } else { vec![WORDS] };
    added.extend(plan.file_column.as_deref());
    added.extend(plan.skip_errors.then_some(ERROR));
    let key = |name: &str| {
        let mut key = Vec::new();
        push_key(&mut key, name);
        key
    };
    let mut writer = Writer {
        json: Rendered::default(),
        counts: &mut decoded.counts,
        keys: fields.iter().map(|field| key(&field.name)).collect(),
        is_flat: plan.is_flat(),
        opening: 0..0,
        closing: Vec::new(),
        pushed: 0,
    };
    if plan.view.is_none() {
        writer.json.bytes.reserve(USUAL_WORD_BYTES * decoded.batch.words());
    }
    let mut lines = 0;
    for row in &decoded.rows {
        let start = writer.json.bytes.len();
        writer.push_carried(row, &added);
        if let Some(name) = &plan.file_column {
            push_key(&mut writer.json.bytes, name);
            push_value(&mut writer.json.bytes, file.map_or(Value::Null, Value::Text));
            writer.json.push(",");
        }
        (writer.opening, writer.pushed) = (start..writer.json.bytes.len(), 0);
        writer.closing.clear();
        if plan.skip_errors {
            writer.closing.push(b',');
            push_key(&mut writer.closing, ERROR);
            push_value(&mut writer.closing, row.error.as_deref().map_or(Value::Null, Value::Text));
        }
        writer.closing.extend(b"}\n");

        if !plan.is_flat() {
            push_key(&mut writer.json.bytes, WORDS);
            writer.json.push(if row.sentences.is_some() { "[" } else { "null" });
        }
        for sentence in row.located(&decoded.batch) {
            view.rows(sentence, &mut writer);
        }
        if !plan.is_flat() {
            writer.json.push(if row.sentences.is_some() { "]" } else { "" });
            writer.json.bytes.extend(&writer.closing);
            writer.pushed = 1;
        } else if writer.pushed == 0 && plan.keeps_empty_row(row.error.is_some()) {
            writer.push(&vec![Value::Null; fields.len()]);
        } else if writer.pushed == 0 {
            writer.json.bytes.truncate(start);
        }
        lines += writer.pushed;
    }
    (writer.json, lines)
}
