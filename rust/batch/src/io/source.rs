//! Where an input's bytes come from.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use deprs_document::{Error, Result};

use super::arrow::Selection;
use super::given::GivenBatches;
use super::{Compression, Format, Reader, Reading};

/// Where an input is.
#[derive(Clone)]
pub enum Location {
    /// A regular file.
    File(PathBuf),
    /// A pipe, or a file that only the caller can open, as in a bucket.
    Other(Arc<dyn Opener>),
    /// Arrow columns in memory.
    Columns(arrow_schema::SchemaRef, Vec<arrow_array::RecordBatch>),
    /// Sentences in memory.
    Sentences(GivenBatches),
}

/// Opens an input for the core.
pub trait Opener: Send + Sync {
    /// Its bytes in order. A read fails with `WouldBlock` while nothing more has come.
    fn stream(&self) -> std::io::Result<Box<dyn Read + Send>>;
    /// Returns once more has come.
    fn wait(&self) -> std::io::Result<()>;
    /// Its bytes in any order; None for a pipe.
    fn random_access(&self) -> std::io::Result<Option<Arc<dyn ReadAt>>>;
}

/// A file whose parts several threads may read.
pub trait ReadAt: Send + Sync {
    /// The source's size in bytes.
    fn size(&self) -> u64;
    /// Fills `buffer` with the bytes from `start` on.
    fn read_at(&self, start: u64, buffer: &mut [u8]) -> std::io::Result<()>;
}

/// A file that must not change while it is read, since its old and new rows would be mixed.
struct LocalFile {
    file: Mutex<File>,
    /// Its size and its time of change when it was opened.
    version: (u64, Option<SystemTime>),
}

impl LocalFile {
    fn open(path: &Path) -> std::io::Result<Self> {
        let file = File::open(path)?;
        Ok(Self { version: Self::version_of(&file)?, file: file.into() })
    }

    fn version_of(file: &File) -> std::io::Result<(u64, Option<SystemTime>)> {
        file.metadata().map(|facts| (facts.len(), facts.modified().ok()))
    }

    fn checked<T>(&self, read: impl FnOnce(&mut File) -> std::io::Result<T>) -> std::io::Result<T> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let result = read(&mut file);
        if Self::version_of(&file)? != self.version {
            return Err(Error::input("the file has changed while it was being read").into());
        }
        result
    }
}

impl Read for LocalFile {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.checked(|file| file.read(buffer))
    }
}

impl ReadAt for LocalFile {
    fn size(&self) -> u64 {
        self.version.0
    }

    fn read_at(&self, start: u64, buffer: &mut [u8]) -> std::io::Result<()> {
        self.checked(|file| file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(buffer)))
    }
}

/// An input that is about to be read.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub location: &'a Location,
    pub compression: Option<Compression>,
    /// Counts the bytes that have been read, for a progress bar.
    pub position: &'a Arc<AtomicU64>,
}

struct Counting(Box<dyn Read + Send>, Arc<AtomicU64>);

impl Read for Counting {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.read(buffer).inspect(|&length| _ = self.1.fetch_add(length as u64, Relaxed))
    }
}

impl Location {
    /// The columns of the input at this place, if they are known without reading its rows.
    pub(crate) fn declared_columns(
        &self,
        format: Format,
        compression: Option<Compression>,
        reading: &Reading,
    ) -> Result<Option<Selection>> {
        match self {
            Self::Columns(schema, batches) => Selection::of_batches(schema, batches, reading).map(Some),
            location => {
                format.declared_columns(Source { location, compression, position: &Arc::default() }, reading)
            }
        }
    }

    /// The reader of the input at this place.
    pub(crate) fn reader<'a>(
        &'a self,
        format: Format,
        compression: Option<Compression>,
        position: &'a Arc<AtomicU64>,
        reading: &Reading,
    ) -> Result<Box<dyn Reader + 'a>> {
        match self {
            Self::Columns(schema, batches) => super::arrow::reader(schema, batches, reading),
            Self::Sentences(batches) => Ok(Box::new(batches.clone())),
            location => format.reader(Source { location, compression, position }, reading),
        }
    }
}

impl Source<'_> {
    /// The bytes in order, decompressed.
    pub fn stream(self) -> Result<Box<dyn Read + Send>> {
        let raw: Box<dyn Read + Send> = match self.location {
            Location::File(path) => Box::new(LocalFile::open(path)?),
            Location::Other(opener) => opener.stream()?,
            Location::Columns(..) | Location::Sentences(_) => {
                return Err(Error::Argument("what is in memory has no bytes".into()));
            }
        };
        let counted = Box::new(Counting(raw, self.position.clone()));
        Ok(match self.compression {
            Some(compression) => compression.decompressing(counted)?,
            None => counted,
        })
    }

    /// The bytes in any order; None for a pipe or a compressed file.
    pub fn random_access(self) -> Result<Option<Arc<dyn ReadAt>>> {
        Ok(match (self.location, self.compression) {
            (Location::File(path), None) => Some(Arc::new(LocalFile::open(path)?)),
            (Location::Other(opener), None) => opener.random_access()?,
            _ => None,
        })
    }
}
