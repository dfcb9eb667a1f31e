//! What a worker does with a chunk.

use std::mem::take;

use bytes::Bytes;
use deprs_document::{Batch, Check, Error, Result, Sentence};
use deprs_model::identify::Choice;

use super::annotate::Annotator;
use super::finished::{Fault, Finished};
use super::input::Input;
use super::page_builder::{PageBuilder, Wants};
use super::stand_in::{self, StandIn};
use super::stats::RunStats;
use crate::io::arrow::ArrowEncoder;
use crate::io::jsonl::Shape;
use crate::io::{
    Chunk, EncodeTask, Encoded, Encoder, Layout, Notes, Origin, Page, Payload, Reading, Records, RowPlan,
    Table, values,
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

/// A chunk, and where it comes from.
#[derive(Clone, Copy)]
pub(super) struct Work<'a> {
    pub input: &'a Input,
    pub reading: &'a Reading,
    pub chunk: &'a dyn Chunk,
}

/// A chunk whose sentences are still to be parsed.
#[derive(Default)]
struct Draft<'a> {
    page: Page<'a>,
    notes: Notes,
    /// As in [`Finished`].
    missing: Vec<String>,
    present: Vec<String>,
}

impl Worker<'_> {
    /// A bad row is no error, but one of the result's faults.
    pub fn finish_chunk(&self, work: Work, check: Check) -> Result<Box<Finished>> {
        let alone = || self.finish_alone(work, check).map(Box::new);
        self.stand_in.map_or_else(alone, |stand_in| stand_in::around_chunk(stand_in, &alone))
    }

    pub fn finish_encoding(&self, task: &EncodeTask) -> Result<Bytes> {
        self.stand_in.map_or_else(task, |stand_in| stand_in::around_encoding(stand_in, task))
    }

    /// Whether the sentences of `input` can lie in one batch with those of others.
    pub fn can_share_batch(&self, input: &Input) -> bool {
        matches!(self.rendering, Rendering::File(_) | Rendering::Values)
            && !(self.wants.offsets && self.wants.is_conllu)
            && input.format.layout() != Layout::Treebank
    }

    /// The results of small chunks that can share a batch. A network is much slower on a few sentences at a time.
    pub fn finish_together(&self, all: &[Work], check: Check) -> Result<Vec<Finished>> {
        let (mut batch, mut drafts) = (Batch::default(), Vec::with_capacity(all.len()));
        for &work in all {
            let mut draft = self.draft(work, work.chunk.decode(work.reading)?, batch, check)?;
            batch = take(&mut draft.page.batch);
            drafts.push(draft);
        }
        let mut warnings = self.annotator.annotate(&mut batch, check)?;
        let finish = |mut draft: Draft| {
            draft.page.batch = take(&mut batch);
            let finished = self.finish(&mut draft, take(&mut warnings), check);
            batch = draft.page.batch;
            finished
        };
        drafts.into_iter().map(finish).collect()
    }

    fn finish_alone(&self, work: Work, check: Check) -> Result<Finished> {
        let records = work.chunk.decode(work.reading)?;
        if let (Rendering::Shape, Records::Table(table)) = (&self.rendering, &records) {
            return Ok(infer_schema(table));
        }
        let mut draft = self.draft(work, records, Batch::default(), check)?;
        let warnings = self.annotator.annotate(&mut draft.page.batch, check)?;
        self.finish(&mut draft, warnings, check)
    }

    /// Adds the sentences of `records` to `batch`.
    fn draft<'a>(
        &'a self,
        Work { input, reading, .. }: Work<'a>,
        mut records: Records<'a>,
        batch: Batch,
        check: Check,
    ) -> Result<Draft<'a>> {
        let mut draft = Draft::default();
        if let Records::Table(table) = &mut records {
            (draft.missing, draft.present, draft.notes.warnings) =
                (take(&mut table.missing), take(&mut table.present), take(&mut table.warnings));
        }
        let mut builder = PageBuilder {
            page: Page { batch, file: input.name.as_deref(), ..Page::default() },
            annotator: self.annotator,
            reading,
            wants: self.wants,
            notes: &mut draft.notes,
            check,
        };
        builder.push(records)?;
        draft.page = builder.page;
        if input.is_replaced && draft.page.batch.has_dropped_columns {
            return Err(Error::input(
                "it has columns that CoNLL-U cannot hold, so it cannot be its own output",
            ));
        }
        Ok(draft)
    }

    /// Encodes a draft that has been parsed, with these `warnings`.
    fn finish(&self, draft: &mut Draft, warnings: Vec<String>, check: Check) -> Result<Finished> {
        let Draft { page, notes, missing, present } = draft;
        warnings.iter().for_each(|warning| notes.warn(warning));
        let mut stats = RunStats { rows: page.rows.len(), ..RunStats::default() };
        for row in &mut page.rows {
            let sentences = &mut page.batch.sentences[row.sentences.clone().unwrap_or_default()];
            mark_unparsed(self.annotator, sentences);
            if !count_row(sentences, row.language, &mut stats) {
                row.unparsed = row.sentences.take().unwrap_or_default();
            }
        }
        if self.wants.offsets && self.wants.is_conllu {
            page.batch.write_token_ranges(if let Origin::Text { offset, .. } = page.origin {
                offset
            } else {
                0
            });
        }
        let mut faults = take_faults(page, 0..stats.rows);
        let mut encoded = self.encode(page, notes, check)?;
        let mut is_void = false;
        for row in &mut page.rows {
            if let Some(outline) = row.lazy.as_ref().and_then(|text| text.outline())
                && !count_row(&outline.sentences, Some(outline.language), &mut stats)
            {
                (row.sentences, is_void) = (None, true);
            }
        }
        if !notes.failed_rows.is_empty() {
            let failed: Vec<_> = notes.failed_rows.iter().map(|(row, _)| *row).collect();
            for (row, cause) in notes.failed_rows.split_off(0) {
                (page.rows[row].sentences, page.rows[row].error) = (None, Some(cause));
            }
            faults.extend(take_faults(page, failed));
            faults.sort_by_key(|fault| fault.row);
            faults.dedup_by_key(|fault| fault.row);
            is_void = true;
        }
        if is_void {
            drop(encoded);
            encoded = self.encode(page, notes, check)?;
        }
        (stats.written, stats.guarded) = (encoded.written, notes.guarded_cells);
        let (warnings, missing, present) = (take(&mut notes.warnings), take(missing), take(present));
        Ok(Finished { payload: encoded.payload, stats, faults, warnings, missing, present })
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
                let payload = Payload::Sentences(take(&mut page.batch).into(), rows.collect());
                Ok(Encoded { payload, written: page.rows.len() })
            }
        }
    }
}

/// Marks the sentences that no model or rule covers.
pub(super) fn mark_unparsed(annotator: Annotator, sentences: &mut [Sentence]) {
    for sentence in sentences {
        sentence.is_unparsed = annotator.unparsed_language(sentence).is_some();
    }
}

/// Counts a row of these `sentences`. Returns false if it has words, and none of them is parsed.
fn count_row(sentences: &[Sentence], language: Option<Choice>, stats: &mut RunStats) -> bool {
    let words: usize = sentences.iter().filter(|own| !own.is_unparsed).map(|own| own.words.len()).sum();
    stats.words += words;
    stats.guessed += usize::from(words > 0 && language.is_some_and(|choice| choice.is_guess));
    let unparsed = sentences.iter().find(|own| own.is_unparsed).and_then(|own| own.language);
    if let Some(language) = unparsed {
        *stats.unparsed.entry(language).or_default() += 1;
    }
    words > 0 || unparsed.is_none()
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
        missing: table.missing.clone(),
        present: table.present.clone(),
    }
}
