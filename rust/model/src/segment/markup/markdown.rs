//! The text of Markdown.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::html::HtmlReader;
use super::plain_text::PlainText;

/// Adds the text of the source from byte `start` on.
pub(super) fn read(start: usize, plain: &mut PlainText) {
    let start = start + front_matter_length(&plain.source[start..]);
    let markdown = &plain.source[start..];
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_GFM;
    let mut html = HtmlReader::default();
    // Open code blocks and images.
    let mut skipped = 0;
    // The lines of an HTML block that follow each other in the source, since a tag may span them.
    let mut html_lines = 0..0;
    for (event, bytes) in Parser::new_ext(markdown, options).into_offset_iter() {
        let bytes = start + bytes.start..start + bytes.end;
        if matches!(event, Event::Html(_))
            && !html_lines.is_empty()
            && is_indent(plain, html_lines.end..bytes.start)
        {
            html_lines.end = bytes.end;
            continue;
        }
        if !html_lines.is_empty() {
            html.read(std::mem::take(&mut html_lines), plain);
        }
        match event {
            Event::Start(tag) => {
                skipped += usize::from(is_skipped(tag.to_end()));
                separate(tag.to_end(), plain);
            }
            Event::End(tag) => {
                skipped -= usize::from(is_skipped(tag));
                separate(tag, plain);
                if !is_inline(tag) && tag != TagEnd::HtmlBlock {
                    // Prose that mentions an element, such as <select>, hides no more than its paragraph.
                    html = HtmlReader::default();
                }
            }
            _ if skipped > 0 => {}
            Event::Html(_) => html_lines = bytes,
            Event::InlineHtml(_) => html.read(bytes, plain),
            _ if html.is_skipping() => {}
            Event::Text(text) | Event::Code(text) => push_text(&text, bytes, plain),
            Event::SoftBreak => plain.replace(bytes, "\n"),
            Event::HardBreak => plain.end_line(),
            Event::Rule => plain.end_block(),
            _ => {}
        }
    }
}

/// Only at the top is text between two rules front matter.
fn front_matter_length(markdown: &str) -> usize {
    if !(markdown.starts_with("---") || markdown.starts_with("+++")) {
        return 0;
    }
    let options =
        Options::ENABLE_YAML_STYLE_METADATA_BLOCKS | Options::ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS;
    match Parser::new_ext(markdown, options).into_offset_iter().next() {
        Some((Event::Start(Tag::MetadataBlock(_)), bytes)) => bytes.end,
        _ => 0,
    }
}

fn is_indent(plain: &PlainText, bytes: Range<usize>) -> bool {
    plain.source.get(bytes).is_some_and(|gap| gap.trim().is_empty())
}

fn is_skipped(tag: TagEnd) -> bool {
    matches!(tag, TagEnd::CodeBlock | TagEnd::Image)
}

fn is_inline(tag: TagEnd) -> bool {
    matches!(tag, TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image)
}

fn separate(tag: TagEnd, plain: &mut PlainText) {
    if tag == TagEnd::Image {
        plain.end_word();
    } else if !is_inline(tag) {
        plain.end_block();
    }
}

/// Adds `text`, which these bytes spell with backticks, escapes, entities or line breaks.
fn push_text(text: &str, bytes: Range<usize>, plain: &mut PlainText) {
    let spelled = &plain.source[bytes.clone()];
    if spelled == text {
        return plain.copy(bytes);
    }
    if !spelled.starts_with('`') {
        return plain.replace(bytes, text);
    }
    // A code span has its text's characters in order, with backticks, escapes or `>` marks between.
    let mut done = bytes.end - spelled.trim_start_matches('`').len();
    for c in text.chars() {
        match plain.source[done..bytes.end].find(c).filter(|_| !c.is_whitespace()) {
            Some(at) => {
                plain.copy(done + at..done + at + c.len_utf8());
                done += at + c.len_utf8();
            }
            None => plain.end_word(),
        }
    }
}
