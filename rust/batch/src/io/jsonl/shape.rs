//! The Arrow type that holds every value of a JSON column unchanged, and the storing of values in it.
//! Where no one type holds them, they are stored as JSON text.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::{
    ArrayRef, BooleanArray, Float64Array, Int64Array, ListArray, NullArray, StringArray, StructArray,
    UInt64Array,
};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::{Field, Fields};

use super::json;
use crate::io::records::{Content, Member, Record};

/// An object with more keys than this is a map in disguise, and would give a column for each.
const MOST_NESTED_FIELDS: usize = 1000;
const MOST_DEPTH: usize = 24;

/// The kinds of number that a column has held, which decide its type.
#[derive(Clone, Copy, Debug, Default)]
struct Needs {
    sign: bool,
    all_64_bits: bool,
    fraction: bool,
    /// An integer that a float would round.
    exact_integer: bool,
}

#[derive(Clone, Debug, Default)]
enum Type {
    #[default]
    Null,
    /// Text, unless other rows have a type: the column to parse, in a row that fails.
    SomeText,
    Boolean,
    Number(Needs),
    Text,
    Json,
    List(Box<Type>),
    Struct(Shape),
}

/// The types of some named columns, in the order in which they appeared.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shape {
    fields: Vec<(String, Type)>,
    indices: HashMap<String, usize>,
}

/// Whether a float has all the digits of `number`.
fn is_exact_float(number: &str) -> bool {
    let digits = |number: &str| {
        let mantissa = number.split(['e', 'E']).next().unwrap_or_default();
        mantissa.replace(['-', '.'], "").trim_matches('0').to_owned()
    };
    let (Ok(value), wanted) = (number.parse::<f64>(), digits(number)) else { return false };
    wanted.is_empty()
        || (wanted.len() <= 15 && value.is_normal())
        || digits(&format!("{value:e}")) == wanted
        || (wanted.len() <= 60 && digits(&format!("{value:.*e}", wanted.len() - 1)) == wanted)
}

impl Type {
    fn of_number(number: &str) -> Self {
        let needs = match number.parse::<i128>() {
            Ok(integer) if i64::try_from(integer).is_ok() || u64::try_from(integer).is_ok() => Needs {
                sign: integer < 0,
                all_64_bits: integer > i128::from(i64::MAX),
                fraction: false,
                exact_integer: integer.unsigned_abs() > 1 << 53,
            },
            _ if !number.contains(['.', 'e', 'E', 'I']) => return Self::Json,
            _ if number.ends_with('y') || is_exact_float(number) => {
                Needs { fraction: true, ..Needs::default() }
            }
            _ => return Self::Json,
        };
        Self::Number(needs)
    }

    /// Widens the type to hold `value`.
    fn observe(&mut self, value: &str, depth: usize) {
        match (value.as_bytes()[0], &mut *self) {
            (b'n' | b'N', _) | (_, Self::Json) => {}
            (b'[' | b'{', _) if depth >= MOST_DEPTH => *self = Self::Json,
            (b'[', Self::List(item)) => {
                for value in json::items(value) {
                    item.observe(value, depth + 1);
                }
            }
            (b'{', Self::Struct(shape)) => {
                for (name, value) in json::members(value).unwrap_or_default() {
                    shape.field(&name).observe(value, depth + 1);
                }
                if shape.fields.len() > MOST_NESTED_FIELDS {
                    *self = Self::Json;
                }
            }
            (opening @ (b'[' | b'{'), _) => {
                self.merge(if opening == b'[' {
                    Self::List(Box::default())
                } else {
                    Self::Struct(Shape::default())
                });
                self.observe(value, depth);
            }
            (b'"', _) if value.contains("\\u") && json::unquote(value).is_err() => *self = Self::Json,
            (b'"', _) => self.merge(Self::Text),
            (b't' | b'f', _) => self.merge(Self::Boolean),
            _ => self.merge(Self::of_number(value)),
        }
    }

    fn merge(&mut self, other: Self) {
        match (&mut *self, other) {
            (_, Self::Null) => {}
            (Self::Null | Self::SomeText, other) => *self = other,
            (_, Self::SomeText) | (Self::Boolean, Self::Boolean) | (Self::Text, Self::Text) => {}
            (Self::Number(needs), Self::Number(more)) => {
                needs.sign |= more.sign;
                needs.all_64_bits |= more.all_64_bits;
                needs.fraction |= more.fraction;
                needs.exact_integer |= more.exact_integer;
                if (needs.sign && needs.all_64_bits) || (needs.fraction && needs.exact_integer) {
                    *self = Self::Json;
                }
            }
            (Self::List(item), Self::List(other)) => item.merge(*other),
            (Self::Struct(shape), Self::Struct(other)) => {
                shape.merge(other);
                if shape.fields.len() > MOST_NESTED_FIELDS {
                    *self = Self::Json;
                }
            }
            _ => *self = Self::Json,
        }
    }

    /// Parquet has no struct without fields.
    fn is_json(&self) -> bool {
        matches!(self, Self::Json) || matches!(self, Self::Struct(shape) if shape.fields.is_empty())
    }

    /// `values` as an array of this type. None if one does not fit.
    fn array(&self, values: &[&str]) -> Option<ArrayRef> {
        fn parsed<T, A: FromIterator<Option<T>>>(
            values: &[&str],
            parse: impl Fn(&str) -> Option<T>,
        ) -> Option<A> {
            values
                .iter()
                .map(|&value| if value == "null" { Some(None) } else { parse(value).map(Some) })
                .collect()
        }
        let values: &[&str] =
            &Vec::from_iter(values.iter().map(|&value| if json::is_null(value) { "null" } else { value }));
        let nulls = || Some(NullBuffer::from_iter(values.iter().map(|&value| value != "null")));
        Some(match self {
            Self::Null => {
                Arc::new(values.iter().all(|&value| value == "null").then(|| NullArray::new(values.len()))?)
            }
            Self::Boolean => Arc::new(parsed::<bool, BooleanArray>(values, |value| value.parse().ok())?),
            Self::Number(Needs { fraction: true, .. }) => {
                Arc::new(parsed::<f64, Float64Array>(values, |value| value.parse().ok())?)
            }
            Self::Number(Needs { all_64_bits: true, .. }) => {
                Arc::new(parsed::<u64, UInt64Array>(values, |value| {
                    value.parse::<i128>().ok()?.try_into().ok()
                })?)
            }
            Self::Number(_) => Arc::new(parsed::<i64, Int64Array>(values, |value| value.parse().ok())?),
            Self::List(item) => {
                // Among lists of tokens, what a bad row has instead becomes one item.
                let items_of = |&value| match value {
                    "null" => Vec::new(),
                    _ if str::starts_with(value, '[') => json::items(value),
                    _ => vec![value],
                };
                let lists: Vec<_> = values.iter().map(items_of).collect();
                let items = item.array(&lists.concat())?;
                let field = Field::new("element", items.data_type().clone(), true);
                Arc::new(ListArray::new(
                    field.into(),
                    OffsetBuffer::from_lengths(lists.iter().map(Vec::len)),
                    items,
                    nulls(),
                ))
            }
            Self::Struct(shape) if !self.is_json() => {
                let members_of =
                    |&value| if value == "null" { Some(Vec::new()) } else { json::members(value).ok() };
                let rows: Vec<_> = values.iter().map(members_of).collect::<Option<_>>()?;
                let (fields, columns) = shape
                    .columns(rows.iter().map(|row| row.iter().map(|(name, value)| (&**name, *value))))?;
                Arc::new(StructArray::new(fields, columns, nulls()))
            }
            _ => {
                let is_string = |value: &str| value.starts_with('"') && !self.is_json();
                let text = |&value| {
                    (value != "null")
                        .then(|| if is_string(value) { json::unquote_lossy(value) } else { Cow::from(value) })
                };
                Arc::new(values.iter().map(text).collect::<StringArray>())
            }
        })
    }

    fn list_json_columns(&self, path: &str, paths: &mut Vec<String>) {
        match self {
            _ if self.is_json() => paths.push(path.to_owned()),
            Self::List(item) => item.list_json_columns(path, paths),
            Self::Struct(shape) => {
                for (name, field) in &shape.fields {
                    field.list_json_columns(&format!("{path}.{name}"), paths);
                }
            }
            _ => {}
        }
    }
}

impl Shape {
    fn field(&mut self, name: &str) -> &mut Type {
        let index = self.indices.get(name).copied().unwrap_or_else(|| {
            self.indices.insert(name.to_owned(), self.fields.len());
            self.fields.push((name.to_owned(), Type::Null));
            self.fields.len() - 1
        });
        &mut self.fields[index].1
    }

    /// Adds a column of text.
    pub fn add_text(&mut self, name: &str) {
        self.field(name).merge(Type::Text);
    }

    /// Widens the types to hold `row`.
    pub(crate) fn observe(&mut self, row: &Record) {
        for Member { name, value, is_text, .. } in &row.members {
            let field = self.field(name);
            match &row.content {
                _ if !is_text => field.observe(value, 0),
                Ok(Content::Text(_)) => field.merge(Type::Text),
                Ok(Content::Tokens(_)) => field.merge(Type::List(Box::new(Type::Text))),
                Ok(Content::Null | Content::Words(..)) | Err(_) => field.merge(Type::SomeText),
            }
        }
    }

    /// Widens the types to hold all that `other` does.
    pub fn merge(&mut self, other: Self) {
        for (name, field) in other.fields {
            self.field(&name).merge(field);
        }
    }

    /// The dotted paths of the columns that are stored as JSON text.
    pub fn json_columns(&self) -> Vec<String> {
        let mut paths = Vec::new();
        for (name, field) in &self.fields {
            field.list_json_columns(name, &mut paths);
        }
        paths
    }

    /// These columns, for `rows` of names and JSON values. None if a value does not fit.
    pub fn columns<'a>(
        &self,
        rows: impl ExactSizeIterator<Item = impl Iterator<Item = (&'a str, &'a str)>>,
    ) -> Option<(Fields, Vec<ArrayRef>)> {
        let mut values = vec![vec!["null"; rows.len()]; self.fields.len()];
        for (row, members) in rows.enumerate() {
            for (name, value) in members {
                values[*self.indices.get(name)?][row] = value;
            }
        }
        let columns = self.fields.iter().zip(&values).map(|((_, kind), values)| kind.array(values));
        let columns: Vec<_> = columns.collect::<Option<_>>()?;
        let fields = self
            .fields
            .iter()
            .zip(&columns)
            .map(|((name, _), column)| Field::new(name, column.data_type().clone(), true));
        Some((fields.collect(), columns))
    }

    pub fn fields(&self) -> Fields {
        self.columns(std::iter::empty::<std::iter::Empty<_>>()).expect("no value fails to fit").0
    }
}
