//! Reads JSON Lines.

use std::borrow::Cow;

use deprs_document::{Result, too_large};

use super::json;
use crate::io::buffer::{Buffer, LineEnds, repaired};
use crate::io::cutter::{Cutter, Framing, line_length, lines_of};
use crate::io::names::{NOT_TEXT, find_column, matching};
use crate::io::records::{
    Chunk, Content, MOST_JOB_BYTES, Member, NULL_TOKEN, Reader, Reading, Record, Records, StoredWord, Table,
    TextChunk,
};
use crate::io::source::Source;

pub(in crate::io) fn reader<'a>(source: Source, reading: &Reading) -> Result<Box<dyn Reader + 'a>> {
    Cutter::reader(
        Lines { chunk_bytes: reading.job_text_bytes, unsized_for: Some(reading.clone()) },
        source,
        reading,
    )
}

struct Lines {
    chunk_bytes: usize,
    /// It is there until the first chunk has shown how much of a row is text.
    unsized_for: Option<Reading>,
}

struct JsonChunk(TextChunk);

impl Framing for Lines {
    const LINE_ENDS: LineEnds = LineEnds::OfFile;
    const RECORD: &'static str = "a line";

    fn chunk_bytes(&self) -> usize {
        self.chunk_bytes
    }

    fn record_length(&mut self, buffer: &mut Buffer, start: usize) -> Result<Option<usize>> {
        Ok(line_length(buffer, start))
    }

    fn chunk(&mut self, text: TextChunk) -> Box<dyn Chunk> {
        if let Some(reading) = self.unsized_for.take().filter(|_| text.text.len() >= self.chunk_bytes) {
            self.chunk_bytes = reading.chunk_bytes_like(&text, &read_lines(&text, &reading).0);
        }
        Box::new(JsonChunk(text))
    }
}

impl Reading {
    /// The size at which a chunk with rows like the `rows` of `sample` holds a job's worth of text.
    pub(in crate::io) fn chunk_bytes_like(&self, sample: &TextChunk, rows: &[Record]) -> usize {
        // A row without text takes some work too.
        let text_bytes: usize =
            rows.iter().map(|row| 16 + row.content.as_ref().map_or(0, Content::bytes)).sum();
        (self.job_text_bytes * sample.text.len() / text_bytes.max(1))
            .clamp(self.job_text_bytes, MOST_JOB_BYTES)
    }
}

impl Chunk for JsonChunk {
    fn decode<'a>(&'a self, reading: &'a Reading) -> Result<Records<'a>> {
        let (rows, has_column) = read_lines(&self.0, reading);
        Ok(Records::Table(Table::of_members(rows, has_column, reading)))
    }
}

fn read_lines<'a>(chunk: &'a TextChunk, reading: &'a Reading) -> (Vec<Record<'a>>, bool) {
    if chunk.is_oversized {
        return (vec![Record::new(Err(too_large("a line")), Some(chunk.line))], false);
    }
    read_rows((chunk.line..).zip(lines_of(&chunk.text)), reading)
}

/// The rows of some `lines` with their numbers, and whether any has the column to parse.
pub(super) fn read_rows<'a>(
    lines: impl Iterator<Item = (u64, &'a str)>,
    reading: &'a Reading,
) -> (Vec<Record<'a>>, bool) {
    let column = (!reading.copies).then(|| reading.column());
    let (mut rows, mut broken, mut has_column) = (Vec::new(), Vec::new(), false);
    for (number, line) in lines {
        let line = line.trim_start_matches('\u{feff}').trim();
        if line.is_empty() {
            continue;
        }
        let mended = repaired(line);
        let row = match &mended {
            Cow::Borrowed(line) => read_object(line, column, &mut has_column),
            Cow::Owned(line) => {
                let copy = read_object(line, column, &mut has_column);
                Record {
                    spelled: copy.spelled.map(|object| object.into_owned().into()),
                    members: copy.members.into_iter().map(Member::into_owned).collect(),
                    ..Record::new(Err(NOT_TEXT.into()), None)
                }
            }
        };
        if row.spelled.is_none() {
            broken.push((rows.len(), mended));
        }
        rows.push(Record { line: Some(number), ..row });
    }
    // A line that is no object is kept as the text of one, under the name that the other rows use.
    let text_member = rows.iter().flat_map(|row| &row.members).find(|member| member.is_text);
    let name = text_member.map_or(reading.column().into(), |member| member.name.clone());
    for (index, line) in broken {
        rows[index].members =
            vec![Member { is_text: true, is_bulky: true, ..Member::of_text(name.clone(), Some(&line)) }];
    }
    (rows, has_column)
}

fn read_object<'a>(line: &'a str, column: Option<&str>, has_column: &mut bool) -> Record<'a> {
    let members = match line.starts_with('{').then(|| json::members(line)) {
        Some(Ok(members)) => members,
        Some(Err(error)) => {
            let cause = format!("the line is not JSON: {}", error.to_string().replace("line 1 ", ""));
            return Record::new(Err(cause), None);
        }
        None => {
            return Record::new(
                Err("expected one JSON object per line, or in a .json file an array of objects".into()),
                None,
            );
        }
    };
    let mut row = Record { spelled: Some(line.into()), ..Record::new(Ok(Content::Null), None) };
    let found = column.and_then(|column| locate(&members, column).transpose());
    row.members = members.into_iter().map(|(name, value)| Member::new(name, value)).collect();
    let Some(found) = found else { return row };
    *has_column = true;
    row.content = found.and_then(|Found { member, is_nested, value }| {
        (row.members[member].is_bulky, row.members[member].is_text) = (true, !is_nested);
        content_of(value)
    });
    if let Ok(Content::Words(words, text)) = &mut row.content {
        for member in &mut row.members {
            // A stored parse keeps its type, and is no list of tokens.
            member.is_text = false;
            if text.is_none() && member.value.starts_with('"') {
                *text = Some(json::unquote_lossy(&member.value).into_owned().into())
                    .filter(|text: &Cow<str>| is_text_of(text, words));
                member.is_bulky |= text.is_some();
            }
        }
    }
    row
}

/// Whether `words` are the parse of `text`, by the offsets of the first and the last that spell their tokens.
fn is_text_of(text: &str, words: &[StoredWord]) -> bool {
    let spelled = words.iter().filter_map(|word| {
        let (form, start) = (&word.form.as_ref()?.0, usize::try_from(word.start?).ok()?);
        (word.end? - word.start? == form.chars().count() as i32).then_some((form, start))
    });
    let stands_there = |(form, start): (&Cow<str>, usize)| {
        text.chars().skip(start).take(form.chars().count()).eq(form.chars())
    };
    spelled.clone().next().is_some_and(stands_there) && spelled.clone().next_back().is_some_and(stands_there)
}

/// The value to parse, and the member that is or holds it.
struct Found<'a> {
    member: usize,
    is_nested: bool,
    value: &'a str,
}

/// What `path` names: a member, or else with dots a member of a member.
fn locate<'a>(members: &[(Cow<str>, &'a str)], path: &str) -> Result<Option<Found<'a>>, String> {
    let names: Vec<&str> = members.iter().map(|(name, _)| name.as_ref()).collect();
    match matching(path, &names)[..] {
        [] => {}
        [first, .., last] if names[first] != names[last] => return find_column(path, &names).map(|_| None),
        // Of a repeated key the last counts, as in most readers of JSON.
        [.., member] => return Ok(Some(Found { member, is_nested: false, value: members[member].1 })),
    }
    for (dot, _) in path.match_indices('.') {
        if let Some(&member) = matching(&path[..dot], &names).last()
            && members[member].1.starts_with('{')
        {
            let inner = locate(&json::members(members[member].1).unwrap_or_default(), &path[dot + 1..])?;
            return Ok(inner.map(|found| Found { member, is_nested: true, ..found }));
        }
    }
    Ok(None)
}

fn content_of<'a>(value: &'a str) -> Result<Content<'a>, String> {
    let unfit = || {
        format!("expected a text or a list of tokens, found {}", value.chars().take(40).collect::<String>())
    };
    let text = |json: &'a str| match () {
        _ if json::is_null(json) => Ok(None),
        // Half of a surrogate pair, as of a cut emoji, becomes U+FFFD.
        _ if json.starts_with('"') => Ok(Some(json::unquote_lossy(json))),
        // A number is the text that spells it.
        _ if json.starts_with(|c: char| matches!(c, '-' | 'I') || c.is_ascii_digit()) => {
            Ok(Some(json.into()))
        }
        _ => Err(unfit()),
    };
    let Some(items) = value.strip_prefix('[') else {
        return Ok(text(value)?.map_or(Content::Null, Content::Text));
    };
    if items.trim_start().starts_with('{') {
        let words: Vec<StoredWord> = serde_json::from_str(value).map_err(|_| unfit())?;
        return if words[0].form.is_some() { Ok(Content::Words(words, None)) } else { Err(unfit()) };
    }
    let tokens = json::items(value).into_iter().map(|item| text(item)?.ok_or_else(|| NULL_TOKEN.to_owned()));
    tokens.collect::<Result<_, _>>().map(Content::Tokens)
}
