//! What a worker makes of a chunk, for a sink.

use std::ops::Range;

use arrow_array::RecordBatch;
use deprs_document::Batch;
use deprs_document::view::Value;
use deprs_model::identify::Choice;

use super::jsonl::Shape;
use super::rendered::Rendered;

/// One row: its sentences in the batch, its language, and its fault.
pub type ParsedRow = (Range<usize>, Option<Choice>, Option<String>);

#[derive(Clone)]
pub(crate) enum Payload {
    Text(Rendered),
    /// Arrow columns, and about how many bytes they take.
    Columns(Vec<RecordBatch>, usize),
    /// The sentences, and for each row its own, its language and its fault.
    Sentences(Box<Batch>, Vec<ParsedRow>),
    /// The rows themselves.
    Values(Vec<RowValues>),
    /// The types of the input's columns.
    Shape(Shape),
}

/// The rows that a view has for one row of the input.
#[derive(Clone, Default)]
pub struct RowValues {
    /// The names of the carried columns, and their values as JSON.
    pub carried: Vec<(String, String)>,
    /// For each of the view's rows, the values of the columns that are added.
    pub added: Vec<Vec<OwnedValue>>,
}

/// A [`Value`] that has its own text.
#[derive(Clone)]
pub enum OwnedValue {
    /// A text.
    Text(String),
    /// Any other value.
    Plain(Value<'static>),
}

impl OwnedValue {
    pub(crate) fn new(value: Value) -> Self {
        match value {
            Value::Text(text) => Self::Text(text.to_owned()),
            Value::Null => Self::Plain(Value::Null),
            Value::Integer(number) => Self::Plain(Value::Integer(number)),
            Value::Float(number) => Self::Plain(Value::Float(number)),
            Value::Boolean(truth) => Self::Plain(Value::Boolean(truth)),
        }
    }

    /// The value.
    pub fn get(&self) -> Value<'_> {
        match self {
            Self::Text(text) => Value::Text(text),
            Self::Plain(value) => *value,
        }
    }
}
