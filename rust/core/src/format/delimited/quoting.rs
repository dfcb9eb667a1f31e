//! Decides whether TSV is quoted. Spreadsheets and pandas quote it, and most scripts do not.

use super::header::Header;
use super::split::{Dialect, fit_width};

/// So much of a file decides.
pub(crate) const SAMPLE_BYTES: usize = 1 << 20;

/// The signs that a reading of some rows shows.
#[derive(Default)]
struct Signs {
    /// Rows with unpaired quotes, or of the wrong width.
    bad_rows: usize,
    /// Quoted cells with a doubled quote, or with nothing.
    escapes: usize,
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
        if !fit_width(&mut cells, header.names.len()) {
            signs.bad_rows += 1;
            continue;
        }
        for (index, cell) in cells.iter().enumerate() {
            if dialect.is_quoted && cell.starts_with('"') {
                signs.escapes += usize::from(cell.len() == 2 || cell[1..cell.len() - 1].contains('"'));
                signs.line_breaks += usize::from(cell.contains(['\n', '\r']));
            } else {
                signs.stray_quotes += usize::from(cell.contains('"'));
                signs.unquoted_texts += usize::from(index == header.text_index && !cell.is_empty());
            }
        }
    }
    signs
}

/// How some rows read best.
pub(crate) struct Verdict {
    pub is_quoted: bool,
    /// Whether the other reading has no flaw either, and another number of rows.
    pub is_doubtful: bool,
}

/// Judges `rows`, the first of which has a cell that starts with a quote.
pub(crate) fn judge_quoting(rows: &str, dialect: Dialect, header: &Header, is_first_row: bool) -> Verdict {
    let sample = match rows.as_bytes().get(..SAMPLE_BYTES) {
        Some(bytes) => memchr::memrchr2(b'\n', b'\r', bytes).map_or(rows, |end| &rows[..end]),
        None => rows,
    };
    let quoted = signs(sample, Dialect { is_quoted: true, ..dialect }, header);
    let literal = signs(sample, Dialect { is_quoted: false, ..dialect }, header);
    let mut for_quoting = literal.bad_rows + quoted.escapes;
    let mut against = quoted.bad_rows + quoted.stray_quotes;
    if header.names.len() == 1 {
        for_quoting += quoted.line_breaks;
    } else if literal.bad_rows == 0 {
        // Each line is a whole row, so quoting would merge rows.
        against += quoted.line_breaks;
    }
    // Quotes that nothing calls for are text, unless every text has them.
    let is_quoted =
        for_quoting > against || (for_quoting == against && is_first_row && quoted.unquoted_texts == 0);
    let flaws = literal.bad_rows + quoted.bad_rows + quoted.stray_quotes;
    Verdict { is_quoted, is_doubtful: flaws == 0 && quoted.line_breaks > 0 }
}
