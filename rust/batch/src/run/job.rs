//! A job: its models, options and view, and its outputs.

use std::ffi::OsString;
use std::sync::Arc;

use deprs_document::view::View;
use deprs_document::{Error, Result, Workers};
use deprs_model::ParseOptions;
use deprs_model::segment::{Abbreviations, Markup, TextOptions};

use super::annotate::Annotator;
use super::files::{OpenFile, SingleFile};
use super::flow::Flow;
use super::folder::{Folder, FolderSink};
use super::input::Input;
use super::models::Models;
use super::page_builder::Wants;
use super::report::{Report, Reporter, filtered};
use super::sink::Sink;
use super::stand_in::StandIn;
use super::stats::RunStats;
use super::worker::{Rendering, Worker};
use crate::io::{Compression, Format, Notes, Numbering, Reading, RowPlan, TableColumns, Target};
use crate::options::{OnError, ReadOptions, WriteOptions};
use crate::views::Words;

/// What a job makes of each row of its input.
#[derive(Clone)]
pub enum Rows {
    /// Its words, as a list or each in a row.
    Words,
    /// A row for each thing that the view finds in it.
    Found(Arc<dyn View>),
    /// The row itself. Nothing is parsed.
    Copied {
        /// Whether its last column is its language, which stays the last.
        has_languages: bool,
    },
}

/// What to do with some inputs.
pub struct Job<'a> {
    models: &'a Models,
    /// How its inputs are read, but for what is special to each.
    pub(super) reading: Reading,
    parse: ParseOptions,
    write: WriteOptions,
    rows: Rows,
    /// Only the benchmark of threads sets this, to replace work by waiting.
    pub stand_in: Option<StandIn<'a>>,
}

/// Where a job's files go.
pub enum Output<'a> {
    /// One file for all inputs, and its name for messages.
    File(Box<dyn Target>, OsString),
    /// Files for each input.
    Folder(Folder<'a>),
}

impl<'a> Job<'a> {
    /// A job that makes `rows` with `models`.
    pub fn new(
        models: &'a Models,
        read: ReadOptions,
        mut parse: ParseOptions,
        write: WriteOptions,
        rows: Rows,
    ) -> Self {
        // Whoever names entities for a parse wants to see them.
        parse.entities |=
            matches!(rows, Rows::Words) && !parse.unlisted_entities && !read.entity_rules.is_empty();
        let reading = Reading {
            text: TextOptions {
                markup: Markup::None,
                newline: read.newline,
                abbreviations: Abbreviations::new(&read.abbreviations),
            },
            options: read.into(),
            keep: write.keep.clone(),
            drops_parsed_column: write.explode || matches!(rows, Rows::Found(_)),
            copies: matches!(rows, Rows::Copied { .. }),
            job_text_bytes: models.job_text_bytes(),
            ..Reading::default()
        };
        Self { models, reading, parse, write, rows, stand_in: None }
    }

    /// What parses the job's sentences.
    ///
    /// # Errors
    /// If a model cannot do what is asked.
    pub fn annotator(&self) -> Result<Annotator<'_>> {
        Annotator::new(
            self.models,
            &self.parse,
            &self.reading.options.entity_rules,
            if let Rows::Found(view) = &self.rows { Some(&**view) } else { None },
        )
    }

    /// Whether its rows may differ in their language, and so end in a column for it.
    ///
    /// # Errors
    /// If a model cannot do what is asked.
    pub fn has_languages(&self) -> Result<bool> {
        Ok(self.annotator()?.identifies() || self.reading.options.language_column.is_some())
    }

    pub(super) fn plan(&self) -> Result<RowPlan> {
        let ParseOptions { confidence, enhanced, entities, .. } = self.parse;
        let words = Words { is_exploded: self.write.explode, confidence, enhanced, entities };
        let (view, has_languages): (Option<Arc<dyn View>>, _) = match &self.rows {
            Rows::Words => (Some(Arc::new(words)), self.has_languages()?),
            Rows::Found(view) => (Some(view.clone()), self.has_languages()?),
            Rows::Copied { has_languages } => (None, *has_languages),
        };
        let is_flat = self.write.explode || !matches!(self.rows, Rows::Words);
        let plan = RowPlan {
            view,
            is_flat,
            selects: matches!(self.rows, Rows::Found(_)),
            file_column: self.write.file_column.clone(),
            has_errors: self.reading.options.on_error == OnError::Skip,
            has_languages,
            guards_formulas: self.write.formula_guard.unwrap_or(true),
            text_column: self.reading.options.column.clone().filter(|_| !is_flat),
        };
        plan.check().map(|()| plan)
    }

    /// Whether the rows of an input that is no table have a `text` column.
    pub(super) fn carries_text(&self) -> bool {
        self.write.keep.as_ref().is_none_or(|keep| !keep.is_empty())
    }

    pub(super) fn worker(&self, plan: RowPlan, rendering: Rendering, is_conllu: bool) -> Result<Worker<'_>> {
        let wants = Wants {
            is_conllu,
            has_text: self.carries_text() && !is_conllu && !matches!(rendering, Rendering::Sentences),
            offsets: self.write.offsets,
            is_complete: !plan.selects,
            is_flat: plan.is_flat,
            allows_lazy_rows: !matches!(rendering, Rendering::Sentences),
        };
        Ok(Worker { annotator: self.annotator()?, plan, wants, rendering, stand_in: self.stand_in })
    }

    pub(super) fn flow<'b>(&'b self, worker: &'b Worker, inputs: &'b [Input]) -> Flow<'b> {
        // What the output would lack must not have its only copy replaced.
        let may_lose_input = self.reading.options.on_error == OnError::Skip
            && inputs.iter().all(|input| !(input.is_replaced || input.path.is_empty()));
        Flow { reading: &self.reading, worker, inputs, may_lose_input, infers_schema: false, own_sink: None }
    }

    /// Writes the results of `inputs` as `format`. `columns` come from [`Job::infer_schema`], if it needs them.
    ///
    /// # Errors
    /// The first fault that may not be skipped, or the last if no input can be read. No file is then left
    /// but the finished parts in a folder.
    pub fn write(
        &self,
        inputs: &[Input],
        output: Output,
        (format, compression): (Format, Option<Compression>),
        columns: &TableColumns,
        workers: Workers,
        report: Reporter,
    ) -> Result<RunStats> {
        let (plan, mut notes) = (self.plan()?, Notes::default());
        let rendering = Rendering::File(format.encoder(&plan, columns, &mut notes)?);
        let worker = self.worker(plan, rendering, format == Format::Conllu)?;
        let Rendering::File(encoder) = &worker.rendering else { unreachable!("it was just made") };
        let (mut report, flow) = (filtered(report, inputs.len()), self.flow(&worker, inputs));
        notes.warnings.into_iter().try_for_each(|warning| report(Report::Warning(warning)))?;
        match output {
            Output::File(target, name) => {
                let writer = encoder.writer(target, compression).map_err(|error| error.in_file(&name))?;
                let mut sink =
                    SingleFile { file: OpenFile::new(writer, name.clone()), numbering: Numbering::default() };
                let stats = flow.run(0..inputs.len(), &mut sink, workers, &mut report)?;
                sink.file.close()?.0.commit(None).map_err(|error| Error::from(error).in_file(&name))?;
                Ok(stats)
            }
            Output::Folder(folder) => {
                let new_sink = || -> Box<dyn Sink> {
                    Box::new(FolderSink::new(&folder, &**encoder, compression, self.write.part_words))
                };
                Flow { own_sink: Some(&new_sink), ..flow }.run(
                    0..inputs.len(),
                    &mut *new_sink(),
                    workers,
                    &mut report,
                )
            }
        }
    }
}
