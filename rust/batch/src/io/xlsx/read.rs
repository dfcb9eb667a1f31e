//! Reads a workbook as one table: the rows of each visible sheet that has the column to parse.

use std::io::{Cursor, Read};

use arrow_array::RecordBatch;
use calamine::{Reader as _, SheetType, SheetVisible, Xlsx, XlsxError};
use deprs_document::{Error, Result};

use super::column::{Cell, as_text, typed};
use crate::io::arrow::{Batches, LazyBatch, Selection, fault};
use crate::io::names::{filled_in, find_column, listed, matching};
use crate::io::records::{Reader, Reading};
use crate::io::source::Source;

/// The header is looked for among so many first rows that have any cells.
const HEAD_ROWS: usize = 30;
/// The column that tells the sheets apart, if several are read.
const SHEET: &str = "sheet";

/// A row's filled cells, each with its column's index. A sheet may have a stray cell far from all others.
type Row = Vec<(usize, Cell)>;

struct Sheet {
    name: String,
    /// The names of its columns that have a header or any cell, by their index.
    columns: Vec<(usize, String)>,
    rows: Vec<Row>,
}

fn unreadable(error: XlsxError) -> Error {
    Error::input(format!("this is not a readable .xlsx file ({error}); save it as one, without a password"))
}

/// The rows that have any cells, each with its number.
fn rows_of(book: &mut Xlsx<Cursor<Vec<u8>>>, sheet: &str) -> Result<Vec<(u32, Row)>, XlsxError> {
    let (mut cells, mut rows) = (book.worksheet_cells_reader(sheet)?, Vec::<(u32, Row)>::new());
    while let Some(cell) = cells.next_cell()? {
        let (row, column) = cell.get_position();
        let Some(value) = Cell::of(cell.get_value().clone().into()) else { continue };
        match rows.last_mut() {
            Some((number, cells)) if *number == row + 1 => cells.push((column as usize, value)),
            _ => rows.push((row + 1, vec![(column as usize, value)])),
        }
    }
    Ok(rows)
}

fn names_in(row: &Row) -> Vec<String> {
    row.iter().map(|(_, cell)| cell.text().trim().to_owned()).collect()
}

/// The first row that names `column`, unless that is a lone title above a wider row that does too.
fn find_header(rows: &[(u32, Row)], column: &str) -> Option<usize> {
    let head = || 0..rows.len().min(HEAD_ROWS);
    let mut found = head().filter(|&index| !matching(column, &names_in(&rows[index].1)).is_empty());
    let first = found.next()?;
    Some(found.find(|&next| rows[first].1.len() == 1 && rows[next].1.len() > 1).unwrap_or(first))
}

impl Sheet {
    /// The error lists the columns of the likeliest header.
    fn new(
        name: String,
        mut rows: Vec<(u32, Row)>,
        reading: &Reading,
        warnings: &mut Vec<String>,
    ) -> Result<Self, String> {
        let mut header = Row::new();
        if reading.options.header {
            let Some(index) = find_header(&rows, reading.column()) else {
                let widest = rows.iter().take(HEAD_ROWS).rev().max_by_key(|(_, row)| row.len());
                let names = widest.map(|(_, row)| names_in(row)).unwrap_or_default();
                return Err(find_column(reading.column(), &names).err().unwrap_or_default());
            };
            let number;
            (number, header) = rows.drain(..=index).next_back().expect("it was found");
            if index > 0 {
                warnings.push(format!(
                    "the header of the sheet '{name}' is in row {number}; the rows above it are not copied"
                ));
            }
        }
        let cells = rows.iter().flat_map(|(_, row)| row).chain(&header);
        let used: std::collections::BTreeSet<_> = cells.map(|&(column, _)| column).collect();
        let mut names = vec![String::new(); used.last().map_or(0, |last| last + 1)];
        for ((column, _), name) in header.iter().zip(names_in(&header)) {
            names[*column] = name;
        }
        let columns = filled_in(names).into_iter().enumerate().filter(|(column, _)| used.contains(column));
        Ok(Self { name, columns: columns.collect(), rows: rows.into_iter().map(|(_, row)| row).collect() })
    }
}

fn sheets_of(source: Source, reading: &Reading, warnings: &mut Vec<String>) -> Result<Vec<Sheet>> {
    let mut bytes = Vec::new();
    source.stream()?.read_to_end(&mut bytes)?;
    let mut book = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let (mut sheets, mut left_out, mut first_fault) = (Vec::new(), Vec::new(), None);
    for facts in book.sheets_metadata().to_vec().into_iter().filter(|facts| facts.typ == SheetType::WorkSheet)
    {
        if facts.visible != SheetVisible::Visible {
            left_out.push(format!("'{}' (hidden)", facts.name));
            continue;
        }
        let rows = rows_of(&mut book, &facts.name).map_err(unreadable)?;
        if !rows.is_empty() {
            match Sheet::new(facts.name.clone(), rows, reading, warnings) {
                Ok(sheet) => sheets.push(sheet),
                Err(fault) => {
                    first_fault.get_or_insert(fault);
                    left_out.push(format!("'{}' (no column '{}')", facts.name, reading.column()));
                }
            }
        }
    }
    if sheets.is_empty() {
        return Err(Error::input(first_fault.unwrap_or_else(|| "no visible sheet has any cells".into())));
    }
    warnings.extend((!left_out.is_empty()).then(|| format!("sheets were left out: {}", listed(&left_out))));
    Ok(sheets)
}

/// The rows of all `sheets`, whose columns are joined by name.
fn table_of(sheets: Vec<Sheet>, reading: &Reading) -> Result<RecordBatch> {
    let count = sheets.iter().map(|sheet| sheet.rows.len()).sum();
    let (mut names, mut columns, mut sheet_names) = (Vec::<String>::new(), Vec::new(), Vec::new());
    let has_several = sheets.len() > 1;
    for sheet in sheets {
        let mut places = vec![0; sheet.columns.last().map_or(0, |(last, _)| last + 1)];
        for (index, name) in &sheet.columns {
            let is_free = |place: &usize| {
                sheet.columns.iter().all(|(other, own)| other == index || *own != names[*place])
            };
            places[*index] = matching(name, &names).into_iter().find(is_free).unwrap_or_else(|| {
                names.push(name.clone());
                columns.push(vec![None; count]);
                names.len() - 1
            });
        }
        for row in sheet.rows {
            row.into_iter().for_each(|(index, cell)| columns[places[index]][sheet_names.len()] = Some(cell));
            sheet_names.push(Some(Cell::Text(sheet.name.clone())));
        }
    }
    if has_several {
        names.push(SHEET.into());
        columns.push(sheet_names);
    }
    let (parsed, names) = (matching(reading.column(), &names), filled_in(names));
    let arrays = columns
        .iter()
        .enumerate()
        .map(|(index, cells)| if parsed.contains(&index) { as_text(cells) } else { typed(cells) });
    RecordBatch::try_from_iter_with_nullable(
        names.into_iter().zip(arrays).map(|(name, array)| (name, array, true)),
    )
    .map_err(fault)
}

fn open(source: Source, reading: &Reading) -> Result<(RecordBatch, Selection)> {
    // Without a header, a column may be named by its number alone.
    let (mut reading, mut warnings) = (reading.clone(), Vec::new());
    if !reading.options.header {
        let given = reading.options.column.as_deref().unwrap_or("1").trim().trim_start_matches("column_");
        std::sync::Arc::make_mut(&mut reading.options).column = Some(format!("column_{given}"));
    }
    let table = table_of(sheets_of(source, &reading, &mut warnings)?, &reading)?;
    let mut selection = Selection::of_batches(&table.schema(), std::slice::from_ref(&table), &reading)?;
    selection.warnings.extend(warnings);
    Ok((table, selection))
}

/// The columns that a workbook gives. Their types depend on all its cells.
pub(in crate::io) fn selection(source: Source, reading: &Reading) -> Result<Selection> {
    Ok(open(source, reading)?.1)
}

pub(in crate::io) fn reader<'a>(source: Source, reading: &Reading) -> Result<Box<dyn Reader + 'a>> {
    let (table, selection) = open(source, reading)?;
    let rows = table.project(&selection.needed).map(|rows| LazyBatch::Ready(rows, 0)).map_err(fault);
    Ok(Box::new(Batches::new([rows].into_iter(), selection, reading)))
}
