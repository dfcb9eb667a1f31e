//! What the treebank formats share: a sentence is a block of lines, and a line is cells.

use deprs_document::{Batch, Column, Error, Result, Span};
use deprs_kernel::bytes::places_of;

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
    /// The columns that a file of CoNLL-U Plus has declared, if they are not the standard ones.
    pub declared: &'a mut Option<Vec<String>>,
}

impl<'a> Block<'a> {
    pub fn numbered_lines(&self) -> impl Iterator<Item = (u64, &'a str)> + use<'a> {
        (self.first_line..).zip(self.lines.iter().copied())
    }

    /// Adds a word whose cells are slices of the chunk.
    #[inline]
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
        let before = *self.columns_before;
        *self.columns_before = found;
        let cause = if is_cut_off && found < before {
            format!("the input ends in the middle of a line, after {found} of {before} columns")
        } else if !self.word_lines.is_empty() && found != before {
            format!("expected {before} columns as in the line above, found {found}")
        } else if !allowed.contains(&found) {
            format!(
                "expected {layout}, found {found}; for plain text give --from text, or name another format"
            )
        } else {
            return Ok(());
        };
        Err(Error::at(line, cause))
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
    for tab in places_of(b'\t', line.as_bytes()) {
        cells.push(trimmed(&line[start..tab]));
        start = tab + 1;
    }
    if start == 0 {
        cells.extend(line.split(' ').filter(|cell| !cell.is_empty()));
    } else {
        cells.push(trimmed(&line[start..]));
    }
}

/// Drops the empty cells that follow the first `keep`, as spreadsheets and editors leave them.
pub(super) fn drop_trailing_cells(cells: &mut Vec<&str>, keep: usize) {
    while cells.len() > keep && cells.last() == Some(&"") {
        cells.pop();
    }
}
