//! Reads a sentence of CoNLL-U, or of a dialect of it.

use deprs_document::error::quoted;
use deprs_document::{Column, Error, Result, Span};
use deprs_kernel::bytes::{WINDOW, bits_of};

use super::block::{Block, drop_trailing_cells, split_cells};
use super::dialects;

const LAYOUT: &str = "10 columns (or 8 up to DEPREL, or ID and FORM alone)";
const OTHER_FORMAT: &str = "for plain text give --from text, and name any other format with --from too";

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

/// The FORM and MISC of a short, tidy `line` of `text` for the word `id` that has no other cell, as most that are to
/// be parsed are. No branch depends on the length of a cell, which the CPU could not foresee.
#[inline]
fn bare_word<'a>(text: &str, line: &'a str, id: usize) -> Option<[&'a str; 2]> {
    const EMPTY_CELLS: &[u8; 15] = b"\t_\t_\t_\t_\t_\t_\t_\t";
    const THEIR_TABS: u64 = 0b101_0101_0101_0101;
    let window = text.as_bytes()[Span::within(text, line).range().start..].first_chunk::<WINDOW>()?;
    let in_line = 1_u64.checked_shl(line.len() as u32)? - 1;
    let (tabs, spaces) = (bits_of(b'\t', window) & in_line, bits_of(b' ', window) & in_line);
    let (start, end) =
        (tabs.trailing_zeros() as usize + 1, (tabs & tabs.wrapping_sub(1)).trailing_zeros() as usize);
    let [tens, ones] = [id / 10, id % 10].map(|digit| b'0'.wrapping_add(digit as u8));
    let spelled_id = if id < 10 { [ones, b'\t'] } else { [tens, ones] };
    let has_id = id < 100 && window[..2] == spelled_id && start == 2 + usize::from(id >= 10);
    let is_bare =
        has_id && spaces == 0 && window.get(end..)?.starts_with(EMPTY_CELLS) && tabs >> end == THEIR_TABS;
    is_bare.then(|| [&line[start..end], &line[end + EMPTY_CELLS.len()..]])
}

pub(super) fn read_sentence(block: &mut Block) -> Result<()> {
    let mut cells = Vec::new();
    // The last word of the latest range, and that range's line.
    let mut range_end = (0, 0);
    let mut has_nodes = false;
    // Before any fault, since the sentences after a skipped one depend on it.
    if let Some(line) = block.lines.iter().rfind(|line| dialects::is_declaration(line)) {
        *block.declared = dialects::declared_columns(line);
    }
    for (number, line) in block.numbered_lines() {
        let words = block.word_lines.len();
        if line.starts_with('#') {
            let span = if block.declared.is_some() && dialects::is_declaration(line) {
                block.batch.store(dialects::STANDARD_DECLARATION)
            } else {
                Span::within(block.text, line.trim_end_matches('\t'))
            };
            block.batch.extra_lines.push((words, span));
            continue;
        }
        if *block.columns_before == 10
            && block.declared.is_none()
            && let Some([form, misc]) = bare_word(block.text, line, words + 1)
        {
            block.push_word(number, [(Column::Form, form), (Column::Misc, misc)])?;
            continue;
        }
        split_cells(line, &mut cells);
        let mut others = String::new();
        if let Some(names) = block.declared {
            others = dialects::reorder(names, &mut cells).map_err(|cause| Error::at(number, cause))?;
        }
        drop_trailing_cells(&mut cells, 10);
        let lacks_ids = block.declared.as_ref().is_some_and(|names| !names.iter().any(|name| name == "ID"));
        let id = if lacks_ids { Some(Id::Word(words + 1)) } else { parse_id(cells[0]) };
        let id = id.ok_or_else(|| {
            Error::at(number, format!("expected a word's ID, found {}; {OTHER_FORMAT}", quoted(cells[0])))
        })?;
        match id {
            Id::Word(id) if id == words + 1 => {
                read_word(block, number, &mut cells, &others)?;
                continue;
            }
            Id::Word(1) => {
                return Err(Error::at(
                    number,
                    "IDs start again at 1: the blank line between two sentences is missing",
                ));
            }
            Id::Word(id) if !line.contains('\t') => {
                return Err(Error::at(
                    number,
                    format!("expected ID {}, found {id}; {OTHER_FORMAT}", words + 1),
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
        let misc = dialects::joined_misc(cells[9], &others);
        let filled = cells[..9].iter().copied().chain([misc.as_str()]);
        let filled: Vec<_> = filled.map(|cell| if cell.is_empty() { "_" } else { cell }).collect();
        block.batch.push_line(words, &filled.join("\t"))?;
    }
    if range_end.0 > block.word_lines.len() {
        return Err(Error::at(range_end.1, "the range goes past the sentence's last word"));
    }
    if has_nodes && block.word_lines.is_empty() {
        return Err(Error::at(block.first_line, "the sentence has no words"));
    }
    Ok(())
}

/// `others` is what the line's undeclared kinds of column add to MISC.
fn read_word<'a>(block: &mut Block<'a>, line: u64, cells: &mut Vec<&'a str>, others: &str) -> Result<()> {
    if cells.len() == 3 && !block.unterminated {
        drop_trailing_cells(cells, 2);
    }
    if dialects::is_conll_2009(cells) {
        block.batch.has_dropped_columns = true;
        block.check_columns(line, cells.len(), &[cells.len()], LAYOUT)?;
        return block.push_word(line, dialects::conll_2009_cells(cells));
    }
    block.check_columns(line, cells.len(), &[2, 8, 10], LAYOUT)?;
    let given = cells.len();
    dialects::clear_conll_x_cells(cells);
    block.batch.has_dropped_columns |= cells.len() < given;
    block.push_word(line, Column::ALL.into_iter().zip(cells[1..].iter().copied()))?;
    if !others.is_empty() {
        let word = block.batch.words() - 1;
        let misc = dialects::joined_misc(block.batch.get(Column::Misc, word), others);
        block.batch.set(Column::Misc, word, &misc);
    }
    Ok(())
}
