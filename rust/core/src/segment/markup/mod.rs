//! HTML and Markdown to plain text that remembers where each character came from.

mod html;
mod markdown;
mod plain_text;

pub(super) use plain_text::PlainText;

use super::options::{Markup, Newline};

/// The text of `source` that a reader sees. Blocks stand between blank lines, and every line break
/// in the result ends a sentence.
pub(super) fn strip(source: &str, markup: Markup, newline: Newline) -> PlainText<'_> {
    let mut plain = PlainText::new(source, newline);
    let start = source.len() - source.trim_start_matches('\u{feff}').len();
    match markup {
        Markup::Html => html::HtmlReader::default().read(start..source.len(), &mut plain),
        Markup::Markdown => markdown::read(start, &mut plain),
    }
    plain
}
