//! A job: its models, options and view, and its inputs and outputs.

use std::collections::HashSet;
use std::ffi::OsString;
use std::sync::{Arc, Mutex, PoisonError};

use deprs_document::view::View;
use deprs_document::{Error, Result, Workers};
use deprs_model::ParseOptions;
use deprs_model::segment::{Abbreviations, Markup, TextOptions};

use super::annotate::Annotator;
use super::files::{OpenFile, SingleFile};
use super::flow::{Flow, Report, Reporter, StandIn};
use super::folder::{Folder, FolderSink};
use super::models::Models;
use super::page_builder::Wants;
use super::sink::Sink;
use super::stats::RunStats;
use super::worker::{Rendering, Worker};
use crate::io::{
    Compression, Format, Layout, Location, Notes, Numbering, Reading, RowPlan, TableColumns, Target,
};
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
    pub(super) models: &'a Models,
    pub(super) read: Arc<ReadOptions>,
    parse: ParseOptions,
    write: WriteOptions,
    rows: Rows,
    abbreviations: Abbreviations,
    /// Only the benchmark of threads sets this, to replace work by waiting.
    pub stand_in: Option<StandIn<'a>>,
}

/// A file, a pipe or a table in memory.
pub struct Input {
    /// For messages. It is empty for a table in memory.
    pub path: OsString,
    /// For `# newdoc id` and the column of file names.
    pub name: Option<String>,
    /// Where its bytes or columns are.
    pub location: Location,
    /// Columns in memory count as Parquet.
    pub format: Format,
    /// The compression is inferred from the file extension.
    pub compression: Option<Compression>,
    /// The markup is inferred from the file extension.
    pub markup: Option<Markup>,
    /// Columns that have one value, or null, in all its rows, such as those of Hive's folder names.
    pub constants: Vec<(String, Option<String>)>,
    /// The size in bytes. A pipe has none.
    pub size: Option<u64>,
    /// Whether the output takes its place, so that nothing of it may be lost.
    pub is_replaced: bool,
    /// For messages about a table in memory that is a slice of a larger one.
    pub first_row: usize,
    /// The fault that inferring the schema has found in the input.
    pub(super) fault: Mutex<Option<Error>>,
}

/// Where a job's files go.
pub enum Output<'a> {
    /// One file for all inputs, and its name for messages.
    File(Box<dyn Target>, OsString),
    /// Files for each input.
    Folder(Folder<'a>),
}

impl Input {
    /// An input with no name, and nothing special about it.
    pub fn new(location: Location, format: Format) -> Self {
        Self {
            path: OsString::new(),
            name: None,
            location,
            format,
            compression: None,
            markup: None,
            constants: Vec::new(),
            size: None,
            is_replaced: false,
            first_row: 0,
            fault: Mutex::default(),
        }
    }

    pub(super) fn set_fault(&self, fault: Error) {
        *self.fault.lock().unwrap_or_else(PoisonError::into_inner) = Some(fault);
    }

    pub(super) fn take_fault(&self) -> Option<Error> {
        self.fault.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    /// The error for the row at `index`.
    pub(super) fn row_error(&self, line: Option<u64>, index: usize, cause: &str) -> Error {
        let cause = match line {
            Some(_) => cause.to_owned(),
            None if self.path.is_empty() => format!("the row at index {}: {cause}", self.first_row + index),
            None if self.format.layout() == Layout::Table => format!("row {}: {cause}", index + 1),
            None => format!("sentence {}: {cause}", index + 1),
        };
        Error::Input { line, cause }.in_file(&self.path)
    }
}

impl<'a> Job<'a> {
    /// A job that makes `rows` with `models`.
    pub fn new(
        models: &'a Models,
        read: ReadOptions,
        parse: ParseOptions,
        write: WriteOptions,
        rows: Rows,
    ) -> Self {
        let abbreviations = Abbreviations::new(&read.abbreviations);
        Self { models, read: read.into(), parse, write, rows, abbreviations, stand_in: None }
    }

    /// What parses the job's sentences.
    ///
    /// # Errors
    /// If a model cannot do what is asked.
    pub fn annotator(&self) -> Result<Annotator<'_>> {
        Annotator::new(
            self.models,
            &self.parse,
            if let Rows::Found(view) = &self.rows { Some(&**view) } else { None },
        )
    }

    pub(super) fn reading(&self, input: &Input, may_lose_input: bool) -> Reading {
        let is_table = input.format.layout() == Layout::Table;
        let markup = self.read.markup.or(input.markup).unwrap_or(if is_table {
            Markup::HtmlIfPlain
        } else {
            Markup::None
        });
        // Given tokens are never changed.
        let markup = if input.format == Format::Tokens { Markup::None } else { markup };
        Reading {
            options: self.read.clone(),
            text: TextOptions {
                markup,
                newline: self.read.newline,
                abbreviations: self.abbreviations.clone(),
            },
            keep: self.write.keep.clone(),
            drops_parsed_column: self.write.explode || matches!(self.rows, Rows::Found(_)),
            copies: matches!(self.rows, Rows::Copied { .. }),
            constants: input.constants.clone(),
            marks_faults: may_lose_input && is_table,
            job_text_bytes: self.models.job_text_bytes(),
        }
    }

    pub(super) fn plan(&self) -> Result<RowPlan> {
        let ParseOptions { confidence, enhanced, entities, .. } = self.parse;
        let words = Words { is_exploded: self.write.explode, confidence, enhanced, entities };
        let (view, has_languages): (Option<Arc<dyn View>>, _) = match &self.rows {
            Rows::Words => (Some(Arc::new(words)), self.annotator()?.identifies()),
            Rows::Found(view) => (Some(view.clone()), self.annotator()?.identifies()),
            Rows::Copied { has_languages } => (None, *has_languages),
        };
        let is_flat = self.write.explode || !matches!(self.rows, Rows::Words);
        let plan = RowPlan {
            view,
            is_flat,
            selects: matches!(self.rows, Rows::Found(_)),
            file_column: self.write.file_column.clone(),
            has_errors: self.read.on_error == OnError::Skip,
            has_languages,
            text_column: self.read.column.clone().filter(|_| !is_flat),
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
            has_text: self.carries_text() && !is_conllu,
            offsets: self.write.offsets,
            is_complete: !plan.selects,
        };
        Ok(Worker { annotator: self.annotator()?, plan, wants, rendering })
    }

    pub(super) fn flow<'b>(&'b self, worker: &'b Worker, inputs: &'b [Input]) -> Flow<'b> {
        // What the output would lack must not have its only copy replaced.
        let may_lose_input = self.read.on_error == OnError::Skip
            && inputs.iter().all(|input| !(input.is_replaced || input.path.is_empty()));
        Flow { job: self, worker, inputs, may_lose_input, infers_schema: false, own_sink: None }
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

/// Passes each warning on once. A run in which none of the `inputs` can be read has failed.
pub(super) fn filtered(report: Reporter<'_>, mut inputs: usize) -> impl FnMut(Report) -> Result<()> {
    let mut warned = HashSet::new();
    move |news| match news {
        Report::Warning(warning) if !warned.insert(warning.clone()) => Ok(()),
        Report::SkippedFile(error) if inputs == 1 => Err(error),
        news => {
            inputs -= usize::from(matches!(news, Report::SkippedFile(_)));
            report(news)
        }
    }
}
