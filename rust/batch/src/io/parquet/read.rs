//! Reads Parquet, a bounded number of bytes at a time.

use std::io::{BufReader, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};

use arrow_array::RecordBatch;
use arrow_schema::{DataType, FieldRef, Schema, TimeUnit};
use bytes::Bytes;
use deprs_document::{Error, Result};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::Type as PhysicalType;
use parquet::errors::ParquetError;
use parquet::file::metadata::{FileMetaData, ParquetMetaData};
use parquet::file::reader::{ChunkReader, Length};
use parquet::schema::types::SchemaDescriptor;

use super::{annotations, held_as};
use crate::io::arrow::{Batches, LazyBatch, Selection, map_leaves};
use crate::io::records::{MOST_JOB_BYTES, Reader, Reading};
use crate::io::source::{ReadAt, Source};

/// Rows are decoded in batches of about this size.
const BATCH_BYTES: usize = 1 << 20;
const MOST_BATCH_ROWS: usize = 8192;
/// A worker decodes a whole row group that holds at most so many usual jobs of text, or of stored words.
/// A larger one can only be read in order, so the thread that cuts it does that.
const MOST_TEXT_JOBS: usize = 4;
const MOST_STORED_JOBS: usize = 64;

/// The file, for the library. That makes strings of errors, so the first one is also kept as it was.
#[derive(Clone)]
struct Stored {
    file: Arc<dyn ReadAt>,
    position: u64,
    failure: Arc<Mutex<Option<Error>>>,
}

impl Length for Stored {
    fn len(&self) -> u64 {
        self.file.size()
    }
}

impl Read for Stored {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let length = buffer.len().min(self.len().saturating_sub(self.position) as usize);
        self.file.read_at(self.position, &mut buffer[..length]).map_err(|error| {
            let message = error.to_string();
            self.failure.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error.into());
            std::io::Error::other(message)
        })?;
        self.position += length as u64;
        Ok(length)
    }
}

impl ChunkReader for Stored {
    type T = BufReader<Self>;

    fn get_read(&self, position: u64) -> parquet::errors::Result<Self::T> {
        Ok(BufReader::with_capacity(1024, Self { position, ..self.clone() }))
    }

    fn get_bytes(&self, position: u64, length: usize) -> parquet::errors::Result<Bytes> {
        if position.saturating_add(length as u64) > self.len() {
            return Err(ParquetError::EOF("a part of it lies beyond its end".into()));
        }
        let mut bytes = vec![0; length];
        Self { position, ..self.clone() }.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}

impl Stored {
    /// Runs the library, which may panic on a damaged file.
    fn attempt<T, E: std::fmt::Display>(&self, read: impl FnOnce() -> Result<T, E>) -> Result<T> {
        let result = catch_unwind(AssertUnwindSafe(read))
            .map_or(Err("it is damaged".into()), |read| read.map_err(|error| error.to_string()));
        result.map_err(|cause| {
            let failure = self.failure.lock().unwrap_or_else(PoisonError::into_inner).take();
            failure.unwrap_or_else(|| Error::input(format!("this is not a readable Parquet file: {cause}")))
        })
    }
}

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

/// `metadata` with the number of rows that its row groups have. The reader would stop at a wrong one.
fn with_true_count(metadata: &ParquetMetaData) -> ParquetMetaData {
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
    ParquetMetaData::new(file, metadata.row_groups().to_vec())
}

fn open(source: Source, reading: &Reading) -> Result<(Parquet, Selection)> {
    let piped =
        || Error::input("Parquet must be a plain file: it cannot be read from a pipe or a compressed file");
    let stored =
        Stored { file: source.random_access()?.ok_or_else(piped)?, position: 0, failure: Arc::default() };
    let (metadata, declared, annotations) = stored.attempt(|| {
        let mut found = ArrowReaderMetadata::load(&stored, ArrowReaderOptions::new())?;
        let root = found.parquet_schema().root_schema_ptr();
        let readable = annotations::without_intervals(&root)?;
        if readable != root {
            let options =
                ArrowReaderOptions::new().with_parquet_schema(SchemaDescriptor::new(readable).into());
            found = ArrowReaderMetadata::load(&stored, options)?;
        }
        // Spark's INT96 timestamps are instants. In nanoseconds they would overflow after the year 2262.
        let mut leaves = found.parquet_schema().columns().iter();
        let declared = with_leaves(found.schema(), |kind| {
            match (leaves.next().map(|leaf| leaf.physical_type()), kind) {
                (Some(PhysicalType::INT96), DataType::Timestamp(_, zone)) => {
                    let has_arrow_schema = found
                        .metadata()
                        .file_metadata()
                        .key_value_metadata()
                        .is_some_and(|pairs| pairs.iter().any(|pair| pair.key == "ARROW:schema"));
                    DataType::Timestamp(
                        TimeUnit::Microsecond,
                        if has_arrow_schema { zone.clone() } else { Some("UTC".into()) },
                    )
                }
                _ => kind.clone(),
            }
        });
        let options = ArrowReaderOptions::new().with_schema(with_leaves(&declared, held_as).into());
        let metadata = ArrowReaderMetadata::try_new(with_true_count(found.metadata()).into(), options)?;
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
    fn row_group(&self, group: usize, batch_rows: usize) -> Result<ParquetRecordBatchReader> {
        let builder =
            ParquetRecordBatchReaderBuilder::new_with_metadata(self.stored.clone(), self.metadata.clone());
        self.stored.attempt(|| {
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
        let stored = self.metadata.metadata().row_group(group);
        let used = || {
            stored
                .columns()
                .iter()
                .enumerate()
                .filter(|(leaf, _)| self.columns.leaf_included(*leaf))
                .map(|(_, column)| column)
        };
        let rows = stored.num_rows().max(0) as usize;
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
