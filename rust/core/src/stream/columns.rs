//! Renders rows as Arrow columns.

use super::decode::Decoded;
use super::piece::{Columns, Counts};
use super::plan::{ERROR, Plan, WORDS};
use crate::format::Shape;
use crate::format::array::{Array, Values};
use crate::format::view::{Kind, Rows, Value};
use crate::{Error, Result};

struct Builder<'a> {
    fields: Vec<(String, Array)>,
    rows: usize,
    counts: &'a mut Counts,
}

impl Rows for Builder<'_> {
    fn push(&mut self, values: &[Value]) {
        for ((_, column), &value) in self.fields.iter_mut().zip(values) {
            column.push(value);
        }
        self.rows += 1;
    }

    fn warn(&mut self, message: &str) {
        self.counts.warn(message);
    }
}

fn struct_of(fields: Vec<(String, Array)>, rows: usize) -> Array {
    Array { valid: vec![true; rows], values: Values::Struct(fields) }
}

fn texts<'a>(cells: impl Iterator<Item = Option<&'a str>>) -> Array {
    let mut column = Array::of_kind(Kind::Text);
    for cell in cells {
        column.push(cell.map_or(Value::Null, Value::Text));
    }
    column
}

fn carried(shape: &Shape, decoded: &Decoded) -> Result<Array> {
    let mut columns = shape.empty_array();
    for row in &decoded.rows {
        let members = row.members.iter().map(|member| (&*member.name, &*member.value));
        let changed = || Error::input("an input has changed since the types of its columns were read");
        shape.store(members, &mut columns).ok_or_else(changed)?;
    }
    Ok(columns)
}

pub(super) fn render(
    plan: &Plan,
    file: Option<&str>,
    shape: Option<&Shape>,
    decoded: &mut Decoded,
) -> Result<Columns> {
    let view = plan.view_or_words();
    let fields: Vec<_> =
        view.fields().into_iter().map(|field| (field.name, Array::of_kind(field.kind))).collect();
    let nulls = vec![Value::Null; fields.len()];
    let mut builder = Builder { fields, rows: 0, counts: &mut decoded.counts };
    let (mut offsets, mut origins) = (vec![0], Vec::new());
    for (row, index) in decoded.rows.iter().zip(0..) {
        for sentence in row.located(&decoded.batch) {
            view.rows(sentence, &mut builder);
        }
        if !plan.is_flat() {
            offsets.push(builder.rows as i32);
            origins.push(index);
            continue;
        }
        if builder.rows == origins.len() && plan.keeps_empty_row(row.error.is_some()) {
            builder.push(&nulls);
        }
        origins.resize(builder.rows, index);
    }

    let Builder { mut fields, rows, .. } = builder;
    for (_, column) in &mut fields {
        column.shrink();
    }
    let mut added = Vec::new();
    if let Some(name) = &plan.file_column {
        added.push((name.clone(), texts(origins.iter().map(|_| file))));
    }
    if plan.is_flat() {
        added.extend(fields);
    } else {
        let valid = decoded.rows.iter().map(|row| row.sentences.is_some()).collect();
        let items = Box::new(struct_of(fields, rows));
        added.push((WORDS.to_owned(), Array { valid, values: Values::List { offsets, items } }));
    }
    if plan.skip_errors {
        let errors = origins.iter().map(|&index| decoded.rows[index as usize].error.as_deref());
        added.push((ERROR.to_owned(), texts(errors)));
    }
    Ok(Columns {
        carried: shape.map(|shape| carried(shape, decoded)).transpose()?,
        added: struct_of(added, origins.len()),
        origins: plan.is_flat().then_some(origins),
    })
}

impl Plan {
    /// A struct of the columns that this plan adds to a table, without rows.
    pub fn added_columns(&self) -> Array {
        render(self, None, None, &mut Decoded::default()).expect("no columns are carried").added
    }
}
