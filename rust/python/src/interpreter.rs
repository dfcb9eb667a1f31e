//! Leaving the interpreter for long work, and coming back with its errors.

use std::cell::Cell;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::time::{Duration, Instant};

use deprs_document::{Error, Workers};
use pyo3::prelude::*;

pyo3::import_exception!(deprs.errors, ArgumentError);
pyo3::import_exception!(deprs.errors, FileError);
pyo3::import_exception!(deprs.errors, InputError);
pyo3::import_exception!(deprs.errors, ModelError);
pyo3::import_exception!(deprs.errors, TrainingError);

/// Taking the GIL may mean waiting for another thread, so signals are looked for only this often.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(100);

pub fn exception(error: Error) -> PyErr {
    exception_in(error, None)
}

fn exception_in(error: Error, file: Option<OsString>) -> PyErr {
    match error {
        Error::InFile { file, cause } => exception_in(*cause, Some(file)),
        Error::Input { line, cause } => InputError::new_err((cause, file, line)),
        Error::Model(cause) => ModelError::new_err(cause),
        Error::Training(cause) => TrainingError::new_err(cause),
        Error::Io(error) if error.kind() == ErrorKind::BrokenPipe => error.into(),
        Error::Io(error) => {
            let message = error.to_string();
            FileError::new_err((message.split(" (os error").next().unwrap_or_default().to_owned(), file))
        }
        Error::Stopped(cause) => cause
            .downcast::<PyErr>()
            .map_or_else(|other| ArgumentError::new_err(other.to_string()), |raised| *raised),
        other => ArgumentError::new_err(other.to_string()),
    }
}

/// Calls into Python from work that runs without the GIL. An exception stops that work, and comes out as it is.
pub fn call_back<T>(call: impl FnOnce(Python) -> PyResult<T>) -> deprs_document::Result<T> {
    Python::attach(call).map_err(|raised| Error::Stopped(raised.into()))
}

/// Runs `work` without the GIL. Ctrl-C stops it.
pub fn detached<T: Send>(
    py: Python,
    threads: usize,
    work: impl FnOnce(Workers) -> deprs_document::Result<T> + Send,
) -> PyResult<T> {
    py.detach(|| {
        let last_look = Cell::new(Instant::now());
        let check = || {
            if last_look.get().elapsed() >= SIGNAL_INTERVAL {
                call_back(|py| py.check_signals())?;
                last_look.set(Instant::now());
            }
            Ok(())
        };
        work(Workers { threads: threads.max(1), check: &check })
    })
    .map_err(exception)
}

/// The value that Python has given by its name, as a format or a compression.
pub fn named<T: serde::de::DeserializeOwned>(name: &str) -> PyResult<T> {
    serde_json::from_value(name.into()).map_err(bad_json)
}

pub fn bad_json(error: serde_json::Error) -> PyErr {
    ArgumentError::new_err(error.to_string())
}
