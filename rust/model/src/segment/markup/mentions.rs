//! Tags that prose only mentions. Taken as markup, one such as `<script>` would hide all the words after it.

use foldhash::HashMap;
use html5gum::StartTag;

use super::elements::{Element, is_hidden, is_void};

/// So much text between a start and an end tag may be prose, as in "between <style> and </style>".
const MOST_PROSE_BYTES: usize = 40;

pub(super) struct Mentions<'a> {
    html: &'a str,
    /// By name, the start of the next end tag that has been looked for, if there is one.
    next_ends: HashMap<Vec<u8>, Option<usize>>,
}

impl<'a> Mentions<'a> {
    pub fn new(html: &'a str) -> Self {
        Self { html, next_ends: HashMap::default() }
    }

    /// Whether `tag` would swallow what follows it, though it is never closed or only a few words of prose later.
    pub fn has(&mut self, tag: &StartTag<usize>) -> bool {
        let swallows = Element::named(&tag.name).is_some_and(Element::is_skipped)
            || *tag.name == b"title"
            || is_hidden(tag);
        let Some(before) =
            self.html.get(..tag.span.start).filter(|_| swallows && !tag.self_closing && !is_void(&tag.name))
        else {
            return false;
        };
        // Right after another tag, it is markup that was cut off.
        if before.trim_end().ends_with('>') {
            return false;
        }
        let Some(end) = self.next_end(&tag.name, tag.span.end) else { return true };
        let content = self.html.get(tag.span.end..end).unwrap_or_default();
        let is_prose = content.len() <= MOST_PROSE_BYTES
            && content.chars().all(|c| c.is_alphabetic() || " ,.…`".contains(c));
        is_prose && content.starts_with([' ', '`', ',']) && content.ends_with([' ', '`'])
    }

    fn next_end(&mut self, name: &[u8], from: usize) -> Option<usize> {
        let known = self.next_ends.entry(name.to_vec()).or_insert(Some(0));
        if known.is_some_and(|end| end < from) {
            let rest = self.html.as_bytes().get(from..).unwrap_or_default();
            let is_named = |&at: &usize| {
                rest[at + 2..].get(..name.len()).is_some_and(|own| own.eq_ignore_ascii_case(name))
            };
            *known = memchr::memmem::find_iter(rest, b"</").find(is_named).map(|at| from + at);
        }
        *known
    }
}
