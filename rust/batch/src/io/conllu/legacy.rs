//! Reads the formats of MaltParser and MSTParser, in which the Penn Treebank is usually converted.
//! Neither has comments: `#` is a word. Their one tag becomes XPOS.

use deprs_document::Column::{Deprel, Form, Head, Xpos};
use deprs_document::error::quoted;
use deprs_document::{Error, Result};

use super::block::{Block, drop_trailing_cells, split_cells};

fn check_head(line: u64, cell: &str, format: &str) -> Result<()> {
    if cell.is_empty() || cell == "_" || cell.parse::<i64>().is_ok() {
        return Ok(());
    }
    Err(Error::at(line, format!("expected a head's number, found {}; is this {format}?", quoted(cell))))
}

pub(super) fn read_malt(block: &mut Block) -> Result<()> {
    let mut cells = Vec::new();
    for (number, line) in block.numbered_lines() {
        split_cells(line, &mut cells);
        drop_trailing_cells(&mut cells, 4);
        block.check_columns(number, cells.len(), &[2, 3, 4], "2 to 4 columns (form, tag, head, label)")?;
        check_head(number, cells.get(2).unwrap_or(&""), "Malt-TAB")?;
        block.push_word(number, [Form, Xpos, Head, Deprel].into_iter().zip(cells.iter().copied()))?;
    }
    Ok(())
}

pub(super) fn read_mst(block: &mut Block) -> Result<()> {
    let columns: &[_] = match block.lines.len() {
        2 => &[Form, Xpos],
        3 => &[Form, Xpos, Head],
        4 => &[Form, Xpos, Deprel, Head],
        found => {
            let cause =
                format!("expected 2 to 4 lines (forms, tags, labels, heads) and a blank one, found {found}");
            return Err(Error::at(block.first_line, cause));
        }
    };
    let mut rows: Vec<Vec<&str>> = Vec::new();
    for ((number, line), &column) in block.numbered_lines().zip(columns) {
        let mut cells = Vec::new();
        split_cells(line, &mut cells);
        drop_trailing_cells(&mut cells, rows.first().map_or(0, Vec::len));
        if let Some(forms) = rows.first().filter(|forms| forms.len() != cells.len()) {
            return Err(Error::at(
                number,
                format!("expected {} entries, one per word, found {}", forms.len(), cells.len()),
            ));
        }
        if column == Head {
            for cell in &cells {
                check_head(number, cell, "MSTParser's format")?;
            }
        }
        rows.push(cells);
    }
    let last_line = block.first_line + rows.len() as u64 - 1;
    for word in 0..rows[0].len() {
        block.push_word(last_line, columns.iter().zip(&rows).map(|(&column, row)| (column, row[word])))?;
    }
    Ok(())
}
