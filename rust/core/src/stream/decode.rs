//! A job's records become one batch, and rows that point into it.

use std::borrow::Cow;
use std::ops::Range;

use super::cutter::{Input, Job, Records};
use super::piece::Counts;
use super::plan::{BlankLines, Plan, Target};
use crate::document::{Batch, MAX_RECORD_BYTES, too_large};
use crate::format::names::{MOST_LISTED, matching};
use crate::format::table::{self, Content, Table};
use crate::format::view::Located;
use crate::format::{Chunk, Format, Member, ReadOptions, is_blank, lines_of, read_treebank, unwritable};
use crate::pipeline::Parser;
use crate::segment::{Place, Segmenter, push_given_tokens};
use crate::{Check, Error, Fault, Result};

/// A token with so many spaces is more likely a paragraph.
const SPACES_IN_PROSE: usize = 4;

/// A table's row or, in any other input, a sentence.
#[derive(Default)]
pub(super) struct Row<'a> {
    /// The columns to carry.
    pub members: Vec<Member<'a>>,
    /// The same as one JSON object, if the input spelled them so.
    pub spelled: Option<Cow<'a, str>>,
    /// None if it is null, or has failed.
    pub sentences: Option<Range<usize>>,
    /// What its offsets count from.
    pub origin: u32,
    /// For the `error` column.
    pub error: Option<String>,
}

#[derive(Default)]
pub(super) struct Decoded<'a> {
    pub batch: Batch,
    pub rows: Vec<Row<'a>>,
    pub faults: Vec<Fault>,
    pub counts: Counts,
    pub missing_columns: Vec<String>,
    pub present_columns: Vec<String>,
}

impl Row<'_> {
    /// Its sentences that have words.
    pub fn located<'b>(&self, batch: &'b Batch) -> impl Iterator<Item = Located<'b>> + use<'b> {
        let (sentences, origin) =
            (&batch.sentences()[self.sentences.clone().unwrap_or_default()], self.origin);
        let with_words = sentences.iter().filter(|sentence| !sentence.words.is_empty());
        with_words.zip(0..).map(move |(sentence, number)| Located { batch, sentence, number, origin })
    }
}

impl Job {
    pub(super) fn is_table(&self) -> bool {
        !matches!(self.records, Records::Chunk(_, format) if !format.is_table())
    }

    pub(super) fn is_treebank(&self) -> bool {
        matches!(self.records, Records::Chunk(_, format) if format.is_treebank())
    }
}

/// Reads the jobs of one input.
pub(super) struct Decoder<'a> {
    pub plan: &'a Plan,
    pub input: &'a Input,
    pub parser: Option<&'a Parser>,
    pub check: Check<'a>,
}

impl<'a> Decoder<'a> {
    pub fn decode(&self, job: &'a Job) -> Result<Decoded<'a>> {
        let mut decoded = Decoded::default();
        match &job.records {
            Records::Chunk(chunk, format) if format.is_treebank() => {
                self.treebank(chunk, *format, &mut decoded)?
            }
            Records::Chunk(chunk, Format::Text) => self.running_text(chunk, &mut decoded)?,
            Records::Chunk(chunk, format) if !format.is_table() => {
                self.lines(chunk, *format, &mut decoded)?
            }
            Records::Chunk(chunk, _) => {
                for row in self.table(chunk, &mut decoded) {
                    self.push_row(row, &mut decoded)?;
                }
            }
            Records::Columns(columns, rows) => {
                for row in rows.clone() {
                    self.push_row(
                        table::read_row(&columns.texts, columns.carried.as_ref(), row),
                        &mut decoded,
                    )?;
                }
            }
        }
        Ok(decoded)
    }

    fn segmenter(&self) -> Result<&'a Segmenter> {
        self.parser.ok_or_else(|| Error::Argument("raw text needs a model".into()))?.segmenter()
    }

    fn treebank(&self, chunk: &Chunk, format: Format, decoded: &mut Decoded<'a>) -> Result<()> {
        let (batch, skipped) = read_treebank(chunk, format, ReadOptions { trees: false, skip_errors: true })?;
        decoded.batch = batch;
        let mut skipped = skipped.into_iter();
        for index in 0..decoded.batch.sentences.len() {
            let sentence = &mut decoded.batch.sentences[index];
            sentence.from_text = format != Format::Conllu;
            if !sentence.skipped {
                // Offsets from MISC stay as they were recorded.
                self.push_sentence_row(index, Some(0), decoded);
            } else if let Some(Error::Input { line, cause }) = skipped.next() {
                let batch = &decoded.batch;
                let lines: Vec<_> =
                    batch.extra_lines(&batch.sentences[index]).map(|(_, line)| line).collect();
                let error = Some(format!("line {}: {cause}", line.unwrap_or(chunk.line)));
                decoded.faults.push(Fault { line, row: decoded.rows.len(), cause });
                decoded.rows.push(Row {
                    members: self.text_member(Some(&lines.join("\n"))),
                    error,
                    ..Row::default()
                });
            }
        }
        Ok(())
    }

    fn running_text(&self, chunk: &Chunk, decoded: &mut Decoded<'a>) -> Result<()> {
        let mut place = Place { offset: 0, new_document: chunk.first, new_paragraph: chunk.first };
        self.segmenter()?.segment_text(
            &chunk.text,
            &self.input.text,
            &mut place,
            &mut decoded.batch,
            self.check,
        )?;
        // A sentence's text has lost its markup, so offsets into it would be of no use.
        let counts_from_file = self.plan.offsets || self.input.text.markup.is_some();
        let origin = counts_from_file.then(|| (chunk.offset as u32).wrapping_neg());
        for index in 0..decoded.batch.sentences.len() {
            self.push_sentence_row(index, origin, decoded);
        }
        Ok(())
    }

    fn lines(&self, chunk: &Chunk, format: Format, decoded: &mut Decoded<'a>) -> Result<()> {
        let new_paragraph = chunk.first || chunk.after_blank;
        let mut place = Place { offset: 0, new_document: chunk.first, new_paragraph };
        let origin = (self.plan.offsets || self.input.text.markup.is_some()).then_some(0);
        for line in lines_of(&chunk.text).map(|line| line.trim_start_matches('\u{feff}')) {
            let index = decoded.batch.sentences.len();
            place.offset = 0;
            match format {
                _ if is_blank(line) => place.new_paragraph = true,
                Format::Lines => {
                    self.segmenter()?.segment_line(line, &self.input.text, &mut place, &mut decoded.batch)
                }
                _ => push_given_tokens(line, &mut place, &mut decoded.batch),
            }
            match self.plan.blank_lines {
                _ if decoded.batch.sentences.len() > index => self.push_sentence_row(index, origin, decoded),
                BlankLines::Keep => {
                    let members = self.text_member(Some(""));
                    decoded.rows.push(Row { members, sentences: Some(index..index), ..Row::default() });
                }
                BlankLines::Warn if format == Format::Lines => decoded.counts.warn(
                    "blank lines were dropped, so the output has fewer sentences than the input has lines; \
                     in a table, --blank-lines keep makes them empty rows",
                ),
                _ => {}
            }
        }
        Ok(())
    }

    /// Without an `origin`, offsets count from the sentence's start.
    fn push_sentence_row(&self, index: usize, origin: Option<u32>, decoded: &mut Decoded<'a>) {
        let (batch, sentence) = (&decoded.batch, &decoded.batch.sentences[index]);
        if !sentence.words.is_empty() {
            decoded.rows.push(Row {
                members: self.text_member(batch.text_of(sentence).filter(|text| !text.is_empty())),
                sentences: Some(index..index + 1),
                origin: origin.or(batch.offsets(sentence.words.start).map(|[start, _]| start)).unwrap_or(0),
                ..Row::default()
            });
        }
    }

    /// The one column of an input that is no table.
    fn text_member(&self, text: Option<&str>) -> Vec<Member<'a>> {
        let is_kept = self.plan.keep.as_ref().is_none_or(|keep| !keep.is_empty());
        let is_wanted = is_kept && !matches!(self.plan.target, Target::Conllu);
        is_wanted.then(|| Member::of_text("text", text)).into_iter().collect()
    }

    /// The rows of a chunk of a table, with the columns to carry.
    pub fn table(&self, chunk: &'a Chunk, decoded: &mut Decoded<'a>) -> Vec<table::Row<'a>> {
        let Table { mut rows, has_column } = table::read_table(chunk, &self.plan.column);
        let header = chunk.layout.as_ref().map(|(header, _)| header);
        if let Some(line) = header.and_then(|header| header.below_titles) {
            decoded.counts.warn(&format!("the header is on line {line}; the lines above it are not copied"));
        }
        if let Some((_, dialect)) = chunk.layout.as_ref().filter(|_| chunk.is_quoting_doubtful) {
            decoded.counts.warn(if dialect.is_quoted {
                "quotes were taken to enclose cells of several lines; if each line is a row, give --quoting none"
            } else {
                "each line was taken as a row; if quotes enclose cells of several lines, give --quoting csv"
            });
        }
        for row in &mut rows {
            for (name, value) in &self.input.constants {
                if !row.members.iter().any(|member| member.name == *name) {
                    row.members.push(Member::of_text(name, value.as_deref()));
                    row.spelled = row.spelled.take().map(|object| with_member(&object, &row.members).into());
                }
            }
        }
        let keep = self.plan.keep.as_deref().unwrap_or_default();
        let is_missing = |name: &&String| rows.iter().all(|row| matching(name, &row.members).is_empty());
        decoded.missing_columns.extend((!has_column).then(|| self.plan.column.clone()));
        decoded.missing_columns.extend(keep.iter().filter(is_missing).cloned());
        if !decoded.missing_columns.is_empty() {
            let present = &mut decoded.present_columns;
            for member in
                rows.iter().flat_map(|row| &row.members).filter(|member| has_column || !member.is_text)
            {
                if present.len() < MOST_LISTED && !present.iter().any(|name| *name == member.name) {
                    present.push(member.name.to_string());
                }
            }
        }
        if self.plan.keep.is_some() {
            for row in &mut rows {
                let mut kept: Vec<_> = keep.iter().flat_map(|name| matching(name, &row.members)).collect();
                kept.sort_unstable();
                kept.dedup();
                row.members = kept.into_iter().map(|index| row.members[index].clone()).collect();
                row.spelled = None;
            }
        }
        rows
    }

    fn push_row(&self, given: table::Row<'a>, decoded: &mut Decoded<'a>) -> Result<()> {
        let table::Row { content, line, members, spelled } = given;
        let mut row = Row { members, spelled, ..Row::default() };
        match content.map_err(Error::input).and_then(|content| self.push_content(&content, decoded)) {
            Ok(sentences) => row.sentences = sentences,
            Err(Error::Input { cause, .. }) => {
                decoded.batch.drop_open_sentence();
                row.error = Some(cause.clone());
                decoded.faults.push(Fault { line, row: decoded.rows.len(), cause });
            }
            Err(error) => return Err(error),
        }
        decoded.rows.push(row);
        Ok(())
    }

    fn push_content(&self, content: &Content, decoded: &mut Decoded) -> Result<Option<Range<usize>>> {
        if content.bytes() > MAX_RECORD_BYTES {
            return Err(Error::input(too_large("the text")));
        }
        let batch = &mut decoded.batch;
        let first = batch.sentences().len();
        let is_conllu = matches!(self.plan.target, Target::Conllu);
        match content {
            Content::Null => return Ok(None),
            Content::Text(text) if is_conllu && text.contains('\0') => {
                return Err(Error::input("the text holds a NUL, which CoNLL-U cannot"));
            }
            Content::Text(text) => {
                batch.pad_offsets();
                let mut place = Place::START;
                self.segmenter()?.segment_text(text, &self.input.text, &mut place, batch, self.check)?;
            }
            Content::Tokens(tokens) => {
                for token in tokens {
                    batch.push_word([token, "", "", "", "", "", "", "", ""])?;
                    if is_conllu && let Some(cause) = unwritable(token) {
                        return Err(Error::input(cause));
                    }
                    if token.matches(' ').count() >= SPACES_IN_PROSE {
                        decoded.counts.warn(
                            "a list was read as the tokens of one sentence, but its items look like whole texts; \
                             join them, or give each a row",
                        );
                    }
                }
                batch.end_sentence().from_text = true;
            }
        }
        Ok(Some(first..batch.sentences().len()))
    }
}

/// A JSON object with the last of `members`, which it lacks, added.
fn with_member(object: &str, members: &[Member]) -> String {
    let Some((member, others)) = members.split_last() else { return object.to_owned() };
    let comma = if others.is_empty() { "" } else { "," };
    format!(
        "{}{comma}{}:{}}}",
        &object[..object.len() - 1],
        serde_json::Value::from(&*member.name),
        member.value
    )
}
