//! Columns of categories. Readers take the categories, and their order, from a column's dictionary page. The library
//! fills that as values come, so such a column is encoded again here, with the input's dictionary.

use std::collections::HashMap;
use std::io::Write;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, RecordBatch, make_array};
use arrow_schema::DataType;
use bytes::Bytes;
use parquet::basic::{Compression, Encoding};
use parquet::column::page::{CompressedPage, Page, PageWriter};
use parquet::column::reader::get_typed_column_reader;
use parquet::data_type::ByteArrayType;
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::reader::RowGroupReader;
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};

/// A dictionary of more entries than this only saves space, unless it is said to be ordered.
const MOST_CATEGORIES: usize = 10_000;

/// Adds each leaf of `array` in Parquet's order: its dictionary, if it has one of categories.
fn list_leaves(array: &ArrayRef, is_ordered: bool, leaves: &mut Vec<Option<ArrayRef>>) {
    use DataType::{FixedSizeList, LargeList, LargeListView, List, ListView, Map, Struct};
    let fields = match array.data_type() {
        Struct(fields) => &fields[..],
        List(item)
        | LargeList(item)
        | ListView(item)
        | LargeListView(item)
        | FixedSizeList(item, _)
        | Map(item, _) => std::slice::from_ref(item),
        _ => {
            let values = array.as_any_dictionary_opt().map(|dictionary| dictionary.values().clone());
            return leaves.push(values.filter(|values| is_ordered || values.len() <= MOST_CATEGORIES));
        }
    };
    for (field, child) in fields.iter().zip(array.to_data().child_data()) {
        list_leaves(&make_array(child.clone()), field.dict_is_ordered() == Some(true), leaves);
    }
}

/// For each leaf of `batches`, their different dictionaries of categories, in order. Most leaves have none.
pub(super) fn dictionaries_of(batches: &[RecordBatch]) -> Vec<Vec<ArrayRef>> {
    let mut all: Vec<Vec<ArrayRef>> = Vec::new();
    for batch in batches {
        let mut leaves = Vec::new();
        for (field, column) in batch.schema_ref().fields().iter().zip(batch.columns()) {
            list_leaves(column, field.dict_is_ordered() == Some(true), &mut leaves);
        }
        all.resize(leaves.len(), Vec::new());
        for (known, values) in all.iter_mut().zip(leaves) {
            known.extend(values.filter(|values| known.last() != Some(values)));
        }
    }
    all
}

/// Adds `numbers` of so many `bits` in Parquet's hybrid encoding, as one packed run.
fn push_packed(page: &mut Vec<u8>, numbers: impl ExactSizeIterator<Item = u32>, bits: u32) {
    let groups = numbers.len().div_ceil(8);
    let mut header = groups << 1 | 1;
    while header >= 0x80 {
        page.push(header as u8 | 0x80);
        header >>= 7;
    }
    page.push(header as u8);
    let (mut waiting, mut waiting_bits) = (0u64, 0);
    for number in numbers.chain(std::iter::repeat(0)).take(8 * groups) {
        waiting |= u64::from(number) << waiting_bits;
        waiting_bits += bits;
        while waiting_bits >= 8 {
            page.push(waiting as u8);
            (waiting, waiting_bits) = (waiting >> 8, waiting_bits - 8);
        }
    }
}

fn bits_for(largest: usize) -> u32 {
    (usize::BITS - largest.leading_zeros()).max(1)
}

/// The leaf at `index` of `group` with all the entries of `dictionaries` in its own, and its metadata.
pub(super) fn with_dictionary(
    group: &dyn RowGroupReader,
    index: usize,
    dictionaries: &[ArrayRef],
) -> Result<(Bytes, ColumnChunkMetaData)> {
    let (old, rows) = (group.metadata().column(index), group.metadata().num_rows() as usize);
    let (mut definitions, mut repetitions, mut values) = (Vec::new(), Vec::new(), Vec::new());
    let mut reader = get_typed_column_reader::<ByteArrayType>(group.get_column_reader(index)?);
    reader.read_records(rows, Some(&mut definitions), Some(&mut repetitions), &mut values)?;

    let entries: Vec<_> = dictionaries
        .iter()
        .map(|own| arrow_cast::cast(own, &DataType::LargeBinary))
        .collect::<Result<_, _>>()?;
    let entries = entries.iter().flat_map(|own| own.as_binary::<i64>().iter().flatten());
    let (mut numbers, mut dictionary) = (HashMap::new(), Vec::new());
    for entry in entries.chain(values.iter().map(|value| value.data())) {
        let next = numbers.len() as u32;
        if *numbers.entry(entry).or_insert(next) == next {
            dictionary.extend((entry.len() as u32).to_le_bytes());
            dictionary.extend(entry);
        }
    }
    let mut data = Vec::new();
    let column = old.column_descr();
    for (levels, most) in [(repetitions, column.max_rep_level()), (definitions, column.max_def_level())] {
        if most > 0 {
            let mut packed = Vec::new();
            push_packed(&mut packed, levels.iter().map(|&level| level as u32), bits_for(most as usize));
            data.extend((packed.len() as u32).to_le_bytes().into_iter().chain(packed));
        }
    }
    let bits = bits_for(numbers.len().saturating_sub(1));
    data.push(bits as u8);
    push_packed(&mut data, values.iter().map(|value| numbers[value.data()]), bits);

    let pages = [
        Page::DictionaryPage {
            buf: dictionary.into(),
            num_values: numbers.len() as u32,
            encoding: Encoding::PLAIN,
            is_sorted: false,
        },
        Page::DataPage {
            buf: data.into(),
            num_values: old.num_values() as u32,
            encoding: Encoding::RLE_DICTIONARY,
            def_level_encoding: Encoding::RLE,
            rep_level_encoding: Encoding::RLE,
            statistics: None,
        },
    ];
    let (mut chunk, mut data_offset) = (TrackedWrite::new(Vec::new()), 0);
    for page in pages {
        let size = page.buffer().len();
        data_offset =
            SerializedPageWriter::new(&mut chunk).write_page(CompressedPage::new(page, size))?.offset;
    }
    chunk.flush()?;
    let bytes = Bytes::from(chunk.into_inner()?);
    let mut metadata = ColumnChunkMetaData::builder(old.column_descr_ptr())
        .set_compression(Compression::UNCOMPRESSED)
        .set_encodings(vec![Encoding::PLAIN, Encoding::RLE, Encoding::RLE_DICTIONARY])
        .set_num_values(old.num_values())
        .set_total_compressed_size(bytes.len() as i64)
        .set_total_uncompressed_size(bytes.len() as i64)
        .set_dictionary_page_offset(Some(0))
        .set_data_page_offset(data_offset as i64);
    if let Some(statistics) = old.statistics() {
        metadata = metadata.set_statistics(statistics.clone());
    }
    Ok((bytes, metadata.build()?))
}
