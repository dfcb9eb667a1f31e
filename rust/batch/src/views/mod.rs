//! The views: what a run can make of each parsed sentence, as rows.

mod entities;
mod matches;
mod opinions;
mod triples;
pub(crate) mod words;

pub use entities::EntityRows;
pub use matches::{ConcordanceRows, KeyRows, MatchRows, Requests};
pub use opinions::OpinionRows;
pub use triples::TripleRows;
pub(crate) use words::Words;

use deprs_document::view::{Field, Kind, Located, Value};
use deprs_rules::Surface;

/// A text that stands beside each of many rows is cut at this size, so that the output stays linear.
const MOST_REPEATED_BYTES: usize = 4000;

/// The start of a `text` that is repeated.
pub(crate) fn excerpt(text: &str) -> &str {
    let end = (0..=MOST_REPEATED_BYTES.min(text.len())).rfind(|&end| text.is_char_boundary(end));
    &text[..end.unwrap_or(0)]
}

fn text(value: Option<&str>) -> Value<'_> {
    value.map_or(Value::Null, Value::Text)
}

fn extent_fields(name: &str) -> [Field; 2] {
    ["start", "end"].map(|side| Field::new(format!("{name}_{side}"), Kind::Integer))
}

/// The first columns of a view's rows, which say where a thing was found.
fn sentence_fields() -> Vec<Field> {
    vec![
        Field::new("sentence", Kind::Integer),
        Field::new("sent_id", Kind::Text),
        Field::new("sentence_text", Kind::Text),
    ]
}

fn sentence_values<'a>(located: Located<'a>, surface: &'a Surface) -> Vec<Value<'a>> {
    let mut values = Vec::with_capacity(24);
    values.extend([
        Value::Integer(located.number),
        sent_id(located),
        Value::Text(excerpt(surface.sentence_text())),
    ]);
    values
}

fn sent_id(located: Located<'_>) -> Value<'_> {
    text(located.batch.comment(located.sentence, "sent_id"))
}
