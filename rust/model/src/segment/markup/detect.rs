//! Tells a text that is plainly HTML from one that only has a `<` or a `&`.

use super::elements::{Element, is_void};
use super::html::character_reference;

/// Whether `text` has an element with both its tags, or a tag that nobody types as prose.
pub(super) fn has_tags(text: &str) -> bool {
    let mut opened: Vec<String> = Vec::new();
    memchr::memchr_iter(b'<', text.as_bytes()).any(|at| {
        let (is_end, tag) =
            text[at + 1..].strip_prefix('/').map_or((false, &text[at + 1..]), |tag| (true, tag));
        let (name, rest) = tag.split_at(tag.bytes().take(12).take_while(u8::is_ascii_alphanumeric).count());
        let name = name.to_ascii_lowercase();
        // `<s>` and `</s>` stand around sentences in much plain text.
        if name == "s" || Element::named(name.as_bytes()).is_none() {
            return false;
        }
        let inside = rest
            .bytes()
            .take(2000)
            .position(|byte| byte == b'>' || byte == b'<')
            .filter(|&end| rest.as_bytes()[end] == b'>');
        let Some(inside) = inside.map(|end| &rest[..end]) else { return false };
        let is_bare = inside.trim().trim_end_matches('/').is_empty();
        let has_attribute = inside.starts_with(char::is_whitespace)
            && (inside.contains("=\"")
                || inside.contains("='")
                || inside.contains("href=")
                || inside.contains("src="));
        if is_end {
            return is_bare && opened.contains(&name);
        }
        // "the <p> tag" is prose, but "end.<p>Next" is not.
        let touches = !text[..at].ends_with(' ') || !rest[inside.len() + 1..].starts_with(' ');
        let is_break =
            is_bare && (inside.contains('/') || touches) && matches!(&*name, "br" | "hr" | "p" | "li");
        let name_bytes = name.as_bytes();
        if !opened.contains(&name) {
            opened.push(name.clone());
        }
        // Prose may name a tag with its attributes, as it would any word. One that is closed counts at its end.
        is_break
            || (has_attribute
                && (is_void(name_bytes)
                    || !is_named_in_prose(text, at, at + 1 + name_bytes.len() + inside.len() + 1)))
    })
}

/// Whether the tag from `start` to `end` stands in `text` as a word does.
fn is_named_in_prose(text: &str, start: usize, end: usize) -> bool {
    let is_edge = |c: char| c.is_whitespace() || matches!(c, '`' | '"' | '\'' | '“' | '”' | '(' | ')');
    let (before, after) = (&text[..start], &text[end..]);
    let ends =
        after.is_empty() || after.starts_with(is_edge) || after.starts_with([',', '.', '?', '!', ':', ';']);
    (before.is_empty() || before.ends_with(is_edge)) && ends && !after.trim_start().starts_with('<')
}

/// Whether `text` has a character reference with its semicolon, such as `&amp;`.
pub(super) fn has_references(text: &str) -> bool {
    memchr::memchr_iter(b'&', text.as_bytes()).any(|at| {
        let name =
            text[at + 1..].bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'#').count();
        text[at + 1 + name..].starts_with(';') && character_reference(&text[at..]).is_some()
    })
}
