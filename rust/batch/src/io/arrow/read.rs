//! Cuts Arrow batches into chunks, and reads the texts, token lists or stored parses in them.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int32Type};
use arrow_array::{Array, ArrayRef, BooleanArray, LargeListArray, RecordBatch, StructArray};
use arrow_buffer::OffsetBuffer;
use arrow_cast::cast;
use arrow_schema::{DataType, Field, SchemaRef};
use deprs_document::{Error, Result};

use super::fault;
use super::select::{Block, Selection};
use crate::io::records::{
    Borrowed, Chunk, Content, Cut, MOST_JOB_BYTES, NULL_TOKEN, Reader, Reading, Record, Records, StoredWord,
    Table,
};

const WORD_TEXTS: [&str; 9] = ["form", "lemma", "upos", "xpos", "feats", "deprel", "deps", "ner", "misc"];
const WORD_NUMBERS: [&str; 5] = ["sentence", "id", "head", "start", "end"];

/// Some rows. A worker does the work of making them, if they are not there yet.
pub(in crate::io) enum LazyBatch {
    /// With about the bytes that a row takes.
    Ready(RecordBatch, usize),
    /// With the number of rows, and the weight of their job.
    Encoded(Box<dyn Fn() -> Result<RecordBatch> + Send + Sync>, usize, usize),
}

/// The reader of any series of batches, which have the columns that a selection needs.
pub(in crate::io) struct Batches<I> {
    batches: I,
    selection: Arc<Selection>,
    job_text_bytes: usize,
    /// What remains of the latest batch, and about the bytes that a row of it takes.
    rest: Option<(RecordBatch, usize)>,
    first_row: usize,
}

struct ArrowChunk {
    rows: LazyBatch,
    first_row: usize,
    selection: Arc<Selection>,
    block: OnceLock<Block>,
}

/// The reader of a table in memory.
pub(in crate::io) fn reader<'a>(
    schema: &SchemaRef,
    batches: &'a [RecordBatch],
    reading: &Reading,
) -> Result<Box<dyn Reader + 'a>> {
    let selection = Selection::of_batches(schema, batches, reading)?;
    let needed = selection.needed.clone();
    // The columns are in memory anyway, so their size does not count.
    let batches =
        batches.iter().map(move |batch| Ok(LazyBatch::Ready(batch.project(&needed).map_err(fault)?, 0)));
    Ok(Box::new(Batches::new(batches, selection, reading)))
}

impl<I> Batches<I> {
    pub fn new(batches: I, selection: Selection, reading: &Reading) -> Self {
        Self {
            batches,
            selection: selection.into(),
            job_text_bytes: reading.job_text_bytes,
            rest: None,
            first_row: 0,
        }
    }

    fn chunk(&mut self, rows: LazyBatch, count: usize, weight: usize) -> Cut {
        let chunk = ArrowChunk {
            rows,
            first_row: self.first_row,
            selection: self.selection.clone(),
            block: OnceLock::new(),
        };
        self.first_row += count;
        Cut::Chunk(Box::new(chunk), weight.max(1))
    }
}

impl<I: Iterator<Item = Result<LazyBatch>>> Reader for Batches<I> {
    fn cut(&mut self) -> Result<Cut> {
        let (batch, row_bytes) = loop {
            if let Some(rest) = self.rest.take().filter(|(rest, _)| rest.num_rows() > 0) {
                break rest;
            }
            match self.batches.next().transpose()? {
                Some(LazyBatch::Ready(batch, row_bytes)) => self.rest = Some((batch, row_bytes)),
                Some(encoded @ LazyBatch::Encoded(_, rows, weight)) => {
                    return Ok(self.chunk(encoded, rows, weight));
                }
                None => return Ok(Cut::End),
            }
        };
        // No chunk has more rows, since each counts for some bytes.
        let ahead = batch.slice(0, batch.num_rows().min(self.job_text_bytes / 4));
        let texts = self.selection.texts(&ahead, self.first_row)?;
        let (mut count, mut text_bytes) = (0, 0);
        while count < ahead.num_rows() && text_bytes < self.job_text_bytes {
            text_bytes += 4 + texts.as_deref().map_or(60, |texts| work_in(texts, count));
            count += 1;
        }
        self.rest = Some((batch.slice(count, batch.num_rows() - count), row_bytes));
        let weight = (text_bytes / self.job_text_bytes).max(count * row_bytes / MOST_JOB_BYTES);
        Ok(self.chunk(LazyBatch::Ready(batch.slice(0, count), row_bytes), count, weight))
    }
}

/// About how many bytes of text a row is worth.
fn work_in(texts: &dyn Array, row: usize) -> usize {
    match texts.data_type() {
        DataType::Utf8 => texts.as_string::<i32>().value_length(row) as usize,
        DataType::LargeUtf8 => texts.as_string::<i64>().value_length(row) as usize,
        DataType::Binary => texts.as_binary::<i32>().value_length(row) as usize,
        DataType::LargeBinary => texts.as_binary::<i64>().value_length(row) as usize,
        // The low half of a view is its length.
        DataType::Utf8View => texts.as_string_view().views()[row] as u32 as usize,
        DataType::BinaryView => texts.as_binary_view().views()[row] as u32 as usize,
        DataType::List(_) => 6 * texts.as_list::<i32>().value_length(row) as usize,
        DataType::LargeList(_) => 6 * texts.as_list::<i64>().value_length(row) as usize,
        DataType::Dictionary(keys, _) if **keys == DataType::Int32 => {
            let dictionary = texts.as_dictionary::<Int32Type>();
            dictionary.key(row).map_or(0, |key| work_in(dictionary.values(), key))
        }
        _ => 200,
    }
}

fn item_of(kind: &DataType) -> Option<&DataType> {
    use DataType::{FixedSizeList, LargeList, LargeListView, List, ListView};
    match kind {
        List(item) | LargeList(item) | ListView(item) | LargeListView(item) | FixedSizeList(item, _) => {
            Some(item.data_type())
        }
        _ => None,
    }
}

/// Whether values of this type are texts, or numbers, which are the texts that spell them.
fn is_text(kind: &DataType) -> bool {
    use DataType::{
        Binary, BinaryView, Dictionary, LargeBinary, LargeUtf8, Null, RunEndEncoded, Utf8, Utf8View,
    };
    match kind {
        Dictionary(_, values) => is_text(values),
        RunEndEncoded(_, values) => is_text(values.data_type()),
        _ => {
            kind.is_numeric()
                || matches!(kind, Null | Utf8 | LargeUtf8 | Utf8View | Binary | LargeBinary | BinaryView)
        }
    }
}

/// Whether a column of this type holds stored parses, and not texts or token lists.
///
/// # Errors
/// If it holds none of those.
pub(super) fn holds_parses(kind: &DataType) -> Result<bool> {
    match item_of(kind).unwrap_or(kind) {
        DataType::Struct(fields) if item_of(kind).is_some() && fields.find("form").is_some() => Ok(true),
        inner if is_text(inner) => Ok(false),
        _ => Err(Error::input(format!(
            "expected a column of texts or token lists, found {}",
            kind.to_string().to_lowercase()
        ))),
    }
}

/// As bytes, since a string from another library may not be the UTF-8 that it claims to be.
fn as_bytes(texts: &ArrayRef) -> Result<ArrayRef> {
    let kind = match texts.data_type() {
        // Views share a large value that many rows have.
        DataType::Dictionary(_, values) if **values == DataType::Utf8 => DataType::Utf8View,
        DataType::Dictionary(_, values) => (**values).clone(),
        DataType::RunEndEncoded(_, values) => values.data_type().clone(),
        DataType::Utf8 | DataType::Binary => DataType::Binary,
        DataType::Utf8View | DataType::BinaryView => {
            return cast(texts, &DataType::BinaryView).map_err(fault);
        }
        DataType::LargeUtf8 | DataType::LargeBinary | DataType::Null => {
            return cast(texts, &DataType::LargeBinary).map_err(fault);
        }
        // pandas has NaN for a missing text.
        kind if kind.is_floating() => {
            let (numbers, spelled) = (cast(texts, &DataType::Float64), cast(texts, &DataType::LargeUtf8));
            let is_nan =
                BooleanArray::from_unary(numbers.map_err(fault)?.as_primitive::<Float64Type>(), f64::is_nan);
            return as_bytes(
                &arrow_select::nullif::nullif(&spelled.map_err(fault)?, &is_nan).map_err(fault)?,
            );
        }
        _ => DataType::LargeUtf8,
    };
    let plain = cast(texts, &kind).map_err(fault)?;
    if kind == DataType::Binary { Ok(plain) } else { as_bytes(&plain) }
}

/// `column` as string views, if it holds text.
pub(super) fn strings(column: &ArrayRef) -> Option<ArrayRef> {
    is_text(column.data_type()).then(|| cast(column, &DataType::Utf8View).ok())?
}

/// The column to parse in one of a few layouts: bytes, or a large list of bytes or of words.
pub(super) fn plain_texts(texts: &ArrayRef) -> Result<ArrayRef> {
    let Some(item) = item_of(texts.data_type()) else { return as_bytes(texts) };
    let lists = cast(texts, &DataType::new_large_list(item.clone(), true)).map_err(fault)?;
    let (offsets, lists) = (lists.as_list::<i64>().offsets(), lists.as_list::<i64>());
    let (first, last) = (offsets[0], offsets[offsets.len() - 1]);
    let items = lists.values().slice(first as usize, (last - first) as usize);
    let items = match items.as_struct_opt() {
        Some(words) => plain_words(words)?,
        None => as_bytes(&items)?,
    };
    let offsets = OffsetBuffer::new(offsets.iter().map(|offset| offset - first).collect());
    let field = Field::new_list_field(items.data_type().clone(), true);
    Ok(Arc::new(LargeListArray::new(field.into(), offsets, items, lists.nulls().cloned())))
}

/// A struct of [`WORD_TEXTS`] and [`WORD_NUMBERS`], with nulls for those that `words` lacks.
fn plain_words(words: &StructArray) -> Result<ArrayRef> {
    let kinds = WORD_TEXTS
        .map(|name| (name, DataType::Utf8View))
        .into_iter()
        .chain(WORD_NUMBERS.map(|name| (name, DataType::Int32)));
    let column = |(name, kind): (&str, DataType)| {
        let values = match words.column_by_name(name) {
            Some(values) => cast(values, &kind).map_err(fault)?,
            None => arrow_array::new_null_array(&kind, words.len()),
        };
        Ok((Arc::new(Field::new(name, kind, true)), values))
    };
    Ok(Arc::new(StructArray::from(kinds.map(column).collect::<Result<Vec<_>>>()?)))
}

fn text_at(texts: &dyn Array, row: usize) -> Result<Option<Cow<'_, str>>, String> {
    let bytes = match texts.data_type() {
        _ if texts.is_null(row) => return Ok(None),
        DataType::Binary => texts.as_binary::<i32>().value(row),
        DataType::LargeBinary => texts.as_binary::<i64>().value(row),
        _ => texts.as_binary_view().value(row),
    };
    str::from_utf8(bytes)
        .map(|text| Some(text.into()))
        .map_err(|error| format!("the text is not UTF-8: {error}"))
}

fn string_at(strings: Option<&ArrayRef>, row: usize) -> Option<&str> {
    strings.filter(|strings| strings.is_valid(row)).map(|strings| strings.as_string_view().value(row))
}

fn stored_words(words: &StructArray, items: std::ops::Range<usize>) -> Vec<StoredWord<'_>> {
    let texts: [_; 9] = std::array::from_fn(|index| words.column(index).as_string_view());
    let numbers: [_; 5] =
        std::array::from_fn(|index| words.column(texts.len() + index).as_primitive::<Int32Type>());
    let word = |item: usize| {
        let [form, lemma, upos, xpos, feats, deprel, deps, ner, misc] =
            texts.map(|texts| texts.is_valid(item).then(|| Borrowed(texts.value(item).into())));
        let [sentence, id, head, start, end] =
            numbers.map(|numbers| numbers.is_valid(item).then(|| numbers.value(item)));
        StoredWord { sentence, id, form, lemma, upos, xpos, feats, head, deprel, deps, ner, misc, start, end }
    };
    items.map(word).collect()
}

impl Block {
    fn content(&self, row: usize) -> Result<Content<'_>, String> {
        let Some(texts) = self.texts.as_deref().filter(|texts| texts.is_valid(row)) else {
            return Ok(Content::Null);
        };
        let Some(lists) = texts.as_list_opt::<i64>() else {
            return Ok(text_at(texts, row)?.map_or(Content::Null, Content::Text));
        };
        let items = lists.offsets()[row] as usize..lists.offsets()[row + 1] as usize;
        if let Some(words) = lists.values().as_struct_opt() {
            return Ok(Content::Words(
                stored_words(words, items),
                string_at(self.source_texts.as_ref(), row).map(Cow::from),
            ));
        }
        let tokens = items.map(|item| text_at(lists.values(), item)?.ok_or_else(|| NULL_TOKEN.to_owned()));
        tokens.collect::<Result<_, _>>().map(Content::Tokens)
    }
}

impl Chunk for ArrowChunk {
    fn decode<'a>(&'a self, _: &'a Reading) -> Result<Records<'a>> {
        let block = match &self.rows {
            LazyBatch::Ready(batch, _) => self.selection.block(batch, self.first_row)?,
            LazyBatch::Encoded(decode, ..) => self.selection.block(&decode()?, self.first_row)?,
        };
        // The records borrow their texts from the chunk.
        let block = self.block.get_or_init(|| block);
        let record = |row| Record {
            language: string_at(block.languages.as_ref(), row).and_then(|code| code.parse().ok()),
            stated_language: string_at(block.stated_languages.as_ref(), row).map(Cow::from),
            ..Record::new(block.content(row), None)
        };
        Ok(Records::Table(Table {
            rows: (0..block.carried.batch.num_rows()).map(record).collect(),
            columns: Some(block.carried.clone()),
            warnings: self.selection.warnings.clone(),
            ..Table::default()
        }))
    }
}
