//! Makes Arrow columns of a page.

use std::sync::Arc;

use arrow_array::builder::{BooleanBuilder, Float32Builder, Int32Builder, StringBuilder};
use arrow_array::{Array, ArrayRef, ListArray, RecordBatch, StructArray, UInt32Array, new_null_array};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::{DataType, Field, FieldRef, Fields, Schema, SchemaRef};
use deprs_document::view::{Kind, Rows, Value};
use deprs_document::{Check, Error, Result, view};

use super::schema::{conformed, map_leaves};
use super::{fault, metadata};
use crate::io::TableColumns;
use crate::io::jsonl::Shape;
use crate::io::names::{CHANGED, WORDS};
use crate::io::page::{Encoded, Notes, Page, RowPlan};
use crate::io::payload::Payload;

/// The copies of carried columns beside flat rows come in batches of about this size.
const REPEATED_BYTES: usize = 16 << 20;

/// The part of an encoder that tables in memory and Parquet share.
pub(crate) struct ArrowEncoder {
    /// The output's schema, as its readers are to see it.
    pub declared: SchemaRef,
    /// That of the batches. It may have other layouts for the same values.
    pub schema: SchemaRef,
    /// The carried columns' names in the inputs.
    carried: Vec<String>,
    shape: Shape,
}

enum Builder {
    Text(StringBuilder),
    Integer(Int32Builder),
    Float(Float32Builder),
    Boolean(BooleanBuilder),
}

struct Columns {
    builders: Vec<Builder>,
    rows: usize,
}

fn field_of(field: &view::Field) -> FieldRef {
    let kind = match field.kind {
        Kind::Text => DataType::Utf8,
        Kind::Integer => DataType::Int32,
        Kind::Float => DataType::Float32,
        Kind::Boolean => DataType::Boolean,
    };
    Field::new(&field.name, kind, true).into()
}

impl Columns {
    fn new(fields: &[view::Field], capacity: usize) -> Self {
        let builder = |field: &view::Field| match field.kind {
            Kind::Text => Builder::Text(StringBuilder::with_capacity(capacity, 6 * capacity)),
            Kind::Integer => Builder::Integer(Int32Builder::with_capacity(capacity)),
            Kind::Float => Builder::Float(Float32Builder::with_capacity(capacity)),
            Kind::Boolean => Builder::Boolean(BooleanBuilder::with_capacity(capacity)),
        };
        Self { builders: fields.iter().map(builder).collect(), rows: 0 }
    }

    fn finish(self) -> Vec<ArrayRef> {
        let finished = self.builders.into_iter().map(|builder| -> ArrayRef {
            match builder {
                Builder::Text(mut texts) => Arc::new(texts.finish()),
                Builder::Integer(mut numbers) => Arc::new(numbers.finish()),
                Builder::Float(mut numbers) => Arc::new(numbers.finish()),
                Builder::Boolean(mut truths) => Arc::new(truths.finish()),
            }
        });
        finished.collect()
    }
}

impl Rows for Columns {
    fn push(&mut self, values: &[Value]) {
        for (builder, &value) in self.builders.iter_mut().zip(values) {
            match (builder, value) {
                (Builder::Text(texts), Value::Text(text)) => texts.append_value(text),
                (Builder::Integer(numbers), Value::Integer(number)) => numbers.append_value(number),
                (Builder::Float(numbers), Value::Float(number)) => numbers.append_value(number),
                (Builder::Boolean(truths), Value::Boolean(truth)) => truths.append_value(truth),
                (Builder::Text(texts), _) => texts.append_null(),
                (Builder::Integer(numbers), _) => numbers.append_null(),
                (Builder::Float(numbers), _) => numbers.append_null(),
                (Builder::Boolean(truths), _) => truths.append_null(),
            }
        }
        self.rows += 1;
    }

    fn count(&self) -> usize {
        self.rows
    }
}

/// About the bytes that the rows of `column` take, without those of the array that it may be a slice of.
fn size_of(column: &ArrayRef) -> usize {
    use arrow_array::cast::AsArray;
    let lengths = |views: &[u128]| views.iter().map(|&view| 16 + view as u32 as usize).sum();
    match column.data_type() {
        DataType::Utf8View => lengths(column.as_string_view().views()),
        DataType::BinaryView => lengths(column.as_binary_view().views()),
        DataType::Struct(_) => column.as_struct().columns().iter().map(size_of).sum(),
        DataType::List(_) => column.as_list::<i32>().iter().flatten().map(|items| 4 + size_of(&items)).sum(),
        DataType::LargeList(_) => {
            column.as_list::<i64>().iter().flatten().map(|items| 8 + size_of(&items)).sum()
        }
        DataType::Dictionary(..) => 4 * column.len(),
        _ => column.to_data().get_slice_memory_size().unwrap_or(0),
    }
}

impl ArrowEncoder {
    /// For a table in memory, whose columns keep their layouts.
    pub fn in_memory(plan: &RowPlan, columns: &TableColumns, notes: &mut Notes) -> Self {
        Self::new(plan, columns, "item", DataType::clone, notes)
    }

    /// `item` names the items of `words`, and `layout` gives the type in which a carried leaf is held.
    pub fn new(
        plan: &RowPlan,
        columns: &TableColumns,
        item: &str,
        mut layout: impl FnMut(&DataType) -> DataType,
        notes: &mut Notes,
    ) -> Self {
        let carried: Vec<String> = columns.schema.fields().iter().map(|field| field.name().clone()).collect();
        let renamed = columns.schema.fields().iter().zip(plan.names_for(&carried, notes));
        let mut fields: Vec<FieldRef> =
            renamed.map(|(field, name)| (**field).clone().with_name(name).into()).collect();
        let mut held: Vec<FieldRef> = fields
            .iter()
            .map(|field| (**field).clone().with_data_type(map_leaves(field.data_type(), &mut layout)).into())
            .collect();

        let mut added: Vec<FieldRef> =
            plan.file_column.iter().map(|name| Field::new(name, DataType::Utf8, true).into()).collect();
        let of_view: Fields = plan.fields().iter().map(field_of).collect();
        if plan.is_flat {
            added.extend(of_view.iter().cloned());
        } else {
            added
                .push(Field::new_list(WORDS, Field::new(item, DataType::Struct(of_view), true), true).into());
        }
        added.extend(plan.last_fields().iter().map(field_of));
        fields.extend(added.iter().cloned());
        held.extend(added);
        let metadata = metadata::for_output(&columns.schema, &fields, plan);
        Self {
            declared: Schema::new_with_metadata(fields, metadata.clone()).into(),
            schema: Schema::new_with_metadata(held, metadata).into(),
            carried,
            shape: columns.shape.clone(),
        }
    }

    /// The carried columns, in the output's types, with a row for each of the page's.
    fn carried_columns(&self, plan: &RowPlan, page: &Page) -> Result<Vec<ArrayRef>> {
        let (fields, columns) = match &page.columns {
            Some(carried) => (carried.batch.schema().fields().clone(), carried.batch.columns().to_vec()),
            None => {
                // A row without words has no place in such an output, so its columns need not be known.
                let is_written = |row: &&crate::io::Row| {
                    !plan.selects || row.error.is_some() || page.has_parsed_words(row)
                };
                let members = page
                    .rows
                    .iter()
                    .map(|row| Some(row).filter(is_written).into_iter().flat_map(|row| &row.members));
                let rows = members.map(|members| members.map(|member| (&*member.name, &*member.value)));
                self.shape.columns(rows).ok_or_else(|| Error::input(CHANGED))?
            }
        };
        let column = |(index, (name, field)): (usize, (&String, &FieldRef))| {
            let place =
                Some(index).filter(|&index| fields.get(index).is_some_and(|field| field.name() == name));
            match place.or_else(|| fields.find(name).map(|(place, _)| place)) {
                Some(place) => conformed(&columns[place], field.data_type()).map_err(|error| {
                    Error::input(format!(
                        "the column '{name}' does not fit {}: {error}; name the other columns with --keep",
                        field.data_type()
                    ))
                }),
                None => Ok(new_null_array(field.data_type(), page.rows.len())),
            }
        };
        self.carried.iter().zip(self.schema.fields()).enumerate().map(column).collect()
    }

    pub fn encode(&self, plan: &RowPlan, page: &Page, notes: &mut Notes, check: Check) -> Result<Encoded> {
        let mut of_view = Columns::new(&plan.pushed_fields(), if plan.selects { 0 } else { page.words() });
        let mut counts = Vec::with_capacity(page.rows.len());
        for index in 0..page.rows.len() {
            let before = of_view.rows;
            plan.push_rows(page, index, &mut of_view, notes, check)?;
            counts.push(of_view.rows - before);
        }
        // Per row of the output, the page's row that it comes from.
        let origins: Vec<u32> = (0..)
            .zip(&counts)
            .flat_map(|(row, &count)| std::iter::repeat_n(row, if plan.is_flat { count } else { 1 }))
            .collect();
        let file_field: Vec<_> =
            plan.file_column.iter().map(|name| view::Field::new(name, Kind::Text)).collect();
        let last_fields = if plan.is_flat { Vec::new() } else { plan.last_fields() };
        let (mut first, mut last) =
            (Columns::new(&file_field, origins.len()), Columns::new(&last_fields, origins.len()));
        let mut values = Vec::new();
        for &row in &origins {
            first.push(&[page.file.map_or(Value::Null, Value::Text)]);
            values.clear();
            values.extend(plan.last_values(&page.rows[row as usize]));
            last.push(&values);
        }

        let (view_rows, mut of_view) = (of_view.rows, of_view.finish());
        let mut bytes: usize = of_view.iter().map(size_of).sum();
        if !plan.is_flat
            && let DataType::List(item) = self.schema.field(self.carried.len() + file_field.len()).data_type()
            && let DataType::Struct(fields) = item.data_type()
        {
            let words =
                StructArray::try_new_with_length(fields.clone(), of_view, None, view_rows).map_err(fault)?;
            let nulls = NullBuffer::from_iter(page.rows.iter().map(|row| row.sentences.is_some()));
            of_view = vec![Arc::new(ListArray::new(
                item.clone(),
                OffsetBuffer::from_lengths(counts),
                Arc::new(words),
                Some(nulls),
            ))];
        }
        let (carried, added) =
            (self.carried_columns(plan, page)?, [first.finish(), of_view, last.finish()].concat());
        bytes += carried.iter().map(size_of).sum::<usize>();
        let batches = if plan.is_flat {
            self.repeated(&carried, &origins, &added)?
        } else {
            vec![RecordBatch::try_new(self.schema.clone(), [carried, added].concat()).map_err(fault)?]
        };
        Ok(Encoded { payload: Payload::Columns(batches, bytes), written: origins.len() })
    }

    /// The `added` rows, each after the `carried` row at its origin. A long text stands beside each of its
    /// words, and its copies would not fit the memory. So the batches that hold only those share them.
    fn repeated(
        &self,
        carried: &[ArrayRef],
        origins: &[u32],
        added: &[ArrayRef],
    ) -> Result<Vec<RecordBatch>> {
        let taken = |origins: &[u32]| {
            let indices = UInt32Array::from(origins.to_vec());
            carried
                .iter()
                .map(|column| arrow_select::take::take(column, &indices, None).map_err(fault))
                .collect::<Result<Vec<_>>>()
        };
        let batch = |carried: Vec<ArrayRef>, start: usize, rows: usize| {
            let carried = carried.into_iter().map(|column| column.slice(0, rows));
            RecordBatch::try_new(
                self.schema.clone(),
                carried.chain(added.iter().map(|column| column.slice(start, rows))).collect(),
            )
            .map_err(fault)
        };
        let row_bytes =
            |row: u32| carried.iter().map(|column| size_of(&column.slice(row as usize, 1))).sum::<usize>();
        let is_small = carried.iter().map(size_of).sum::<usize>()
            * origins.chunk_by(u32::eq).map(<[_]>::len).max().unwrap_or(0)
            <= REPEATED_BYTES;
        if is_small {
            return Ok(vec![batch(taken(origins)?, 0, origins.len())?]);
        }
        let (mut batches, mut start) = (Vec::new(), 0);
        for same in origins.chunk_by(u32::eq) {
            let step = (REPEATED_BYTES / 16 / row_bytes(same[0]).max(1)).clamp(1, same.len());
            let copies = taken(&same[..step])?;
            for part in same.chunks(step) {
                batches.push(batch(copies.clone(), start, part.len())?);
                start += part.len();
            }
        }
        Ok(batches)
    }
}
