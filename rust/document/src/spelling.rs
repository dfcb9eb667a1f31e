//! What the models see of a word's spelling. Saved models hold these hashes, so they cannot change.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::characters::{is_alphabetic, is_lowercase, is_numeric, is_surely_composed, is_uppercase};
pub use crate::characters::{is_written_without_spaces, lower};

#[inline]
pub fn hash(text: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes())
}

/// One key for a sequence of hashes or small numbers.
#[inline(always)]
pub fn key<const N: usize>(parts: [u64; N]) -> u64 {
    parts.into_iter().fold(0x243f_6a88_85a3_08d3, mix)
}

#[inline(always)]
fn mix(state: u64, part: u64) -> u64 {
    let product = (state ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ (product >> 29)
}

/// Curly quotes, and the signs that people type for an apostrophe, as straight ones. U+0091 and U+0092
/// are Windows-1252's quotes when that is read as Latin-1.
#[inline]
pub fn straight(c: char) -> char {
    match c {
        '‘' | '’' | '‚' | '‛' | '´' | 'ʼ' | '\u{91}' | '\u{92}' => '\'',
        '“' | '”' | '„' | '‟' => '"',
        _ => c,
    }
}

pub fn lower_case(word: &str) -> String {
    let mut lowered = String::with_capacity(word.len());
    push_lower_case(word, &mut lowered);
    lowered
}

#[inline]
pub fn push_lower_case(word: &str, target: &mut String) {
    if word.is_ascii() {
        let start = target.len();
        target.push_str(word);
        target[start..].make_ascii_lowercase();
    } else {
        word.chars().for_each(|c| target.push(lower(c)));
    }
}

/// `form` with its accents composed, as treebanks have them and as some systems do not save them.
#[inline]
pub fn composed(form: &str) -> Cow<'_, str> {
    if is_surely_composed(form) || is_nfc(form) { form.into() } else { form.nfc().collect::<String>().into() }
}

/// Soft hyphens, zero-width spaces, direction marks and the like: hints for typesetting.
#[inline]
pub fn is_invisible(c: char) -> bool {
    matches!(
        c,
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}'
    )
}

/// Whether `form` surely looks as it is spelled.
#[inline]
pub fn is_plain(form: &str) -> bool {
    let is_respelled = |c| c == '`' || straight(c) != c || is_invisible(c) || is_ligature(c);
    form.chars().all(|c| matches!(c, '\0'..='_' | 'a'..='\x7f' | 'À'..='ɏ' | 'Ѐ'..='џ'))
        || (is_surely_composed(form) && !form.contains(is_respelled))
}

#[inline]
fn is_ligature(c: char) -> bool {
    ('ﬀ'..='ﬆ').contains(&c)
}

/// `c` as an apostrophe, if it is a grave accent in a `form` with letters: "didn`t".
#[inline]
fn grave_as_apostrophe(c: char, form: &str) -> char {
    if c == '`' && form.contains(char::is_alphabetic) { '\'' } else { c }
}

/// `form` as a reader sees it: composed, with ligatures spelled out, and without invisible characters
/// unless it has no others. Joiners stay after the scripts and emoji that are spelled with them.
#[inline]
pub fn visible(form: &str) -> Cow<'_, str> {
    if is_plain(form) {
        return form.into();
    }
    if !form.contains(|c| is_invisible(c) || is_ligature(c) || c == '`') {
        return composed(form);
    }
    let mut seen = String::new();
    for c in form.chars().map(|c| grave_as_apostrophe(c, form)) {
        if is_ligature(c) {
            seen.extend([c].into_iter().nfkc());
            continue;
        }
        let is_spelling = matches!(c, '\u{200c}' | '\u{200d}') && seen.ends_with(|last| last >= '\u{590}');
        if is_spelling || !is_invisible(c) {
            seen.push(c);
        }
    }
    if seen.is_empty() { form.into() } else { seen.nfc().collect::<String>().into() }
}

/// Whether `form` looks like a mail address, a URL or a phone number, which no model may keep. The
/// answer is the same for a form and for its normal form.
pub fn is_personal(form: &str) -> bool {
    if !form.bytes().any(|byte| matches!(byte, b'@' | b'.' | b':')) {
        return is_phone_number(form);
    }
    let is_word = |c: char| c.is_alphanumeric();
    let has_mailbox = form.split_once('@').is_some_and(|(name, host)| {
        host.contains(is_word) && (name.contains(is_word) || host.contains(char::is_alphabetic))
    });
    let has_host = form.split(['/', ':', '?']).any(is_host_name);
    let has_scheme =
        form.contains("://") || (form.contains(':') && form.contains('?') && form.contains(is_word));
    has_mailbox || has_host || has_scheme || is_phone_number(form)
}

/// Such as `example.org`, and unlike `Ph.D`, `e.g` or `3.14`. File names count too.
fn is_host_name(text: &str) -> bool {
    let Some((name, ending)) = text.trim_end_matches(|c: char| !c.is_alphanumeric()).rsplit_once('.') else {
        return false;
    };
    let is_ending = ending.len() >= 2 && ending.bytes().all(|byte| byte.is_ascii_alphabetic());
    is_ending && name.len() >= 3 && name.ends_with(char::is_alphanumeric)
}

/// Seven digits or more, unless they are grouped as an amount or a date is.
fn is_phone_number(form: &str) -> bool {
    if form.chars().filter(|&c| is_numeric(c)).count() < 7 {
        return false;
    }
    let groups = form.split(|c: char| !c.is_numeric()).map(|group| group.chars().count());
    let groups: Vec<usize> = groups.filter(|&digits| digits > 0).collect();
    let is_date = matches!(groups[..], [1..=2, 1..=2, 4] | [4, 1..=2, 1..=2]);
    !(is_date || form.contains([',', ':']))
}

/// Whether `form` is ASCII without a vowel, as few words but abbreviations are.
pub fn lacks_vowels(form: &str) -> bool {
    form.bytes().all(|byte| byte.is_ascii() && !b"aeiouy".contains(&byte.to_ascii_lowercase()))
}

/// Whether a capital follows the first letter, as in "NASA" and "iPhone".
#[inline]
pub fn has_inner_capital(form: &str) -> bool {
    form.chars().skip(1).any(is_uppercase)
}

/// Writes `form` as it is seen, in lower case, with straight quotes and 0 for every digit.
pub fn normalize(form: &str, normal: &mut String) {
    normalize_each(&visible(form), normal);
}

/// As [`normalize`], but one character for one.
pub fn normalize_each(form: &str, normal: &mut String) {
    normal.clear();
    if form.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        normal.push_str(form);
        return normal.make_ascii_lowercase();
    }
    let plain = |c| lower(straight(grave_as_apostrophe(c, form)));
    form.chars().for_each(|c| normal.push(if c.is_ascii_digit() { '0' } else { plain(c) }));
}

/// A hash of the pattern of capitals, small letters, digits and signs, with runs cut to two.
pub fn shape(form: &str) -> u64 {
    let (mut state, mut last_two) = (1, ['\0'; 2]);
    for c in visible(form).chars().take(32) {
        let class = match c {
            _ if is_lowercase(c) => 'x',
            _ if is_uppercase(c) => 'X',
            _ if is_numeric(c) => '0',
            _ if is_alphabetic(c) => 'a',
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
pub fn prefix(text: &str, characters: usize) -> &str {
    &text[..text.char_indices().nth(characters).map_or(text.len(), |(end, _)| end)]
}

/// The last `characters` of `text`, or all of it.
#[inline]
pub fn suffix(text: &str, characters: usize) -> &str {
    &text[text.char_indices().rev().take(characters).last().map_or(text.len(), |(start, _)| start)..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_plain_character_needs_another_spelling() {
        for c in ('\0'..=char::MAX).filter(|c| is_plain(&c.to_string())) {
            assert!(
                is_nfc(&format!("a{c}")) && straight(c) == c && !is_invisible(c) && !is_ligature(c),
                "{c}"
            );
        }
    }
}
