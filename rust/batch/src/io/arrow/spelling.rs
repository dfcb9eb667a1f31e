//! Arrow's values as JSON. Dates, times and durations are as in ISO 8601, decimals are strings without an
//! exponent, bytes are Base64, maps are lists of pairs, NaN is null, and an infinity is the string "Infinity".

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::timezone::Tz;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{Array, ArrayRef};
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::extension::{ExtensionType, Uuid};
use arrow_schema::{DataType, Field, TimeUnit};
use base64::Engine;
use chrono::{DateTime, NaiveDateTime, Offset, TimeZone};
use deprs_document::{Error, Result};
use parquet::basic::{ConvertedType, LogicalType};
use parquet::schema::types::{Type, TypePtr};

use crate::io::jsonl::json::push_string;

/// Adds the JSON of a row's value.
pub(crate) type Speller = Box<dyn Fn(usize, &mut Vec<u8>)>;

/// The Parquet types of the leaves that are still to come.
type Leaves<'a> = std::vec::IntoIter<&'a Type>;

/// The speller of a column, whose type in Parquet is `annotation` if that says more than Arrow's.
pub(in crate::io) fn of_column(
    field: &Field,
    column: &ArrayRef,
    annotation: Option<&TypePtr>,
) -> Result<Speller> {
    let mut leaves = Vec::new();
    let unspellable = annotation.map_or(Ok(()), |kind| list_leaves(kind, &mut leaves));
    unspellable
        .and_then(|()| speller(field, column, &mut leaves.into_iter()))
        .map_err(|kind| refusal(field.name(), &kind))
}

/// The error for a column of a `kind` that has no spelling.
pub(super) fn refusal(column: &str, kind: &str) -> Error {
    Error::input(format!(
        "the column '{column}' holds {kind}, which text cannot; write Parquet, or name the other columns with --keep"
    ))
}

fn list_leaves<'a>(kind: &'a Type, leaves: &mut Vec<&'a Type>) -> Result<(), String> {
    match kind.get_basic_info().logical_type_ref() {
        Some(LogicalType::Variant { .. }) => return Err("a VARIANT".into()),
        Some(LogicalType::Geometry { .. } | LogicalType::Geography { .. }) => return Err("a GEOMETRY".into()),
        _ if kind.is_primitive() => leaves.push(kind),
        _ => kind.get_fields().iter().try_for_each(|field| list_leaves(field, leaves))?,
    }
    Ok(())
}

/// The error is the name of a type that has no spelling.
fn speller(field: &Field, column: &ArrayRef, leaves: &mut Leaves) -> Result<Speller, String> {
    let as_type = |kind: DataType| cast(column, &kind).map_err(|_| column.data_type().to_string());
    let spell: Speller = match column.data_type() {
        DataType::Dictionary(_, values) => return speller(field, &as_type((**values).clone())?, leaves),
        DataType::Struct(fields) => {
            object(fields.iter().map(|field| &**field).zip(column.as_struct().columns()), leaves)?
        }
        DataType::Map(..) => {
            let (map, entries) = (column.as_map().clone(), column.as_map().entries());
            let key = speller(&entries.fields()[0], entries.column(0), leaves)?;
            let value = speller(&entries.fields()[1], entries.column(1), leaves)?;
            let pair = Box::new(move |entry: usize, json: &mut Vec<u8>| {
                json.push(b'[');
                key(entry, json);
                json.push(b',');
                value(entry, json);
                json.push(b']');
            });
            list(move |row| map.offsets()[row] as usize..map.offsets()[row + 1] as usize, pair)
        }
        DataType::List(item)
        | DataType::LargeList(item)
        | DataType::ListView(item)
        | DataType::LargeListView(item)
        | DataType::FixedSizeList(item, _) => {
            let lists = as_type(DataType::LargeList(item.clone()))?.as_list::<i64>().clone();
            let (first, last) = (lists.offsets()[0] as usize, lists.offsets()[lists.len()] as usize);
            let items = speller(item, &lists.values().slice(first, last - first), leaves)?;
            list(
                move |row| lists.offsets()[row] as usize - first..lists.offsets()[row + 1] as usize - first,
                items,
            )
        }
        _ => leaf(field, column, leaves.next()).ok_or_else(|| column.data_type().to_string())?,
    };
    let nulls = column.logical_nulls();
    Ok(Box::new(move |row, json| match &nulls {
        Some(nulls) if nulls.is_null(row) => json.extend(b"null"),
        _ => spell(row, json),
    }))
}

fn object<'a>(
    fields: impl Iterator<Item = (&'a Field, &'a ArrayRef)>,
    leaves: &mut Leaves,
) -> Result<Speller, String> {
    let members = fields.map(|(field, column)| Ok((field.name().clone(), speller(field, column, leaves)?)));
    let members: Vec<_> = members.collect::<Result<_, String>>()?;
    Ok(Box::new(move |row, json| {
        json.push(b'{');
        for (index, (name, spell)) in members.iter().enumerate() {
            json.extend((index > 0).then_some(b','));
            push_string(json, name);
            json.push(b':');
            spell(row, json);
        }
        json.push(b'}');
    }))
}

fn list(items_of: impl Fn(usize) -> Range<usize> + 'static, spell: Speller) -> Speller {
    Box::new(move |row, json| {
        json.push(b'[');
        for (index, item) in items_of(row).enumerate() {
            json.extend((index > 0).then_some(b','));
            spell(item, json);
        }
        json.push(b']');
    })
}

fn string(text_of: impl Fn(usize) -> String + 'static) -> Option<Speller> {
    Some(Box::new(move |row, json| push_string(json, &text_of(row))))
}

fn leaf(field: &Field, column: &ArrayRef, parquet: Option<&Type>) -> Option<Speller> {
    use DataType::*;
    let info = parquet.map(Type::get_basic_info);
    let as_type = |kind: DataType| cast(column, &kind).ok();
    let ticks = || Some(as_type(Int64)?.as_primitive::<Int64Type>().values().clone());
    let shown = |column: ArrayRef| {
        move |row| {
            ArrayFormatter::try_new(&column, &FormatOptions::new())
                .map_or(String::new(), |shown| shown.value(row).to_string())
        }
    };
    match column.data_type().clone() {
        Null => Some(Box::new(|_, _| {})),
        Utf8 | LargeUtf8 | Utf8View => {
            let texts = as_type(Utf8View)?.as_string_view().clone();
            Some(Box::new(move |row, json| push_string(json, texts.value(row))))
        }
        Int8 | Int16 | Int32 | Int64 | UInt8 | UInt16 | UInt32 => {
            let numbers = ticks()?;
            Some(Box::new(move |row, json| json.extend(itoa::Buffer::new().format(numbers[row]).as_bytes())))
        }
        Boolean | UInt64 => {
            let text_of = shown(column.clone());
            Some(Box::new(move |row, json| json.extend(text_of(row).as_bytes())))
        }
        Float16 | Float32 | Float64 => {
            let numbers = as_type(Float64)?.as_primitive::<Float64Type>().values().clone();
            Some(Box::new(move |row, json| match numbers[row] {
                f64::INFINITY => push_string(json, "Infinity"),
                f64::NEG_INFINITY => push_string(json, "-Infinity"),
                number => serde_json::to_writer(json, &number).expect("writing to memory"),
            }))
        }
        Decimal32(..) | Decimal64(..) | Decimal128(..) | Decimal256(..) => string(shown(column.clone())),
        FixedSizeBinary(_) | Binary | LargeBinary | BinaryView => {
            let spell = match info {
                Some(info) if info.converted_type() == ConvertedType::INTERVAL => interval,
                Some(info) if info.converted_type() == ConvertedType::ENUM => {
                    |bytes: &[u8]| String::from_utf8_lossy(bytes).into()
                }
                _ if field.extension_type_name() == Some(Uuid::NAME) => uuid,
                _ => |bytes: &[u8]| base64::engine::general_purpose::STANDARD.encode(bytes),
            };
            let bytes = as_type(LargeBinary)?.as_binary::<i64>().clone();
            string(move |row| spell(bytes.value(row)))
        }
        kind @ (Date32 | Date64) => {
            let (ticks, per_day) = (ticks()?, if kind == Date32 { 1 } else { 86_400_000 });
            string(move |row| {
                instant(ticks[row].div_euclid(per_day) * 86_400, TimeUnit::Second)
                    .map_or_else(|| endless(ticks[row]), |time| time.date().to_string())
            })
        }
        Time32(unit) | Time64(unit) => {
            let is_utc = matches!(info.and_then(|info| info.logical_type_ref()), Some(LogicalType::Time(time)) if time.is_adjusted_to_u_t_c);
            let (ticks, zone) = (ticks()?, if is_utc { "+00:00" } else { "" });
            string(move |row| {
                instant(ticks[row], unit)
                    .map_or_else(|| endless(ticks[row]), |time| format!("{}{zone}", clock(time)))
            })
        }
        Timestamp(unit, zone) => {
            let (ticks, zone) = (ticks()?, zone.map(|zone| zone.parse::<Tz>()).transpose().ok()?);
            string(move |row| {
                let Some(time) = instant(ticks[row], unit) else { return endless(ticks[row]) };
                let offset = zone.map(|zone| zone.offset_from_utc_datetime(&time).fix());
                let local = offset.and_then(|offset| time.checked_add_offset(offset)).unwrap_or(time);
                format!(
                    "{}T{}{}",
                    local.date(),
                    clock(local),
                    offset.map(|offset| offset.to_string()).unwrap_or_default()
                )
            })
        }
        Duration(unit) => {
            let ticks = ticks()?;
            string(move |row| {
                format!(
                    "{}PT{}",
                    if ticks[row] < 0 { "-" } else { "" },
                    seconds(ticks[row].unsigned_abs(), unit)
                )
            })
        }
        _ => None,
    }
}

fn digits(unit: TimeUnit) -> u32 {
    match unit {
        TimeUnit::Second => 0,
        TimeUnit::Millisecond => 3,
        TimeUnit::Microsecond => 6,
        TimeUnit::Nanosecond => 9,
    }
}

/// None beyond a quarter of a million years, where databases keep their infinities.
fn instant(ticks: i64, unit: TimeUnit) -> Option<NaiveDateTime> {
    let per_second = 10_i64.pow(digits(unit));
    let nanoseconds = ticks.rem_euclid(per_second) * 10_i64.pow(9 - digits(unit));
    Some(DateTime::from_timestamp(ticks.div_euclid(per_second), nanoseconds as u32)?.naive_utc())
}

fn endless(ticks: i64) -> String {
    (if ticks < 0 { "-infinity" } else { "infinity" }).into()
}

/// Spells a time with no decimals, or with six or nine.
fn clock(time: NaiveDateTime) -> String {
    let pattern = match time.and_utc().timestamp_subsec_nanos() {
        0 => "%H:%M:%S",
        nanoseconds if nanoseconds % 1000 == 0 => "%H:%M:%S%.6f",
        _ => "%H:%M:%S%.9f",
    };
    time.format(pattern).to_string()
}

fn seconds(ticks: u64, unit: TimeUnit) -> String {
    let (per_second, width) = (10_u64.pow(digits(unit)), digits(unit) as usize);
    let decimals = format!(".{:0width$}", ticks % per_second);
    format!("{}{}S", ticks / per_second, decimals.trim_end_matches('0').trim_end_matches('.'))
}

/// Parquet's INTERVAL is months, days and milliseconds.
fn interval(bytes: &[u8]) -> String {
    let part = |index: usize| bytes.as_chunks().0.get(index).map_or(0, |&part| u32::from_le_bytes(part));
    let dates = [(part(0), 'M'), (part(1), 'D')].into_iter().filter(|&(count, _)| count > 0);
    let dates: String = dates.map(|(count, unit)| format!("{count}{unit}")).collect();
    let has_time = part(2) > 0 || dates.is_empty();
    format!(
        "P{dates}{}",
        if has_time { format!("T{}", seconds(part(2).into(), TimeUnit::Millisecond)) } else { String::new() }
    )
}

fn uuid(bytes: &[u8]) -> String {
    let digits = bytes
        .iter()
        .enumerate()
        .map(|(index, byte)| format!("{}{byte:02x}", if [4, 6, 8, 10].contains(&index) { "-" } else { "" }));
    digits.collect()
}
