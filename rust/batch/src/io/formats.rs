//! The list of formats. A new one needs its folder, and its cases here.

use deprs_document::{Error, Result};
use serde::{Deserialize, Serialize};

use super::arrow::Selection;
use super::page::{Encoder, RowPlan};
use super::records::{Reader, Reading, TableColumns};
use super::source::Source;
use super::{conllu, csv, jsonl, parquet, text, xlsx};

/// A format of files, under its name on the command line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// CoNLL-U, CoNLL-U Plus, CoNLL-X, CoNLL-2009, or ID and FORM alone.
    Conllu,
    /// A word per line: form, tag and optionally head and label.
    Malt,
    /// A sentence per block: lines of forms, tags, optionally labels, and heads.
    Mst,
    /// A word per line, with the tag of its named entity.
    Iob2,
    /// Running text.
    Text,
    /// A sentence per line.
    Lines,
    /// A sentence per line, with spaces between its tokens.
    Tokens,
    /// A JSON object per line.
    Jsonl,
    /// One JSON array of objects.
    Json,
    /// Rows of cells, usually between commas.
    Csv,
    /// Rows of cells, usually between tabs.
    Tsv,
    /// Apache Parquet.
    Parquet,
    /// Excel's workbook.
    Xlsx,
}

/// What a format's records are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Layout {
    /// Sentences whose words are given.
    Treebank,
    /// Paragraphs or lines.
    Text,
    /// Rows with named columns.
    Table,
}

/// What callers need to know of a format.
#[derive(Clone, Copy, Serialize)]
pub struct Facts {
    name: Format,
    layout: Layout,
    endings: &'static [&'static str],
    is_written: bool,
    /// Whether its columns must be known before its first row is written.
    needs_schema: bool,
}

const fn read(name: Format, layout: Layout, endings: &'static [&'static str]) -> Facts {
    Facts { name, layout, endings, is_written: false, needs_schema: false }
}

const fn with_schema(name: Format, endings: &'static [&'static str]) -> Facts {
    Facts { is_written: true, needs_schema: true, ..read(name, Layout::Table, endings) }
}

impl Format {
    /// Every format.
    pub const ALL: [Facts; 13] = [
        Facts { is_written: true, ..read(Self::Conllu, Layout::Treebank, &["conllu", "conll", "conllx"]) },
        read(Self::Malt, Layout::Treebank, &["malt", "tab"]),
        read(Self::Mst, Layout::Treebank, &["mst"]),
        read(Self::Iob2, Layout::Treebank, &["iob2", "iob", "bio"]),
        read(Self::Text, Layout::Text, &["txt"]),
        read(Self::Lines, Layout::Text, &[]),
        read(Self::Tokens, Layout::Text, &[]),
        Facts { is_written: true, ..read(Self::Jsonl, Layout::Table, &["jsonl", "ndjson"]) },
        Facts { is_written: true, ..read(Self::Json, Layout::Table, &["json"]) },
        with_schema(Self::Csv, &["csv"]),
        with_schema(Self::Tsv, &["tsv"]),
        with_schema(Self::Parquet, &["parquet"]),
        with_schema(Self::Xlsx, &["xlsx"]),
    ];

    /// What its records are.
    pub fn layout(self) -> Layout {
        Self::ALL.iter().find(|facts| facts.name == self).expect("every format is listed").layout
    }

    /// Whether a file's first line names its columns, which all hold text.
    pub(crate) fn has_header(self) -> bool {
        matches!(self, Self::Csv | Self::Tsv)
    }

    /// The columns that a file gives, if it declares them with their types.
    pub(super) fn declared_columns(self, source: Source, reading: &Reading) -> Result<Option<Selection>> {
        match self {
            Self::Parquet => parquet::selection(source, reading).map(Some),
            Self::Xlsx => xlsx::selection(source, reading).map(Some),
            _ => Ok(None),
        }
    }

    pub(super) fn reader<'a>(self, source: Source<'a>, reading: &Reading) -> Result<Box<dyn Reader + 'a>> {
        match self {
            Self::Conllu | Self::Malt | Self::Mst | Self::Iob2 => conllu::reader(self, source, reading),
            Self::Text | Self::Lines | Self::Tokens => text::reader(self, source, reading),
            Self::Jsonl => jsonl::reader(source, reading),
            Self::Csv => csv::reader(b',', source, reading),
            Self::Tsv => csv::reader(b'\t', source, reading),
            Self::Parquet => parquet::reader(source, reading),
            Self::Json => jsonl::array::reader(source, reading),
            Self::Xlsx => xlsx::reader(source, reading),
        }
    }

    /// `columns` are the inferred schema, if the format needs one.
    pub(crate) fn encoder(
        self,
        plan: &RowPlan,
        columns: &TableColumns,
        notes: &mut super::Notes,
    ) -> Result<Box<dyn Encoder>> {
        Ok(match self {
            Self::Conllu => Box::new(conllu::ConlluEncoder),
            Self::Jsonl => Box::new(jsonl::JsonEncoder { is_array: false }),
            Self::Json => Box::new(jsonl::JsonEncoder { is_array: true }),
            Self::Csv => Box::new(csv::CsvEncoder::new(b',', plan, columns, notes)?),
            Self::Tsv => Box::new(csv::CsvEncoder::new(b'\t', plan, columns, notes)?),
            Self::Parquet => Box::new(parquet::ParquetEncoder::new(plan, columns, notes)?),
            Self::Xlsx => Box::new(xlsx::XlsxEncoder::new(plan, columns, notes)?),
            _ => return Err(Error::Argument(format!("{self:?} is only read"))),
        })
    }
}
