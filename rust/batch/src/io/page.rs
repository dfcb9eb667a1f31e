//! What encoders are given: a page of rows with their parses, and a plan of the columns to write.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use deprs_document::{Batch, Check, Error, Language, Result, Sentence};
use deprs_model::identify::Choice;

use super::arrow::Carried;
use super::lazy_text::{LazyText, TakeSentences};
use super::names::{ERROR, LANGUAGE, WORDS};
use super::payload::Payload;
use super::records::Member;
use super::writer::{Target, Writer};
use super::{Compression, names};
use deprs_document::view::{Field, Kind, Located, Rows, Value, View};

/// A table's row or, in any other input, a sentence.
#[derive(Default)]
pub(crate) struct Row<'a> {
    /// The columns to carry.
    pub members: Vec<Member<'a>>,
    /// The same as one JSON object, if the input spelled them so.
    pub spelled: Option<Cow<'a, str>>,
    /// None if it is null, has failed or is in a language without a model.
    pub sentences: Option<Range<usize>>,
    /// Its sentences if they are in such a language. Only CoNLL-U shows them, with nothing but their forms.
    pub unparsed: Range<usize>,
    /// Its text, if that is too long to be parsed beforehand. The ranges above are then empty.
    pub lazy: Option<Box<dyn LazyText + 'a>>,
    /// What its offsets count from.
    pub origin: u32,
    pub line: Option<u64>,
    pub error: Option<String>,
    /// The language of most of its words.
    pub language: Option<Choice>,
}

/// The kind of input that a page comes from.
#[derive(Clone, Copy, Default)]
pub(crate) enum Origin {
    Treebank,
    /// `offset` is the number of code points before the page.
    Text {
        starts_file: bool,
        offset: u64,
    },
    #[default]
    Table,
}

/// One chunk, parsed.
#[derive(Default)]
pub(crate) struct Page<'a> {
    /// It may also hold the sentences of other small inputs.
    pub batch: Batch,
    pub rows: Vec<Row<'a>>,
    /// The columns to carry, if they are Arrow's and not in each row.
    pub columns: Option<Carried>,
    pub origin: Origin,
    /// The input's name.
    pub file: Option<&'a str>,
}

/// What a run adds to each row.
#[derive(Clone, Default)]
pub(crate) struct RowPlan {
    /// None if rows are only copied.
    pub view: Option<Arc<dyn View>>,
    /// Whether each of the view's rows is one of the output. Otherwise they are a list, in `words`.
    pub is_flat: bool,
    /// Whether the view picks what it finds, so that a row in which it finds nothing is left out.
    pub selects: bool,
    pub file_column: Option<String>,
    pub has_errors: bool,
    pub has_languages: bool,
    /// Whether a cell of CSV or TSV that a spreadsheet would run gets an apostrophe.
    pub guards_formulas: bool,
    /// The top-level column that is parsed, for a later run on the stored parses to find.
    pub text_column: Option<String>,
}

/// What an encoder has to say beside its result.
#[derive(Default)]
pub(crate) struct Notes {
    /// No two are the same.
    pub warnings: Vec<String>,
    /// The rows that the view could not answer, each with the cause. The result is then void.
    pub failed_rows: Vec<(usize, String)>,
    /// The cells that got an apostrophe.
    pub guarded_cells: usize,
}

/// The worker's side of a format's output.
pub(crate) trait Encoder: Sync {
    fn encode(&self, plan: &RowPlan, page: &mut Page, notes: &mut Notes, check: Check) -> Result<Encoded>;

    /// The serial side, for one file.
    fn writer(&self, target: Box<dyn Target>, compression: Option<Compression>) -> Result<Box<dyn Writer>>;
}

pub(crate) struct Encoded {
    pub payload: Payload,
    /// The output's rows, or its sentences if it is CoNLL-U.
    pub written: usize,
}

impl Notes {
    pub fn warn(&mut self, message: &str) {
        if !self.warnings.iter().any(|known| known == message) {
            self.warnings.push(message.to_owned());
        }
    }
}

impl Page<'_> {
    /// The number of its rows' words that are in the batch.
    pub fn words(&self) -> usize {
        self.rows.iter().flat_map(|row| self.held(row)).map(|sentence| sentence.words.len()).sum()
    }

    fn held(&self, row: &Row) -> &[Sentence] {
        &self.batch.sentences()[row.sentences.clone().unwrap_or(row.unparsed.clone())]
    }

    /// Whether a view may have anything to say of a row.
    pub fn has_parsed_words(&self, row: &Row) -> bool {
        row.lazy.is_some() || self.held(row).iter().any(is_parsed)
    }

    /// The sentences of a row that is not lazy, if they have words and are parsed.
    pub fn located(&self, row: &Row) -> impl Iterator<Item = Located<'_>> + use<'_> {
        located(&self.batch, self.held(row), 0, row.origin)
    }

    /// Gives `take` all the sentences of a row, parsed or not, some at a time.
    pub fn each_batch(&self, row: &Row, notes: &mut Notes, check: Check, take: TakeSentences) -> Result<()> {
        match row.lazy.as_ref().filter(|_| row.error.is_none()) {
            Some(text) => text.parse(notes, check, take),
            None => take(&self.batch, self.held(row), notes),
        }
    }

    /// Gives `take` the sentences of a row that have words, and are parsed.
    pub fn each_located(
        &self,
        row: &Row,
        notes: &mut Notes,
        check: Check,
        mut take: impl FnMut(Located, &mut Notes) -> Result<()>,
    ) -> Result<()> {
        let mut count = 0;
        self.each_batch(row, notes, check, &mut |batch, sentences, notes| {
            located(batch, sentences, count, row.origin).try_for_each(|located| {
                count += 1;
                take(located, notes)
            })
        })
    }
}

fn is_parsed(sentence: &Sentence) -> bool {
    !sentence.words.is_empty() && !sentence.is_unparsed
}

fn located<'a>(
    batch: &'a Batch,
    sentences: &'a [Sentence],
    first_number: i32,
    origin: u32,
) -> impl Iterator<Item = Located<'a>> {
    let parsed = sentences.iter().filter(|sentence| is_parsed(sentence));
    parsed.zip(first_number..).map(move |(sentence, number)| Located { batch, sentence, number, origin })
}

impl RowPlan {
    /// The columns of the view's rows.
    pub fn fields(&self) -> Vec<Field> {
        self.view.as_ref().map(|view| view.fields()).unwrap_or_default()
    }

    /// The columns that come after the view's.
    pub fn last_fields(&self) -> Vec<Field> {
        let wanted = [(ERROR, self.has_errors), (LANGUAGE, self.has_languages)];
        wanted
            .into_iter()
            .filter(|(_, is_wanted)| *is_wanted)
            .map(|(name, _)| Field::new(name, Kind::Text))
            .collect()
    }

    /// The columns of the rows that [`Self::push_rows`] gives. Flat ones end in the last fields.
    pub fn pushed_fields(&self) -> Vec<Field> {
        [self.fields(), if self.is_flat { self.last_fields() } else { Vec::new() }].concat()
    }

    /// A row's values for [`Self::last_fields`], once its other rows have been pushed.
    pub fn last_values<'a>(&self, row: &'a Row) -> impl Iterator<Item = Value<'a>> + use<'a> {
        let outline = row.lazy.as_ref().and_then(|text| text.outline());
        let choice = outline.map(|outline| &outline.language).or(row.language.as_ref());
        let language = choice.filter(|choice| !choice.is_guess).map(|choice| &choice.language);
        self.values_of(row.error.as_deref(), language)
    }

    fn values_of<'a>(
        &self,
        error: Option<&'a str>,
        language: Option<&'a Language>,
    ) -> impl Iterator<Item = Value<'a>> + use<'a> {
        let values = [(error, self.has_errors), (language.map(Language::code), self.has_languages)];
        values
            .into_iter()
            .filter(|(_, is_wanted)| *is_wanted)
            .map(|(text, _)| text.map_or(Value::Null, Value::Text))
    }

    /// The names of all the columns that are added, in order.
    pub fn added_names(&self) -> Vec<String> {
        let own = if self.is_flat { self.fields() } else { vec![Field::new(WORDS, Kind::Text)] };
        let fields = own.into_iter().chain(self.last_fields());
        self.file_column.clone().into_iter().chain(fields.map(|field| field.name)).collect()
    }

    /// Refuses a plan that would give two columns of one name.
    pub fn check(&self) -> Result<()> {
        let names = self.added_names();
        match self.file_column.as_ref().filter(|name| names[1..].contains(name)) {
            Some(name) => Err(Error::Argument(format!(
                "--file-column needs another name, since the output has a column '{name}'"
            ))),
            None => Ok(()),
        }
    }

    /// Refuses a list of words in a row, for an output whose cells hold no lists.
    pub fn check_flat(&self, output: &str) -> Result<()> {
        let way = "add --explode for a row per word, or write JSONL or Parquet";
        self.is_flat
            .then_some(())
            .ok_or_else(|| Error::Argument(format!("a cell of {output} cannot hold a list of words: {way}")))
    }

    /// The output's names for the `carried` columns.
    pub fn names_for(&self, carried: &[impl AsRef<str>], notes: &mut Notes) -> Vec<String> {
        names::distinct(carried, &self.added_names(), |message| notes.warn(message))
    }

    /// Whether the view has any row for a sentence of the page's row at `index`.
    pub fn finds_any(&self, located: Located, index: usize, notes: &mut Notes, check: Check) -> Result<bool> {
        check()?;
        let mut found = Counter(0);
        let fault = self.view.as_ref().and_then(|view| view.rows(located, &mut found).err());
        notes.failed_rows.extend(fault.map(|cause| (index, cause)));
        Ok(found.0 > 0)
    }

    /// Pushes the view's rows for the page's row at `index`. In a flat output, a row for which the view
    /// has none still gets one of nulls, unless the view selects and the row has not failed.
    pub fn push_rows(
        &self,
        page: &Page,
        index: usize,
        target: &mut impl Rows,
        notes: &mut Notes,
        check: Check,
    ) -> Result<()> {
        let (row, before) = (&page.rows[index], target.count());
        let mut has_failed = false;
        page.each_located(row, notes, check, |located, notes| {
            // A search can take long, so it must be possible to stop between sentences.
            if self.selects {
                check()?;
            }
            let Some(view) = self.view.as_ref().filter(|_| !has_failed) else { return Ok(()) };
            let pushed = if self.is_flat && (self.has_errors || self.has_languages) {
                // A cell may have several languages, so a flat row gets that of its own sentence.
                let language = located.sentence.language.as_ref().filter(|_| !located.sentence.is_guess);
                view.rows(
                    located,
                    &mut WithLast { target, last: self.values_of(row.error.as_deref(), language).collect() },
                )
            } else {
                view.rows(located, target)
            };
            if let Err(cause) = pushed {
                notes.failed_rows.push((index, cause));
                has_failed = true;
            }
            Ok(())
        })?;
        if self.is_flat && target.count() == before && (!self.selects || row.error.is_some()) {
            target.push(&Vec::from_iter(
                self.fields().iter().map(|_| Value::Null).chain(self.last_values(row)),
            ));
        }
        Ok(())
    }
}

/// Only counts the rows of a view.
struct Counter(usize);

impl Rows for Counter {
    fn push(&mut self, _: &[Value]) {
        self.0 += 1;
    }

    fn count(&self) -> usize {
        self.0
    }
}

/// Adds the same last values to each row.
struct WithLast<'a, R> {
    target: &'a mut R,
    last: Vec<Value<'a>>,
}

impl<R: Rows> Rows for WithLast<'_, R> {
    fn push(&mut self, values: &[Value]) {
        self.target.push(&[values, &self.last].concat());
    }

    fn count(&self) -> usize {
        self.target.count()
    }
}
