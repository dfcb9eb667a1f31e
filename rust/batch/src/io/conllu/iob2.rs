//! Reads named entities with a word on each line: its form first and its tag last, as in CoNLL-2003, or
//! its number, form and tag, as in Universal NER and GermEval. The tags go to MISC, as IOB2.

use deprs_document::error::quoted;
use deprs_document::{Column, Error, NER, Result};

use super::block::{Block, drop_trailing_cells, split_cells};

/// CoNLL-2003 puts this line between documents.
const DOCUMENT_START: &str = "-DOCSTART-";

/// The position and the label of a tag in IOB1, IOB2, BIOES or BILOU. `O` has an empty label.
fn parse_tag(cell: &str) -> Option<(&str, &str)> {
    match cell.split_once('-') {
        Some((position @ ("B" | "I" | "E" | "S" | "L" | "U"), label)) if !label.is_empty() => {
            (!label.contains('|')).then_some((position, label))
        }
        _ => (cell == "O").then_some(("O", "")),
    }
}

pub(super) fn read_sentence(block: &mut Block) -> Result<()> {
    let mut rows = Vec::new();
    for (number, line) in block.numbered_lines().filter(|(_, line)| !line.starts_with(DOCUMENT_START)) {
        let mut cells = Vec::new();
        split_cells(line, &mut cells);
        drop_trailing_cells(&mut cells, 1);
        // "#" and hashtags are words too.
        let has_tag = (2..=4).contains(&cells.len()) && parse_tag(cells[cells.len() - 1]).is_some();
        if line.starts_with('#') && (!has_tag || cells.contains(&"=")) {
            block.batch.push_line(rows.len(), line.trim_end_matches('\t'))?;
        } else {
            rows.push((number, cells));
        }
    }
    let is_numbered = (1..).zip(&rows).all(|(id, (_, cells))| cells.len() >= 3 && cells[0].parse() == Ok(id))
        && (rows.len() > 1 || block.lines.iter().any(|line| line.contains('\t')));
    // The label of the entity that the next word may continue.
    let mut open = "";
    for (number, cells) in rows {
        let (form, tag) = if is_numbered { (cells[1], cells[2]) } else { (cells[0], cells[cells.len() - 1]) };
        let Some((position, label)) = parse_tag(tag).filter(|_| cells.len() > 1) else {
            let cause = format!(
                "expected a word and a tag such as B-PER, I-PER or O, found {}",
                quoted(&cells.join(" "))
            );
            return Err(Error::at(number, cause));
        };
        let entry = match position {
            "O" => format!("{NER}O"),
            "I" | "E" | "L" if label == open => format!("{NER}I-{label}"),
            _ => format!("{NER}B-{label}"),
        };
        open = if matches!(position, "B" | "I") { label } else { "" };
        block.push_word(number, [(Column::Form, form)])?;
        block.batch.set(Column::Misc, block.batch.words() - 1, &entry);
    }
    Ok(())
}
