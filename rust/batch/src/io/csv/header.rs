//! Finds a file's delimiter and header, below any titles.

use std::cmp::Reverse;

use deprs_document::{Error, MAX_RECORD_BYTES, Result};

use super::split::{Dialect, Quoting, fit_width};
use crate::io::buffer::{count_line_ends, line_end};
use crate::io::names::{NOT_TEXT, filled_in, find_column, matching};

/// The header is looked for among so many first lines.
const HEAD_LINES: usize = 30;

/// In a file of one column, a comma is text. This byte is in no text.
const NO_DELIMITER: u8 = 0xff;

/// A file's columns.
#[derive(Debug)]
pub(crate) struct Header {
    /// No two are the same.
    pub names: Vec<String>,
    /// The column to parse, unless the rows are only copied.
    pub text_index: Option<usize>,
    /// The header's line, if there are titles above it.
    pub below_titles: Option<u64>,
}

pub(crate) struct Found {
    pub header: Header,
    /// It is unquoted where quoting is still to be decided.
    pub dialect: Dialect,
    /// Of the header and what is above it.
    pub length: usize,
}

/// A row that may be the header.
struct Candidate {
    dialect: Dialect,
    names: Vec<String>,
    start: usize,
    end: usize,
}

/// The length of the whole lines in which to look for the header, and whether no more would count.
pub(crate) fn head(text: &str, is_complete: bool) -> (usize, bool) {
    let mut length = 0;
    for _ in 0..HEAD_LINES {
        match line_end(text, length, is_complete) {
            Some(end) if end <= MAX_RECORD_BYTES => length = end,
            _ => return (length, is_complete),
        }
    }
    (length, true)
}

/// The rows of `head` that have only narrower ones above them.
fn candidates(head: &str, delimiter: u8, quoting: Quoting) -> Vec<Candidate> {
    let (mut found, mut cells) = (Vec::new(), Vec::new());
    let (mut start, mut widest) = (0, 0);
    while start < head.len() {
        let mut dialect = Dialect {
            delimiter,
            is_spaced: true,
            is_quoted: quoting != Quoting::None,
            has_escapes: quoting == Quoting::Backslash,
        };
        let mut split = dialect.split(&head[start..], &mut cells);
        if !split.is_balanced {
            dialect.is_quoted = false;
            split = dialect.split(&head[start..], &mut cells);
        }
        let row = &head[start..start + split.length];
        fit_width(&mut cells, 0);
        let names: Vec<String> = cells.iter().map(|cell| dialect.value(cell).trim().to_owned()).collect();
        let filled = names.iter().filter(|name| !name.is_empty()).count();
        if filled > widest || (filled == 1 && widest == 1) {
            let spaces = row.as_bytes().windows(2).filter(|pair| *pair == [delimiter, b' ']).count();
            dialect.is_quoted = match quoting {
                Quoting::Auto => delimiter != b'\t' || (dialect.is_quoted && dialect.has_quoted_cell(row)),
                given => given != Quoting::None,
            };
            dialect.is_spaced = names.len() > 1 && spaces >= names.len() - 1;
            found.push(Candidate { dialect, names, start, end: start + split.length });
        }
        widest = widest.max(filled);
        start += split.length;
    }
    found
}

fn delimiters(usual: u8) -> impl Iterator<Item = u8> {
    [usual].into_iter().chain(b",;\t|".iter().copied().filter(move |&other| other != usual))
}

/// The first row that names `column` and has only titles above it.
pub(crate) fn find_header(
    head: &str,
    usual: u8,
    column: Option<&str>,
    has_header: bool,
    quoting: Quoting,
) -> Result<Found> {
    if !has_header {
        return without_header(head, usual, column.unwrap_or("1"), quoting);
    }
    let all = delimiters(usual).flat_map(|delimiter| candidates(head, delimiter, quoting));
    // Failing such a row, the message lists the columns of the likeliest one.
    let best = all.min_by_key(|row| {
        let lacks_column = column.is_some_and(|column| matching(column, &row.names).is_empty());
        (lacks_column, lacks_column && row.names.len() == 1, row.end, Reverse(row.names.len()))
    });
    let Candidate { mut dialect, names, start, end } =
        best.ok_or_else(|| Error::input("there is no header"))?;
    if let Some(at) = head[..end].find('\0') {
        return Err(Error::at(1 + count_line_ends(&head[..at]), NOT_TEXT));
    }
    let text_index = column.map(|column| find_column(column, &names)).transpose().map_err(Error::input)?;
    if names.len() == 1 && usual == b',' && !head[start..end].contains([',', ';', '\t', '|']) {
        dialect.delimiter = NO_DELIMITER;
    }
    let has_titles = head[..start].contains(|c| !" \t\r\n,;".contains(c));
    let below_titles = has_titles.then(|| 1 + count_line_ends(&head[..start]));
    Ok(Found { header: Header { names: filled_in(names), text_index, below_titles }, dialect, length: end })
}

/// How the first rows of a file without a header read with one delimiter.
struct Trial {
    dialect: Dialect,
    /// That of the first row.
    width: usize,
    /// Whether nearly all rows have that width.
    is_even: bool,
    /// Whether most delimiters have a space after them, as punctuation does.
    is_prose: bool,
    has_quoted_cell: bool,
}

impl Trial {
    fn new(head: &str, delimiter: u8, quoting: Quoting) -> Self {
        let is_quoted = matches!(quoting, Quoting::Csv | Quoting::Backslash)
            || (quoting == Quoting::Auto && delimiter != b'\t');
        let dialect =
            Dialect { delimiter, is_spaced: false, is_quoted, has_escapes: quoting == Quoting::Backslash };
        let (mut rest, mut cells, mut widths) = (head, Vec::new(), Vec::new());
        let (mut spaced, mut has_quoted_cell) = (0, false);
        while !rest.is_empty() {
            // A quoted cell may hold delimiters, or its quote may be text.
            let mut split =
                Dialect { is_quoted: quoting != Quoting::None, ..dialect }.split(rest, &mut cells);
            has_quoted_cell |= cells.iter().any(|cell| cell.starts_with('"'));
            if !split.is_balanced {
                split = Dialect { is_quoted: false, ..dialect }.split(rest, &mut cells);
            }
            if !rest[..split.length].trim().is_empty() {
                widths.push(cells.len());
                spaced += cells
                    .iter()
                    .skip(1)
                    .filter(|cell| cell.starts_with(' ') && !cell.trim_start().starts_with('"'))
                    .count();
            }
            rest = &rest[split.length..];
        }
        let width = widths.first().copied().unwrap_or(1);
        let is_even = 5 * widths.iter().filter(|&&own| own == width).count() >= 4 * widths.len();
        let is_prose = delimiter != b'\t' && 2 * spaced > widths.iter().sum::<usize>() - widths.len();
        Self { dialect, width, is_even, is_prose, has_quoted_cell }
    }
}

/// The columns are `column_1` and so on, and `column` may be just the number.
fn without_header(head: &str, usual: u8, column: &str, quoting: Quoting) -> Result<Found> {
    let number = column.trim().trim_start_matches("column_").parse::<usize>().ok();
    let least = number.unwrap_or(1);
    let trials: Vec<_> = delimiters(usual).map(|delimiter| Trial::new(head, delimiter, quoting)).collect();
    let wide_enough = || trials.iter().filter(|trial| trial.width >= least.max(2));
    let sound = wide_enough().filter(|trial| trial.is_even && (least > 1 || !trial.is_prose));
    // Text is full of commas and so are numbers, so any other delimiter that is as sound wins, unless quotes tell.
    let best =
        sound.min_by_key(|trial| (trial.is_prose, !trial.has_quoted_cell, trial.dialect.delimiter == b','));
    let (dialect, width) = match best.or_else(|| wide_enough().find(|trial| least > 1 || !trial.is_prose)) {
        Some(trial) => (trial.dialect, trial.width),
        None if least == 1 && usual == b',' => (Dialect { delimiter: NO_DELIMITER, ..trials[0].dialect }, 1),
        None => (trials[0].dialect, trials[0].width),
    };
    let names = filled_in(vec![String::new(); width]);
    let text_index = match number {
        Some(number) if (1..=width).contains(&number) => number - 1,
        None if width == 1 => 0,
        _ => find_column(column, &names).map_err(Error::input)?,
    };
    Ok(Found {
        header: Header { names, text_index: Some(text_index), below_titles: None },
        dialect,
        length: 0,
    })
}
