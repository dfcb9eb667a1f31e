//! Cuts an input into jobs.

use std::io::Read;
use std::ops::Range;
use std::sync::Arc;

use crate::Result;
use crate::format::array::Array;
use crate::format::table::MOST_JOB_BYTES;
use crate::format::{Chunk, Chunks, Cut, Format};
use crate::parallel::Next;
use crate::segment::TextOptions;

/// What the jobs of one input share.
#[derive(Default)]
pub struct Input {
    /// None for standard input, and for columns in memory.
    pub name: Option<String>,
    /// How to read its raw text.
    pub text: TextOptions,
    /// Columns that have one value, or null, in all its rows. A row's own column of that name wins.
    pub constants: Vec<(String, Option<String>)>,
}

/// Some rows of a table that came as Arrow columns.
pub struct GivenColumns {
    /// Strings, or lists of them.
    pub texts: Array,
    /// A struct of the columns to write as JSON.
    pub carried: Option<Array>,
    /// The memory that all columns of a row take, wherever they are held.
    pub row_bytes: usize,
}

pub(super) enum Records {
    Chunk(Chunk, Format),
    Columns(Arc<GivenColumns>, Range<usize>),
}

/// Some hundred or thousand words of one input.
pub struct Job {
    pub(super) input: Arc<Input>,
    pub(super) records: Records,
}

/// Gives the next columns of a table, or None at its end.
type ReadColumns = Box<dyn FnMut() -> Result<Option<GivenColumns>> + Send>;

enum Source<R> {
    Text(Box<Chunks<R>>),
    Columns { read: ReadColumns, current: Option<Arc<GivenColumns>>, next_row: usize, job_text_bytes: usize },
}

/// The jobs of one input. Unless it pauses, they are the same on every run.
pub struct Cutter<R> {
    input: Arc<Input>,
    source: Source<R>,
}

impl<R: Read> Cutter<R> {
    /// For any format of text.
    pub fn of_text(input: Input, chunks: Chunks<R>) -> Self {
        Self { input: Arc::new(input), source: Source::Text(Box::new(chunks)) }
    }

    /// For Arrow columns. Each call of `read` gives at least one job.
    pub fn of_columns(input: Input, read: ReadColumns, job_text_bytes: usize) -> Self {
        let source = Source::Columns { read, current: None, next_row: 0, job_text_bytes };
        Self { input: Arc::new(input), source }
    }

    /// The next job.
    pub fn cut<T>(&mut self) -> Result<Next<Job, T>> {
        let (records, weight) = match &mut self.source {
            Source::Text(chunks) => match chunks.cut()? {
                Cut::Chunk(chunk, weight) => (Records::Chunk(chunk, chunks.format()), weight),
                Cut::Paused => return Ok(Next::Paused),
                Cut::End => return Ok(Next::End),
            },
            Source::Columns { read, current, next_row, job_text_bytes } => {
                if current.as_ref().is_none_or(|columns| *next_row == columns.texts.valid.len()) {
                    (*current, *next_row) = (read()?.map(Arc::new), 0);
                }
                let Some(columns) = current else { return Ok(Next::End) };
                let (rows, weight) = next_rows(columns, *next_row, *job_text_bytes);
                *next_row = rows.end;
                (Records::Columns(Arc::clone(columns), rows), weight)
            }
        };
        Ok(Next::Job { job: Job { input: Arc::clone(&self.input), records }, weight })
    }
}

fn next_rows(columns: &GivenColumns, first: usize, job_text_bytes: usize) -> (Range<usize>, usize) {
    let (mut end, mut text_bytes) = (first, 0);
    while end < columns.texts.valid.len() && text_bytes < job_text_bytes {
        // A row without text takes some work too.
        text_bytes += 4 + columns.texts.text_bytes(end);
        end += 1;
    }
    let weight = (text_bytes / job_text_bytes).max((end - first) * columns.row_bytes / MOST_JOB_BYTES);
    (first..end, weight.max(1))
}
