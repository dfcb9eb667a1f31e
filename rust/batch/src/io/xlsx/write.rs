//! Writes a workbook of one sheet. Text stays text in it, so no cell needs a mark.

use std::io::Write;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{Array, ArrayRef, RecordBatch};
use arrow_cast::cast;
use arrow_schema::{DataType, Field, TimeUnit};
use bytes::Bytes;
use deprs_document::{Check, Error, Result};
use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format, Workbook, Worksheet, XlsxError};

use crate::io::Compression;
use crate::io::arrow::{ArrowEncoder, fault, spelling};
use crate::io::jsonl::json::unquote_lossy;
use crate::io::page::{Encoded, Encoder, Notes, Page, RowPlan};
use crate::io::payload::Payload;
use crate::io::records::TableColumns;
use crate::io::rendered::Numbering;
use crate::io::writer::{Counted, EncodeTask, Target, Writer};

/// Excel's limits. The rows include the header.
const MOST_ROWS: usize = 1 << 20;
const MOST_CHARACTERS: usize = 32_767;
/// Excel shows no more digits of a number than this.
const MOST_DIGITS: usize = 15;
/// Excel counts days from the end of 1899, and counts right from 1 March 1900 to the end of 9999.
const DAYS_BEFORE_1970: f64 = 25_569.0;
const DAYS: std::ops::Range<f64> = 61.0..2_958_466.0;

pub(in crate::io) struct XlsxEncoder {
    columns: ArrowEncoder,
    carried: TableColumns,
}

struct XlsxWriter {
    /// It keeps its rows in a temporary file.
    book: Workbook,
    target: Counted,
    rows: usize,
    carried: TableColumns,
}

fn failure(error: XlsxError) -> Error {
    Error::input(format!("cannot write .xlsx: {error}"))
}

impl XlsxEncoder {
    pub fn new(plan: &RowPlan, carried: &TableColumns, notes: &mut Notes) -> Result<Self> {
        plan.check_flat("a spreadsheet")?;
        Ok(Self { columns: ArrowEncoder::in_memory(plan, carried, notes), carried: carried.clone() })
    }
}

impl Encoder for XlsxEncoder {
    fn encode(&self, plan: &RowPlan, page: &mut Page, notes: &mut Notes, check: Check) -> Result<Encoded> {
        self.columns.encode(plan, page, notes, check)
    }

    fn writer(&self, target: Box<dyn Target>, _: Option<Compression>) -> Result<Box<dyn Writer>> {
        let mut book = Workbook::new();
        let mut start = || {
            // With a fixed date, the same rows give the same bytes.
            book.set_properties(
                &DocProperties::new().set_creation_datetime(&ExcelDateTime::from_ymd(2000, 1, 1)?),
            );
            let (sheet, bold) = (book.add_worksheet_with_constant_memory()?, Format::new().set_bold());
            for (field, column) in self.columns.schema.fields().iter().zip(0..=u16::MAX) {
                sheet.write_string_with_format(0, column, field.name(), &bold)?;
                sheet.set_column_width(column, if field.data_type().is_numeric() { 10 } else { 20 })?;
            }
            sheet.set_freeze_panes(1, 0).map(drop)
        };
        start().map_err(failure)?;
        Ok(Box::new(XlsxWriter {
            book,
            target: Counted { target, bytes: 0 },
            rows: 1,
            carried: self.carried.clone(),
        }))
    }
}

/// How the cells of one column are written.
struct Column<'a> {
    name: &'a str,
    spell: spelling::Speller,
    is_decimal: bool,
    /// Excel has no zones, so only dates and times without one are its own. These are their milliseconds since 1970.
    instants: Option<(ArrayRef, Format)>,
}

impl<'a> Column<'a> {
    fn new(field: &'a Field, values: &ArrayRef, carried: &TableColumns) -> Result<Self> {
        let pattern = match field.data_type() {
            DataType::Date32 | DataType::Date64 => Some("yyyy-mm-dd"),
            DataType::Timestamp(_, None) => Some("yyyy-mm-dd hh:mm:ss"),
            _ => None,
        };
        let instants = pattern.map(|pattern| {
            let instants = cast(values, &DataType::Timestamp(TimeUnit::Millisecond, None))?;
            Ok((cast(&instants, &DataType::Int64)?, Format::new().set_num_format(pattern)))
        });
        Ok(Self {
            name: field.name(),
            spell: spelling::of_column(field, values, carried.annotations.get(field.name()))?,
            is_decimal: field.data_type().is_decimal(),
            instants: instants.transpose().map_err(fault::<arrow_schema::ArrowError>)?,
        })
    }

    /// Writes the value at `index` to the cell at `place`. What Excel has no type for is text, as it is in CSV.
    fn write(
        &self,
        index: usize,
        sheet: &mut Worksheet,
        (row, column): (u32, u16),
        json: &mut Vec<u8>,
    ) -> Result<()> {
        if let Some((instants, format)) =
            self.instants.as_ref().filter(|(instants, _)| instants.is_valid(index))
        {
            let days =
                instants.as_primitive::<Int64Type>().value(index) as f64 / 86_400_000.0 + DAYS_BEFORE_1970;
            if DAYS.contains(&days) {
                return sheet.write_number_with_format(row, column, days, format).map(drop).map_err(failure);
            }
        }
        json.clear();
        (self.spell)(index, json);
        let json = String::from_utf8_lossy(json);
        let is_string = json.starts_with('"');
        let text = if is_string { unquote_lossy(&json) } else { json.as_ref().into() };
        // A long integer is a key, whose last digits must not be lost.
        let is_short = || text.bytes().filter(u8::is_ascii_digit).count() <= MOST_DIGITS;
        let is_number =
            if is_string { self.is_decimal && is_short() } else { text.contains(['.', 'e']) || is_short() };
        let written = match (&*json, text.parse::<f64>()) {
            ("null", _) => return Ok(()),
            ("true" | "false", _) => sheet.write_boolean(row, column, json == "true"),
            (_, Ok(number)) if is_number => sheet.write_number(row, column, number),
            _ if text.len() > MOST_CHARACTERS && text.encode_utf16().count() > MOST_CHARACTERS => {
                return Err(Error::input(format!(
                    "a cell of the column '{}' has more than the {MOST_CHARACTERS} characters that Excel holds; leave \
                     the column out with --keep, or write CSV or Parquet",
                    self.name
                )));
            }
            _ => sheet.write_string(row, column, text),
        };
        written.map(drop).map_err(failure)
    }
}

impl XlsxWriter {
    fn write_batch(&mut self, batch: &RecordBatch) -> Result<()> {
        let fields = batch.schema_ref().fields().iter().zip(batch.columns());
        let columns: Vec<_> =
            fields.map(|(field, values)| Column::new(field, values, &self.carried)).collect::<Result<_>>()?;
        let (sheet, mut json) = (self.book.worksheet_from_index(0).map_err(failure)?, Vec::new());
        for index in 0..batch.num_rows() {
            for (column, number) in columns.iter().zip(0..=u16::MAX) {
                column.write(index, sheet, ((self.rows + index) as u32, number), &mut json)?;
            }
        }
        self.rows += batch.num_rows();
        Ok(())
    }
}

impl Writer for XlsxWriter {
    fn gather(&mut self, payload: Payload, _: Numbering) -> Result<Option<EncodeTask>> {
        let Payload::Columns(batches, _) = payload else { unreachable!("a sheet is written from columns") };
        if self.rows + batches.iter().map(RecordBatch::num_rows).sum::<usize>() > MOST_ROWS {
            return Err(Error::input(format!(
                "the result has more than the {} rows that a sheet holds; write CSV or Parquet, or a folder of parts with \
                 -o FOLDER/ --to xlsx",
                MOST_ROWS - 1
            )));
        }
        batches.iter().try_for_each(|batch| self.write_batch(batch)).map(|()| None)
    }

    fn finish(&mut self) -> Result<Option<EncodeTask>> {
        Ok(None)
    }

    fn append(&mut self, _: Bytes) -> Result<()> {
        unreachable!("it hands out no task")
    }

    /// No reader can use a part of the file.
    fn flush(&mut self) -> Result<()> {
        Ok(())
    }

    fn close(mut self: Box<Self>) -> Result<(Box<dyn Target>, u64)> {
        self.target.write_all(&self.book.save_to_buffer().map_err(failure)?)?;
        Ok((self.target.target, self.target.bytes))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use arrow_array::NullArray;

    use super::*;
    use crate::io::AtomicFile;

    #[test]
    fn rows_beyond_a_sheet_are_refused_and_leave_no_file() {
        let (folder, plan) = (tempfile::tempdir().unwrap(), RowPlan { is_flat: true, ..RowPlan::default() });
        let encoder = XlsxEncoder::new(&plan, &TableColumns::default(), &mut Notes::default()).unwrap();
        let file = AtomicFile::new(folder.path().join("a.xlsx")).unwrap();
        let mut writer = encoder.writer(Box::new(file), None).unwrap();
        let mut gather = |rows| {
            let batch =
                RecordBatch::try_from_iter([("a", Arc::new(NullArray::new(rows)) as ArrayRef)]).unwrap();
            writer.gather(Payload::Columns(vec![batch], 0), Numbering::default()).map(drop)
        };
        gather(MOST_ROWS - 1).unwrap();
        assert!(gather(1).unwrap_err().to_string().contains("1048575 rows"));
        drop(writer);
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    }
}
