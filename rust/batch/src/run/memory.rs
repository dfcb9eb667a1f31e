//! Runs whose results stay in memory.

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use deprs_document::{Batch, Result, Workers};

use super::flow::{Report, Reporter};
use super::job::{Input, Job, filtered};
use super::sink::Sink;
use super::stats::RunStats;
use super::worker::Rendering;
use crate::io::arrow::ArrowEncoder;
use crate::io::{Notes, ParsedRow, Payload};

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

    /// Fills `batches` of given words, each of which is one worker's task.
    ///
    /// # Errors
    /// If a model cannot be loaded, or cannot do what is asked.
    pub fn annotate_batches(
        &self,
        batches: &mut [Batch],
        workers: Workers,
        report: Reporter,
    ) -> Result<RunStats> {
        let (annotator, mut stats) = (self.annotator()?, RunStats::default());
        let warnings = workers.map(batches.iter_mut(), |batch, check| {
            (0..batch.sentences.len()).for_each(|index| annotator.route(batch, index));
            annotator.annotate(batch, check)
        })?;
        let mut report = filtered(report, 1);
        warnings.into_iter().flatten().try_for_each(|warning| report(Report::Warning(warning)))?;
        for sentence in batches.iter().flat_map(Batch::sentences) {
            stats.rows += 1;
            match annotator.unparsed_language(sentence) {
                Some(language) => *stats.unparsed.entry(language).or_default() += 1,
                None => stats.words += sentence.words.len(),
            }
        }
        Ok(stats)
    }

    /// Gives `take` the rows of one `input` as sentences, some at a time.
    ///
    /// # Errors
    /// The first fault that may not be skipped.
    pub fn to_sentences(
        &self,
        input: Input,
        workers: Workers,
        report: Reporter,
        mut take: impl FnMut(ParsedRows) -> Result<()>,
    ) -> Result<RunStats> {
        let worker = self.worker(self.plan()?, Rendering::Sentences, false)?;
        let mut sink = Callback(|payload| {
            if let Payload::Sentences(batch, rows) = payload { take((batch, rows)) } else { Ok(()) }
        });
        self.flow(&worker, &[input]).run(0..1, &mut sink, workers, &mut filtered(report, 1))
    }
}
