//! The Arrow type that holds every value of a JSON column unchanged, and the storing of values in it.
//! Where no one type holds them, they are stored as JSON text.

use std::collections::HashMap;

use super::array::{Array, Strings, Values};
use super::json::{self, Member};
use super::table::{Content, Row};

/// An object with more keys than this is a map in disguise, and would give a column for each.
const MOST_NESTED_FIELDS: usize = 1000;
const MOST_DEPTH: usize = 24;

/// What numbers need.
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
pub struct Shape {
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
            _ if !number.contains(['.', 'e', 'E', 'N', 'I']) => return Self::Json,
            _ if number.ends_with(['N', 'y']) || is_exact_float(number) => {
                Needs { fraction: true, ..Needs::default() }
            }
            _ => return Self::Json,
        };
        Self::Number(needs)
    }

    /// Widens the type to hold `value`.
    fn observe(&mut self, value: &str, depth: usize) {
        match (value.as_bytes()[0], &mut *self) {
            (b'n', _) | (_, Self::Json) => {}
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

    fn empty_array(&self) -> Array {
        Array::empty(match self {
            Self::Null => Values::Null,
            Self::Boolean => Values::Boolean(Vec::new()),
            Self::Number(Needs { fraction: true, .. }) => Values::Float64(Vec::new()),
            Self::Number(Needs { all_64_bits: true, .. }) => Values::UInt64(Vec::new()),
            Self::Number(_) => Values::Int64(Vec::new()),
            Self::List(item) => return Array::list_of(item.empty_array()),
            Self::Struct(shape) if !self.is_json() => return shape.empty_array(),
            _ => Values::Text(Strings::default()),
        })
    }

    /// Adds `value` to an array of this type. None if it does not fit.
    fn store(&self, value: &str, array: &mut Array) -> Option<()> {
        match (self, &mut array.values) {
            _ if value == "null" => {
                array.push_null();
                return Some(());
            }
            (_, Values::Text(strings)) if value.starts_with('"') && !self.is_json() => {
                strings.push(json::unquote_lossy(value).as_bytes());
            }
            (_, Values::Text(strings)) => strings.push(value.as_bytes()),
            (_, Values::Boolean(truths)) => truths.push(value.parse().ok()?),
            (_, Values::Int64(numbers)) => numbers.push(value.parse().ok()?),
            (_, Values::UInt64(numbers)) => numbers.push(value.parse::<i128>().ok()?.try_into().ok()?),
            (_, Values::Float64(numbers)) => numbers.push(value.parse().ok()?),
            (Self::List(item), Values::List { offsets, items }) => {
                // Among lists of tokens, what a bad row has instead becomes one item.
                let values = if value.starts_with('[') { json::items(value) } else { vec![value] };
                for value in values {
                    item.store(value, items)?;
                }
                offsets.push(items.valid.len() as i32);
            }
            (Self::Struct(shape), _) if value.starts_with('{') => {
                let members = json::members(value).ok()?;
                return shape.store(members.iter().map(|(name, value)| (name.as_ref(), *value)), array);
            }
            _ => return None,
        }
        array.valid.push(true);
        Some(())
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
    pub(crate) fn observe(&mut self, row: &Row) {
        for Member { name, value, is_text } in &row.members {
            let field = self.field(name);
            match &row.content {
                _ if !is_text => field.observe(value, 0),
                Ok(Content::Text(_)) => field.merge(Type::Text),
                Ok(Content::Tokens(_)) => field.merge(Type::List(Box::new(Type::Text))),
                Ok(Content::Null) | Err(_) => field.merge(Type::SomeText),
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

    /// A struct of these columns, without rows.
    pub fn empty_array(&self) -> Array {
        let fields = self.fields.iter().map(|(name, field)| (name.clone(), field.empty_array()));
        Array::empty(Values::Struct(fields.collect()))
    }

    /// Adds a row of names and JSON values to an array from [`Self::empty_array`]. None if it does not fit.
    pub(crate) fn store<'a>(
        &self,
        members: impl Iterator<Item = (&'a str, &'a str)>,
        array: &mut Array,
    ) -> Option<()> {
        let Values::Struct(columns) = &mut array.values else { return None };
        let mut values = vec!["null"; self.fields.len()];
        for (name, value) in members {
            values[*self.indices.get(name)?] = value;
        }
        for (((_, field), (_, column)), value) in self.fields.iter().zip(columns).zip(values) {
            field.store(value, column)?;
        }
        array.valid.push(true);
        Some(())
    }
}
