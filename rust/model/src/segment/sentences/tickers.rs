//! A ticker in brackets belongs to the company before it: "Acme Corp. (NYSE: ACM) said".

use crate::segment::tokens::atoms::{Atom, Start};

const MOST_ATOMS: usize = 24;

/// Takes back the starts of sentences at, in and right after each ticker.
pub fn join_tickers(text: &str, atoms: &[Atom], starts: &mut [Start]) {
    for bracket in memchr::memchr_iter(b'(', text.as_bytes()) {
        let open = atoms.partition_point(|atom| atom.range.start < bracket);
        let mut ahead = atoms.iter().enumerate().skip(open).take(MOST_ATOMS);
        let Some((close, last)) = ahead.find(|(_, atom)| &text[atom.range.clone()] == ")") else { continue };
        let (before, after) = (text[..bracket].trim_end(), text[last.range.end..].trim_start());
        if open == 0 || !is_ticker(&text[bracket + 1..last.range.start], after) || ends_sentence(before) {
            continue;
        }
        for start in starts.iter_mut().take(close + 2).skip(open).filter(|start| **start == Start::Sentence) {
            *start = Start::Token;
        }
    }
}

/// "NYSE: ACM" and "ACM.N" are sure. A bare "ACM" may be a source, unless the sentence goes on `after` it.
fn is_ticker(inside: &str, after: &str) -> bool {
    let is_symbol = |text: &str| {
        let is_part = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || matches!(c, '.' | '-' | '$');
        (1..=10).contains(&text.len()) && text.chars().all(is_part)
    };
    let last = inside.rsplit([':', ',', ';']).next().unwrap_or_default().trim();
    let has_exchange =
        inside.contains(':') && inside.starts_with(char::is_uppercase) && !inside.contains(" : ");
    let is_coded = last.contains('.') && !last.ends_with('.') && last.ends_with(char::is_alphabetic);
    is_symbol(last) && (has_exchange || is_coded || after.starts_with(|c: char| c.is_lowercase() || c == ','))
}

/// Whether `text` ends in a stop that is not that of "Inc." or "Corp.".
fn ends_sentence(text: &str) -> bool {
    let word = text.rsplit(' ').next().unwrap_or_default();
    let is_clipped = word.len() <= 5 || word.starts_with(char::is_uppercase) || word.matches('.').count() > 1;
    word.ends_with(['!', '?']) || (word.ends_with('.') && !is_clipped)
}
