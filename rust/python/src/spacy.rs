//! spaCy's tokens to batches, and the parses back to the rows that `Doc.from_array` takes.

use std::collections::HashMap;
use std::ops::Range;

use deprs_core::stream::sentence_starts;
use deprs_core::{Batch, Check, Column, Options, Result};
use numpy::{PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use crate::interpreter::detached;
use crate::parser::Parser;

const COLUMNS: [Column; 5] = [Column::Deprel, Column::Upos, Column::Xpos, Column::Feats, Column::Lemma];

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
    fn sentences(&self, parser: &deprs_core::Parser, check: Check) -> Result<Vec<Range<usize>>> {
        let is_open = self.tokens.iter().any(|token| token.starts_sentence.is_none());
        let starts = if is_open { sentence_starts(parser, self.text, check)? } else { Vec::new() };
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
}

fn parse<'a>(parser: &deprs_core::Parser, docs: &[&'a Doc<'a>], check: Check) -> Result<Parsed<'a>> {
    let (mut sentences, mut batch) = (Vec::new(), Batch::default());
    for doc in docs {
        sentences.extend(doc.sentences(parser, check)?.into_iter().map(|tokens| &doc.tokens[tokens]));
    }
    for tokens in &sentences {
        for token in tokens.iter().filter(|token| !token.is_space) {
            let form = token.text.replace(['\t', '\n', '\r'], " ");
            batch.push_word([&form, "", "", "", "", "", "", "", ""])?;
        }
        batch.end_sentence();
    }
    parser.annotate(&mut batch, Options::default(), check)?;
    Ok(Parsed { sentences, batch })
}

/// Per token, its head's distance and then, for each of `COLUMNS`, the number of its string.
#[derive(Default)]
struct Rows<'a> {
    cells: Vec<i64>,
    numbers: [HashMap<&'a str, i64>; 5],
    strings: [Vec<&'a str>; 5],
}

impl<'a> Rows<'a> {
    fn push(&mut self, index: usize, head: usize, mut values: [&'a str; 5]) {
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
                self.push(index, latest, ["dep", "SPACE", "_SP", "", token.text]);
            } else if let Some(word) = words.next() {
                let head = batch.head(word).filter(|&head| head > 0);
                let head = head.map_or(index, |head| word_tokens[head as usize - 1]);
                self.push(index, head, COLUMNS.map(|column| batch.get(column, word)));
                latest = index;
            }
        }
    }
}

/// Gives six integers per token of all the Docs, and the strings that the last five of them number.
#[pyfunction]
pub fn annotate_docs<'py>(
    py: Python<'py>,
    parser: &Parser,
    texts: Vec<PyBackedStr>,
    tables: Vec<PyReadonlyArray2<i64>>,
    threads: usize,
) -> PyResult<(Bound<'py, PyArray1<i64>>, Bound<'py, PyAny>)> {
    let docs: Vec<_> = texts.iter().zip(&tables).map(|(text, table)| Doc::new(text, table)).collect();
    let (mut jobs, mut job, mut tokens) = (Vec::new(), Vec::new(), 0);
    for doc in &docs {
        job.push(doc);
        tokens += doc.tokens.len();
        if tokens >= parser.job_words() {
            jobs.push(std::mem::take(&mut job));
            tokens = 0;
        }
    }
    jobs.push(job);
    let parsed =
        detached(py, threads, |workers| workers.map(jobs, |job, check| parse(&parser.parser, &job, check)))?;
    let mut rows = Rows::default();
    for Parsed { sentences, batch } in &parsed {
        for (tokens, sentence) in sentences.iter().zip(batch.sentences()) {
            rows.push_sentence(tokens, batch, sentence.words.clone());
        }
    }
    Ok((PyArray1::from_vec(py, rows.cells), rows.strings.into_pyobject(py)?))
}
