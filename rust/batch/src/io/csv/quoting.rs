//! Decides how a file quotes. Spreadsheets and pandas quote TSV, and most scripts do not. Spark escapes a
//! quote with a backslash, where the others double it.

use super::header::Header;
use super::split::{Dialect, fit_width};

/// So much of a file decides.
pub(crate) const SAMPLE_BYTES: usize = 1 << 20;

/// The signs that a reading of some rows shows.
#[derive(Default)]
struct Signs {
    /// Rows with unpaired quotes, or of the wrong width.
    bad_rows: usize,
    /// Rows that have the right width only without their last, blank cells.
    overlong_rows: usize,
    /// Quoted cells with a doubled quote, or with nothing.
    escapes: usize,
    /// Quoted cells with a backslash before a quote.
    quoted_backslashes: usize,
    /// Quoted cells with a line break.
    line_breaks: usize,
    /// Unquoted cells with a quote, which a writer that quotes would not leave.
    stray_quotes: usize,
    unquoted_texts: usize,
}

fn signs(mut rows: &str, dialect: Dialect, header: &Header) -> Signs {
    let (mut signs, mut cells) = (Signs::default(), Vec::new());
    while !rows.is_empty() {
        let (row, rest) = rows.split_at(dialect.split(rows, &mut cells).length);
        rows = rest;
        if row.trim().is_empty() {
            continue;
        }
        let is_overlong = cells.len() > header.names.len();
        if !fit_width(&mut cells, header.names.len()) {
            signs.bad_rows += 1;
            continue;
        }
        signs.overlong_rows += usize::from(is_overlong);
        for (index, cell) in cells.iter().enumerate() {
            if dialect.is_quoted && cell.starts_with('"') {
                signs.escapes += usize::from(cell.len() == 2 || cell[1..cell.len() - 1].contains('"'));
                signs.quoted_backslashes += usize::from(cell.contains("\\\""));
                signs.line_breaks += usize::from(cell.contains(['\n', '\r']));
            } else {
                signs.stray_quotes += usize::from(cell.contains('"'));
                signs.unquoted_texts += usize::from(Some(index) == header.text_index && !cell.is_empty());
            }
        }
    }
    signs
}

/// The whole lines that decide.
fn sample(rows: &str) -> &str {
    match rows.as_bytes().get(..SAMPLE_BYTES) {
        Some(bytes) => memchr::memrchr2(b'\n', b'\r', bytes).map_or(rows, |end| &rows[..end]),
        None => rows,
    }
}

/// Whether a backslash escapes a quote in `rows`; None if none stands before one.
///
/// # Errors
/// If the rows read well both ways, with other values.
pub(crate) fn judge_escapes(
    rows: &str,
    dialect: Dialect,
    header: &Header,
) -> Result<Option<bool>, &'static str> {
    let sample = sample(rows);
    if !sample.contains("\\\"") {
        return Ok(None);
    }
    let [doubled, escaped] = [false, true]
        .map(|has_escapes| signs(sample, Dialect { is_quoted: true, has_escapes, ..dialect }, header));
    if doubled.bad_rows == 0 && escaped.bad_rows == 0 && doubled.quoted_backslashes > 0 {
        return Err(
            "a backslash before a quote may be text or an escape; give --quoting csv, or --quoting backslash for Spark's files",
        );
    }
    Ok(Some(escaped.bad_rows < doubled.bad_rows))
}

/// Whether quotes enclose cells in `rows`, the first of which has a cell that starts with one.
///
/// # Errors
/// If the rows read well both ways, and are then not as many.
pub(crate) fn judge_quoting(
    rows: &str,
    dialect: Dialect,
    header: &Header,
    is_first_row: bool,
) -> Result<bool, &'static str> {
    let sample = sample(rows);
    let quoted = signs(sample, Dialect { is_quoted: true, ..dialect }, header);
    let literal = signs(sample, Dialect { is_quoted: false, ..dialect }, header);
    // A delimiter inside quotes shifts the later cells, even where the last of them is blank.
    let shifted_rows = literal.overlong_rows.saturating_sub(quoted.overlong_rows);
    let mut for_quoting = literal.bad_rows + shifted_rows + quoted.escapes;
    let mut against = quoted.bad_rows + quoted.stray_quotes;
    if header.names.len() == 1 {
        for_quoting += quoted.line_breaks;
    } else if literal.bad_rows + shifted_rows == 0 {
        // Each line is a whole row, so quoting would merge rows.
        against += quoted.line_breaks;
    }
    // Quotes that nothing calls for are text, unless every text has them.
    let is_quoted =
        for_quoting > against || (for_quoting == against && is_first_row && quoted.unquoted_texts == 0);
    let flaws = literal.bad_rows + quoted.bad_rows + quoted.stray_quotes;
    if header.names.len() == 1 && flaws == 0 && quoted.line_breaks > 0 && quoted.escapes == 0 {
        return Err(
            "a quote may be text, or enclose a cell of several lines; give --quoting none or --quoting csv",
        );
    }
    Ok(is_quoted)
}
