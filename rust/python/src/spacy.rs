//! spaCy's tokens to batches, and the parses back to the rows that `Doc.from_array` takes.

use std::collections::HashMap;
use std::ops::Range;

use deprs_batch::run::Annotator;
use deprs_document::{Batch, Check, Column, Language, Result};
use numpy::{PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use crate::interpreter::detached;
use crate::run::Job;

/// The strings of a token are these, and then the tag of its entity.
const COLUMNS: [Column; 5] = [Column::Deprel, Column::Upos, Column::Xpos, Column::Feats, Column::Lemma];

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(annotate_docs, module)?)
}

struct Token<'a> {
    text: &'a str,
    /// In code points of its Doc's text.
    start: u32,
    is_space: bool,
    /// What an earlier component has said.
    starts_sentence: Option<bool>,
}

struct Doc<'a> {
    text: &'a str,
    tokens: Vec<Token<'a>>,
}

impl<'a> Doc<'a> {
    /// `table` has a row per token: IDX, LENGTH, IS_SPACE and SENT_START, which is 1, -1 or 0 for open.
    fn new(text: &'a str, table: &PyReadonlyArray2<i64>) -> Self {
        let boundaries: Vec<_> = text.char_indices().map(|(at, _)| at).collect();
        let byte = |offset: i64| boundaries.get(offset as usize).copied().unwrap_or(text.len());
        let table = table.as_array();
        let tokens = table.rows().into_iter().map(|row| Token {
            text: &text[byte(row[0])..byte(row[0] + row[1])],
            start: row[0] as u32,
            is_space: row[2] != 0,
            starts_sentence: (row[3] != 0).then_some(row[3] > 0),
        });
        Self { text, tokens: tokens.collect() }
    }

    /// The tokens of each sentence. The segmenter decides where no earlier component has.
    fn sentences(&self, annotator: Annotator, language: Language, check: Check) -> Result<Vec<Range<usize>>> {
        let is_open = self.tokens.iter().any(|token| token.starts_sentence.is_none());
        let starts =
            if is_open { annotator.sentence_starts(self.text, language, check)? } else { Vec::new() };
        let (mut sentences, mut first, mut has_word) = (Vec::new(), 0, false);
        for (index, token) in self.tokens.iter().enumerate() {
            if has_word && token.starts_sentence.unwrap_or(starts.binary_search(&token.start).is_ok()) {
                sentences.push(first..index);
                (first, has_word) = (index, false);
            }
            has_word |= !token.is_space;
        }
        sentences.push(first..self.tokens.len());
        Ok(sentences)
    }
}

/// Some Docs' sentences, with their words parsed.
struct Parsed<'a> {
    sentences: Vec<&'a [Token<'a>]>,
    batch: Batch,
    /// Per Doc, its language and whether a model covers it.
    languages: Vec<(Language, bool)>,
}

fn parse<'a>(
    annotator: Annotator,
    docs: &[&'a Doc<'a>],
    likely: Option<Language>,
    check: Check,
) -> Result<Parsed<'a>> {
    let (mut sentences, mut batch, mut languages) = (Vec::new(), Batch::default(), Vec::new());
    for doc in docs {
        let (language, is_covered) = annotator.language_of(doc.text, likely);
        languages.push((language, is_covered));
        for tokens in doc.sentences(annotator, language, check)?.into_iter().map(|tokens| &doc.tokens[tokens])
        {
            for token in tokens.iter().filter(|token| !token.is_space) {
                let form = token.text.replace(['\t', '\n', '\r'], " ");
                batch.push_word([&form, "", "", "", "", "", "", "", ""])?;
            }
            batch.end_sentence().language = Some(language);
            sentences.push(tokens);
        }
    }
    annotator.annotate(&mut batch, check)?;
    Ok(Parsed { sentences, batch, languages })
}

/// Per token, its head's distance and then the numbers of its strings.
#[derive(Default)]
struct Rows<'a> {
    cells: Vec<i64>,
    numbers: [HashMap<&'a str, i64>; 6],
    strings: [Vec<&'a str>; 6],
}

impl<'a> Rows<'a> {
    fn push(&mut self, index: usize, head: usize, mut values: [&'a str; 6]) {
        if head == index {
            values[0] = "ROOT";
        }
        self.cells.push(head as i64 - index as i64);
        for ((value, numbers), strings) in values.into_iter().zip(&mut self.numbers).zip(&mut self.strings) {
            self.cells.push(*numbers.entry(value).or_insert_with(|| {
                strings.push(value);
                strings.len() as i64 - 1
            }));
        }
    }

    /// `words` are those of `tokens` in the batch.
    fn push_sentence(&mut self, tokens: &'a [Token], batch: &'a Batch, mut words: Range<usize>) {
        let word_tokens: Vec<_> = (0..tokens.len()).filter(|&index| !tokens[index].is_space).collect();
        // As in spaCy's models, white space hangs on the word before it, or else on the first.
        let mut latest = word_tokens.first().copied().unwrap_or(0);
        for (index, token) in tokens.iter().enumerate() {
            if token.is_space {
                self.push(index, latest, ["dep", "SPACE", "_SP", "", token.text, ""]);
            } else if let Some(word) = words.next() {
                let head = batch.head(word).filter(|&head| head > 0);
                let head = head.map_or(index, |head| word_tokens[head as usize - 1]);
                let [deprel, upos, xpos, feats, lemma] = COLUMNS.map(|column| batch.get(column, word));
                self.push(
                    index,
                    head,
                    [deprel, upos, xpos, feats, lemma, batch.entity_tag(word).unwrap_or("")],
                );
                latest = index;
            }
        }
    }
}

type Annotations<'py> = (Bound<'py, PyArray1<i64>>, Bound<'py, PyAny>, Vec<(String, bool)>);

/// Gives seven integers per token of all the Docs, the strings that the last six of them number, and per Doc its
/// language and whether it was parsed. `likely` is the language of the pipeline.
#[pyfunction]
pub fn annotate_docs<'py>(
    py: Python<'py>,
    job: &Job,
    texts: Vec<PyBackedStr>,
    tables: Vec<PyReadonlyArray2<i64>>,
    likely: &str,
) -> PyResult<Annotations<'py>> {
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
        workers.map(tasks, |task, check| parse(annotator, &task, likely.parse().ok(), check))
    })?;
    let mut rows = Rows::default();
    for Parsed { sentences, batch, .. } in &parsed {
        for (tokens, sentence) in sentences.iter().zip(batch.sentences()) {
            rows.push_sentence(tokens, batch, sentence.words.clone());
        }
    }
    let languages = parsed
        .iter()
        .flat_map(|parsed| &parsed.languages)
        .map(|&(language, is_parsed)| (language.into(), is_parsed));
    Ok((PyArray1::from_vec(py, rows.cells), rows.strings.into_pyobject(py)?, languages.collect()))
}
