//! HTML and Markdown to plain text that remembers where each character came from.

mod detect;
mod elements;
mod html;
mod markdown;
mod mentions;
mod plain_text;

pub(super) use plain_text::PlainText;

use self::html::HtmlReader;
use super::options::{Markup, Newline};

/// The text of `source` that a reader sees, if it has markup. Blocks stand between blank lines, and every
/// line break in the result ends a sentence.
pub(super) fn strip(source: &str, markup: Markup, newline: Newline) -> Option<PlainText<'_>> {
    let mut plain = PlainText::new(source, newline);
    let start = source.len() - source.trim_start_matches('\u{feff}').len();
    match markup {
        Markup::None => return None,
        Markup::Html => HtmlReader::default().read(start..source.len(), &mut plain),
        Markup::Markdown => markdown::read(start, &mut plain),
        Markup::HtmlIfPlain if detect::has_tags(source) => {
            HtmlReader::of_mixed_text().read(start..source.len(), &mut plain)
        }
        Markup::HtmlIfPlain if detect::has_references(source) => {
            HtmlReader::of_mixed_text().push_text(start..source.len(), &mut plain)
        }
        Markup::HtmlIfPlain => return None,
    }
    Some(plain)
}
