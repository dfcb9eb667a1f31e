//! Python's files as the core's readers and targets, and the core's as Python's.

use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use deprs_batch::io;
use deprs_batch::io::{Compression, Opener, ReadAt, Target};
use deprs_document::Error;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::interpreter::{FileError, call_back, detached, exception, named};

/// Python gets no more than this at once.
const MOST_WRITTEN_BYTES: usize = 4 << 20;

/// Calls Python to read an input. Its `FileError` is that input's fault, which a run may skip.
fn reading<T>(call: impl FnOnce(Python) -> PyResult<T>) -> std::io::Result<T> {
    Python::attach(|py| {
        call(py).map_err(|raised| match raised.value(py).getattr("cause") {
            Ok(cause) if raised.is_instance_of::<FileError>(py) => std::io::Error::other(cause.to_string()),
            _ => Error::Stopped(raised.into()).into(),
        })
    })
}

/// An object of `deprs.sources`. Its `read` gives None while nothing more has come.
pub struct PyReader(pub Py<PyAny>);

impl Read for PyReader {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let read = reading(|py| {
            let block = self.0.bind(py).call_method1("read", (buffer.len(),))?;
            Ok(block.extract::<Option<&[u8]>>()?.map(|mut block| block.read(buffer)))
        });
        read?.unwrap_or_else(|| Err(ErrorKind::WouldBlock.into()))
    }
}

/// A `deprs.sources.Source`.
pub struct PyOpener(pub Py<PyAny>);

/// An open source, which is closed when the core is done with it.
struct Opened(PyReader, u64, Mutex<()>);

impl Opener for PyOpener {
    fn stream(&self) -> std::io::Result<Box<dyn Read + Send>> {
        reading(|py| {
            Ok(Box::new(Opened(PyReader(self.0.call_method0(py, "open")?), 0, Mutex::default())) as _)
        })
    }

    fn wait(&self) -> std::io::Result<()> {
        reading(|py| self.0.call_method0(py, "wait").map(drop))
    }

    fn random_access(&self) -> std::io::Result<Option<Arc<dyn ReadAt>>> {
        reading(|py| {
            let Some(size) = self.0.getattr(py, "size")?.extract(py)? else { return Ok(None) };
            Ok(Some(Arc::new(Opened(
                PyReader(self.0.call_method1(py, "open", (true,))?),
                size,
                Mutex::default(),
            )) as _))
        })
    }
}

impl Read for Opened {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.read(buffer)
    }
}

impl ReadAt for Opened {
    fn size(&self) -> u64 {
        self.1
    }

    fn read_at(&self, start: u64, buffer: &mut [u8]) -> std::io::Result<()> {
        // The file has one position, and Python lets go of the GIL while it waits.
        let _turn = self.2.lock().unwrap_or_else(PoisonError::into_inner);
        reading(|py| {
            Ok(self
                .0
                .0
                .bind(py)
                .call_method1("read_at", (start, buffer.len()))?
                .extract::<&[u8]>()?
                .read_exact(buffer))
        })?
    }
}

impl Drop for Opened {
    fn drop(&mut self) {
        drop(reading(|py| self.0.0.call_method0(py, "close")));
    }
}

/// A `deprs.targets.Target`. Python discards one that was never committed.
pub struct PyTarget(pub Py<PyAny>);

impl Write for PyTarget {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        let block = &bytes[..bytes.len().min(MOST_WRITTEN_BYTES)];
        call_back(|py| {
            py.check_signals().and_then(|()| self.0.call_method1(py, "write", (PyBytes::new(py, block),)))
        })?;
        Ok(block.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(call_back(|py| self.0.call_method0(py, "flush").map(drop))?)
    }
}

impl Target for PyTarget {
    fn commit(self: Box<Self>, path: Option<&Path>) -> std::io::Result<()> {
        Ok(call_back(|py| self.0.call_method1(py, "commit", (path.map(Path::as_os_str),)).map(drop))?)
    }
}

/// The bytes of `source`, decompressed if there is an `ending`.
pub fn decompressed(source: Py<PyAny>, ending: &str) -> PyResult<Box<dyn Read + Send>> {
    let raw = Box::new(PyReader(source));
    if ending.is_empty() { Ok(raw) } else { Ok(named::<Compression>(ending)?.decompressing(raw)?) }
}

/// Gives a source's bytes, or with an encoding its text as UTF-8, a block at a time.
#[pyclass(module = "deprs._core", frozen)]
pub struct BlockReader(Mutex<Blocks>);

enum Blocks {
    Bytes(Box<dyn Read + Send>),
    Text(io::TextReader<Box<dyn Read + Send>>),
}

#[pymethods]
impl BlockReader {
    #[new]
    fn new(source: Py<PyAny>, compression: &str, encoding: Option<&str>) -> PyResult<Self> {
        let bytes = decompressed(source, compression)?;
        let blocks = match encoding {
            Some(encoding) => Blocks::Text(io::TextReader::new(bytes, encoding).map_err(exception)?),
            None => Blocks::Bytes(bytes),
        };
        Ok(Self(blocks.into()))
    }

    /// The next block; empty at the end.
    fn read<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let block = detached(py, 1, |_| match &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner) {
            Blocks::Bytes(bytes) => {
                let mut block = Vec::new();
                bytes.take(1 << 18).read_to_end(&mut block)?;
                Ok(block)
            }
            Blocks::Text(reader) => {
                let mut text = String::new();
                while reader.read_into(&mut text)? && text.is_empty() {}
                Ok(text.into_bytes())
            }
        })?;
        Ok(PyBytes::new(py, &block))
    }
}

/// One whole compressed stream. Several in a row are read as one.
#[pyfunction]
pub fn compress<'py>(py: Python<'py>, data: &[u8], ending: &str) -> PyResult<Bound<'py, PyBytes>> {
    let compression: Compression = named(ending)?;
    Ok(PyBytes::new(py, &detached(py, 1, |_| Ok(compression.compress(data)?))?))
}

/// A file that gets its name once it is whole.
#[pyclass(module = "deprs._core")]
pub struct AtomicFile(pub Option<io::AtomicFile>);

#[pymethods]
impl AtomicFile {
    #[new]
    fn new(path: PathBuf) -> PyResult<Self> {
        io::AtomicFile::replacing(&path).map(|file| Self(Some(file))).map_err(|error| exception(error.into()))
    }

    fn write(&mut self, py: Python, data: &[u8]) -> PyResult<()> {
        detached(py, 1, |_| Ok(self.0.as_mut().map_or(Ok(()), |file| file.write_all(data))?))
    }

    /// With `durable`, the bytes reach the disk first.
    fn commit(&mut self, py: Python, durable: bool) -> PyResult<()> {
        let Some(file) = self.0.take() else { return Ok(()) };
        detached(py, 1, |_| {
            Ok(if durable { file.sync() } else { Ok(()) }.and_then(|()| Box::new(file).commit(None))?)
        })
    }

    fn discard(&mut self) {
        self.0 = None;
    }
}

/// A lock on a file, which ends with its process at the latest.
#[pyclass(module = "deprs._core")]
pub struct FileLock(Option<std::fs::File>);

#[pymethods]
impl FileLock {
    #[new]
    fn new(path: PathBuf) -> PyResult<Self> {
        let file = std::fs::File::options().create(true).append(true).read(true).open(path);
        file.map(|file| Self(Some(file))).map_err(|error| exception(error.into()))
    }

    /// False if another process holds it. A file system without locks lets everyone through.
    fn acquire(&self) -> bool {
        !matches!(self.0.as_ref().map(std::fs::File::try_lock), Some(Err(std::fs::TryLockError::WouldBlock)))
    }

    fn release(&mut self) {
        self.0 = None;
    }
}
