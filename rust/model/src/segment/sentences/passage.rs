//! Passages: paragraphs, with very long ones cut so that memory stays flat and threads stay busy.
//! The cuts depend on the text alone, so files, lists and tables all give the same sentences.

use crate::segment::tokens::atoms::is_space;

/// Past this a passage ends at the next clear end of a sentence.
const SOFT_LIMIT: usize = 32 << 10;
/// Here it ends at any space, or else between any two characters.
const HARD_LIMIT: usize = 1 << 20;

pub fn is_line_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// The number of line breaks in the white space that `text` starts with. A paragraph separator is two.
fn line_breaks(text: &str) -> usize {
    let mut breaks = 0;
    let mut previous = ' ';
    for c in text.chars().take_while(|&c| is_space(c)) {
        breaks += match c {
            '\n' if previous == '\r' => 0,
            '\u{2029}' => 2,
            _ => usize::from(is_line_break(c)),
        };
        previous = c;
    }
    breaks
}

/// Whether the white space that `text` starts with holds a blank line.
pub fn starts_paragraph(text: &str) -> bool {
    line_breaks(text) >= 2
}

/// Where the first passage of `text` ends: at a blank line or, with `every_line`, at any line break.
/// White space belongs to the passage after it. Unless the text is `complete`, the answer may need
/// more of it.
pub fn passage_end(text: &str, complete: bool, every_line: bool) -> Option<usize> {
    let ending_breaks = if every_line { 1 } else { 2 };
    let mut at = text.len() - text.trim_start_matches(is_space).len();
    let start = at;
    let mut small_letters = 0;
    loop {
        if at - start < SOFT_LIMIT {
            at += plain_stretch(&text[at..], start + SOFT_LIMIT - at);
        }
        let Some(c) = text[at..].chars().next() else { break };
        if at - start >= HARD_LIMIT {
            let last_space = text[..at].rfind(is_space).filter(|&space| space > start);
            return Some(last_space.map_or(at, |space| text[..space].trim_end_matches(is_space).len()));
        }
        if is_space(c) {
            let after = text.len() - text[at..].trim_start_matches(is_space).len();
            if line_breaks(&text[at..after]) >= ending_breaks {
                return Some(at);
            }
            (at, small_letters) = (after, 0);
            continue;
        }
        let is_past_limit = at - start >= SOFT_LIMIT;
        at += c.len_utf8();
        if is_past_limit {
            let next = text[at..].chars().next();
            // Five small letters before a full stop are rarely an abbreviation.
            let stops =
                matches!(c, '.' | '!' | '?' | '।') && small_letters >= 5 && next.is_some_and(is_space);
            if stops || (c == '。' && next.is_some_and(|next| next.is_alphabetic() || is_space(next))) {
                return Some(at);
            }
            small_letters = if c.is_alphabetic() && !c.is_uppercase() { small_letters + 1 } else { 0 };
        }
    }
    complete.then_some(text.len())
}

/// The length of a start of `text` without a line break, of at `most` so many bytes, less its last spaces. No
/// passage ends in it, and this scan is the serial part of a run.
fn plain_stretch(text: &str, most: usize) -> usize {
    // These are the last bytes of the line breaks.
    let may_break = |byte: &u8| matches!(byte, b'\n' | b'\r' | 0x85 | 0xa8 | 0xa9);
    let bytes = &text.as_bytes()[..most.min(text.len())];
    let is_clear = |block: &&[u8; 16]| !block.iter().fold(false, |found, byte| found | may_break(byte));
    let clear = 16 * bytes.as_chunks().0.iter().take_while(is_clear).count();
    let length = bytes[clear..].iter().position(may_break).map_or(bytes.len(), |at| clear + at);
    let end = (0..=length).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0);
    text[..end].trim_end_matches(is_space).len()
}
