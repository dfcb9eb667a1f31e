//! spaCy's tokens to batches, and the parses back to the rows that `Doc.from_array` takes.

use std::borrow::Cow;

use deprs_batch::run::Annotator;
use deprs_document::spelling::hash;
use deprs_document::{Batch, Check, Language, Result};
use deprs_model::pipeline::foreign::{self, Alignment, Annotation, Token};
use deprs_model::vocabulary::KeyIndex;
use numpy::{PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use crate::interpreter::detached;
use crate::run::Job;

/// spaCy's numbers for a token inside an entity, outside all, and at the start of one.
const INSIDE: u64 = 1;
const OUTSIDE: u64 = 2;
const BEGINNING: u64 = 3;

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(annotate_docs, module)?)?;
    module.add_function(wrap_pyfunction!(token_offsets, module)?)
}

struct Doc<'a> {
    text: &'a str,
    tokens: Vec<Token<'a>>,
}

impl<'a> Doc<'a> {
    /// `table` has a row per token: IDX, LENGTH, IS_SPACE, SENT_START and ORTH. SENT_START is 1, -1 or 0 for open.
    fn new(text: &'a str, table: &PyReadonlyArray2<u64>) -> Self {
        let boundaries: Vec<_> = text.char_indices().map(|(at, _)| at).collect();
        let byte = |offset: u64| boundaries.get(offset as usize).copied().unwrap_or(text.len());
        let table = table.as_array();
        let tokens = table.rows().into_iter().map(|row| Token {
            text: &text[byte(row[0])..byte(row[0] + row[1])],
            offsets: [row[0] as u32, (row[0] + row[1]) as u32],
            is_space: row[2] != 0,
            starts_sentence: (row[3] != 0).then_some(row[3] == 1),
        });
        Self { text, tokens: tokens.collect() }
    }
}

/// Some Docs with their words parsed, and per Doc its language and whether a model covers that.
type Parsed<'a> = (Alignment<'a>, Vec<(Language, bool)>);

fn parse<'a>(
    annotator: Annotator,
    docs: &[&'a Doc<'a>],
    likely: Option<Language>,
    recuts_tokens: bool,
    check: Check,
) -> Result<Parsed<'a>> {
    let (mut alignment, mut languages) = (Alignment::default(), Vec::new());
    for doc in docs {
        let (language, is_covered) = annotator.language_of(doc.text, likely);
        languages.push((language, is_covered));
        let has_sentences = doc.tokens.iter().all(|token| token.starts_sentence.is_some());
        let segmented = match annotator.segment(doc.text, language, check) {
            // A model that cannot read raw text can still parse given sentences.
            Err(deprs_document::Error::Model(_)) if has_sentences => Batch::default(),
            segmented => segmented?,
        };
        alignment.push(&doc.tokens, &segmented, recuts_tokens, language)?;
    }
    annotator.annotate(&mut alignment.batch, check)?;
    Ok((alignment, languages))
}

/// spaCy's numbers for one column's strings. Python is asked once for each.
struct Keys<'py> {
    maker: Bound<'py, PyAny>,
    /// By a string's hash, its place in `keys`.
    places: KeyIndex,
    keys: Vec<u64>,
}

impl Keys<'_> {
    fn of(&mut self, value: &str) -> PyResult<u64> {
        let place = self.places.add(hash(value)) as usize;
        if place == self.keys.len() {
            self.keys.push(self.maker.call1((value,))?.extract()?);
        }
        Ok(self.keys[place])
    }
}

/// `orth` is spaCy's number for the token's text.
fn row_of(token: &Token, orth: u64, annotation: Annotation, keys: &mut [Keys; 6]) -> PyResult<[u64; 9]> {
    let Annotation { head, cells, entity, starts_sentence } = annotation;
    let [deprel, upos, xpos, feats, lemma] =
        cells.unwrap_or_else(|| ["dep", "SPACE", "_SP", "", token.text].map(Cow::Borrowed));
    let (position, label) = match entity {
        Some((label, is_first)) => (if is_first { BEGINNING } else { INSIDE }, label),
        None => (OUTSIDE, ""),
    };
    Ok([
        head as u64,
        keys[0].of(if head == 0 { "ROOT" } else { &deprel })?,
        keys[1].of(&upos)?,
        keys[2].of(&xpos)?,
        keys[3].of(&feats)?,
        if lemma == token.text { orth } else { keys[4].of(&lemma)? },
        keys[5].of(label)?,
        position,
        if starts_sentence { 1 } else { -1_i64 as u64 },
    ])
}

type Rows<'py> = (Bound<'py, PyArray1<u64>>, Vec<(String, bool)>);

/// Gives HEAD, DEP, POS, TAG, MORPH, LEMMA, ENT_TYPE, ENT_IOB and SENT_START for each token of all the Docs,
/// and per Doc its language and whether it was parsed. `key_makers` number the strings from DEP to ENT_TYPE.
/// `likely` is the language of the pipeline.
#[pyfunction]
fn annotate_docs<'py>(
    py: Python<'py>,
    job: &Job,
    texts: Vec<PyBackedStr>,
    tables: Vec<PyReadonlyArray2<u64>>,
    key_makers: [Bound<'py, PyAny>; 6],
    likely: &str,
    recuts_tokens: bool,
) -> PyResult<Rows<'py>> {
    let docs: Vec<_> = texts.iter().zip(&tables).map(|(text, table)| Doc::new(text, table)).collect();
    let (mut tasks, mut task, mut tokens) = (Vec::new(), Vec::new(), 0);
    for doc in &docs {
        task.push(doc);
        tokens += doc.tokens.len();
        if tokens >= job.task_words() {
            tasks.push(std::mem::take(&mut task));
            tokens = 0;
        }
    }
    tasks.push(task);
    let parsed = detached(py, job.threads, |workers| {
        let job = job.job();
        let annotator = job.annotator()?;
        workers.map(tasks, |task, check| parse(annotator, &task, likely.parse().ok(), recuts_tokens, check))
    })?;
    let mut keys = key_makers.map(|maker| Keys { maker, places: KeyIndex::default(), keys: Vec::new() });
    let orths: Vec<u64> = tables.iter().flat_map(|table| table.as_array().column(4).to_vec()).collect();
    let mut rows = Vec::with_capacity(orths.len());
    for (alignment, _) in &parsed {
        alignment.project(|token, annotation| {
            row_of(token, orths[rows.len()], annotation, &mut keys).map(|row| rows.push(row))
        })?;
    }
    let languages = parsed.iter().flat_map(|(_, languages)| languages);
    let languages = languages.map(|&(language, is_parsed)| (language.into(), is_parsed));
    Ok((PyArray1::from_vec(py, rows.into_flattened()), languages.collect()))
}

/// The start and end of each token of `text`, in code points.
#[pyfunction]
fn token_offsets(py: Python, job: &Job, text: &str) -> PyResult<Vec<[u32; 2]>> {
    detached(py, 1, |workers| {
        let job = job.job();
        let annotator = job.annotator()?;
        let segmented = annotator.segment(text, annotator.language_of(text, None).0, workers.check)?;
        Ok(foreign::token_offsets(&segmented))
    })
}
