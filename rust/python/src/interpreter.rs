//! Leaving the interpreter for long work, and coming back with its errors.

use std::cell::Cell;
use std::time::{Duration, Instant};

use deprs_core::{Error, Workers};
use pyo3::prelude::*;

pyo3::import_exception!(deprs.errors, ArgumentError);
pyo3::import_exception!(deprs.errors, FileError);
pyo3::import_exception!(deprs.errors, InputError);
pyo3::import_exception!(deprs.errors, ModelError);
pyo3::import_exception!(deprs.errors, TrainingError);

/// Taking the GIL may mean waiting for another thread, so signals are looked for only this often.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(100);

pub fn exception(error: Error) -> PyErr {
    match error {
        Error::Input { line, cause } => InputError::new_err((cause, None::<String>, line)),
        Error::Model(cause) => ModelError::new_err(cause),
        Error::Training(cause) => TrainingError::new_err(cause),
        // This unwraps an exception that came from Python.
        Error::Io(error) => error.into(),
        other => ArgumentError::new_err(other.to_string()),
    }
}

/// Calls into Python from work that runs without the GIL.
pub fn call_back<T>(call: impl FnOnce(Python) -> PyResult<T>) -> std::io::Result<T> {
    Python::attach(call).map_err(std::io::Error::other)
}

/// Runs `work` without the GIL. Ctrl-C stops it.
pub fn detached<T: Send>(
    py: Python,
    threads: usize,
    work: impl FnOnce(Workers) -> deprs_core::Result<T> + Send,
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
