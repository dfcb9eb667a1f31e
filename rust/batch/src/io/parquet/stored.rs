//! A Parquet file as the library reads it. Each byte is fetched once, and in large pieces, as a bucket needs it.

use std::io::Read;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;
use deprs_document::{Error, Result};
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, Length};

use crate::io::source::ReadAt;

/// The columns of a row group share about so much memory for what has been fetched. Each gets between these sizes.
const ALL_WINDOW_BYTES: u64 = 32 << 20;
const WINDOW_BYTES: Range<u64> = 64 << 10..8 << 20;

/// The library makes strings of errors, so the first one is also kept as it was.
#[derive(Clone)]
pub(super) struct Stored {
    file: Arc<dyn ReadAt>,
    position: u64,
    failure: Arc<Mutex<Option<Error>>>,
    /// In order. What lies outside them, as the footer does, is fetched as it is asked for.
    spans: Arc<[Span]>,
    window_bytes: u64,
}

/// A column of a row group, or several small ones in a row, and the part of it that was fetched last.
struct Span {
    bytes: Range<u64>,
    window: Mutex<(u64, Vec<u8>)>,
}

impl Stored {
    pub fn new(file: Arc<dyn ReadAt>) -> Self {
        Self { file, position: 0, failure: Arc::default(), spans: Arc::default(), window_bytes: 0 }
    }

    /// The same file, for reading these `columns` of one row group side by side.
    pub fn for_columns(&self, mut columns: Vec<Range<u64>>) -> Self {
        let window_bytes =
            (ALL_WINDOW_BYTES / columns.len().max(1) as u64).clamp(WINDOW_BYTES.start, WINDOW_BYTES.end);
        columns.sort_by_key(|column| column.start);
        columns.dedup_by(|next, kept| {
            let joins = next.start == kept.end && next.end - kept.start <= window_bytes;
            kept.end = if joins { next.end } else { kept.end };
            joins
        });
        let span = |bytes: Range<u64>| Span {
            bytes: bytes.start..bytes.end.min(self.len()),
            window: Mutex::default(),
        };
        Self { spans: columns.into_iter().map(span).collect(), window_bytes, ..self.clone() }
    }

    /// Runs the library, which may panic on a damaged file.
    pub fn attempt<T, E: std::fmt::Display>(&self, read: impl FnOnce() -> Result<T, E>) -> Result<T> {
        let result = catch_unwind(AssertUnwindSafe(read))
            .map_or(Err("it is damaged".into()), |read| read.map_err(|error| error.to_string()));
        result.map_err(|cause| {
            let failure = self.failure.lock().unwrap_or_else(PoisonError::into_inner).take();
            failure.unwrap_or_else(|| Error::input(format!("this is not a readable Parquet file: {cause}")))
        })
    }

    fn fetch(&self, start: u64, buffer: &mut [u8]) -> std::io::Result<()> {
        self.file.read_at(start, buffer).map_err(|error| {
            let message = error.to_string();
            self.failure.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error.into());
            std::io::Error::other(message)
        })
    }
}

impl Length for Stored {
    fn len(&self) -> u64 {
        self.file.size()
    }
}

impl Read for Stored {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let at = self.position;
        let span = self.spans.get(self.spans.partition_point(|span| span.bytes.end <= at));
        let length = if let Some(span) = span.filter(|span| span.bytes.contains(&at)) {
            let (start, window) = &mut *span.window.lock().unwrap_or_else(PoisonError::into_inner);
            if !(*start..*start + window.len() as u64).contains(&at) {
                let mut fetched = vec![0; self.window_bytes.min(span.bytes.end - at) as usize];
                self.fetch(at, &mut fetched)?;
                (*start, *window) = (at, fetched);
            }
            (&window[(at - *start) as usize..]).read(buffer)?
        } else {
            let length = buffer.len().min(self.len().saturating_sub(at) as usize);
            self.fetch(at, &mut buffer[..length]).map(|()| length)?
        };
        self.position += length as u64;
        Ok(length)
    }
}

impl ChunkReader for Stored {
    type T = Self;

    fn get_read(&self, position: u64) -> parquet::errors::Result<Self> {
        Ok(Self { position, ..self.clone() })
    }

    fn get_bytes(&self, position: u64, length: usize) -> parquet::errors::Result<Bytes> {
        if position.saturating_add(length as u64) > self.len() {
            return Err(ParquetError::EOF("a part of it lies beyond its end".into()));
        }
        let mut bytes = vec![0; length];
        self.get_read(position)?.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}
