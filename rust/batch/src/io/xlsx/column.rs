//! The one Arrow type that holds all the cells of a column.

use std::sync::Arc;

use arrow_array::types::Date32Type;
use arrow_array::{
    ArrayRef, BooleanArray, Date32Array, DurationMillisecondArray, Float64Array, Int64Array,
    LargeStringArray, Time32MillisecondArray, TimestampMillisecondArray,
};
use calamine::Data;
use chrono::{NaiveDateTime, NaiveTime, Timelike};

/// Above this, a float does not hold every integer.
const MOST_EXACT: f64 = (1u64 << 53) as f64;

/// A cell's value. An error such as `#N/A` is none.
#[derive(Clone, Debug)]
pub(super) enum Cell {
    Text(String),
    Number(f64),
    Boolean(bool),
    Instant(NaiveDateTime),
    Time(NaiveTime),
    Milliseconds(i64),
}

impl Cell {
    pub fn of(data: Data) -> Option<Self> {
        Some(match data {
            Data::Empty | Data::Error(_) => return None,
            Data::String(text) if text.is_empty() => return None,
            Data::String(text) | Data::DurationIso(text) => Self::Text(text),
            Data::Int(number) => Self::Number(number as f64),
            Data::Float(number) => Self::Number(number),
            Data::Bool(truth) => Self::Boolean(truth),
            Data::DateTimeIso(text) => text.parse().map_or(Self::Text(text), Self::Instant),
            Data::DateTime(time) if time.is_duration() => {
                Self::Milliseconds(time.as_duration()?.num_milliseconds())
            }
            Data::DateTime(time) => match time.as_datetime() {
                Some(instant) if (0.0..1.0).contains(&time.as_f64()) => Self::Time(instant.time()),
                Some(instant) => Self::Instant(instant),
                None => Self::Number(time.as_f64()),
            },
        })
    }

    /// Dates and times are spelled as in ISO 8601.
    pub fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Number(number) => number.to_string(),
            Self::Boolean(truth) => truth.to_string(),
            Self::Instant(instant) if instant.time() == NaiveTime::MIN => instant.date().to_string(),
            Self::Instant(instant) => format!("{}T{}", instant.date(), instant.time()),
            Self::Time(time) => time.to_string(),
            Self::Milliseconds(length) => format!("PT{}S", *length as f64 / 1000.0),
        }
    }
}

/// `cells` as an array of one kind of value, if `value` gives one for each that is filled.
fn all<T, A>(cells: &[Option<Cell>], value: impl Fn(&Cell) -> Option<T>) -> Option<ArrayRef>
where
    A: FromIterator<Option<T>> + arrow_array::Array + 'static,
{
    let values = cells.iter().map(|cell| cell.as_ref().map_or(Some(None), |cell| value(cell).map(Some)));
    Some(Arc::new(values.collect::<Option<A>>()?))
}

/// The cells in their own type, if they share one, and otherwise as text.
pub(super) fn typed(cells: &[Option<Cell>]) -> ArrayRef {
    let number = |cell: &Cell| if let Cell::Number(number) = cell { Some(*number) } else { None };
    let instant = |cell: &Cell| if let Cell::Instant(instant) = cell { Some(*instant) } else { None };
    let integer = |cell: &Cell| number(cell).filter(|own| own.fract() == 0.0 && own.abs() <= MOST_EXACT);
    let day = |cell: &Cell| instant(cell).filter(|own| own.time() == NaiveTime::MIN);
    let time = |cell: &Cell| if let Cell::Time(time) = cell { Some(*time) } else { None };
    let milliseconds =
        |time: NaiveTime| (time.num_seconds_from_midnight() * 1000 + time.nanosecond() / 1_000_000) as i32;
    if cells.iter().all(Option::is_none) {
        return as_text(cells);
    }
    all::<_, Int64Array>(cells, |cell| integer(cell).map(|own| own as i64))
        .or_else(|| all::<_, Float64Array>(cells, number))
        .or_else(|| {
            all::<_, BooleanArray>(
                cells,
                |cell| if let Cell::Boolean(own) = cell { Some(*own) } else { None },
            )
        })
        .or_else(|| {
            all::<_, Date32Array>(cells, |cell| day(cell).map(|own| Date32Type::from_naive_date(own.date())))
        })
        .or_else(|| {
            all::<_, TimestampMillisecondArray>(cells, |cell| {
                Some(instant(cell)?.and_utc().timestamp_millis())
            })
        })
        .or_else(|| all::<_, Time32MillisecondArray>(cells, |cell| time(cell).map(milliseconds)))
        .or_else(|| {
            all::<_, DurationMillisecondArray>(cells, |cell| {
                if let Cell::Milliseconds(own) = cell { Some(*own) } else { None }
            })
        })
        .unwrap_or_else(|| as_text(cells))
}

pub(super) fn as_text(cells: &[Option<Cell>]) -> ArrayRef {
    Arc::new(cells.iter().map(|cell| cell.as_ref().map(Cell::text)).collect::<LargeStringArray>())
}
