//! Passages: paragraphs, with very long ones cut so that memory stays flat and threads stay busy.
//! The cuts depend on the text alone, so files, lists and tables all give the same sentences.

use super::atoms::is_space;

/// Past this a passage ends at the next clear end of a sentence.
const SOFT_LIMIT: usize = 32 << 10;
/// Here it ends at any space, or else between any two characters.
const HARD_LIMIT: usize = 1 << 20;

/// Whether the white space that `text` starts with holds a blank line.
pub(crate) fn starts_paragraph(text: &str) -> bool {
    let mut breaks = 0;
    let mut previous = ' ';
    text.chars().take_while(|&c| is_space(c)).any(|c| {
        breaks += match c {
            '\n' => usize::from(previous != '\r'),
            '\r' | '\u{85}' | '\u{2028}' => 1,
            '\u{2029}' => 2,
            _ => 0,
        };
        previous = c;
        breaks >= 2
    })
}

/// Where the first passage of `text` ends. White space belongs to the passage after it. Unless the
/// text is `complete`, the answer may need more of it.
pub(crate) fn passage_end(text: &str, complete: bool) -> Option<usize> {
    let start = text.len() - text.trim_start_matches(is_space).len();
    let mut last_space = None;
    let mut small_letters = 0;
    let mut characters = text[start..].char_indices().map(|(at, c)| (start + at, c));
    while let Some((at, c)) = characters.next() {
        if at - start >= HARD_LIMIT {
            return Some(last_space.unwrap_or(at));
        }
        if is_space(c) {
            let run = text[at..].len() - text[at..].trim_start_matches(is_space).len();
            if starts_paragraph(&text[at..]) {
                return Some(at);
            }
            if at + run == text.len() {
                break;
            }
            last_space = Some(at);
            text[at..at + run].chars().skip(1).for_each(|_| _ = characters.next());
        } else if at - start >= SOFT_LIMIT {
            let end = at + c.len_utf8();
            let next = text[end..].chars().next();
            // Five small letters before a full stop are rarely an abbreviation.
            let stops =
                matches!(c, '.' | '!' | '?' | '।') && small_letters >= 5 && next.is_some_and(is_space);
            if stops || (c == '。' && next.is_some_and(|next| next.is_alphabetic() || is_space(next))) {
                return Some(end);
            }
            small_letters = if c.is_alphabetic() && !c.is_uppercase() { small_letters + 1 } else { 0 };
            continue;
        }
        small_letters = 0;
    }
    complete.then_some(text.len())
}
