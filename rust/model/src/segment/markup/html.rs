//! The text of HTML.

use std::ops::Range;

use html5gum::{DefaultEmitter, StartTag, State, Token, Tokenizer};

use super::elements::{Element, is_ended_by, is_hidden, is_void};
use super::mentions::Mentions;
use super::plain_text::PlainText;
use crate::segment::sentences::passage::{passage_end, starts_paragraph};

/// So many open elements are remembered. Real pages nest a few dozen.
const MOST_OPEN: usize = 256;

/// Reads HTML, which Markdown hands over a piece at a time.
#[derive(Default)]
pub(super) struct HtmlReader {
    /// The names of the open elements, from the outermost.
    open: Vec<Vec<u8>>,
    /// While an element's content is skipped, the number of elements around it.
    skipped_depth: Option<usize>,
    /// Whether the text may be typed prose with a few tags. Its blank lines and unknown tags then stay.
    is_mixed: bool,
}

impl HtmlReader {
    pub fn of_mixed_text() -> Self {
        Self { is_mixed: true, ..Self::default() }
    }

    pub fn is_skipping(&self) -> bool {
        self.skipped_depth.is_some()
    }

    /// Adds the text of these bytes of the source: all that lies between tags and comments.
    pub fn read(&mut self, bytes: Range<usize>, plain: &mut PlainText) {
        let html = &plain.source[bytes.clone()];
        let mut emitter = DefaultEmitter::<usize>::new_with_span();
        emitter.naively_switch_states(true);
        let (mut done, mut mentions) = (0, Mentions::new(html));
        let mut tokens = Tokenizer::new_with_emitter(html, emitter);
        while let Some(Ok(token)) = tokens.next() {
            let span = match &token {
                Token::StartTag(tag) if self.is_text(&tag.name) || (self.is_mixed && mentions.has(tag)) => {
                    tokens.set_state(State::Data);
                    continue;
                }
                Token::EndTag(tag) if self.is_text(&tag.name) || self.ends_mention(&tag.name) => continue,
                // A comment that never ends, or an aside such as "<!so>", is prose.
                Token::Comment(comment)
                    if self.is_mixed
                        && !html.get(..comment.span.end).is_some_and(|own| own.ends_with("-->")) =>
                {
                    continue;
                }
                Token::StartTag(tag) => tag.span,
                Token::EndTag(tag) => tag.span,
                Token::Comment(comment) => comment.span,
                Token::Doctype(doctype) => doctype.span,
                Token::ProcessingInstruction(instruction) => instruction.span,
                Token::String(_) | Token::Error(_) => continue,
            };
            let text = html.get(done..span.start).unwrap_or_default();
            self.push_text(bytes.start + done..bytes.start + done + text.len(), plain);
            done = (span.end.max(done)..html.len())
                .find(|&end| html.is_char_boundary(end))
                .unwrap_or(html.len());
            match &token {
                Token::StartTag(tag) => {
                    // XHTML's `<script src="a.js"/>` has no end tag to wait for.
                    if tag.self_closing {
                        tokens.set_state(State::Data);
                    }
                    self.start(tag, plain);
                }
                Token::EndTag(tag) => self.end(&tag.name, plain),
                _ => {}
            }
        }
        // A `<` that no `>` closes, as in "a<b", is text here, though a browser drops it.
        self.push_text(bytes.start + done..bytes.end, plain);
    }

    fn is_text(&self, name: &[u8]) -> bool {
        self.is_mixed && Element::named(name).is_none()
    }

    /// Whether an end tag is that of an element that hides its content, and whose start was prose.
    fn ends_mention(&self, name: &[u8]) -> bool {
        self.is_mixed
            && Element::named(name).is_some_and(Element::is_skipped)
            && self.open.iter().all(|open| open != name)
    }

    fn start(&mut self, tag: &StartTag<usize>, plain: &mut PlainText) {
        // Inline elements that were never closed end with the element around them.
        let is_inline =
            |name: &Vec<u8>| Element::named(name).is_none_or(|element| element == Element::Inline);
        while let Some(depth) = self.open.iter().rposition(|name| !is_inline(name))
            && is_ended_by(&self.open[depth], &tag.name)
        {
            self.leave(depth);
        }
        let (element, is_hidden) = (Element::named(&tag.name).unwrap_or(Element::Inline), is_hidden(tag));
        if !self.is_skipping() && (!is_hidden || element == Element::Block) {
            separate(element, plain);
        }
        if tag.self_closing || is_void(&tag.name) {
            return;
        }
        let starts_skipping = !self.is_skipping() && (element.is_skipped() || is_hidden);
        if starts_skipping {
            self.skipped_depth = Some(self.open.len());
        }
        if starts_skipping || self.open.len() < MOST_OPEN {
            self.open.push(tag.name.to_vec());
        }
    }

    fn end(&mut self, name: &[u8], plain: &mut PlainText) {
        if let Some(depth) = self.open.iter().rposition(|open| open == name) {
            self.leave(depth);
        }
        if let Some(element) = Element::named(name).filter(|_| !self.is_skipping()) {
            separate(element, plain);
        }
    }

    /// Closes all but the outermost `depth` elements.
    fn leave(&mut self, depth: usize) {
        self.open.truncate(depth);
        self.skipped_depth.take_if(|skipped| *skipped >= depth);
    }

    /// Adds these bytes of the source, with their character references decoded.
    pub fn push_text(&self, bytes: Range<usize>, plain: &mut PlainText) {
        if self.is_skipping() {
            return;
        }
        let mut start = bytes.start;
        while self.is_mixed
            && let Some(length) = passage_end(&plain.source[start..bytes.end], true, false)
        {
            if start + length == bytes.end {
                break;
            }
            if starts_paragraph(&plain.source[start..bytes.end]) {
                plain.end_block();
            }
            Self::push_decoded(start..start + length, plain);
            start += length;
        }
        if self.is_mixed && starts_paragraph(&plain.source[start..bytes.end]) {
            plain.end_block();
        }
        Self::push_decoded(start..bytes.end, plain);
    }

    fn push_decoded(bytes: Range<usize>, plain: &mut PlainText) {
        let source = plain.source;
        let mut done = bytes.start;
        for (at, _) in source[bytes.clone()].match_indices('&') {
            let start = bytes.start + at;
            if let Some((length, decoded)) = character_reference(&source[start..bytes.end]) {
                plain.copy(done..start);
                done = start + length;
                plain.replace(start..done, &decoded);
            }
        }
        plain.copy(done..bytes.end);
    }
}

fn separate(element: Element, plain: &mut PlainText) {
    match element {
        Element::Inline | Element::SkippedInline => {}
        Element::Object | Element::SkippedObject => plain.end_word(),
        Element::LineBreak => plain.end_line(),
        Element::Block | Element::SkippedBlock => plain.end_block(),
    }
}

/// The length and the meaning of the reference, such as `&amp;`, that `text` starts with.
pub(super) fn character_reference(text: &str) -> Option<(usize, String)> {
    let name = text[1..].bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'#').count();
    let has_semicolon = text[1 + name..].starts_with(';');
    let spelled = &text[..1 + name + usize::from(has_semicolon)];
    // Another kind of emitter would compile the whole tokeniser a second time.
    let emitter = DefaultEmitter::<usize>::new_with_span();
    let decoded = Tokenizer::new_with_emitter(spelled, emitter).flatten().find_map(|token| match token {
        Token::String(string) => String::from_utf8(string.to_vec()).ok(),
        _ => None,
    })?;
    // Only a name as a whole counts, so that the `&region=` of a URL is not read as `®ion=`.
    let is_whole = decoded.chars().count() <= 1 + usize::from(has_semicolon && !decoded.ends_with(';'));
    let is_query = !has_semicolon && text[spelled.len()..].starts_with('=');
    (decoded != spelled && is_whole && !is_query).then_some((spelled.len(), decoded))
}
