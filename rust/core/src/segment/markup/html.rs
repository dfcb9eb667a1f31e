//! The text of HTML.

use std::ops::Range;

use html5gum::{DefaultEmitter, State, Token, Tokenizer};

use super::plain_text::PlainText;

/// What an element does to the text around it.
#[derive(PartialEq)]
enum Element {
    /// It may stand inside a word.
    Inline,
    /// It parts words, as an image does.
    Object,
    LineBreak,
    Block,
    /// It parts words, and its content is not prose.
    SkippedObject,
    /// It parts paragraphs, and its content is not prose.
    SkippedBlock,
    /// Its content is not shown in the line.
    SkippedInline,
}

impl Element {
    fn named(name: &[u8]) -> Self {
        match std::str::from_utf8(name).unwrap_or_default() {
            "br" => Self::LineBreak,
            "img" | "input" | "embed" | "button" | "label" => Self::Object,
            "script" | "style" | "template" | "noscript" | "noembed" | "noframes" | "datalist" | "rt"
            | "rp" => Self::SkippedInline,
            "svg" | "math" | "iframe" | "object" | "canvas" | "audio" | "video" | "select" | "textarea" => {
                Self::SkippedObject
            }
            "pre" | "xmp" => Self::SkippedBlock,
            "address" | "article" | "aside" | "blockquote" | "body" | "caption" | "center" | "dd"
            | "details" | "dialog" | "div" | "dl" | "dt" | "fieldset" | "figcaption" | "figure"
            | "footer" | "form" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "head" | "header" | "hgroup"
            | "hr" | "html" | "legend" | "li" | "main" | "menu" | "nav" | "ol" | "p" | "section"
            | "summary" | "table" | "tbody" | "td" | "tfoot" | "th" | "thead" | "title" | "tr" | "ul" => {
                Self::Block
            }
            _ => Self::Inline,
        }
    }

    fn is_skipped(&self) -> bool {
        matches!(self, Self::SkippedObject | Self::SkippedBlock | Self::SkippedInline)
    }
}

/// Reads HTML, which Markdown hands over a piece at a time.
#[derive(Default)]
pub(super) struct HtmlReader {
    /// The name of the element being skipped, and how many of that name are open.
    skipped: Option<(Vec<u8>, usize)>,
}

impl HtmlReader {
    pub fn is_skipping(&self) -> bool {
        self.skipped.is_some()
    }

    /// Adds the text of these bytes of the source: all that lies between tags and comments.
    pub fn read(&mut self, bytes: Range<usize>, plain: &mut PlainText) {
        let html = &plain.source[bytes.clone()];
        let mut emitter = DefaultEmitter::<usize>::new_with_span();
        emitter.naively_switch_states(true);
        let mut done = 0;
        let mut tokens = Tokenizer::new_with_emitter(html, emitter);
        while let Some(Ok(token)) = tokens.next() {
            let span = match &token {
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
                    self.open(&tag.name, tag.self_closing, plain);
                }
                Token::EndTag(tag) => self.close(&tag.name, plain),
                _ => {}
            }
        }
        // A `<` that no `>` closes, as in "a<b", is text here, though a browser drops it.
        self.push_text(bytes.start + done..bytes.end, plain);
    }

    fn open(&mut self, name: &[u8], self_closing: bool, plain: &mut PlainText) {
        self.end_ruby_text(name);
        if let Some((skipped, depth)) = &mut self.skipped {
            *depth += usize::from(skipped == name && !self_closing);
            return;
        }
        let element = Element::named(name);
        separate(&element, plain);
        if element.is_skipped() && !self_closing {
            self.skipped = Some((name.to_vec(), 1));
        }
    }

    fn close(&mut self, name: &[u8], plain: &mut PlainText) {
        self.end_ruby_text(name);
        match &mut self.skipped {
            Some((skipped, 1)) if skipped == name => self.skipped = None,
            Some((skipped, depth)) => *depth -= usize::from(skipped == name),
            None => separate(&Element::named(name), plain),
        }
    }

    /// `rt` and `rp` need no end tag: the next tag of their ruby ends them.
    fn end_ruby_text(&mut self, name: &[u8]) {
        let is_ruby = |name: &[u8]| matches!(name, b"ruby" | b"rt" | b"rp");
        self.skipped.take_if(|(skipped, _)| is_ruby(skipped) && is_ruby(name));
    }

    fn push_text(&self, bytes: Range<usize>, plain: &mut PlainText) {
        if self.is_skipping() {
            return;
        }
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

fn separate(element: &Element, plain: &mut PlainText) {
    match element {
        Element::Inline | Element::SkippedInline => {}
        Element::Object | Element::SkippedObject => plain.end_word(),
        Element::LineBreak => plain.end_line(),
        Element::Block | Element::SkippedBlock => plain.end_block(),
    }
}

/// The length and the meaning of the reference, such as `&amp;`, that `text` starts with.
fn character_reference(text: &str) -> Option<(usize, String)> {
    let name = text[1..].bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'#').count();
    let has_semicolon = text[1 + name..].starts_with(';');
    let spelled = &text[..1 + name + usize::from(has_semicolon)];
    let decoded = Tokenizer::new(spelled).flatten().find_map(|token| match token {
        Token::String(string) => String::from_utf8(string.to_vec()).ok(),
        _ => None,
    })?;
    // Only a name as a whole counts, so that the `&region=` of a URL is not read as `®ion=`.
    let is_whole = decoded.chars().count() <= 1 + usize::from(has_semicolon && !decoded.ends_with(';'));
    let is_query = !has_semicolon && text[spelled.len()..].starts_with('=');
    (decoded != spelled && is_whole && !is_query).then_some((spelled.len(), decoded))
}
