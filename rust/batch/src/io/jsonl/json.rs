//! JSON, taken apart only as far as needed, so that values keep their spelling.

use std::borrow::Cow;

use serde::Deserializer;
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::io::records::Member;

/// An `object` with the last of `members`, which it lacks, added.
pub(crate) fn with_last(object: &str, members: &[Member]) -> String {
    let Some((member, others)) = members.split_last() else { return object.to_owned() };
    let comma = if others.is_empty() { "" } else { "," };
    format!("{}{comma}{}:{}}}", &object[..object.len() - 1], quote(&member.name), member.value)
}

#[inline]
pub(crate) fn push_string(json: &mut Vec<u8>, text: &str) {
    // Nearly every word needs no escape, and this is faster for those.
    if text.bytes().all(|byte| byte >= b' ' && byte != b'"' && byte != b'\\') {
        json.push(b'"');
        json.extend_from_slice(text.as_bytes());
        json.push(b'"');
    } else {
        serde_json::to_writer(json, text).expect("writing to memory");
    }
}

/// Python writes NaN for a missing value.
pub(crate) fn is_null(value: &str) -> bool {
    matches!(value, "null" | "NaN")
}

pub(crate) fn quote(text: &str) -> String {
    serde_json::to_string(text).expect("a string")
}

/// The text of a JSON string. If it has half of a surrogate pair, the error has U+FFFD for that.
pub(super) fn unquote(string: &str) -> Result<Cow<'_, str>, String> {
    struct Lossy;
    impl Visitor<'_> for Lossy {
        type Value = String;

        fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
            formatter.write_str("a string")
        }

        fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
            // A surrogate comes as three bytes, of which each is replaced.
            Ok(String::from_utf8_lossy(bytes).replace("\u{fffd}\u{fffd}\u{fffd}", "\u{fffd}"))
        }
    }
    if !string.contains('\\') {
        return Ok(string[1..string.len() - 1].into());
    }
    let lossy = |_| serde_json::Deserializer::from_str(string).deserialize_bytes(Lossy).unwrap_or_default();
    serde_json::from_str::<String>(string).map(Cow::from).map_err(lossy)
}

pub(crate) fn unquote_lossy(string: &str) -> Cow<'_, str> {
    unquote(string).unwrap_or_else(Cow::from)
}

/// Collects an array's items, or an object's keys and values by turns.
struct Parts;

impl<'a> Visitor<'a> for Parts {
    type Value = Vec<&'a str>;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut parts = Vec::new();
        while let Some(item) = items.next_element::<&RawValue>()? {
            parts.push(item.get());
        }
        Ok(parts)
    }

    fn visit_map<A: MapAccess<'a>>(self, mut members: A) -> Result<Self::Value, A::Error> {
        let mut parts = Vec::new();
        while let Some((key, value)) = members.next_entry::<&RawValue, &RawValue>()? {
            parts.extend([key.get(), value.get()]);
        }
        Ok(parts)
    }
}

fn strict_parts(json: &str) -> serde_json::Result<Vec<&str>> {
    let mut reader = serde_json::Deserializer::from_str(json);
    let parts = reader.deserialize_any(Parts)?;
    reader.end()?;
    Ok(parts)
}

/// Python writes `NaN` and `Infinity`, which JSON lacks. A copy with numbers of the same length in their
/// place shows where the parts lie.
fn parts(json: &str) -> serde_json::Result<Vec<&str>> {
    strict_parts(json).or_else(|_| {
        let masked = json.replace("NaN", "1e0").replace("Infinity", "1e000000");
        let original = |part: &str| &json[part.as_ptr() as usize - masked.as_ptr() as usize..][..part.len()];
        Ok(strict_parts(&masked)?.into_iter().map(original).collect())
    })
}

/// The items of a valid array.
pub(super) fn items(array: &str) -> Vec<&str> {
    parts(array).unwrap_or_default()
}

/// The names and values in what starts as an object.
pub(super) fn members(object: &str) -> serde_json::Result<Vec<(Cow<'_, str>, &str)>> {
    Ok(parts(object)?.chunks_exact(2).map(|pair| (unquote_lossy(pair[0]), pair[1])).collect())
}
