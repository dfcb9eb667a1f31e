//! Columns in Arrow's layout, which the binding hands to and from pyarrow without a loop over rows.

use super::json;
use super::view::{Kind, Value};

/// A column of byte strings.
#[derive(Clone, Debug)]
pub struct Strings {
    /// Where each starts in `bytes`, and where the last ends.
    pub offsets: Vec<i32>,
    /// UTF-8, unless they came from outside.
    pub bytes: Vec<u8>,
}

impl Default for Strings {
    fn default() -> Self {
        Self { offsets: vec![0], bytes: Vec::new() }
    }
}

impl Strings {
    /// Adds a string.
    pub fn push(&mut self, string: &[u8]) {
        self.bytes.extend_from_slice(string);
        self.offsets.push(self.bytes.len() as i32);
    }

    pub(crate) fn get(&self, index: usize) -> &[u8] {
        &self.bytes[self.offsets[index] as usize..self.offsets[index + 1] as usize]
    }
}

/// A value for each row, the null ones too.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Values {
    Null,
    Boolean(Vec<bool>),
    Int32(Vec<i32>),
    Int64(Vec<i64>),
    UInt64(Vec<u64>),
    Float32(Vec<f32>),
    Float64(Vec<f64>),
    Text(Strings),
    /// Row `i` has the items `offsets[i]..offsets[i + 1]`.
    List {
        offsets: Vec<i32>,
        items: Box<Array>,
    },
    Struct(Vec<(String, Array)>),
    /// A map's keys and values.
    Pair(Box<[Array; 2]>),
}

/// One column.
#[derive(Clone, Debug)]
pub struct Array {
    /// Per row, whether it has a value.
    pub valid: Vec<bool>,
    /// As many as there are rows.
    pub values: Values,
}

impl Array {
    /// A column without rows, of which `values` gives the type.
    pub(crate) fn empty(values: Values) -> Self {
        Self { valid: Vec::new(), values }
    }

    pub(crate) fn list_of(items: Self) -> Self {
        Self::empty(Values::List { offsets: vec![0], items: Box::new(items) })
    }

    pub(crate) fn of_kind(kind: Kind) -> Self {
        Self::empty(match kind {
            Kind::Text => Values::Text(Strings::default()),
            Kind::Integer => Values::Int32(Vec::new()),
            Kind::Float => Values::Float32(Vec::new()),
            Kind::Boolean => Values::Boolean(Vec::new()),
        })
    }

    /// Adds a view's value, which is null or of this column's kind.
    #[inline]
    pub(crate) fn push(&mut self, value: Value) {
        match (&mut self.values, value) {
            (Values::Text(strings), Value::Text(text)) => strings.push(text.as_bytes()),
            (Values::Int32(numbers), Value::Integer(number)) => numbers.push(number),
            (Values::Float32(numbers), Value::Float(number)) => numbers.push(number),
            (Values::Boolean(truths), Value::Boolean(truth)) => truths.push(truth),
            _ => return self.push_null(),
        }
        self.valid.push(true);
    }

    pub(crate) fn push_null(&mut self) {
        self.valid.push(false);
        match &mut self.values {
            Values::Null => {}
            Values::Boolean(truths) => truths.push(false),
            Values::Int32(numbers) => numbers.push(0),
            Values::Int64(numbers) => numbers.push(0),
            Values::UInt64(numbers) => numbers.push(0),
            Values::Float32(numbers) => numbers.push(0.0),
            Values::Float64(numbers) => numbers.push(0.0),
            Values::Text(strings) => strings.push(b""),
            Values::List { offsets, items } => offsets.push(items.valid.len() as i32),
            Values::Struct(fields) => {
                for (_, field) in fields {
                    field.push_null();
                }
            }
            Values::Pair(pair) => {
                pair[0].push_null();
                pair[1].push_null();
            }
        }
    }

    /// Gives back the spare memory of a view's column, since callers keep its buffers.
    pub(crate) fn shrink(&mut self) {
        match &mut self.values {
            Values::Int32(numbers) => numbers.shrink_to_fit(),
            Values::Float32(numbers) => numbers.shrink_to_fit(),
            Values::Text(strings) => {
                strings.offsets.shrink_to_fit();
                strings.bytes.shrink_to_fit();
            }
            _ => {}
        }
    }

    /// About the bytes that it takes in Arrow.
    pub fn bytes(&self) -> usize {
        match &self.values {
            Values::Text(strings) => 4 * strings.offsets.len() + strings.bytes.len(),
            Values::List { offsets, items } => 4 * offsets.len() + items.bytes(),
            Values::Struct(fields) => fields.iter().map(|(_, field)| field.bytes()).sum(),
            Values::Pair(pair) => pair[0].bytes() + pair[1].bytes(),
            Values::Int64(_) | Values::UInt64(_) | Values::Float64(_) => 8 * self.valid.len(),
            _ => 4 * self.valid.len(),
        }
    }

    /// The bytes of text in a row of strings or of lists of them.
    pub(crate) fn text_bytes(&self, row: usize) -> usize {
        match &self.values {
            Values::Text(strings) => strings.get(row).len(),
            Values::List { offsets, items } => {
                (offsets[row]..offsets[row + 1]).map(|item| 1 + items.text_bytes(item as usize)).sum()
            }
            _ => 0,
        }
    }

    /// A row as JSON. NaN and the infinities are null.
    pub(crate) fn json(&self, row: usize) -> String {
        if !self.valid[row] {
            return "null".into();
        }
        let joined = |parts: Vec<String>| parts.join(",");
        match &self.values {
            Values::Null => "null".into(),
            Values::Boolean(truths) => truths[row].to_string(),
            Values::Int32(numbers) => numbers[row].to_string(),
            Values::Int64(numbers) => numbers[row].to_string(),
            Values::UInt64(numbers) => numbers[row].to_string(),
            Values::Float32(numbers) => serde_json::Value::from(numbers[row]).to_string(),
            Values::Float64(numbers) => serde_json::Value::from(numbers[row]).to_string(),
            Values::Text(strings) => json::quote(&String::from_utf8_lossy(strings.get(row))),
            Values::List { offsets, items } => {
                let items = (offsets[row]..offsets[row + 1]).map(|item| items.json(item as usize));
                format!("[{}]", joined(items.collect()))
            }
            Values::Struct(fields) => {
                let members = fields.iter().map(|(name, field)| json::quote(name) + ":" + &field.json(row));
                format!("{{{}}}", joined(members.collect()))
            }
            Values::Pair(pair) => format!("[{},{}]", pair[0].json(row), pair[1].json(row)),
        }
    }
}
