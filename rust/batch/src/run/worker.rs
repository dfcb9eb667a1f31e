//! What a worker does with a chunk.

use bytes::Bytes;
use deprs_document::{Check, Error, Result};

use super::annotate::Annotator;
use super::finished::{Fault, Finished};
use super::input::Input;
use super::page_builder::{PageBuilder, Wants};
use super::stand_in::{self, StandIn};
use super::stats::RunStats;
use crate::io::arrow::ArrowEncoder;
use crate::io::jsonl::Shape;
use crate::io::{
    Chunk, EncodeTask, Encoded, Encoder, Notes, Origin, Page, Payload, Reading, Records, RowPlan, Table,
    values,
};

/// What a chunk becomes.
pub(super) enum Rendering {
    /// A part of a file.
    File(Box<dyn Encoder>),
    Columns(ArrowEncoder),
    /// The view's rows, one by one.
    Values,
    /// The batch itself. If the view selects, each sentence in which it finds anything is a row.
    Sentences,
    /// Only the types of the input's columns: nothing is parsed.
    Shape,
}

pub(super) struct Worker<'a> {
    pub annotator: Annotator<'a>,
    pub plan: RowPlan,
    pub wants: Wants,
    pub rendering: Rendering,
    pub stand_in: Option<StandIn<'a>>,
}

impl Worker<'_> {
    /// A bad row is no error, but one of the result's faults.
    pub fn finish_chunk(
        &self,
        input: &Input,
        reading: &Reading,
        chunk: &dyn Chunk,
        check: Check,
    ) -> Result<Box<Finished>> {
        let work = || self.work(input, reading, chunk, check).map(Box::new);
        self.stand_in.map_or_else(work, |stand_in| stand_in::around_chunk(stand_in, &work))
    }

    pub fn finish_encoding(&self, task: &EncodeTask) -> Result<Bytes> {
        self.stand_in.map_or_else(task, |stand_in| stand_in::around_encoding(stand_in, task))
    }

    fn work(&self, input: &Input, reading: &Reading, chunk: &dyn Chunk, check: Check) -> Result<Finished> {
        let (mut records, mut notes) = (chunk.decode(reading)?, Notes::default());
        let (mut missing, mut present) = (Vec::new(), Vec::new());
        if let Records::Table(table) = &mut records {
            (missing, present, notes.warnings) =
                (table.missing.split_off(0), table.present.split_off(0), table.warnings.split_off(0));
            if matches!(self.rendering, Rendering::Shape) {
                return Ok(Finished { missing, present, ..infer_schema(table) });
            }
        }
        let page = Page { file: input.name.as_deref(), ..Page::default() };
        let mut builder = PageBuilder {
            page,
            annotator: self.annotator,
            reading,
            wants: self.wants,
            notes: &mut notes,
            check,
        };
        builder.push(records)?;
        let mut page = builder.page;
        if input.is_replaced && page.batch.has_dropped_columns {
            return Err(Error::input(
                "it has columns that CoNLL-U cannot hold, so it cannot be its own output",
            ));
        }
        self.annotator.annotate(&mut page.batch, check)?.iter().for_each(|warning| notes.warn(warning));
        let mut stats = self.set_unparsed_aside(&mut page);
        if self.wants.offsets && self.wants.is_conllu {
            page.batch.write_token_ranges(if let Origin::Text { offset, .. } = page.origin {
                offset
            } else {
                0
            });
        }
        let mut faults = take_faults(&mut page, 0..stats.rows);
        let mut encoded = self.encode(&mut page, &mut notes, check)?;
        if !notes.failed_rows.is_empty() {
            let failed: Vec<_> = notes.failed_rows.iter().map(|(row, _)| *row).collect();
            for (row, cause) in notes.failed_rows.split_off(0) {
                (page.rows[row].sentences, page.rows[row].error) = (None, Some(cause));
            }
            faults.extend(take_faults(&mut page, failed));
            faults.sort_by_key(|fault| fault.row);
            faults.dedup_by_key(|fault| fault.row);
            encoded = self.encode(&mut page, &mut notes, check)?;
        }
        (stats.written, stats.guarded) = (encoded.written, notes.guarded_cells);
        Ok(Finished { payload: encoded.payload, stats, faults, warnings: notes.warnings, missing, present })
    }

    /// Marks the sentences that no model or rule covers, takes them from the rows that have no others, and counts the page.
    fn set_unparsed_aside(&self, page: &mut Page) -> RunStats {
        let mut stats = RunStats { rows: page.rows.len(), ..RunStats::default() };
        for row in &mut page.rows {
            let (mut unparsed, mut words) = (None, 0);
            for sentence in &mut page.batch.sentences[row.sentences.clone().unwrap_or_default()] {
                let language = self.annotator.unparsed_language(sentence);
                sentence.is_unparsed = language.is_some();
                unparsed = unparsed.or(language);
                words += if sentence.is_unparsed { 0 } else { sentence.words.len() };
            }
            stats.words += words;
            stats.guessed += usize::from(words > 0 && row.language.is_some_and(|choice| choice.is_guess));
            if let Some(language) = unparsed {
                *stats.unparsed.entry(language).or_default() += 1;
                row.unparsed = row.sentences.take_if(|_| words == 0).unwrap_or_default();
            }
        }
        stats
    }

    fn encode(&self, page: &mut Page, notes: &mut Notes, check: Check) -> Result<Encoded> {
        match &self.rendering {
            Rendering::File(encoder) => encoder.encode(&self.plan, page, notes, check),
            Rendering::Columns(encoder) => encoder.encode(&self.plan, page, notes, check),
            Rendering::Values => values::encode(&self.plan, page, notes, check),
            Rendering::Sentences if self.plan.selects => {
                let mut rows = Vec::new();
                for (index, row) in page.rows.iter().enumerate() {
                    for located in page.located(row) {
                        if self.plan.finds_any(located, index, notes, check)? {
                            let words = &located.sentence.words;
                            let place =
                                page.batch.sentences().partition_point(|own| own.words.end <= words.start);
                            rows.push((place..place + 1, row.language, None));
                        }
                    }
                }
                // If a row has failed, the page is encoded again.
                Ok(Encoded {
                    written: rows.len(),
                    payload: Payload::Sentences(page.batch.clone().into(), rows),
                })
            }
            Rendering::Sentences | Rendering::Shape => {
                let rows = page
                    .rows
                    .iter()
                    .map(|row| (row.sentences.clone().unwrap_or_default(), row.language, row.error.clone()));
                let payload = Payload::Sentences(std::mem::take(&mut page.batch).into(), rows.collect());
                Ok(Encoded { payload, written: page.rows.len() })
            }
        }
    }
}

/// The faults among `rows`. A sentence is no row of its input, so its cause in the output also gets its line.
fn take_faults(page: &mut Page, rows: impl IntoIterator<Item = usize>) -> Vec<Fault> {
    let fault = |index: usize| {
        let row = &mut page.rows[index];
        let cause = row.error.clone()?;
        if let (Origin::Treebank, Some(line)) = (page.origin, row.line) {
            row.error = Some(format!("line {line}: {cause}"));
        }
        Some(Fault { line: row.line, row: index, cause })
    };
    rows.into_iter().filter_map(fault).collect()
}

fn infer_schema(table: &Table) -> Finished {
    let (mut shape, mut faults) = (Shape::default(), Vec::new());
    table.declared.iter().for_each(|name| shape.add_text(name));
    for (row, record) in table.rows.iter().enumerate() {
        shape.observe(record);
        faults.extend(record.content.as_ref().err().map(|cause| Fault {
            line: record.line,
            row,
            cause: cause.clone(),
        }));
    }
    let stats = RunStats { rows: table.rows.len(), ..RunStats::default() };
    Finished {
        payload: Payload::Shape(shape),
        stats,
        faults,
        warnings: Vec::new(),
        missing: Vec::new(),
        present: Vec::new(),
    }
}
