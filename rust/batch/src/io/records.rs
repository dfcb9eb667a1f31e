//! What readers give: chunks, and the records in them.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use arrow_schema::{Schema, SchemaRef};
use deprs_document::{Batch, Error, Language, Result};
use deprs_model::segment::TextOptions;
use parquet::schema::types::TypePtr;
use serde::Deserialize;

use super::arrow::Carried;
use super::jsonl::{Shape, json};
use super::names::{LANGUAGE, MOST_LISTED, matching};
use crate::options::ReadOptions;

/// A chunk whose rows hold little text still ends at this size.
pub(super) const MOST_JOB_BYTES: usize = 1 << 20;
pub(super) const NULL_TOKEN: &str = "a token is null";

/// How one input is read.
#[derive(Clone, Default)]
pub(crate) struct Reading {
    pub options: Arc<ReadOptions>,
    pub text: TextOptions,
    /// The columns to carry, if not the usual ones.
    pub keep: Option<Vec<String>>,
    /// Whether the usual columns lack the parsed one, which would be repeated in each of its many rows.
    pub drops_parsed_column: bool,
    /// Whether the rows are only copied, and no column is parsed.
    pub copies: bool,
    /// Columns that have one value, or null, in all rows. A row's own column of that name wins.
    pub constants: Vec<(String, Option<String>)>,
    /// Whether a row with bytes that are not text, or with too many, fails alone.
    pub marks_faults: bool,
    pub job_text_bytes: usize,
}

/// The serial side of a format: it only looks for the ends of records.
pub(crate) trait Reader {
    /// The next chunk. Unless the input pauses, the cuts depend on the input alone.
    fn cut(&mut self) -> Result<Cut>;
}

pub(crate) enum Cut {
    /// Records, and their size in usual chunks.
    Chunk(Box<dyn Chunk>, usize),
    /// No whole record has come yet.
    Paused,
    End,
}

/// Whole records of one input, which a worker decodes.
pub(crate) trait Chunk: Send + Sync {
    fn decode<'a>(&'a self, reading: &'a Reading) -> Result<Records<'a>>;
}

/// Whole records of one input, and what a worker must know of those before them.
#[derive(Debug, Default)]
pub(crate) struct TextChunk {
    pub text: String,
    /// The number of its first line.
    pub line: u64,
    /// Whether no record with any content comes before it.
    pub first: bool,
    /// Whether the line before it is blank.
    pub after_blank: bool,
    /// In running text, the code points before it.
    pub offset: u64,
    /// The first text of the document that is open at its start.
    pub document_start: std::sync::Arc<str>,
    /// Whether it stands for one row that was too large to hold.
    pub is_oversized: bool,
}

pub(crate) enum Records<'a> {
    /// Sentences. Each that is `skipped` has its fault, in order. Only CoNLL-U `has_comments`.
    Treebank {
        batch: Box<Batch>,
        faults: Vec<Error>,
        has_comments: bool,
    },
    /// Running text.
    Paragraphs(&'a TextChunk),
    /// A sentence on each line.
    Lines {
        chunk: &'a TextChunk,
        has_tokens: bool,
    },
    Table(Table<'a>),
}

#[derive(Default)]
pub(crate) struct Table<'a> {
    pub rows: Vec<Record<'a>>,
    /// The columns to carry, if they are Arrow's and not in each record.
    pub columns: Option<Carried>,
    /// The columns to parse or keep that none of the rows has, and then some that the rows do have.
    pub missing: Vec<String>,
    pub present: Vec<String>,
    /// The columns to carry that a header has declared. They hold text.
    pub declared: Vec<Cow<'a, str>>,
    pub warnings: Vec<String>,
}

/// A table's row.
pub(crate) struct Record<'a> {
    /// What there is to parse, or why that cannot be read.
    pub content: Result<Content<'a>, String>,
    pub line: Option<u64>,
    /// The columns to carry.
    pub members: Vec<Member<'a>>,
    /// The same as one JSON object, if the input spelled them so.
    pub spelled: Option<Cow<'a, str>>,
    /// The language that an earlier run has found.
    pub language: Option<Language>,
    /// Its cell of the language column.
    pub stated_language: Option<Cow<'a, str>>,
}

pub(crate) enum Content<'a> {
    Null,
    Text(Cow<'a, str>),
    /// One sentence.
    Tokens(Vec<Cow<'a, str>>),
    /// A stored parse, and the text that it is of, if that stands beside it.
    Words(Vec<StoredWord<'a>>, Option<Cow<'a, str>>),
}

/// An item of a `words` column.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct StoredWord<'a> {
    pub sentence: Option<i32>,
    pub id: Option<i32>,
    #[serde(borrow)]
    pub form: Cell<'a>,
    pub lemma: Cell<'a>,
    pub upos: Cell<'a>,
    pub xpos: Cell<'a>,
    pub feats: Cell<'a>,
    pub head: Option<i32>,
    pub deprel: Cell<'a>,
    pub deps: Cell<'a>,
    pub ner: Cell<'a>,
    pub misc: Cell<'a>,
    pub start: Option<i32>,
    pub end: Option<i32>,
}

/// Serde borrows a string only if it is a field of its own.
#[derive(Deserialize)]
pub(crate) struct Borrowed<'a>(#[serde(borrow)] pub Cow<'a, str>);
pub(crate) type Cell<'a> = Option<Borrowed<'a>>;

/// One column of one row.
#[derive(Clone, Debug)]
pub(crate) struct Member<'a> {
    pub name: Cow<'a, str>,
    /// The value is spelled as JSON.
    pub value: Cow<'a, str>,
    /// Whether it is the column that is parsed.
    pub is_text: bool,
    /// Whether it holds the text, or its parse. Flat rows leave such a column out.
    pub is_bulky: bool,
}

/// The columns that all the inputs of a run carry.
#[derive(Clone)]
pub struct TableColumns {
    /// Of the inputs whose values are JSON.
    pub(crate) shape: Shape,
    /// The schema covers the columns of all inputs.
    pub(crate) schema: SchemaRef,
    /// By name, the types of the Parquet columns that say more than Arrow's can.
    pub(crate) annotations: HashMap<String, TypePtr>,
}

impl Default for TableColumns {
    fn default() -> Self {
        Self { shape: Shape::default(), schema: Schema::empty().into(), annotations: HashMap::new() }
    }
}

impl TableColumns {
    /// Each column's name and type.
    pub fn describe(&self) -> Vec<(String, String)> {
        self.schema
            .fields()
            .iter()
            .map(|field| (field.name().clone(), field.data_type().to_string()))
            .collect()
    }
}

impl Content<'_> {
    pub fn bytes(&self) -> usize {
        match self {
            Self::Null => 0,
            Self::Text(text) => text.len(),
            Self::Tokens(tokens) => tokens.iter().map(|token| 1 + token.len()).sum(),
            // A stored word takes much less work than one to parse.
            Self::Words(words, _) => 3 * words.len(),
        }
    }
}

impl<'a> Record<'a> {
    pub fn new(content: Result<Content<'a>, String>, line: Option<u64>) -> Self {
        Self { content, line, members: Vec::new(), spelled: None, language: None, stated_language: None }
    }
}

impl<'a> Member<'a> {
    pub fn new(name: impl Into<Cow<'a, str>>, json: impl Into<Cow<'a, str>>) -> Self {
        Self { name: name.into(), value: json.into(), is_text: false, is_bulky: false }
    }

    /// A column of text, or null.
    pub fn of_text(name: impl Into<Cow<'a, str>>, text: Option<&str>) -> Self {
        Self::new(name, text.map_or(Cow::from("null"), |text| json::quote(text).into()))
    }

    pub fn into_owned(self) -> Member<'static> {
        let Self { name, value, is_text, is_bulky } = self;
        Member { name: name.into_owned().into(), value: value.into_owned().into(), is_text, is_bulky }
    }
}

impl AsRef<str> for Member<'_> {
    fn as_ref(&self) -> &str {
        &self.name
    }
}

impl Reading {
    pub fn column(&self) -> &str {
        self.options.column.as_deref().unwrap_or("text")
    }
}

impl<'a> Table<'a> {
    /// `rows` with the columns that `reading` carries. `has_column` says whether any has the one to parse.
    pub fn of_members(mut rows: Vec<Record<'a>>, has_column: bool, reading: &'a Reading) -> Self {
        let mut table = Self::default();
        for row in &mut rows {
            for (name, value) in &reading.constants {
                if !row.members.iter().any(|member| member.name == *name) {
                    row.members.push(Member::of_text(name, value.as_deref()));
                    row.spelled =
                        row.spelled.take().map(|object| json::with_last(&object, &row.members).into());
                }
            }
        }
        let keep = reading.keep.as_deref().unwrap_or_default();
        let is_missing = |name: &&String| rows.iter().all(|row| matching(name, &row.members).is_empty());
        table.missing.extend((!has_column && !reading.copies).then(|| reading.column().to_owned()));
        table.missing.extend(keep.iter().chain(&reading.options.language_column).filter(is_missing).cloned());
        if !table.missing.is_empty() {
            for member in
                rows.iter().flat_map(|row| &row.members).filter(|member| has_column || !member.is_text)
            {
                if table.present.len() < MOST_LISTED && !table.present.iter().any(|name| *name == member.name)
                {
                    table.present.push(member.name.to_string());
                }
            }
        }
        for row in &mut rows {
            row.choose_members(reading);
        }
        Self { rows, ..table }
    }
}

impl Record<'_> {
    fn choose_members(&mut self, reading: &Reading) {
        let before = self.members.len();
        if let Some(&index) = reading
            .options
            .language_column
            .as_ref()
            .map(|name| matching(name, &self.members))
            .unwrap_or_default()
            .last()
        {
            let value = &self.members[index].value;
            self.stated_language = Some(if value.starts_with('"') {
                json::unquote_lossy(value).into_owned().into()
            } else {
                value.clone()
            });
        }
        // A run writes the language of a stored parse again, as its last column.
        if (reading.copies || matches!(self.content, Ok(Content::Words(..))))
            && let Some(index) = self.members.iter().rposition(|member| member.name == LANGUAGE)
        {
            self.language = self.members.remove(index).value.trim_matches('"').parse().ok();
        }
        if let Some(keep) = &reading.keep {
            let mut kept: Vec<_> = keep.iter().flat_map(|name| matching(name, &self.members)).collect();
            kept.sort_unstable();
            kept.dedup();
            self.members = kept.into_iter().map(|index| self.members[index].clone()).collect();
        } else if reading.drops_parsed_column {
            self.members.retain(|member| !member.is_bulky);
        }
        if self.members.len() < before || reading.keep.is_some() {
            self.spelled = None;
        }
    }
}
