//! Reads a sentence of CoNLL-U or CoNLL-X.

use super::treebank::{Block, drop_trailing_cells, split_cells};
use crate::document::{Column, Span};
use crate::error::quoted;
use crate::{Error, Result};

const LAYOUT: &str = "10 columns (or 8 up to DEPREL, or ID and FORM alone)";
const STANDARD_COLUMNS: &str = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC";
/// Where CoNLL-U has DEPS, CoNLL-X has PHEAD.
const PHEAD: usize = 8;

enum Id {
    Word(usize),
    Range(usize, usize),
    EmptyNode,
}

fn parse_id(cell: &str) -> Option<Id> {
    if let Ok(word) = cell.parse() {
        Some(Id::Word(word))
    } else if let Some((first, last)) = cell.split_once('-') {
        Some(Id::Range(first.parse().ok()?, last.parse().ok()?))
    } else {
        let (word, node) = cell.split_once('.')?;
        word.parse::<usize>().and(node.parse::<usize>()).ok().map(|_| Id::EmptyNode)
    }
}

pub(super) fn read_sentence(block: &mut Block) -> Result<()> {
    let mut cells = Vec::with_capacity(10);
    // The last word of the latest range, and that range's line.
    let mut range_end = (0, 0);
    let mut has_nodes = false;
    for (number, line) in block.numbered_lines() {
        let words = block.word_lines.len();
        if line.starts_with('#') {
            check_declared_columns(number, line)?;
            block.batch.extra_lines.push((words, Span::within(block.text, line.trim_end_matches('\t'))));
            continue;
        }
        split_cells(line, &mut cells);
        drop_trailing_cells(&mut cells, 10);
        let id = parse_id(cells[0]).ok_or_else(|| {
            let hint = "if the input is not CoNLL-U, name its format with --from";
            Error::at(number, format!("expected a word's ID, found {}; {hint}", quoted(cells[0])))
        })?;
        match id {
            Id::Word(id) if id == words + 1 => {
                if cells.len() == 3 && !block.unterminated {
                    drop_trailing_cells(&mut cells, 2);
                }
                block.check_columns(number, cells.len(), &[2, 8, 10], LAYOUT)?;
                if cells.get(PHEAD).is_some_and(|cell| cell.parse::<u32>().is_ok()) {
                    cells.truncate(PHEAD);
                }
                block.push_word(number, Column::ALL.into_iter().zip(cells[1..].iter().copied()))?;
                continue;
            }
            Id::Word(1) => {
                return Err(Error::at(
                    number,
                    "IDs start again at 1: the blank line between two sentences is missing",
                ));
            }
            Id::Word(id) => return Err(Error::at(number, format!("expected ID {}, found {id}", words + 1))),
            Id::Range(first, last) if first == words + 1 && first <= last && range_end.0 < first => {
                range_end = (last, number);
            }
            Id::Range(..) => {
                return Err(Error::at(
                    number,
                    format!("the range {} does not cover the words that follow", cells[0]),
                ));
            }
            Id::EmptyNode => {}
        }
        if !(2..=10).contains(&cells.len()) {
            return Err(Error::at(number, format!("expected {LAYOUT}, found {}", cells.len())));
        }
        has_nodes = true;
        cells.resize(10, "");
        cells.iter_mut().filter(|cell| cell.is_empty()).for_each(|cell| *cell = "_");
        block.batch.push_line(words, &cells.join("\t"))?;
    }
    if range_end.0 > block.word_lines.len() {
        return Err(Error::at(range_end.1, "the range goes past the sentence's last word"));
    }
    if has_nodes && block.word_lines.is_empty() {
        return Err(Error::at(block.first_line, "the sentence has no words"));
    }
    Ok(())
}

/// CoNLL-U Plus may order its columns freely, which would be misread.
fn check_declared_columns(number: u64, comment: &str) -> Result<()> {
    match comment.strip_prefix("# global.columns =") {
        Some(names) if !names.split_whitespace().zip(STANDARD_COLUMNS.split(' ')).all(|(a, b)| a == b) => {
            Err(Error::at(number, format!("only CoNLL-U's own columns can be read: {STANDARD_COLUMNS}")))
        }
        _ => Ok(()),
    }
}
