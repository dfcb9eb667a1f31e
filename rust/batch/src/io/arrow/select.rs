//! Which of a table's columns is parsed, and which are carried.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, Int64Array, RecordBatch, RecordBatchOptions, StringArray, make_array};
use arrow_buffer::NullBuffer;
use arrow_schema::{DataType, Field, FieldRef, Schema, SchemaRef};
use deprs_document::{Error, Result};
use parquet::schema::types::TypePtr;

use super::metadata::{self, RangeIndex};
use super::{fault, read, spelling};
use crate::io::names::{LANGUAGE, distinct, find_column, matching};
use crate::io::records::Reading;

/// Where a column's values come from.
enum Place {
    /// The input's column with this index.
    Stored(usize),
    Range(RangeIndex),
    Constant(Option<String>),
}

/// How the batches of one input are taken apart.
pub(crate) struct Selection {
    /// The input's columns, and then those that are not stored as such.
    places: Vec<Place>,
    /// The column to parse and then, where its name has dots, the fields in it. Empty if rows are copied.
    path: Vec<usize>,
    kept: Vec<usize>,
    /// Beside stored parses, the columns of their texts and of their languages.
    source_text: Option<usize>,
    language: Option<usize>,
    /// The column that the user has named for the rows' languages.
    stated_language: Option<usize>,
    /// The schema of the carried columns.
    pub schema: SchemaRef,
    /// By name, the types of the carried Parquet columns that say more than Arrow's can.
    pub annotations: Arc<HashMap<String, TypePtr>>,
    /// The indices of the input's columns that are used, in order. A batch must have just these.
    pub needed: Vec<usize>,
    pub has_stored_parses: bool,
    /// The columns that have no name of their own in the output.
    pub warnings: Vec<String>,
}

/// The carried columns of some rows.
#[derive(Clone)]
pub(crate) struct Carried {
    pub batch: RecordBatch,
    annotations: Arc<HashMap<String, TypePtr>>,
    /// The input's, with its metadata.
    schema: SchemaRef,
}

/// Some rows, taken apart.
pub(super) struct Block {
    pub texts: Option<ArrayRef>,
    pub source_texts: Option<ArrayRef>,
    pub languages: Option<ArrayRef>,
    pub stated_languages: Option<ArrayRef>,
    pub carried: Carried,
}

/// The index of the field that `wanted` names and then, where it has dots, those of fields in it.
pub(crate) fn find_path(wanted: &str, fields: &[FieldRef]) -> Result<Vec<usize>> {
    let names: Vec<_> = fields.iter().map(|field| field.name()).collect();
    for (dot, _) in wanted.match_indices('.').filter(|_| matching(wanted, &names).is_empty()) {
        for index in matching(&wanted[..dot], &names) {
            if let DataType::Struct(inner) = fields[index].data_type() {
                return Ok([vec![index], find_path(&wanted[dot + 1..], inner)?].concat());
            }
        }
    }
    Ok(vec![find_column(wanted, &names).map_err(Error::input)?])
}

fn type_at<'a>(fields: &'a [FieldRef], path: &[usize]) -> &'a DataType {
    match (fields[path[0]].data_type(), &path[1..]) {
        (DataType::Struct(inner), rest @ [_, ..]) => type_at(inner, rest),
        (kind, _) => kind,
    }
}

impl Selection {
    /// Selects the columns of a table in memory.
    pub fn of_batches(schema: &Schema, batches: &[RecordBatch], reading: &Reading) -> Result<Self> {
        Self::new(schema, batches.iter().map(RecordBatch::num_rows).sum(), &[], reading)
    }

    /// For an input of so many `rows`. `annotations` has one for each of its columns, or none at all.
    pub fn new(
        input: &Schema,
        rows: usize,
        annotations: &[Option<TypePtr>],
        reading: &Reading,
    ) -> Result<Self> {
        let (mut fields, mut table_metadata) = (input.fields().to_vec(), input.metadata().clone());
        let mut places: Vec<_> = (0..fields.len()).map(Place::Stored).collect();
        if let Some(index) = metadata::take_range_index(&mut table_metadata, &fields, rows) {
            fields.push(Field::new(&index.name, DataType::Int64, true).into());
            places.push(Place::Range(index));
        }
        for (name, value) in reading.constants.iter().filter(|(name, _)| input.field_with_name(name).is_err())
        {
            fields.push(Field::new(name, DataType::Utf8, true).into());
            places.push(Place::Constant(value.clone()));
        }
        let names: Vec<&str> = fields.iter().map(|field| field.name().as_str()).collect();
        let path = if reading.copies { Vec::new() } else { find_path(reading.column(), &fields)? };
        let has_stored_parses = !path.is_empty() && read::holds_parses(type_at(&fields, &path))?;
        let named = |name: &str| names.iter().rposition(|other| *other == name);
        let source_text = named(metadata::text_column(&table_metadata)).filter(|_| has_stored_parses);
        let language = named(LANGUAGE).filter(|_| has_stored_parses || reading.copies);
        let stated_language = reading.options.language_column.as_ref().map(|name| find_column(name, &names));
        let stated_language = stated_language.transpose().map_err(Error::input)?;

        let mut kept = Vec::new();
        for name in reading.keep.iter().flatten() {
            let found = matching(name, &names);
            kept.extend(if found.is_empty() {
                vec![find_column(name, &names).map_err(Error::input)?]
            } else {
                found
            });
        }
        let is_bulky = |index| [path.first().copied(), source_text].contains(&Some(index));
        let is_usual = |index| reading.keep.is_none() && !(reading.drops_parsed_column && is_bulky(index));
        let kept: Vec<_> = (0..fields.len())
            .filter(|&index| (kept.contains(&index) || is_usual(index)) && Some(index) != language)
            .collect();

        let mut warnings = Vec::new();
        let kept_names: Vec<_> = kept.iter().map(|&index| names[index]).collect();
        let new_names = distinct(&kept_names, &[], |message| warnings.push(message.to_owned()));
        let renamed =
            kept.iter().zip(&new_names).map(|(&index, name)| (*fields[index]).clone().with_name(name));
        let annotated = kept
            .iter()
            .zip(&new_names)
            .filter_map(|(&index, name)| Some((name.clone(), annotations.get(index)?.clone()?)));
        let is_used = |index: &usize| {
            kept.contains(index) || is_bulky(*index) || [language, stated_language].contains(&Some(*index))
        };
        Ok(Self {
            schema: Schema::new_with_metadata(renamed.collect::<Vec<_>>(), table_metadata).into(),
            annotations: Arc::new(annotated.collect()),
            needed: (0..input.fields().len()).filter(is_used).collect(),
            places,
            path,
            kept,
            source_text,
            language,
            stated_language,
            has_stored_parses,
            warnings,
        })
    }

    fn column(&self, batch: &RecordBatch, index: usize, first_row: usize) -> ArrayRef {
        let rows = first_row..first_row + batch.num_rows();
        match &self.places[index] {
            Place::Stored(index) => {
                batch.column(self.needed.partition_point(|needed| needed < index)).clone()
            }
            Place::Range(range) => {
                Arc::new(Int64Array::from_iter_values(rows.map(|row| range.start + range.step * row as i64)))
            }
            Place::Constant(value) => Arc::new(rows.map(|_| value.as_deref()).collect::<StringArray>()),
        }
    }

    /// The column to parse. A field of a null struct is null.
    pub(super) fn texts(&self, batch: &RecordBatch, first_row: usize) -> Result<Option<ArrayRef>> {
        let Some((&first, inner)) = self.path.split_first() else { return Ok(None) };
        let mut texts = self.column(batch, first, first_row);
        for &index in inner {
            let field = texts.as_struct().column(index);
            let nulls = NullBuffer::union(texts.nulls(), field.nulls());
            let has_nulls = texts.null_count() > 0 && !field.data_type().is_null();
            texts = if has_nulls {
                make_array(field.to_data().into_builder().nulls(nulls).build().map_err(fault)?)
            } else {
                field.clone()
            };
        }
        Ok(Some(texts))
    }

    /// Takes apart a `batch` of the needed columns, which starts at the input's `first_row`.
    pub(super) fn block(&self, batch: &RecordBatch, first_row: usize) -> Result<Block> {
        let column = |index| self.column(batch, index, first_row);
        let columns: Vec<_> = self.kept.iter().copied().map(column).collect();
        // A reader may give another layout than the declared one, such as views.
        let fields = self
            .schema
            .fields()
            .iter()
            .zip(&columns)
            .map(|(field, column)| (**field).clone().with_data_type(column.data_type().clone()));
        let options = RecordBatchOptions::new().with_row_count(Some(batch.num_rows()));
        let carried = RecordBatch::try_new_with_options(
            Schema::new(fields.collect::<Vec<_>>()).into(),
            columns,
            &options,
        );
        Ok(Block {
            texts: self.texts(batch, first_row)?.as_ref().map(read::plain_texts).transpose()?,
            source_texts: self.source_text.map(column).as_ref().and_then(read::strings),
            languages: self.language.map(column).as_ref().and_then(read::strings),
            stated_languages: self.stated_language.map(column).as_ref().and_then(read::strings),
            carried: Carried {
                batch: carried.map_err(fault)?,
                annotations: self.annotations.clone(),
                schema: self.schema.clone(),
            },
        })
    }
}

impl Carried {
    /// Each column's name, and what writes a row of it as JSON.
    pub fn as_json(&self) -> Result<Vec<(String, spelling::Speller)>> {
        if let Some(name) = metadata::geometry_columns(self.schema.metadata())
            .iter()
            .find(|name| self.batch.column_by_name(name).is_some())
        {
            return Err(spelling::refusal(name, "a GEOMETRY"));
        }
        let columns = self.batch.schema_ref().fields().iter().zip(self.batch.columns());
        columns
            .map(|(field, column)| {
                Ok((
                    field.name().clone(),
                    spelling::of_column(field, column, self.annotations.get(field.name()))?,
                ))
            })
            .collect()
    }
}
