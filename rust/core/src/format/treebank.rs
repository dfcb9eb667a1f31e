//! What the treebank formats share: blocks of lines, cells, skipping, and the check of trees.

use super::chunks::is_blank;
use super::{Chunk, Format, conllu, legacy};
use crate::document::{Batch, Column, Span};
use crate::error::quoted;
use crate::{Error, Result};

/// How strictly to read.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReadOptions {
    /// Refuse heads that are not numbers, point outside the sentence or form a cycle.
    pub trees: bool,
    /// Keep a bad sentence as unparsed lines and report it, instead of failing.
    pub skip_errors: bool,
}

/// The lines of one sentence, and the batch that they go to.
pub(super) struct Block<'a> {
    /// The chunk that `lines` are slices of. The batch's text starts with a copy of it.
    pub text: &'a str,
    pub lines: &'a [&'a str],
    pub first_line: u64,
    pub batch: &'a mut Batch,
    /// The line of each word so far.
    pub word_lines: &'a mut Vec<u64>,
    /// Whether the input ends in this block's last line, without a line break.
    pub unterminated: bool,
    /// How many columns the previous sentence had, or 0.
    pub columns_before: &'a mut usize,
}

impl<'a> Block<'a> {
    pub fn numbered_lines(&self) -> impl Iterator<Item = (u64, &'a str)> + use<'a> {
        (self.first_line..).zip(self.lines.iter().copied())
    }

    /// Adds a word whose cells are slices of the chunk.
    pub fn push_word(&mut self, line: u64, cells: impl IntoIterator<Item = (Column, &'a str)>) -> Result<()> {
        let mut spans = [Span::default(); 9];
        for (column, cell) in cells {
            if !cell.is_empty() && (cell != "_" || column == Column::Form) {
                spans[column as usize] = Span::within(self.text, cell);
            }
        }
        if spans[0].range().is_empty() {
            return Err(Error::at(line, "the word's FORM is empty"));
        }
        self.batch.push_spans(spans);
        self.word_lines.push(line);
        Ok(())
    }

    /// Holds the lines of a sentence to one of the `allowed` numbers of columns, all the same.
    pub fn check_columns(&mut self, line: u64, found: usize, allowed: &[usize], layout: &str) -> Result<()> {
        let is_cut_off = self.unterminated && line + 1 == self.first_line + self.lines.len() as u64;
        let before = std::mem::replace(self.columns_before, found);
        let cause = if is_cut_off && found < before {
            format!("the input ends in the middle of a line, after {found} of {before} columns")
        } else if !self.word_lines.is_empty() && found != before {
            format!("expected {before} columns as in the line above, found {found}")
        } else if !allowed.contains(&found) {
            format!("expected {layout}, found {found}; if the input has another format, name it with --from")
        } else {
            return Ok(());
        };
        Err(Error::at(line, cause))
    }

    fn check_tree(&self) -> Result<()> {
        let count = self.word_lines.len();
        let first = self.batch.words() - count;
        let fault = |word: usize, cause: String| Err(Error::at(self.word_lines[word], cause));
        let mut heads = Vec::with_capacity(count);
        for word in 0..count {
            heads.push(match (self.batch.get(Column::Head, first + word), self.batch.head(first + word)) {
                ("", _) => 0,
                (_, Some(head)) if head as usize <= count => head as usize,
                (_, Some(head)) => {
                    return fault(word, format!("HEAD {head} is outside this sentence of {count} words"));
                }
                (cell, None) => return fault(word, format!("HEAD {} is not a word's number", quoted(cell))),
            });
        }
        // Each walk towards the root marks its path, and stops at the path of an earlier walk.
        let mut walk_through = vec![0; count + 1];
        for start in 1..=count {
            let mut word = start;
            while word != 0 && walk_through[word] == 0 {
                walk_through[word] = start;
                word = heads[word - 1];
            }
            if word != 0 && walk_through[word] == start {
                return fault(word - 1, format!("the heads form a cycle through word {word}"));
            }
        }
        Ok(())
    }
}

/// Splits a line at tabs or, if it has none, at runs of spaces. Spaces around a cell are layout.
pub(super) fn split_cells<'a>(line: &'a str, cells: &mut Vec<&'a str>) {
    let trimmed = |cell: &'a str| match cell.as_bytes() {
        [b' ', ..] | [.., b' '] => {
            Some(cell.trim_matches(' ')).filter(|rest| !rest.is_empty()).unwrap_or(&cell[..0])
        }
        _ => cell,
    };
    cells.clear();
    let mut start = 0;
    for (at, _) in line.bytes().enumerate().filter(|&(_, byte)| byte == b'\t') {
        cells.push(trimmed(&line[start..at]));
        start = at + 1;
    }
    match start {
        0 => cells.extend(line.split(' ').filter(|cell| !cell.is_empty())),
        _ => cells.push(trimmed(&line[start..])),
    }
}

/// Drops the empty cells that follow the first `keep`, as spreadsheets and editors leave them.
pub(super) fn drop_trailing_cells(cells: &mut Vec<&str>, keep: usize) {
    while cells.len() > keep && cells.last() == Some(&"") {
        cells.pop();
    }
}

/// As `split_terminator('\n')`, whose search is slow on short lines.
fn lines_of(text: &str) -> impl Iterator<Item = &str> {
    let unterminated = (!text.ends_with('\n')).then_some(text.len());
    let mut start = 0;
    memchr::memchr_iter(b'\n', text.as_bytes())
        .chain(unterminated)
        .map(move |end| &text[std::mem::replace(&mut start, end + 1)..end])
}

/// Reads a chunk in a treebank format. Returns its sentences, and the faults of those skipped.
pub fn read_treebank(chunk: &Chunk, format: Format, options: ReadOptions) -> Result<(Batch, Vec<Error>)> {
    let read_sentence = match format {
        Format::Conllu => conllu::read_sentence,
        Format::Malt => legacy::read_malt,
        Format::Mst => legacy::read_mst,
        _ => return Err(Error::Argument("raw text has no annotation to read; parse it instead".into())),
    };
    let text = chunk.text.as_str();
    let mut batch = Batch { text: text.to_owned(), ..Batch::default() };
    let (mut skipped, mut lines, mut word_lines, mut columns_before) =
        (Vec::new(), Vec::new(), Vec::new(), 0);
    for (number, line) in (chunk.line..).zip(lines_of(text).map(Some).chain([None])) {
        if let Some(line) = line.filter(|line| !is_blank(line)) {
            // Concatenated files have byte-order marks in the middle.
            lines.push(line.trim_start_matches(['\u{feff}', ' ']));
            continue;
        }
        if lines.is_empty() {
            continue;
        }
        word_lines.clear();
        let first_line = number - lines.len() as u64;
        let mut block = Block {
            text,
            lines: &lines,
            first_line,
            batch: &mut batch,
            word_lines: &mut word_lines,
            unterminated: line.is_none() && !text.ends_with('\n'),
            columns_before: &mut columns_before,
        };
        match read_sentence(&mut block).and_then(|()| if options.trees { block.check_tree() } else { Ok(()) })
        {
            Ok(()) => _ = batch.end_sentence(),
            Err(error) if options.skip_errors => {
                skipped.push(error);
                batch.drop_open_sentence();
                batch.extra_lines.extend(lines.iter().map(|line| (0, Span::within(text, line))));
                batch.end_sentence().skipped = true;
            }
            Err(error) => return Err(error),
        }
        lines.clear();
    }
    Ok((batch, skipped))
}
