//! The relatives of CoNLL-U: CoNLL-U Plus, CoNLL-X and CoNLL-2009.

use deprs_document::Column;

use super::block::drop_trailing_cells;

/// The comment in which CoNLL-U Plus names its columns.
const DECLARATION: &str = "global.columns";
pub(super) const STANDARD_DECLARATION: &str =
    "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC";
const STANDARD: [&str; 10] =
    ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"];

pub(super) fn is_declaration(line: &str) -> bool {
    line.strip_prefix('#').is_some_and(|comment| comment.trim_start().starts_with(DECLARATION))
}

/// Found without looking at each line, since cutting is serial.
pub(super) fn last_declaration(text: &str) -> Option<&str> {
    let (mut found, mut end) = (None, 0);
    while let Some(at) = memchr::memmem::find(&text.as_bytes()[end..], DECLARATION.as_bytes()) {
        let start = text[..end + at].rfind('\n').map_or(0, |before| before + 1);
        end = text[start..].find('\n').map_or(text.len(), |length| start + length);
        let line = text[start..end].trim_start_matches(['\u{feff}', ' ']);
        if is_declaration(line) {
            found = Some(line);
        }
    }
    found
}

/// The columns that a declaration names, unless they are the standard ones.
pub(super) fn declared_columns(line: &str) -> Option<Vec<String>> {
    let names: Vec<String> = line.split_once('=')?.1.split_whitespace().map(str::to_owned).collect();
    (names != STANDARD).then_some(names)
}

/// Puts `cells`, which are in the order of `names`, in the standard ten. Returns those of other
/// columns as entries for MISC.
pub(super) fn reorder(names: &[String], cells: &mut Vec<&str>) -> Result<String, String> {
    drop_trailing_cells(cells, names.len());
    if !names.iter().any(|name| name == "FORM") {
        return Err("global.columns names no FORM".into());
    }
    if cells.len() != names.len() {
        return Err(format!("expected the {} columns of global.columns, found {}", names.len(), cells.len()));
    }
    let mut standard = [""; 10];
    let mut others = Vec::new();
    for (name, &cell) in names.iter().zip(cells.iter()) {
        match STANDARD.iter().position(|known| known == name) {
            Some(index) => standard[index] = cell,
            None if is_empty(cell) => {}
            None => others.push(format!("{name}={}", cell.replace('|', "\\p"))),
        }
    }
    cells.clear();
    cells.extend(standard);
    Ok(others.join("|"))
}

fn is_empty(cell: &str) -> bool {
    matches!(cell, "" | "_")
}

pub(super) fn joined_misc(misc: &str, others: &str) -> String {
    let entries: Vec<_> = [misc, others].into_iter().filter(|entries| !is_empty(entries)).collect();
    entries.join("|")
}

/// Empties CoNLL-X's PHEAD and PDEPREL, which stand where DEPS and MISC do, and the cells for which
/// MSTParser wrote `-`. `cells` start with ID.
pub(super) fn clear_conll_x_cells(cells: &mut Vec<&str>) {
    let [form, lemma, upos, xpos, feats, head, deprel, phead] = [1, 2, 3, 4, 5, 6, 7, 8];
    if cells.len() <= deprel {
        return;
    }
    // A dash is no FEATS or DEPS, but it may be a lemma or a tag.
    if cells[feats] == "-" || cells.get(phead) == Some(&"-") {
        let is_word = cells[form].contains(char::is_alphanumeric);
        for index in [lemma, upos, xpos, feats, head, deprel] {
            if cells[index] == "-" && (is_word || index >= feats) {
                cells[index] = "";
            }
        }
        if cells.last() == Some(&"-") {
            cells.pop();
        }
    }
    if cells.get(phead).is_some_and(|&cell| cell == "-" || cell.parse::<u32>().is_ok()) {
        cells.truncate(phead);
    }
}

/// Its columns are ID FORM LEMMA PLEMMA POS PPOS FEAT PFEAT HEAD PHEAD DEPREL PDEPREL FILLPRED PRED,
/// and then one for each predicate.
pub(super) fn is_conll_2009(cells: &[&str]) -> bool {
    let is_head = |cell: &str| is_empty(cell) || cell == "-" || cell.parse::<u32>().is_ok();
    cells.len() >= 14 && is_head(cells[8]) && is_head(cells[9]) && matches!(cells[12], "Y" | "_" | "-" | "")
}

/// A predicted lemma, tag or FEATS stands in for a missing one. A predicted tree does not: it would pass as gold.
pub(super) fn conll_2009_cells<'a>(cells: &[&'a str]) -> [(Column, &'a str); 6] {
    let is_word = cells[1].contains(char::is_alphanumeric);
    let value = |index: usize| match cells[index] {
        "-" if is_word || index >= 6 => "",
        cell => cell,
    };
    let or_predicted = |index| if is_empty(value(index)) { value(index + 1) } else { value(index) };
    [
        (Column::Form, cells[1]),
        (Column::Lemma, or_predicted(2)),
        (Column::Xpos, or_predicted(4)),
        (Column::Feats, or_predicted(6)),
        (Column::Head, value(8)),
        (Column::Deprel, value(10)),
    ]
}
