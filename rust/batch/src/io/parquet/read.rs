//! Reads Parquet, a bounded number of bytes at a time.

use std::sync::atomic::Ordering::Relaxed;

use arrow_array::RecordBatch;
use arrow_schema::{DataType, FieldRef, Schema, TimeUnit};
use base64::Engine;
use deprs_document::{Error, Result};
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, ProjectionMask};
use parquet::basic::Type as PhysicalType;
use parquet::errors::ParquetError;
use parquet::file::metadata::{ColumnChunkMetaData, FileMetaData, ParquetMetaData};
use parquet::file::reader::Length;
use parquet::schema::types::SchemaDescriptor;

use super::stored::Stored;
use super::{annotations, held_as};
use crate::io::arrow::{Batches, LazyBatch, Selection, map_leaves};
use crate::io::records::{MOST_JOB_BYTES, Reader, Reading};
use crate::io::source::Source;

/// Rows are decoded in batches of about this size.
const BATCH_BYTES: usize = 1 << 20;
const MOST_BATCH_ROWS: usize = 8192;
/// A worker decodes a whole row group that holds at most so many usual jobs of text, or of stored words.
/// A larger one can only be read in order, so the thread that cuts it does that.
const MOST_TEXT_JOBS: usize = 4;
const MOST_STORED_JOBS: usize = 64;

/// An open file.
#[derive(Clone)]
struct Parquet {
    stored: Stored,
    metadata: ArrowReaderMetadata,
    columns: ProjectionMask,
}

fn with_leaves(schema: &Schema, mut change: impl FnMut(&DataType) -> DataType) -> Schema {
    let changed =
        |field: &FieldRef| (**field).clone().with_data_type(map_leaves(field.data_type(), &mut change));
    Schema::new_with_metadata(
        schema.fields().iter().map(changed).collect::<Vec<_>>(),
        schema.metadata().clone(),
    )
}

/// The leaves of the Arrow schema that a file keeps in its footer, if it has one.
fn embedded_leaves(metadata: &ParquetMetaData) -> Option<Vec<DataType>> {
    let pair = metadata
        .file_metadata()
        .key_value_metadata()?
        .iter()
        .find(|pair| pair.key == ARROW_SCHEMA_META_KEY)?;
    let bytes = base64::engine::general_purpose::STANDARD.decode(pair.value.as_ref()?).ok()?;
    let mut leaves = Vec::new();
    with_leaves(&arrow_ipc::convert::try_schema_from_ipc_buffer(&bytes).ok()?, |leaf| {
        leaves.push(if let DataType::Dictionary(_, values) = leaf {
            (**values).clone()
        } else {
            leaf.clone()
        });
        leaf.clone()
    });
    Some(leaves)
}

/// The file's schema, with the zones and units of its timestamps as its writer meant them.
fn declared_schema(found: &ArrowReaderMetadata) -> Schema {
    let (embedded, columns) = (embedded_leaves(found.metadata()), found.parquet_schema().columns());
    let mut index = 0;
    with_leaves(found.schema(), |kind| {
        let is_int96 = columns.get(index).is_some_and(|leaf| leaf.physical_type() == PhysicalType::INT96);
        let meant = embedded.as_ref().map(|leaves| leaves.get(index));
        index += 1;
        let DataType::Timestamp(unit, zone) = kind else { return kind.clone() };
        let zone = match meant {
            // Parquet has no seconds, and the library drops the zone together with the unit.
            Some(Some(DataType::Timestamp(_, meant))) => meant.clone(),
            // Spark's INT96 timestamps are instants. In nanoseconds they would overflow after the year 2262.
            None if is_int96 => Some("UTC".into()),
            _ => zone.clone(),
        };
        DataType::Timestamp(if is_int96 { TimeUnit::Microsecond } else { *unit }, zone)
    })
}

/// `metadata` without the faults of some writers: a wrong number of rows, at which the reader would stop, and
/// the offset 0 for a dictionary page that is not there.
fn mended(metadata: &ParquetMetaData) -> Result<ParquetMetaData, ParquetError> {
    let (old, rows) = (metadata.file_metadata(), metadata.row_groups().iter().map(|group| group.num_rows()));
    let rows = rows.fold(0, i64::saturating_add);
    let (created_by, pairs) = (old.created_by().map(str::to_owned), old.key_value_metadata().cloned());
    let file = FileMetaData::new(
        old.version(),
        rows,
        created_by,
        pairs,
        old.schema_descr_ptr(),
        old.column_orders().cloned(),
    );
    let mut groups = metadata.row_groups().to_vec();
    for column in groups
        .iter_mut()
        .flat_map(|group| group.columns_mut())
        .filter(|own| own.dictionary_page_offset() == Some(0))
    {
        *column = column.clone().into_builder().set_dictionary_page_offset(None).build()?;
    }
    Ok(ParquetMetaData::new(file, groups))
}

fn open(source: Source, reading: &Reading) -> Result<(Parquet, Selection)> {
    let piped =
        || Error::input("Parquet must be a plain file: it cannot be read from a pipe or a compressed file");
    let stored = Stored::new(source.random_access()?.ok_or_else(piped)?);
    let (metadata, declared, annotations) = stored.attempt(|| {
        let mut found = ArrowReaderMetadata::load(&stored, ArrowReaderOptions::new())?;
        let root = found.parquet_schema().root_schema_ptr();
        let readable = annotations::without_intervals(&root)?;
        if readable != root {
            let options =
                ArrowReaderOptions::new().with_parquet_schema(SchemaDescriptor::new(readable).into());
            found = ArrowReaderMetadata::load(&stored, options)?;
        }
        let declared = declared_schema(&found);
        let options = ArrowReaderOptions::new().with_schema(with_leaves(&declared, held_as).into());
        let metadata = ArrowReaderMetadata::try_new(mended(found.metadata())?.into(), options)?;
        Ok::<_, ParquetError>((
            metadata,
            declared,
            root.get_fields().iter().map(annotations::of_column).collect::<Vec<_>>(),
        ))
    })?;
    let rows = metadata.metadata().file_metadata().num_rows() as usize;
    let selection = Selection::new(&declared, rows, &annotations, reading)?;
    let columns = ProjectionMask::roots(metadata.parquet_schema(), selection.needed.iter().copied());
    Ok((Parquet { stored, metadata, columns }, selection))
}

/// The columns that a file gives, from its footer alone.
pub(in crate::io) fn selection(source: Source, reading: &Reading) -> Result<Selection> {
    Ok(open(source, reading)?.1)
}

pub(in crate::io) fn reader<'a>(source: Source<'a>, reading: &Reading) -> Result<Box<dyn Reader + 'a>> {
    let (file, selection) = open(source, reading)?;
    let (all_rows, mut done_rows) = (file.metadata.metadata().file_metadata().num_rows().max(1) as f64, 0);
    let (size, job_bytes, has_stored_parses) =
        (file.stored.len() as f64, reading.job_text_bytes, selection.has_stored_parses);
    let groups = (0..file.metadata.metadata().num_row_groups()).flat_map(move |group| {
        file.batches(group, job_bytes, has_stored_parses)
            .unwrap_or_else(|error| Box::new([Err(error)].into_iter()))
    });
    let counted = groups.inspect(move |batch| {
        done_rows += match batch {
            Ok(LazyBatch::Ready(batch, _)) => batch.num_rows(),
            Ok(LazyBatch::Encoded(_, rows, _)) => *rows,
            Err(_) => 0,
        };
        source.position.store((size * done_rows as f64 / all_rows) as u64, Relaxed);
    });
    Ok(Box::new(Batches::new(counted, selection, reading)))
}

impl Parquet {
    /// The leaves of a row group that are read.
    fn used(&self, group: usize) -> impl Iterator<Item = &ColumnChunkMetaData> {
        let leaves = self.metadata.metadata().row_group(group).columns().iter().enumerate();
        leaves.filter(|(leaf, _)| self.columns.leaf_included(*leaf)).map(|(_, column)| column)
    }

    fn row_group(&self, group: usize, batch_rows: usize) -> Result<ParquetRecordBatchReader> {
        self.stored.attempt(|| {
            let ranges = self.used(group).map(|column| column.byte_range());
            let stored =
                self.stored.for_columns(ranges.map(|(start, length)| start..start + length).collect());
            let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(stored, self.metadata.clone());
            builder
                .with_row_groups(vec![group])
                .with_projection(self.columns.clone())
                .with_batch_size(batch_rows)
                .build()
        })
    }

    fn batches(
        &self,
        group: usize,
        job_bytes: usize,
        has_stored_parses: bool,
    ) -> Result<Box<dyn Iterator<Item = Result<LazyBatch>>>> {
        let (rows, used) =
            (self.metadata.metadata().row_group(group).num_rows().max(0) as usize, || self.used(group));
        // A dictionary holds a repeated value once, so only newer files tell the true size.
        let sizes = used().map(|column| {
            column.unencoded_byte_array_data_bytes().unwrap_or(0).max(column.uncompressed_size()).max(0)
                as usize
        });
        let bytes = sizes.fold(0, usize::saturating_add);
        let values = used().map(|column| column.num_values().max(0) as usize).max().unwrap_or(0);
        let (work, most_jobs) = if has_stored_parses {
            (6 * values, MOST_STORED_JOBS)
        } else {
            (bytes.max(20 * values), MOST_TEXT_JOBS)
        };
        if rows > 0 && work <= most_jobs * job_bytes && bytes <= 32 * MOST_JOB_BYTES {
            let file = self.clone();
            let decode = move || -> Result<RecordBatch> {
                let mut reader = file.row_group(group, rows)?;
                let batch = file
                    .stored
                    .attempt(|| reader.next().transpose())?
                    .filter(|batch| batch.num_rows() == rows);
                batch.ok_or_else(|| {
                    Error::input("this is not a readable Parquet file: a row group lacks some of its rows")
                })
            };
            return Ok(Box::new(
                [Ok(LazyBatch::Encoded(Box::new(decode), rows, work / job_bytes))].into_iter(),
            ));
        }
        let row_bytes = bytes.max(if has_stored_parses { 100 * values } else { 0 }) / rows.max(1) + 1;
        let (mut reader, file) = (
            self.row_group(group, (BATCH_BYTES / row_bytes).clamp(1, MOST_BATCH_ROWS))?,
            self.stored.clone(),
        );
        Ok(Box::new(std::iter::from_fn(move || {
            file.attempt(|| reader.next().transpose())
                .map(|batch| batch.map(|batch| LazyBatch::Ready(batch, row_bytes)))
                .transpose()
        })))
    }
}
