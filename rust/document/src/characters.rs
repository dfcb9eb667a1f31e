//! Unicode's properties of a character, in one look-up.
//!
//! The libraries search a table for each property, which would take a quarter of an Arabic or Thai parse. So each
//! character is put to them once, and their answers are kept.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, is_nfc_quick};
use unicode_script::{Script, UnicodeScript};
use unicode_segmentation::UnicodeSegmentation;

/// The first two planes are remembered. The others hold rare Chinese characters, and little else.
const REMEMBERED: usize = 1 << 17;
/// The scripts that are remembered. Those without spaces between words come last.
const SCRIPTS: [Script; 17] = {
    use Script::*;
    [
        Common, Inherited, Latin, Cyrillic, Greek, Arabic, Hebrew, Devanagari, Hangul, Han, Hiragana,
        Katakana, Thai, Lao, Khmer, Myanmar, Tibetan,
    ]
};
const FIRST_UNSPACED: usize = 9;

// The low bits hold the lower case, as the bits in which it differs. The script's place follows, and then the flags.
const LOWER_BITS: u32 = 17;
const SCRIPT_BITS: u32 = 5;
const KNOWN: u32 = 1 << 22;
const ALPHABETIC: u32 = 1 << 23;
const NUMERIC: u32 = 1 << 24;
const LOWERCASE: u32 = 1 << 25;
const UPPERCASE: u32 = 1 << 26;
const COMPOSED: u32 = 1 << 27;
const COMBINING: u32 = 1 << 28;
const OWN_GRAPHEME: u32 = 1 << 29;

static TABLE: [AtomicU32; REMEMBERED] = [const { AtomicU32::new(0) }; REMEMBERED];

#[inline]
fn properties(c: char) -> u32 {
    match TABLE.get(c as usize).map_or(0, |slot| slot.load(Relaxed)) {
        0 => look_up(c),
        known => known,
    }
}

#[cold]
fn look_up(c: char) -> u32 {
    // Every kind of character that joins a neighbour joins itself or a Hangul syllable, but for the carriage return.
    let is_own_grapheme = c != '\r' && String::from_iter(['가', c, c, '가']).graphemes(true).count() == 4;
    let flags = [
        (ALPHABETIC, c.is_alphabetic()),
        (NUMERIC, c.is_numeric()),
        (LOWERCASE, c.is_lowercase()),
        (UPPERCASE, c.is_uppercase()),
        (COMPOSED, is_nfc_quick([c].into_iter()) == IsNormalized::Yes),
        (COMBINING, canonical_combining_class(c) != 0),
        (OWN_GRAPHEME, is_own_grapheme),
    ];
    let lower = u32::from(c.to_lowercase().next().unwrap_or(c)) ^ u32::from(c);
    let own_script = c.script();
    let script = SCRIPTS.iter().position(|&script| script == own_script).unwrap_or(SCRIPTS.len()) as u32;
    let flags: u32 = flags.into_iter().filter(|&(_, holds)| holds).map(|(flag, _)| flag).sum();
    let properties = KNOWN | flags | script << LOWER_BITS | lower;
    if let Some(slot) = TABLE.get(c as usize) {
        slot.store(properties, Relaxed);
    }
    properties
}

#[inline]
pub fn is_alphabetic(c: char) -> bool {
    properties(c) & ALPHABETIC != 0
}

#[inline]
pub fn is_numeric(c: char) -> bool {
    properties(c) & NUMERIC != 0
}

#[inline]
pub fn is_alphanumeric(c: char) -> bool {
    properties(c) & (ALPHABETIC | NUMERIC) != 0
}

#[inline]
pub fn is_lowercase(c: char) -> bool {
    properties(c) & LOWERCASE != 0
}

#[inline]
pub fn is_uppercase(c: char) -> bool {
    properties(c) & UPPERCASE != 0
}

/// One character for one, so that places in a word carry over to its normal form.
#[inline]
pub fn lower(c: char) -> char {
    char::from_u32(u32::from(c) ^ (properties(c) & ((1 << LOWER_BITS) - 1))).unwrap_or(c)
}

/// Whether `c` is a grapheme by itself, beside any other such character.
#[inline]
pub fn is_own_grapheme(c: char) -> bool {
    properties(c) & OWN_GRAPHEME != 0
}

#[inline]
fn place_of_script(c: char) -> usize {
    (properties(c) >> LOWER_BITS) as usize % (1 << SCRIPT_BITS)
}

#[inline]
pub fn script(c: char) -> Script {
    SCRIPTS.get(place_of_script(c)).copied().unwrap_or_else(|| c.script())
}

/// Whether `c` is a letter of a script that puts no spaces between words.
#[inline]
pub fn is_written_without_spaces(c: char) -> bool {
    (FIRST_UNSPACED..SCRIPTS.len()).contains(&place_of_script(c))
}

/// Whether `text` is surely in the composed normal form, NFC. Two marks in a row may be out of order.
#[inline]
pub fn is_surely_composed(text: &str) -> bool {
    let mut before = 0;
    text.chars().map(properties).all(|own| {
        let follows_mark = std::mem::replace(&mut before, own) & own & COMBINING != 0;
        own & COMPOSED != 0 && !follows_mark
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_character_has_the_properties_that_the_libraries_give_it() {
        for c in '\0'..=char::MAX {
            assert_eq!((Some(lower(c)), script(c)), (c.to_lowercase().next(), c.script()), "{c:?}");
            assert_eq!(
                [is_alphabetic(c), is_numeric(c), is_alphanumeric(c), is_lowercase(c), is_uppercase(c)],
                [c.is_alphabetic(), c.is_numeric(), c.is_alphanumeric(), c.is_lowercase(), c.is_uppercase()],
                "{c:?}"
            );
        }
    }

    #[test]
    fn marks_jamo_and_flags_are_no_graphemes_by_themselves() {
        assert!("aßя한中ก😀".chars().all(is_own_grapheme));
        assert!(!"\u{301}\u{200d}\u{1112}\u{1161}\u{11ab}\u{93e}\u{600}🇩\r".chars().any(is_own_grapheme));
    }

    #[test]
    fn only_a_text_that_needs_no_composing_is_surely_composed() {
        assert!(["café", "한국", "น้ำ"].into_iter().all(is_surely_composed));
        assert!(!["cafe\u{301}", "\u{1112}\u{1161}", "ก\u{e48}\u{e38}"].into_iter().any(is_surely_composed));
    }
}
