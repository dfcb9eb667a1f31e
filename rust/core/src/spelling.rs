//! What the models see of a word's spelling. Saved models hold these hashes, so they cannot change.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

pub(crate) fn hash(text: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes())
}

/// One key for a sequence of hashes or small numbers.
#[inline(always)]
pub(crate) fn key<const N: usize>(parts: [u64; N]) -> u64 {
    parts.into_iter().fold(0x243f_6a88_85a3_08d3, mix)
}

#[inline(always)]
fn mix(state: u64, part: u64) -> u64 {
    let product = (state ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ (product >> 29)
}

/// Curly quotes as straight ones.
#[inline]
pub(crate) fn straight(c: char) -> char {
    match c {
        '‘' | '’' | '‚' | '‛' => '\'',
        '“' | '”' | '„' | '‟' => '"',
        _ => c,
    }
}

/// One character for one, so that places in a word carry over to its normal form.
#[inline]
pub(crate) fn lower(c: char) -> char {
    if c.is_ascii() { c.to_ascii_lowercase() } else { c.to_lowercase().next().unwrap_or(c) }
}

/// `form` with its accents composed, as treebanks have them and as some systems do not save them.
#[inline]
pub(crate) fn composed(form: &str) -> Cow<'_, str> {
    if form.is_ascii() || is_nfc(form) { form.into() } else { form.nfc().collect::<String>().into() }
}

/// Writes `form` composed, in lower case, with straight quotes and 0 for every digit.
pub fn normalize(form: &str, normal: &mut String) {
    normalize_each(&composed(form), normal);
}

/// As [`normalize`], but one character for one.
pub(crate) fn normalize_each(form: &str, normal: &mut String) {
    normal.clear();
    normal.extend(form.chars().map(|c| if c.is_ascii_digit() { '0' } else { lower(straight(c)) }));
}

/// A hash of the pattern of capitals, small letters, digits and signs, with runs cut to two.
pub(crate) fn shape(form: &str) -> u64 {
    let (mut state, mut last_two) = (1, ['\0'; 2]);
    for c in composed(form).chars().take(32) {
        let class = match c {
            _ if c.is_lowercase() => 'x',
            _ if c.is_uppercase() => 'X',
            _ if c.is_numeric() => '0',
            _ if c.is_alphabetic() => 'a',
            _ => straight(c),
        };
        if last_two != [class; 2] {
            state = mix(state, class as u64);
        }
        last_two = [last_two[1], class];
    }
    state
}

/// The first `characters` of `text`, or all of it.
#[inline]
pub(crate) fn prefix(text: &str, characters: usize) -> &str {
    &text[..text.char_indices().nth(characters).map_or(text.len(), |(end, _)| end)]
}

/// The last `characters` of `text`, or all of it.
#[inline]
pub(crate) fn suffix(text: &str, characters: usize) -> &str {
    &text[text.char_indices().rev().take(characters).last().map_or(text.len(), |(start, _)| start)..]
}
