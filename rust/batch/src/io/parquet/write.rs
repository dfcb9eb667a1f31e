//! Writes Parquet. A worker encodes each row group as a small file, whose columns are then copied in order.

use std::io::Write;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, ListArray, RecordBatch, StructArray};
use arrow_schema::{DataType, Field, SchemaRef};
use bytes::Bytes;
use deprs_document::{Check, Error, Result};
use parquet::arrow::arrow_writer::{ArrowWriterOptions, compute_leaves};
use parquet::arrow::{
    ARROW_SCHEMA_META_KEY, ArrowSchemaConverter, ArrowWriter, encode_arrow_schema, parquet_to_arrow_schema,
};
use parquet::basic::{Compression as Codec, Encoding};
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::ParquetError;
use parquet::file::metadata::{ColumnChunkMetaData, KeyValue, ParquetMetaDataReader};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::types::{SchemaDescriptor, Type};

use super::{annotations, categories, held_as};
use crate::io::arrow::ArrowEncoder;
use crate::io::page::{Encoded, Encoder, Notes, Page, RowPlan};
use crate::io::payload::Payload;
use crate::io::rendered::Numbering;
use crate::io::writer::{Counted, EncodeTask, Target, Writer};
use crate::io::{Compression, TableColumns};

/// Rows are gathered until they make a row group of this size in memory.
const ROW_GROUP_BYTES: usize = 10 << 20;

pub(in crate::io) struct ParquetEncoder {
    columns: ArrowEncoder,
    layout: Arc<FileLayout>,
}

/// What all the files and row groups of a run share.
struct FileLayout {
    arrow: SchemaRef,
    parquet: SchemaDescriptor,
    properties: WriterProperties,
    footer: Vec<KeyValue>,
}

struct ParquetWriter {
    /// It writes to memory, since it would turn the errors of a target into text.
    file: SerializedFileWriter<Vec<u8>>,
    target: Counted,
    layout: Arc<FileLayout>,
    gathered: Vec<RecordBatch>,
    bytes: usize,
}

fn failure(error: ParquetError) -> Error {
    Error::input(format!("cannot write Parquet: {error}"))
}

/// Parquet's dates are days. The library would write Arrow's milliseconds as plain integers.
fn written_as(leaf: &DataType) -> DataType {
    match held_as(leaf) {
        DataType::Date64 => DataType::Date32,
        held => held,
    }
}

/// Whether Parquet's own types tell a reader all about the carried columns that have no annotation.
fn is_told_by(parquet: &SchemaDescriptor, carried: &TableColumns) -> bool {
    parquet_to_arrow_schema(parquet, None).is_ok_and(|told| {
        let mut pairs = carried.schema.fields().iter().zip(told.fields());
        pairs.all(|(own, told)| {
            own.data_type().equals_datatype(told.data_type())
                || (carried.annotations.contains_key(own.name()) && !own.data_type().is_nested())
        })
    })
}

impl ParquetEncoder {
    pub fn new(plan: &RowPlan, carried: &TableColumns, notes: &mut Notes) -> Result<Self> {
        let columns = ArrowEncoder::new(plan, carried, "element", written_as, notes);
        let plain = ArrowSchemaConverter::new().convert(&columns.schema).map_err(failure)?;
        let mut fields = plain.root_schema().get_fields().to_vec();
        for (field, input) in fields.iter_mut().zip(carried.schema.fields()) {
            if let Some(original) = carried.annotations.get(input.name()) {
                *field = annotations::restored(field, original).map_err(|error| {
                    Error::input(format!(
                        "cannot keep the column '{}' ({error}); name the others with --keep",
                        input.name()
                    ))
                })?;
            }
        }
        let root = Type::group_type_builder("schema").with_fields(fields).build().map_err(failure)?;
        let parquet = SchemaDescriptor::new(root.into());
        warn_of_case_clashes(&columns.schema, notes);

        let mut properties = WriterProperties::builder()
            .set_compression(Codec::SNAPPY)
            .set_statistics_enabled(EnabledStatistics::None)
            .set_offset_index_disabled(true)
            .set_max_row_group_row_count(None)
            .set_write_batch_size(8192)
            // Beside each of its words, a long text must stay an index into the dictionary.
            .set_dictionary_page_size_limit(if plan.is_flat { 1 << 30 } else { 1 << 20 });
        for (index, leaf) in parquet.columns().iter().enumerate() {
            let root = parquet.get_column_root_idx(index);
            let is_carried = root < carried.schema.fields().len();
            let is_annotated =
                is_carried && carried.annotations.contains_key(carried.schema.field(root).name());
            // The statistics of words would rule out no row group, and they take long.
            if (is_carried && !is_annotated)
                || Some(columns.schema.field(root).name()) == plan.file_column.as_ref()
            {
                properties =
                    properties.set_column_statistics_enabled(leaf.path().clone(), EnabledStatistics::Chunk);
            }
            // Small numbers pack as tightly without a dictionary, and faster.
            if !is_carried && leaf.physical_type() == parquet::basic::Type::INT32 {
                properties = properties
                    .set_column_dictionary_enabled(leaf.path().clone(), false)
                    .set_column_encoding(leaf.path().clone(), Encoding::DELTA_BINARY_PACKED);
            }
        }
        let mut footer: Vec<_> = columns
            .declared
            .metadata()
            .iter()
            .map(|(key, value)| KeyValue::new(key.clone(), value.clone()))
            .collect();
        footer.sort_by(|a, b| a.key.cmp(&b.key));
        // Arrow's schema would hide an annotation that Arrow lacks from its readers, so it is left out if it says no more.
        if carried.annotations.is_empty() || !is_told_by(&parquet, carried) {
            footer.push(KeyValue::new(ARROW_SCHEMA_META_KEY.into(), encode_arrow_schema(&columns.declared)));
        }
        let layout =
            FileLayout { arrow: columns.schema.clone(), parquet, properties: properties.build(), footer };
        Ok(Self { columns, layout: layout.into() })
    }
}

fn warn_of_case_clashes(schema: &SchemaRef, notes: &mut Notes) {
    let mut spellings = std::collections::HashMap::new();
    for name in schema.fields().iter().map(|field| field.name()) {
        if let Some(other) = spellings.insert(name.to_lowercase(), name) {
            notes.warn(&format!(
                "the columns '{other}' and '{name}' differ only in letter case, which Spark reads only with \
                 spark.sql.caseSensitive; --keep can leave one out"
            ));
        }
    }
}

impl Encoder for ParquetEncoder {
    fn encode(&self, plan: &RowPlan, page: &mut Page, notes: &mut Notes, check: Check) -> Result<Encoded> {
        self.columns.encode(plan, page, notes, check)
    }

    fn writer(&self, target: Box<dyn Target>, _: Option<Compression>) -> Result<Box<dyn Writer>> {
        let properties =
            WriterProperties::builder().set_key_value_metadata(Some(self.layout.footer.clone())).build();
        let file =
            SerializedFileWriter::new(Vec::new(), self.layout.parquet.root_schema_ptr(), properties.into());
        Ok(Box::new(ParquetWriter {
            file: file.map_err(failure)?,
            target: Counted { target, bytes: 0 },
            layout: self.layout.clone(),
            gathered: Vec::new(),
            bytes: 0,
        }))
    }
}

impl FileLayout {
    /// A file of one row group.
    fn encode(&self, batches: &[RecordBatch]) -> Result<Bytes, ParquetError> {
        let options = ArrowWriterOptions::new()
            .with_properties(self.properties.clone())
            .with_parquet_schema(self.parquet.clone())
            .with_skip_arrow_metadata(true);
        let (mut file, factory) = ArrowWriter::try_new_with_options(Vec::new(), self.arrow.clone(), options)?
            .into_serialized_writer()?;
        let (mut writers, mut group) =
            (factory.create_column_writers(0)?.into_iter(), file.next_row_group()?);
        // A leaf's levels and buffers take some twenty bytes a word, so only one leaf's are held at a time.
        for (index, field) in self.arrow.fields().iter().enumerate() {
            for part in 0..parts_in(field) {
                let mut open = Vec::new();
                for batch in batches {
                    let (field, column) = part_of(field, batch.column(index), part);
                    let leaves = compute_leaves(&field, &column)?;
                    open.extend(writers.by_ref().take(leaves.len() - open.len()));
                    open.iter_mut().zip(&leaves).try_for_each(|(writer, leaf)| writer.write(leaf))?;
                }
                open.into_iter().try_for_each(|writer| writer.close()?.append_to_row_group(&mut group))?;
            }
        }
        group.close()?;
        self.with_categories(file.into_inner()?.into(), &categories::dictionaries_of(batches))
    }

    /// `small_file` with these `dictionaries` in the leaves that have any.
    fn with_categories(
        &self,
        small_file: Bytes,
        dictionaries: &[Vec<ArrayRef>],
    ) -> Result<Bytes, ParquetError> {
        if dictionaries.iter().all(Vec::is_empty) {
            return Ok(small_file);
        }
        let reader = SerializedFileReader::new(small_file.clone())?;
        let mut file = SerializedFileWriter::new(Vec::new(), self.parquet.root_schema_ptr(), Arc::default())?;
        let (group, mut copy) = (reader.get_row_group(0)?, file.next_row_group()?);
        for (index, (column, dictionaries)) in group.metadata().columns().iter().zip(dictionaries).enumerate()
        {
            let (bytes, column) = match &dictionaries[..] {
                [] => (small_file.clone(), column.clone()),
                dictionaries => categories::with_dictionary(&*group, index, dictionaries)?,
            };
            copy_column(&bytes, column, group.metadata().num_rows(), &mut copy)?;
        }
        copy.close()?;
        Ok(file.into_inner()?.into())
    }
}

/// A list of structs, such as `words`, has a part for each of their fields. Any other column is one part.
fn parts_in(field: &Field) -> usize {
    let DataType::List(item) = field.data_type() else { return 1 };
    if let DataType::Struct(fields) = item.data_type() { fields.len() } else { 1 }
}

fn part_of(field: &Field, column: &ArrayRef, part: usize) -> (Field, ArrayRef) {
    if parts_in(field) == 1 {
        return (field.clone(), column.clone());
    }
    let (item, offsets, structs, nulls) = column.as_list::<i32>().clone().into_parts();
    let structs = structs.as_struct();
    let (fields, values) = (vec![structs.fields()[part].clone()], vec![structs.column(part).clone()]);
    let structs = StructArray::new(fields.into(), values, structs.nulls().cloned());
    let item = (*item).clone().with_data_type(structs.data_type().clone());
    let lists = ListArray::new(item.into(), offsets, Arc::new(structs), nulls);
    (field.clone().with_data_type(lists.data_type().clone()), Arc::new(lists))
}

/// Adds the `column` of so many `rows` that lies in `bytes`.
fn copy_column(
    bytes: &Bytes,
    column: ColumnChunkMetaData,
    rows: i64,
    group: &mut SerializedRowGroupWriter<Vec<u8>>,
) -> Result<(), ParquetError> {
    let closed = ColumnCloseResult {
        bytes_written: column.compressed_size() as u64,
        rows_written: rows as u64,
        metadata: column,
        bloom_filter: None,
        column_index: None,
        offset_index: None,
    };
    group.append_column(bytes, closed)
}

impl ParquetWriter {
    fn copy_row_groups(&mut self, small_file: &Bytes) -> Result<(), ParquetError> {
        for group in ParquetMetaDataReader::new().parse_and_finish(small_file)?.row_groups() {
            let mut copy = self.file.next_row_group()?;
            for column in group.columns() {
                copy_column(small_file, column.clone(), group.num_rows(), &mut copy)?;
            }
            copy.close()?;
        }
        Ok(())
    }
}

impl Writer for ParquetWriter {
    fn gather(&mut self, payload: Payload, _: Numbering) -> Result<Option<EncodeTask>> {
        let Payload::Columns(batches, bytes) = payload else {
            unreachable!("Parquet is encoded from columns")
        };
        self.gathered.extend(batches.into_iter().filter(|batch| batch.num_rows() > 0));
        self.bytes += bytes;
        if self.bytes >= ROW_GROUP_BYTES { self.finish() } else { Ok(None) }
    }

    fn finish(&mut self) -> Result<Option<EncodeTask>> {
        let (layout, batches) = (self.layout.clone(), std::mem::take(&mut self.gathered));
        self.bytes = 0;
        Ok((!batches.is_empty())
            .then(|| Box::new(move || layout.encode(&batches).map_err(failure)) as EncodeTask))
    }

    fn append(&mut self, packed: Bytes) -> Result<()> {
        self.copy_row_groups(&packed).map_err(failure)?;
        self.target.write_all(self.file.inner_mut())?;
        self.file.inner_mut().clear();
        Ok(())
    }

    /// No reader can use a part of the file.
    fn flush(&mut self) -> Result<()> {
        Ok(())
    }

    fn close(mut self: Box<Self>) -> Result<(Box<dyn Target>, u64)> {
        self.target.write_all(&self.file.into_inner().map_err(failure)?)?;
        Ok((self.target.target, self.target.bytes))
    }
}
