//! What HTML's elements do to the text around them.

use html5gum::StartTag;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Element {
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
    /// None for a name that HTML does not have.
    pub fn named(name: &[u8]) -> Option<Self> {
        Some(match std::str::from_utf8(name).unwrap_or_default() {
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
            "a" | "abbr" | "acronym" | "area" | "b" | "base" | "bdi" | "bdo" | "big" | "cite" | "code"
            | "col" | "colgroup" | "data" | "del" | "dfn" | "em" | "font" | "i" | "ins" | "kbd" | "link"
            | "map" | "mark" | "meta" | "nobr" | "o:p" | "option" | "picture" | "q" | "rb" | "ruby" | "s"
            | "samp" | "small" | "source" | "span" | "strike" | "strong" | "sub" | "sup" | "time"
            | "track" | "tt" | "u" | "var" | "wbr" => Self::Inline,
            _ => return None,
        })
    }

    pub fn is_skipped(self) -> bool {
        matches!(self, Self::SkippedObject | Self::SkippedBlock | Self::SkippedInline)
    }
}

/// Whether an element never has content or an end tag.
pub(super) fn is_void(name: &[u8]) -> bool {
    matches!(
        name,
        b"area"
            | b"base"
            | b"br"
            | b"col"
            | b"embed"
            | b"hr"
            | b"img"
            | b"input"
            | b"link"
            | b"meta"
            | b"source"
            | b"track"
            | b"wbr"
    )
}

/// Whether the start of the element `next` ends an `open` one, whose end tag may be left out.
pub(super) fn is_ended_by(open: &[u8], next: &[u8]) -> bool {
    match open {
        b"p" => matches!(Element::named(next), Some(Element::Block | Element::SkippedBlock)),
        b"li" | b"tr" => next == open,
        b"dt" | b"dd" => matches!(next, b"dt" | b"dd"),
        b"td" | b"th" => matches!(next, b"td" | b"th" | b"tr"),
        b"rt" | b"rp" => matches!(next, b"rt" | b"rp" | b"rb"),
        _ => false,
    }
}

/// Whether a tag's own attributes keep its element from being shown.
pub(super) fn is_hidden(tag: &StartTag<usize>) -> bool {
    tag.attributes.iter().any(|(name, value)| match &name[..] {
        b"hidden" => true,
        b"style" => String::from_utf8_lossy(value).split(';').any(|declaration| {
            let declaration = declaration.split_whitespace().collect::<String>().to_ascii_lowercase();
            matches!(declaration.trim_end_matches("!important"), "display:none" | "visibility:hidden")
        }),
        _ => false,
    })
}
