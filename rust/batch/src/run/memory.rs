//! Runs whose results stay in memory.

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use deprs_document::{Batch, Result, Workers};

use super::input::Input;
use super::job::Job;
use super::report::{Report, Reporter, filtered};
use super::sink::Sink;
use super::stats::RunStats;
use super::worker::Rendering;
use crate::io::arrow::ArrowEncoder;
use crate::io::{Notes, ParsedRow, Payload, RowPlan, RowValues};

/// Some rows, and the batch that they point into.
pub type ParsedRows = (Box<Batch>, Vec<ParsedRow>);

/// Hands each result to a function.
struct Callback<F>(F);

impl<F: FnMut(Payload) -> Result<()>> Sink for Callback<F> {
    fn write(&mut self, _: usize, payload: Payload, _: &RunStats) -> Result<()> {
        self.0(payload)
    }
}

impl Job<'_> {
    /// The results of one `input` as Arrow columns, beside those that it carries.
    ///
    /// # Errors
    /// The first fault that may not be skipped.
    pub fn to_columns(
        &self,
        input: Input,
        workers: Workers,
        report: Reporter,
    ) -> Result<(SchemaRef, Vec<RecordBatch>, RunStats)> {
        let (inputs, mut report) = ([input], filtered(report, 1));
        let (columns, plan, mut notes) =
            (self.infer_schema(&inputs, workers, &mut report)?, self.plan()?, Notes::default());
        let encoder = ArrowEncoder::in_memory(&plan, &columns, &mut notes);
        notes.warnings.into_iter().try_for_each(|warning| report(Report::Warning(warning)))?;
        let (schema, mut all) = (encoder.schema.clone(), Vec::new());
        let worker = self.worker(plan, Rendering::Columns(encoder), false)?;
        let mut sink = Callback(|payload| {
            if let Payload::Columns(batches, _) = payload {
                all.extend(batches);
            }
            Ok(())
        });
        let stats = self.flow(&worker, &inputs).run(0..1, &mut sink, workers, &mut report)?;
        Ok((schema, all, stats))
    }

    /// Gives `take` the names of the columns that the job adds, and its flat rows, some at a time.
    ///
    /// # Errors
    /// The first fault that may not be skipped.
    pub fn to_values(
        &self,
        inputs: &[Input],
        workers: Workers,
        report: Reporter,
        mut take: impl FnMut(&[String], Vec<RowValues>) -> Result<()>,
    ) -> Result<RunStats> {
        let plan = RowPlan { has_errors: false, ..self.plan()? };
        let (names, worker) = (plan.added_names(), self.worker(plan, Rendering::Values, false)?);
        let mut sink =
            Callback(|payload| if let Payload::Values(rows) = payload { take(&names, rows) } else { Ok(()) });
        self.flow(&worker, inputs).run(
            0..inputs.len(),
            &mut sink,
            workers,
            &mut filtered(report, inputs.len()),
        )
    }

    /// Gives `take` the rows of `inputs` as sentences, some at a time.
    ///
    /// # Errors
    /// The first fault that may not be skipped.
    pub fn to_sentences(
        &self,
        inputs: &[Input],
        workers: Workers,
        report: Reporter,
        mut take: impl FnMut(ParsedRows) -> Result<()>,
    ) -> Result<RunStats> {
        let worker = self.worker(self.plan()?, Rendering::Sentences, false)?;
        let mut sink = Callback(|payload| {
            if let Payload::Sentences(batch, rows) = payload { take((batch, rows)) } else { Ok(()) }
        });
        self.flow(&worker, inputs).run(
            0..inputs.len(),
            &mut sink,
            workers,
            &mut filtered(report, inputs.len()),
        )
    }
}
