//! Records in memory, such as the rows of a table: one result for each, in order.

use std::ops::Range;

use crate::document::{Batch, MAX_RECORD_BYTES, too_large};
use crate::pipeline::{Options, Parser, Report};
use crate::segment::{Place, passage_end, starts_paragraph};
use crate::{Check, Error, Result, Workers};

/// Text per job: some thousands of words.
const JOB_BYTES: usize = 24 << 10;

/// One input.
#[derive(Clone, Debug)]
pub enum Record<'a> {
    /// A missing value.
    Null,
    /// Running text, which should be UTF-8.
    Text(&'a [u8]),
    /// The tokens of one sentence, each of which should be present and UTF-8.
    Tokens(Vec<Option<&'a [u8]>>),
}

impl Record<'_> {
    fn bytes(&self) -> usize {
        match self {
            Self::Null => 0,
            Self::Text(text) => text.len(),
            Self::Tokens(tokens) => tokens.iter().map(|token| 1 + token.map_or(0, <[u8]>::len)).sum(),
        }
    }
}

/// A run of records, parsed.
pub struct Records {
    /// All their sentences.
    pub batch: Batch,
    /// Per record: its sentences, nothing for a null, or why it could not be parsed.
    pub results: Vec<Result<Option<Range<usize>>>>,
}

fn utf8(bytes: &[u8]) -> Result<&str> {
    std::str::from_utf8(bytes).map_err(|error| Error::input(format!("the text is not UTF-8: {error}")))
}

impl Parser {
    /// Parses `records`. Each run of them goes through `render` on the thread that parsed it.
    pub fn parse_records<'a, T: Send>(
        &self,
        mut records: impl Iterator<Item = Record<'a>>,
        options: Options,
        workers: Workers,
        render: impl Fn(Records) -> T + Sync,
    ) -> Result<(Vec<T>, Report)> {
        self.check(options)?;
        let jobs = std::iter::from_fn(|| {
            let (mut job, mut bytes) = (Vec::new(), 0);
            while bytes < JOB_BYTES
                && let Some(record) = records.next()
            {
                bytes += 1 + record.bytes();
                job.push(record);
            }
            (!job.is_empty()).then_some(job)
        });
        let done = workers.map(jobs, |job, check| {
            let (mut batch, mut results) = (Batch::default(), Vec::new());
            for record in &job {
                match self.push_record(record, &mut batch, check) {
                    Err(fault @ Error::Input { .. }) => {
                        batch.drop_open_sentence();
                        results.push(Err(fault));
                    }
                    other => results.push(Ok(other?)),
                }
            }
            let report = self.annotate(&mut batch, options, check)?;
            Ok((render(Records { batch, results }), report))
        })?;
        let mut total = Report::default();
        done.iter().for_each(|(_, report)| total += report);
        Ok((done.into_iter().map(|(rendered, _)| rendered).collect(), total))
    }

    fn push_record(&self, record: &Record, batch: &mut Batch, check: Check) -> Result<Option<Range<usize>>> {
        if record.bytes() > MAX_RECORD_BYTES {
            return Err(Error::input(too_large("the text")));
        }
        let first = batch.sentences().len();
        match record {
            Record::Null => return Ok(None),
            Record::Text(text) => {
                let (mut rest, mut place) = (utf8(text)?, Place::START);
                while !rest.is_empty() {
                    check()?;
                    let (passage, after) = rest.split_at(passage_end(rest, true).unwrap_or(rest.len()));
                    place.new_paragraph |= starts_paragraph(passage);
                    self.segmenter()?.segment(passage, false, &mut place, batch);
                    rest = after;
                }
            }
            Record::Tokens(tokens) => {
                for token in tokens {
                    let form = utf8(token.ok_or_else(|| Error::input("a token is null"))?)?;
                    batch.push_word([form, "", "", "", "", "", "", "", ""])?;
                }
                batch.end_sentence();
            }
        }
        Ok(Some(first..batch.sentences().len()))
    }
}
