//! The serial side after the workers: what becomes of each result, each bad row and each bad file.

use std::ops::Range;

use bytes::Bytes;
use deprs_document::{Error, Result};

use super::finished::Finished;
use super::input::Input;
use super::report::{Report, Reporter};
use super::sink::Sink;
use super::stats::RunStats;
use crate::io::names::{MOST_LISTED, find_column};

/// While no record has had a wanted column, so many chunks are held back, so that a small file fails whole.
const MOST_HELD: usize = 8;

/// What comes from the workers, in order.
pub(super) enum Event {
    Chunk(usize, u64, Result<Box<Finished>>),
    End(usize, Option<Error>),
    Packed(Bytes),
    Files(Range<usize>, Vec<Report>, Result<RunStats>),
}

/// Whether a bad row, and a bad file, fail alone.
#[derive(Clone, Copy)]
pub(super) struct Tolerance {
    pub rows: bool,
    pub files: bool,
}

pub(super) struct Delivery<'a, 'b> {
    inputs: &'a [Input],
    tolerance: Tolerance,
    pub sink: &'b mut dyn Sink,
    report: Reporter<'b>,
    pub stats: RunStats,
    /// What has ended the run, while the sink still waits for its finished parts to be encoded.
    pub failure: Option<Error>,
    current: Option<Current>,
    done_bytes: u64,
    total_bytes: u64,
}

/// The input whose results are coming.
#[derive(Default)]
struct Current {
    index: usize,
    /// The number of rows that are in the output.
    rows: usize,
    /// The wanted columns that no record has had, or None before the first record; and some that they have.
    missing: Option<Vec<String>>,
    present: Vec<String>,
    held: Vec<Finished>,
    fault: Option<Error>,
}

impl<'a, 'b> Delivery<'a, 'b> {
    pub fn new(
        inputs: &'a [Input],
        indices: Range<usize>,
        tolerance: Tolerance,
        sink: &'b mut dyn Sink,
        report: Reporter<'b>,
    ) -> Self {
        let total_bytes = inputs[indices].iter().filter_map(|input| input.size).sum();
        Self {
            inputs,
            tolerance,
            sink,
            report,
            stats: RunStats::default(),
            failure: None,
            current: None,
            done_bytes: 0,
            total_bytes,
        }
    }

    pub fn take(&mut self, event: Event) -> Result<()> {
        let result = match event {
            Event::Packed(bytes) => self.sink.append(bytes),
            _ if self.failure.is_some() => Ok(()),
            Event::Chunk(input, position, finished) => self.chunk(input, position, finished),
            Event::End(input, fault) => self.end(input, fault),
            Event::Files(inputs, reports, stats) => self.whole_files(inputs, reports, stats),
        };
        match self.failure.take().or(result.err()) {
            Some(error) if error.is_about_a_file() && self.sink.awaits_encoding() => {
                self.failure = Some(error)
            }
            Some(error) => return Err(error),
            None => {}
        }
        Ok(())
    }

    pub fn has_failed(&self, input: usize) -> bool {
        self.current.as_ref().is_some_and(|current| current.index == input && current.fault.is_some())
    }

    fn take_current(&mut self, index: usize) -> Current {
        self.current.take().unwrap_or_else(|| {
            let (progress, _) = self.sink.progress(index);
            self.stats += &progress.stats;
            Current {
                index,
                rows: progress.stats.rows,
                missing: (progress.chunks > 0).then(Vec::new),
                ..Current::default()
            }
        })
    }

    /// Takes the result of a chunk, at whose end `position` bytes of its input had been read.
    fn chunk(&mut self, input: usize, position: u64, finished: Result<Box<Finished>>) -> Result<()> {
        let mut current = self.take_current(input);
        match finished {
            _ if current.fault.is_some() => {}
            Ok(finished) => self.accept(&mut current, *finished)?,
            Err(error) => current.fault = Some(self.tolerated(input, error)?),
        }
        self.current = Some(current);
        self.report_progress(position.min(self.inputs[input].size.unwrap_or(0)))
    }

    fn accept(&mut self, current: &mut Current, finished: Finished) -> Result<()> {
        current.look_for_columns(&finished);
        current.held.push(finished);
        let input = &self.inputs[current.index];
        if let Some(column) = current.missing.iter().flatten().next() {
            if input.format.has_header() {
                current.fault =
                    current.missing_column().map(|error| self.tolerated(current.index, error)).transpose()?;
                return Ok(());
            }
            if current.rows == 0 && input.size.is_some() && current.held.len() <= MOST_HELD {
                return Ok(());
            }
            (self.report)(Report::Warning(format!(
                "the first records of {} have no '{column}'",
                input.path.display()
            )))?;
        }
        current.held.split_off(0).into_iter().try_for_each(|finished| self.write(current, finished))
    }

    fn write(&mut self, current: &mut Current, finished: Finished) -> Result<()> {
        let Finished { payload, mut stats, faults, warnings, .. } = finished;
        for fault in faults {
            let error =
                self.inputs[current.index].row_error(fault.line, current.rows + fault.row, &fault.cause);
            if !self.tolerance.rows {
                return Err(error);
            }
            stats.failures += 1;
            (self.report)(Report::SkippedRow(error))?;
        }
        warnings.into_iter().try_for_each(|warning| (self.report)(Report::Warning(warning)))?;
        current.rows += stats.rows;
        self.stats += &stats;
        self.sink.write(current.index, payload, &stats)
    }

    /// Takes the end of an input, and the `fault` that has ended it early.
    fn end(&mut self, input: usize, fault: Option<Error>) -> Result<()> {
        let current = self.take_current(input);
        let missing = current.missing_column();
        let fault = match current.fault {
            Some(known) => Some(known),
            None => fault.or(missing).map(|error| self.tolerated(input, error)).transpose()?,
        };
        let is_whole = fault.is_none();
        if let Some(error) = fault {
            self.stats.failures += 1;
            self.stats.failed_files.push(self.inputs[input].path.clone());
            (self.report)(Report::SkippedFile(error))?;
        }
        self.sink.end(input, is_whole)?;
        self.leave(input)
    }

    /// Takes inputs that a worker, or an earlier run, has done from start to end.
    fn whole_files(
        &mut self,
        mut inputs: Range<usize>,
        reports: Vec<Report>,
        stats: Result<RunStats>,
    ) -> Result<()> {
        reports
            .into_iter()
            .filter(|report| !matches!(report, Report::Progress(_)))
            .try_for_each(&mut self.report)?;
        self.stats += &stats?;
        inputs.try_for_each(|input| self.leave(input))
    }

    /// `error` with its file's name, if that file may fail alone. Otherwise it stops the run.
    fn tolerated(&self, input: usize, error: Error) -> Result<Error> {
        let error = error.in_file(&self.inputs[input].path);
        if self.tolerance.files && error.is_about_a_file() { Ok(error) } else { Err(error) }
    }

    fn leave(&mut self, input: usize) -> Result<()> {
        self.done_bytes += self.inputs[input].size.unwrap_or(0);
        self.report_progress(0)
    }

    fn report_progress(&mut self, position: u64) -> Result<()> {
        if self.total_bytes == 0 {
            return Ok(());
        }
        (self.report)(Report::Progress((self.done_bytes + position) as f64 / self.total_bytes as f64))
    }
}

impl Current {
    fn look_for_columns(&mut self, finished: &Finished) {
        // Records without any column prove nothing.
        if finished.missing.is_empty() || !finished.present.is_empty() {
            self.missing
                .get_or_insert_with(|| finished.missing.clone())
                .retain(|name| finished.missing.contains(name));
            for name in &finished.present {
                if self.present.len() < MOST_LISTED && !self.present.contains(name) {
                    self.present.push(name.clone());
                }
            }
        }
    }

    fn missing_column(&self) -> Option<Error> {
        self.missing
            .iter()
            .flatten()
            .find_map(|name| find_column(name, &self.present).err())
            .map(Error::input)
    }
}
